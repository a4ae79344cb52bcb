package v1alpha1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// The annotations of the Runs that the controller makes.
const (
	// AnnotationScheduledTime is the time of the Run's slot, in RFC 3339.
	AnnotationScheduledTime = "rote.dev/scheduled-time"
	// AnnotationTrigger is the value of spec.trigger that started the Run.
	AnnotationTrigger = "rote.dev/trigger"
)

// Scheduling says when the controller starts Runs, and how many of them it keeps. The fields are those of a CronJob.
type Scheduling struct {
	// Schedule is a cron expression of five fields, or a macro such as @daily. Each of its times is a slot, and makes one Run.
	// +kubebuilder:validation:MaxLength=256
	// +kubebuilder:validation:XValidation:rule="!self.contains('TZ=')",message="it cannot name a time zone; set spec.timeZone"
	// +kubebuilder:validation:XValidation:rule=`self.contains('TZ=') || self.matches(r'^(|@(yearly|annually|monthly|weekly|daily|midnight|hourly)|\s*[^@\s]+(\s+\S+){4}\s*)$')`,message="give five fields such as '0 8 * * 1-5', or one of @hourly, @daily, @weekly, @monthly and @yearly"
	// +kubebuilder:validation:XValidation:rule=`!self.matches(r'^\s*\S+(\s+\S+){4}\s*$') || self.matches(r'^\s*(\S+\s+){0}([*?]|0*[1-5]?[0-9](-0*[1-5]?[0-9])?)(/0*[1-9][0-9]*)?(,([*?]|0*[1-5]?[0-9](-0*[1-5]?[0-9])?)(/0*[1-9][0-9]*)?)*(\s|$)')`,message="the minute takes 0 to 59, with *, lists, ranges and steps"
	// +kubebuilder:validation:XValidation:rule=`!self.matches(r'^\s*\S+(\s+\S+){4}\s*$') || self.matches(r'^\s*(\S+\s+){1}([*?]|0*(1?[0-9]|2[0-3])(-0*(1?[0-9]|2[0-3]))?)(/0*[1-9][0-9]*)?(,([*?]|0*(1?[0-9]|2[0-3])(-0*(1?[0-9]|2[0-3]))?)(/0*[1-9][0-9]*)?)*(\s|$)')`,message="the hour takes 0 to 23, with *, lists, ranges and steps"
	// +kubebuilder:validation:XValidation:rule=`!self.matches(r'^\s*\S+(\s+\S+){4}\s*$') || self.matches(r'^\s*(\S+\s+){2}([*?]|0*([1-9]|[12][0-9]|3[01])(-0*([1-9]|[12][0-9]|3[01]))?)(/0*[1-9][0-9]*)?(,([*?]|0*([1-9]|[12][0-9]|3[01])(-0*([1-9]|[12][0-9]|3[01]))?)(/0*[1-9][0-9]*)?)*(\s|$)')`,message="the day of the month takes 1 to 31, with *, lists, ranges and steps"
	// +kubebuilder:validation:XValidation:rule=`!self.matches(r'^\s*\S+(\s+\S+){4}\s*$') || self.matches(r'^\s*(\S+\s+){3}([*?]|(0*([1-9]|1[0-2])|[A-Za-z]{3})(-(0*([1-9]|1[0-2])|[A-Za-z]{3}))?)(/0*[1-9][0-9]*)?(,([*?]|(0*([1-9]|1[0-2])|[A-Za-z]{3})(-(0*([1-9]|1[0-2])|[A-Za-z]{3}))?)(/0*[1-9][0-9]*)?)*(\s|$)')`,message="the month takes 1 to 12, or jan to dec, with *, lists, ranges and steps"
	// +kubebuilder:validation:XValidation:rule=`!self.matches(r'^\s*\S+(\s+\S+){4}\s*$') || self.matches(r'^\s*(\S+\s+){4}([*?]|(0*[0-6]|[A-Za-z]{3})(-(0*[0-6]|[A-Za-z]{3}))?)(/0*[1-9][0-9]*)?(,([*?]|(0*[0-6]|[A-Za-z]{3})(-(0*[0-6]|[A-Za-z]{3}))?)(/0*[1-9][0-9]*)?)*(\s|$)')`,message="the day of the week takes 0 to 6, or sun to sat, with *, lists, ranges and steps"
	// +optional
	Schedule string `json:"schedule,omitempty"`
	// TimeZone is the IANA name of the schedule's zone, and the default of browser.timeZone. The default is UTC.
	// +kubebuilder:validation:MaxLength=64
	// +kubebuilder:validation:XValidation:rule="self != 'Local' && !self.contains(':') && timestamp('2030-01-01T00:00:00Z').getHours(self) >= 0",message="give an IANA name such as Europe/Berlin"
	// +optional
	TimeZone string `json:"timeZone,omitempty"`
	// ConcurrencyPolicy says what a slot does while an earlier Run of the controller's goes on. The default is Forbid.
	// +optional
	ConcurrencyPolicy ConcurrencyPolicy `json:"concurrencyPolicy,omitempty"`
	// StartingDeadlineSeconds is how late a slot may start. Without it, a slot may start until the next is due.
	// +kubebuilder:validation:Minimum=0
	// +optional
	StartingDeadlineSeconds *int64 `json:"startingDeadlineSeconds,omitempty"`
	// SuccessfulJobsHistoryLimit is how many of the controller's Runs that succeeded are kept. The default is 3.
	// +kubebuilder:validation:Minimum=0
	// +optional
	SuccessfulJobsHistoryLimit *int32 `json:"successfulJobsHistoryLimit,omitempty"`
	// FailedJobsHistoryLimit is how many of the controller's Runs that failed or were cancelled are kept. The default is 1.
	// +kubebuilder:validation:Minimum=0
	// +optional
	FailedJobsHistoryLimit *int32 `json:"failedJobsHistoryLimit,omitempty"`
}

// ConcurrencyPolicy says what a slot does while an earlier Run goes on.
//
// +kubebuilder:validation:Enum=Allow;Forbid;Replace
type ConcurrencyPolicy string

// The concurrency policies.
const (
	// ConcurrencyAllow starts the slot's Run beside the earlier one.
	ConcurrencyAllow ConcurrencyPolicy = "Allow"
	// ConcurrencyForbid waits for the earlier Run to end.
	ConcurrencyForbid ConcurrencyPolicy = "Forbid"
	// ConcurrencyReplace cancels the earlier Run, and waits for it to end.
	ConcurrencyReplace ConcurrencyPolicy = "Replace"
)

// ScheduleStatus is where a schedule stands.
type ScheduleStatus struct {
	// ObservedSchedule is the schedule and zone that NextScheduleTime comes from.
	// +optional
	ObservedSchedule string `json:"observedSchedule,omitempty"`
	// NextScheduleTime is the first slot that has been neither started nor given up. It is in the past while that slot waits.
	// +optional
	NextScheduleTime *metav1.Time `json:"nextScheduleTime,omitempty"`
	// HeldBy is the earlier Run that the slot at NextScheduleTime waits for.
	// +optional
	HeldBy *HeldBy `json:"heldBy,omitempty"`
	// LastScheduleTime is the last slot that made a Run.
	// +optional
	LastScheduleTime *metav1.Time `json:"lastScheduleTime,omitempty"`
	// LastSuccessfulTime is when a Run last succeeded, whoever made it. A dry run does not count.
	// +optional
	LastSuccessfulTime *metav1.Time `json:"lastSuccessfulTime,omitempty"`
	// PastTriggers are digests of the last 100 values of spec.trigger that started a Run, so that none starts another.
	// +optional
	PastTriggers []string `json:"pastTriggers,omitempty"`
}

// HeldBy names the Run that a slot waits for.
type HeldBy struct {
	Run string `json:"run"`
	// Cancelled says that the Run has been told to make way.
	// +optional
	Cancelled bool `json:"cancelled,omitempty"`
}

// ConditionDrifted is on an Automation with a scriptRef. It is true while Runs replay other steps than that Script's.
const ConditionDrifted = "Drifted"

// The reasons of ConditionDrifted.
const (
	ReasonInSync           Reason = "InSync"
	ReasonFingerprintsOnly Reason = "FingerprintsOnly"
	ReasonScriptRevised    Reason = "ScriptRevised"
)

// The reasons of the events of a schedule.
const (
	ReasonRunStarted  Reason = "RunStarted"
	ReasonRunReplaced Reason = "RunReplaced"
	ReasonRunStuck    Reason = "RunStuck"
	ReasonSlotWaiting Reason = "SlotWaiting"
	ReasonSlotSkipped Reason = "SlotSkipped"
	ReasonSlotMissed  Reason = "SlotMissed"
)
