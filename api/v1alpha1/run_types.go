package v1alpha1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// Run is one execution of an Automation.
//
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:resource:categories=rote
// +kubebuilder:selectablefield:JSONPath=`.spec.automationRef.name`
// +kubebuilder:selectablefield:JSONPath=`.status.phase`
// +kubebuilder:printcolumn:name="Automation",type=string,JSONPath=`.spec.automationRef.name`
// +kubebuilder:printcolumn:name="Phase",type=string,JSONPath=`.status.phase`
// +kubebuilder:printcolumn:name="Reason",type=string,JSONPath=`.status.reason`
// +kubebuilder:printcolumn:name="Outcome",type=string,JSONPath=`.status.outcome`
// +kubebuilder:printcolumn:name="Items",type=string,JSONPath=`.status.items.summary`
// +kubebuilder:printcolumn:name="Item",type=string,JSONPath=`.spec.item.name`,priority=1
// +kubebuilder:printcolumn:name="Mode",type=string,JSONPath=`.status.mode`
// +kubebuilder:printcolumn:name="Model calls",type=integer,JSONPath=`.status.usage.modelCalls`
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
// +kubebuilder:printcolumn:name="Message",type=string,JSONPath=`.status.message`,priority=1
type Run struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec RunSpec `json:"spec"`
	// +kubebuilder:default={"observedGeneration":-1}
	// +optional
	Status RunStatus `json:"status,omitzero"`
}

// RunSpec names the Automation, and gives the inputs that differ. Only cancel and responses can be changed.
//
// +kubebuilder:validation:XValidation:rule="self.automationRef == oldSelf.automationRef",message="automationRef cannot be changed; create another Run"
// +kubebuilder:validation:XValidation:rule="has(self.inputs) == has(oldSelf.inputs) && (!has(self.inputs) || self.inputs == oldSelf.inputs)",message="inputs cannot be changed; create another Run"
// +kubebuilder:validation:XValidation:rule="(has(self.explore) && self.explore) == (has(oldSelf.explore) && oldSelf.explore)",message="explore cannot be changed; create another Run"
// +kubebuilder:validation:XValidation:rule="(has(self.dryRun) && self.dryRun) == (has(oldSelf.dryRun) && oldSelf.dryRun)",message="dryRun cannot be changed; create another Run"
// +kubebuilder:validation:XValidation:rule="has(self.retryOf) == has(oldSelf.retryOf) && (!has(self.retryOf) || self.retryOf == oldSelf.retryOf)",message="retryOf cannot be changed; create another Run"
// +kubebuilder:validation:XValidation:rule="!(has(oldSelf.cancel) && oldSelf.cancel) || (has(self.cancel) && self.cancel)",message="cancel cannot be taken back; create another Run"
// +kubebuilder:validation:XValidation:rule="has(self.item) == has(oldSelf.item) && (!has(self.item) || self.item == oldSelf.item)",message="item cannot be changed; create another Run"
type RunSpec struct {
	// AutomationRef names an Automation in the same namespace.
	AutomationRef AutomationRef `json:"automationRef"`
	// Inputs replace the Automation's values of the same name.
	// +listType=map
	// +listMapKey=name
	// +kubebuilder:validation:MaxItems=500
	// +optional
	Inputs []Input `json:"inputs,omitempty"`
	// Item makes this the Run of one item of the Automation's forEach, and not of all.
	// +optional
	Item *RunItem `json:"item,omitempty"`
	// Explore works the flow out again, though a Script exists.
	// +optional
	Explore bool `json:"explore,omitempty"`
	// DryRun stops before the first approval step.
	// +optional
	DryRun bool `json:"dryRun,omitempty"`
	// Cancel ends the Run. It cannot be taken back.
	// +optional
	Cancel bool `json:"cancel,omitempty"`
	// Responses answer what status.waiting asks.
	// +listType=map
	// +listMapKey=id
	// +kubebuilder:validation:MaxItems=1000
	// +optional
	Responses []Response `json:"responses,omitempty"`
	// RetryOf is set by rote retry.
	// +optional
	RetryOf *RetryOf `json:"retryOf,omitempty"`
}

// AutomationRef names an Automation in the same namespace.
type AutomationRef struct {
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=253
	Name string `json:"name"`
}

// Phase is where a Run stands.
type Phase string

// The phases of a Run.
const (
	PhasePending   Phase = "Pending"
	PhaseRunning   Phase = "Running"
	PhaseWaiting   Phase = "Waiting"
	PhaseSucceeded Phase = "Succeeded"
	PhaseFailed    Phase = "Failed"
	PhaseCancelled Phase = "Cancelled"
)

// Finished reports whether the phase is final.
func (p Phase) Finished() bool {
	return p == PhaseSucceeded || p == PhaseFailed || p == PhaseCancelled
}

// Mode says whether a Run works the flow out or replays a Script.
type Mode string

// The modes of a Run.
const (
	ModeExplore Mode = "Explore"
	ModeReplay  Mode = "Replay"
)

// RunStatus is how a Run is going, or how it ended.
type RunStatus struct {
	// +optional
	ObservedGeneration int64 `json:"observedGeneration,omitempty"`
	// +listType=map
	// +listMapKey=type
	// +optional
	Conditions []metav1.Condition `json:"conditions,omitempty"`
	// +optional
	Phase Phase `json:"phase,omitempty"`
	// Reason says why the Run failed or waits.
	// +optional
	Reason Reason `json:"reason,omitempty"`
	// Message explains the reason, or names the step under way.
	// +optional
	Message string `json:"message,omitempty"`
	// Items counts the items of a fan-out. Their table is in items.jsonl and items.csv under Artifacts.
	// +optional
	Items *ItemCounts `json:"items,omitempty"`
	// Waiting is the question that the Run waits for a person to answer.
	// +optional
	Waiting *Waiting `json:"waiting,omitempty"`
	// Retries counts the attempts that spec.retry has paid for.
	// +optional
	Retries int32 `json:"retries,omitempty"`
	// RetryTime is when the next attempt starts.
	// +optional
	RetryTime *metav1.Time `json:"retryTime,omitempty"`
	// Outcome is the code with which the Run ended, if it was not plain success or failure.
	// +optional
	Outcome string `json:"outcome,omitempty"`
	// +optional
	Mode Mode `json:"mode,omitempty"`
	// Script is the Script that was replayed, or that the exploration made.
	// +optional
	Script *ScriptRef `json:"script,omitempty"`
	// Learned is the Script that the Run made: by exploring, or as a revision of the one that it replayed.
	// +optional
	Learned *ScriptRef `json:"learned,omitempty"`
	// +optional
	StartTime *metav1.Time `json:"startTime,omitempty"`
	// +optional
	CompletionTime *metav1.Time `json:"completionTime,omitempty"`
	// Output is the Run's output, if it fits in 4 KiB. It is always whole in output.json.
	// +optional
	Output *JSON `json:"output,omitempty"`
	// Files are the Run's first 200 downloads. All are in the folder files/ under Artifacts.
	// +optional
	Files []File `json:"files,omitempty"`
	// Artifacts is the address of the folder with the trace, the output and the files.
	// +optional
	Artifacts string `json:"artifacts,omitempty"`
	// +optional
	Usage *Usage `json:"usage,omitempty"`
	// Recoveries are those of the last attempt.
	// +optional
	Recoveries *Recoveries `json:"recoveries,omitempty"`
	// Webhook is how the delivery of the Run's events is going.
	// +optional
	Webhook *WebhookStatus `json:"webhook,omitempty"`
	// Profile is a keyed hash that names the profile which the Run has, or waits for.
	// +optional
	Profile string `json:"profile,omitempty"`
	// Attempt is the Job that carries the Run out on a cluster.
	// +optional
	Attempt *Attempt `json:"attempt,omitempty"`
	// Gateway is the namespace and name of the Service through which rote reads the artifacts and watches.
	// +optional
	Gateway string `json:"gateway,omitempty"`
	// Runner is what the attempt's runner has told the gateway, which alone fills it in.
	// +optional
	Runner *RunnerStatus `json:"runner,omitempty"`
}

// Attempt is one try at a Run.
type Attempt struct {
	// Number counts from 1.
	Number int32 `json:"number"`
	// Job is the name of the attempt's Job.
	Job string `json:"job"`
	// Turn is set if the Job belongs to the Automation. It counts that Job's Runs from 1.
	// +optional
	Turn int32 `json:"turn,omitempty"`
	// CreationTime is when the controller decided on the attempt.
	CreationTime metav1.Time `json:"creationTime"`
	// EarlierUsage is what the attempts before this one spent.
	// +optional
	EarlierUsage Usage `json:"earlierUsage,omitzero"`
}

// RunnerStatus is a runner's claim on an attempt, and what it has reported since.
type RunnerStatus struct {
	// Pod is the name of the pod that holds the claim.
	Pod    string `json:"pod"`
	PodUID string `json:"podUID"`
	// NonceDigest is the SHA-256 of a value that only the claiming process knows.
	NonceDigest string      `json:"nonceDigest"`
	ClaimTime   metav1.Time `json:"claimTime"`
	// Deadline is when the Work's timeout passes.
	Deadline metav1.Time `json:"deadline"`
	// Source is the digest of the url, prompt, input names and user's Script that the Work came from.
	// +optional
	Source string `json:"source,omitempty"`
	// Script is another Run's repair, the last that the runner was handed.
	// +optional
	Script *ScriptRef `json:"script,omitempty"`
	// QueuedSince is set while the runner waits for its turn to repair. Deadline has the wait up to then in it.
	// +optional
	QueuedSince *metav1.Time `json:"queuedSince,omitempty"`
	// Progress names the step under way.
	// +optional
	Progress string `json:"progress,omitempty"`
	// +optional
	Usage *Usage `json:"usage,omitempty"`
	// Committed says that the attempt has had leave to give the page input.
	// +optional
	Committed bool `json:"committed,omitempty"`
	// Approvals counts the approval steps that it may have taken, and LastApproval names the last.
	// +optional
	Approvals int32 `json:"approvals,omitempty"`
	// +optional
	LastApproval string `json:"lastApproval,omitempty"`
	// Question is what the runner waits for a person to answer.
	// +optional
	Question *Waiting `json:"question,omitempty"`
	// Verdict is how the attempt ended, in JSON. It is dropped once the Run is final.
	// +optional
	Verdict string `json:"verdict,omitempty"`
	// Done says that the runner has finished storing artifacts.
	// +optional
	Done bool `json:"done,omitempty"`
	// StoreError says why the artifacts were not all stored.
	// +optional
	StoreError string `json:"storeError,omitempty"`
}

// File is one download.
type File struct {
	Name   string `json:"name"`
	Size   int64  `json:"size"`
	SHA256 string `json:"sha256"`
	// +optional
	URL string `json:"url,omitempty"`
}

// Recoveries counts the steps that each rung of the ladder has recovered.
type Recoveries struct {
	Selector int32 `json:"selector"`
	Model    int32 `json:"model"`
	Agent    int32 `json:"agent"`
}

// Usage is what a Run spent on the model.
type Usage struct {
	ModelCalls   int64 `json:"modelCalls"`
	InputTokens  int64 `json:"inputTokens"`
	OutputTokens int64 `json:"outputTokens"`
	// Cost is a decimal number, in the currency of the model's prices. Without prices it is absent.
	// +optional
	Cost string `json:"cost,omitempty"`
}

// RunList is a list of Runs.
//
// +kubebuilder:object:root=true
type RunList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`

	Items []Run `json:"items"`
}
