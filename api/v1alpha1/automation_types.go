package v1alpha1

import (
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// Automation is what the user wants done.
//
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:resource:categories=rote
// +kubebuilder:printcolumn:name="Ready",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].status`
// +kubebuilder:printcolumn:name="Reason",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].reason`
// +kubebuilder:printcolumn:name="Script",type=string,JSONPath=`.status.activeScript.name`
// +kubebuilder:printcolumn:name="Schedule",type=string,JSONPath=`.spec.schedule`
// +kubebuilder:printcolumn:name="Zone",type=string,JSONPath=`.spec.timeZone`,priority=1
// +kubebuilder:printcolumn:name="Suspend",type=boolean,JSONPath=`.spec.suspend`
// +kubebuilder:printcolumn:name="Next",type=string,JSONPath=`.status.nextScheduleTime`
// +kubebuilder:printcolumn:name="Last schedule",type=date,JSONPath=`.status.lastScheduleTime`,priority=1
// +kubebuilder:printcolumn:name="Last success",type=date,JSONPath=`.status.lastSuccessfulTime`,priority=1
// +kubebuilder:printcolumn:name="Drifted",type=string,JSONPath=`.status.conditions[?(@.type=="Drifted")].status`,priority=1
// +kubebuilder:printcolumn:name="Last run",type=string,JSONPath=`.status.lastRun.phase`
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
// +kubebuilder:printcolumn:name="Message",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].message`,priority=1
type Automation struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec AutomationSpec `json:"spec"`
	// +kubebuilder:default={"observedGeneration":-1}
	// +optional
	Status AutomationStatus `json:"status,omitzero"`
}

// AutomationSpec gives a prompt with its start page, or a Script.
//
// +kubebuilder:validation:XValidation:rule="has(self.scriptRef) || (has(self.url) && (has(self.prompt) || has(self.tasks))) || (has(self.tasks) && self.tasks.size() > 0 && has(self.tasks[0].url))",message="give url and prompt, url and tasks, or scriptRef"
// +kubebuilder:validation:XValidation:rule="!has(self.prompt) || !has(self.tasks)",message="give either prompt or tasks"
type AutomationSpec struct {
	// URL is the page that an exploration starts on. Its site is allowed.
	// +kubebuilder:validation:MaxLength=4096
	// +optional
	URL string `json:"url,omitempty"`
	// Prompt says what to do. It refers to inputs as templates.
	// +kubebuilder:validation:MaxLength=16384
	// +optional
	Prompt string `json:"prompt,omitempty"`
	// Tasks take the place of Prompt: a series of prompts, run in one browser.
	// +kubebuilder:validation:MaxItems=32
	// +optional
	Tasks []Task `json:"tasks,omitempty"`
	// ScriptRef names a Script to replay instead of exploring.
	// +optional
	ScriptRef *ScriptRef `json:"scriptRef,omitempty"`
	// Inputs are the values that the prompt and the Script use.
	// +listType=map
	// +listMapKey=name
	// +kubebuilder:validation:MaxItems=500
	// +optional
	Inputs []AutomationInput `json:"inputs,omitempty"`
	// OutputSchema is a JSON Schema that the output must satisfy.
	// +optional
	OutputSchema *JSON `json:"outputSchema,omitempty"`
	// Outcomes are the ends that the user expects, beside plain success.
	// +listType=map
	// +listMapKey=code
	// +kubebuilder:validation:MaxItems=50
	// +optional
	Outcomes []Outcome `json:"outcomes,omitempty"`
	// Policy limits what a Run may do.
	// +optional
	Policy Policy `json:"policy,omitzero"`
	// Model is the model that explores. Without it, the Secret rote-model gives one.
	// +optional
	Model *Model `json:"model,omitempty"`
	// Budget limits what one Run may spend on the model.
	// +optional
	Budget Budget `json:"budget,omitzero"`
	// Timeout limits one attempt, apart from the time that it waits for a person. The default is 15m.
	// +kubebuilder:validation:Type=string
	// +kubebuilder:validation:Pattern=`^([0-9]{1,5}(\.[0-9]{1,9})?(ms|s|m|h)){1,4}$`
	// +optional
	Timeout *metav1.Duration `json:"timeout,omitempty"`
	// WaitTimeout limits each wait for a person. The default is 1h.
	// +kubebuilder:validation:Type=string
	// +kubebuilder:validation:Pattern=`^([0-9]{1,5}(\.[0-9]{1,9})?(ms|s|m|h)){1,4}$`
	// +optional
	WaitTimeout *metav1.Duration `json:"waitTimeout,omitempty"`
	// Retry says how often a Run tries again after a passing fault.
	// +optional
	Retry Retry `json:"retry,omitzero"`
	// Trigger starts one Run for each new value.
	// +kubebuilder:validation:MaxLength=253
	// +optional
	Trigger string `json:"trigger,omitempty"`

	Scheduling `json:",inline"`

	// Suspend keeps the controller from starting Runs. It never blocks a Run that someone creates.
	// +optional
	Suspend bool `json:"suspend,omitempty"`
	// ForEach makes each Run a fan-out over a list.
	// +optional
	ForEach *ForEach `json:"forEach,omitempty"`
	// Profile keeps the sign-in between Runs.
	// +optional
	Profile *Profile `json:"profile,omitempty"`
	// Webhook is told when a Run ends or starts waiting.
	// +optional
	Webhook *Webhook `json:"webhook,omitempty"`
	// Browser is how Chrome presents itself and reaches the network.
	// +optional
	Browser Browser `json:"browser,omitzero"`
	// Runner says where, and with what resources, the runner pods run.
	// +optional
	Runner Runner `json:"runner,omitzero"`
}

// ScriptRef names a Script in the same namespace.
type ScriptRef struct {
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=253
	Name string `json:"name"`
	// Digest is the SHA-256 of the Script's canonical spec. In a spec it pins the Script's content.
	// +kubebuilder:validation:Pattern=`^sha256:[0-9a-f]{64}$`
	// +optional
	Digest string `json:"digest,omitempty"`
}

// Approval says what happens at a step whose risk is approval.
//
// +kubebuilder:validation:Enum=Ask;Allow;Deny
type Approval string

// The approval policies.
const (
	ApprovalAsk   Approval = "Ask"
	ApprovalAllow Approval = "Allow"
	ApprovalDeny  Approval = "Deny"
)

// Recovery is a rung of the ladder that a Run climbs when a step cannot go on.
//
// +kubebuilder:validation:Enum=None;Selector;Model;Agent
type Recovery string

// The rungs, from the lowest.
const (
	RecoveryNone     Recovery = "None"
	RecoverySelector Recovery = "Selector"
	RecoveryModel    Recovery = "Model"
	RecoveryAgent    Recovery = "Agent"
)

// Policy limits what a Run may do. A Run cannot loosen it.
type Policy struct {
	// Approval says what happens at a step that sends, buys, publishes or deletes. The default is Ask.
	// +optional
	Approval Approval `json:"approval,omitempty"`
	// Recovery is the highest rung that a Run may use when a step cannot go on. The default is Agent.
	// +optional
	Recovery Recovery `json:"recovery,omitempty"`
	// Learning says whether a repaired Script becomes the active one. The default is Auto.
	// +optional
	Learning Learning `json:"learning,omitempty"`
	// AllowedOrigins are the origins that a tab may show, beside the sites of url and of
	// the literal gotos in the user's own Script. https://*.example.com covers subdomains.
	// +kubebuilder:validation:MaxItems=100
	// +kubebuilder:validation:items:MaxLength=300
	// +optional
	AllowedOrigins []string `json:"allowedOrigins,omitempty"`
}

// Model names a language model.
type Model struct {
	// Provider is anthropic, or openai for any server that speaks Chat Completions.
	// +kubebuilder:validation:Enum=anthropic;openai
	Provider string `json:"provider"`
	// Name is the provider's name for the model.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=253
	Name string `json:"name"`
	// BaseURL replaces the provider's own address.
	// +kubebuilder:validation:MaxLength=2048
	// +optional
	BaseURL string `json:"baseURL,omitempty"`
	// APIKeySecretRef holds the key. The Secret's origins must cover the model's address.
	// +optional
	APIKeySecretRef *KeyRef `json:"apiKeySecretRef,omitempty"`

	Prices `json:",inline"`
}

// Prices are what a million tokens cost, as decimal numbers in any one currency. With them a Run shows its cost.
type Prices struct {
	// +kubebuilder:validation:Pattern=`^[0-9]{1,9}(\.[0-9]{1,6})?$`
	// +optional
	InputPrice string `json:"inputPrice,omitempty"`
	// +kubebuilder:validation:Pattern=`^[0-9]{1,9}(\.[0-9]{1,6})?$`
	// +optional
	OutputPrice string `json:"outputPrice,omitempty"`
}

// Budget limits what one Run may spend on the model.
type Budget struct {
	// ModelCalls defaults to 50.
	// +kubebuilder:validation:Minimum=0
	// +optional
	ModelCalls *int64 `json:"modelCalls,omitempty"`
	// Tokens counts input and output together, and defaults to 500000.
	// +kubebuilder:validation:Minimum=0
	// +optional
	Tokens *int64 `json:"tokens,omitempty"`
}

// Runner is the part of a runner pod that a user may set.
type Runner struct {
	// Warm is how many runners wait for a Run, with Chrome up.
	// +kubebuilder:validation:Minimum=0
	// +kubebuilder:validation:Maximum=100
	// +optional
	Warm int32 `json:"warm,omitempty"`
	// RunsPerJob is how many Runs one Job may take, one after another. The default is 1.
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=1000
	// +optional
	RunsPerJob int32 `json:"runsPerJob,omitempty"`
	// +optional
	Resources Resources `json:"resources,omitzero"`
	// +optional
	NodeSelector map[string]string `json:"nodeSelector,omitempty"`
	// +kubebuilder:validation:MaxItems=32
	// +optional
	Tolerations []Toleration `json:"tolerations,omitempty"`
	// +optional
	RuntimeClassName string `json:"runtimeClassName,omitempty"`
}

// Resources are a container's requests and limits.
type Resources struct {
	// +optional
	Requests map[string]resource.Quantity `json:"requests,omitempty"`
	// +optional
	Limits map[string]resource.Quantity `json:"limits,omitempty"`
}

// Toleration is a pod's toleration.
type Toleration struct {
	// +optional
	Key string `json:"key,omitempty"`
	// +kubebuilder:validation:Enum=Equal;Exists
	// +optional
	Operator string `json:"operator,omitempty"`
	// +optional
	Value string `json:"value,omitempty"`
	// +kubebuilder:validation:Enum=NoSchedule;PreferNoSchedule;NoExecute
	// +optional
	Effect string `json:"effect,omitempty"`
	// +optional
	TolerationSeconds *int64 `json:"tolerationSeconds,omitempty"`
}

// AutomationStatus is what Rote has learned and done for an Automation.
type AutomationStatus struct {
	// +optional
	ObservedGeneration int64 `json:"observedGeneration,omitempty"`
	// +listType=map
	// +listMapKey=type
	// +optional
	Conditions []metav1.Condition `json:"conditions,omitempty"`
	// ActiveScript is the Script that Runs replay.
	// +optional
	ActiveScript *ScriptRef `json:"activeScript,omitempty"`
	// Source is the digest of the url, prompt or tasks, output schema, input names and user's Script.
	// When it changes, what was learned is retired.
	// +optional
	Source string `json:"source,omitempty"`
	// LearnedFrom is set when ActiveScript was learned, to the Source of that time.
	// +optional
	LearnedFrom string `json:"learnedFrom,omitempty"`
	// RetiredScript is what was learned before Source changed. The next exploration replays its unchanged tasks.
	// +optional
	RetiredScript *ScriptRef `json:"retiredScript,omitempty"`
	// Revisions are the learned Scripts that are kept, oldest first.
	// +optional
	Revisions []Revision `json:"revisions,omitempty"`
	// Recent has a letter for each of the active Script's last Runs, oldest first: P if it passed, F if a step failed.
	// +optional
	Recent string `json:"recent,omitempty"`
	// Rejected are the digests of the revisions that were rolled back. No repair brings one back.
	// +optional
	Rejected []string `json:"rejected,omitempty"`
	// LastOrder is the last promotion or rollback that a person asked for.
	// +optional
	LastOrder *OrderStatus `json:"lastOrder,omitempty"`
	// +optional
	Backoff *Backoff `json:"backoff,omitempty"`
	// +optional
	Statistics Statistics `json:"statistics,omitzero"`
	// Counted marks the last attempts that this status takes in, so that none counts twice.
	// +optional
	Counted []string `json:"counted,omitempty"`
	// Repairer is the one Run that may repair with a model now. Others that need to wait for it.
	// +optional
	Repairer *RunRef `json:"repairer,omitempty"`
	// Explorer is the one Run that may explore now. Others that need a Script wait for it.
	// +optional
	Explorer *RunRef `json:"explorer,omitempty"`
	// LastTrigger is the last value of spec.trigger that was acted on. It is absent until the
	// first Run has been started, or found not to be due.
	// +optional
	LastTrigger *string `json:"lastTrigger,omitempty"`
	// LastRun is the newest Run.
	// +optional
	LastRun *RunRef `json:"lastRun,omitempty"`

	ScheduleStatus `json:",inline"`
}

// RunRef names a Run in the same namespace.
type RunRef struct {
	Name string `json:"name"`
	UID  string `json:"uid"`
	// +optional
	Phase Phase `json:"phase,omitempty"`
}

// AutomationList is a list of Automations.
//
// +kubebuilder:object:root=true
type AutomationList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`

	Items []Automation `json:"items"`
}
