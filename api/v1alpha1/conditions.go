package v1alpha1

// The condition types. The first three follow kstatus, and are on all three kinds.
const (
	// ConditionReady is true of a usable Automation, a valid Script and a Run that succeeded.
	ConditionReady = "Ready"
	// ConditionReconciling is present while the object may yet become ready with no edit.
	ConditionReconciling = "Reconciling"
	// ConditionStalled is present when the object has failed, or needs an edit.
	ConditionStalled = "Stalled"
	// ConditionResolved says whether everything that a Run refers to has been found.
	ConditionResolved = "Resolved"
	// ConditionArtifactsStored says whether a finished Run's trace, output and files were all stored.
	ConditionArtifactsStored = "ArtifactsStored"
)

// Reasons for which a Run cannot be turned into work.
const (
	ReasonInvalidSpec        Reason = "InvalidSpec"
	ReasonInvalidInput       Reason = "InvalidInput"
	ReasonMissingInput       Reason = "MissingInput"
	ReasonAutomationNotFound Reason = "AutomationNotFound"
	ReasonScriptNotFound     Reason = "ScriptNotFound"
	ReasonScriptChanged      Reason = "ScriptChanged"
	ReasonSecretNotFound     Reason = "SecretNotFound"
	ReasonSecretNotAllowed   Reason = "SecretNotAllowed"
	ReasonConfigMapNotFound  Reason = "ConfigMapNotFound"
	ReasonFileNotFound       Reason = "FileNotFound"
	ReasonModelNotConfigured Reason = "ModelNotConfigured"
	ReasonBucketUnavailable  Reason = "BucketUnavailable"
)

// Reasons for which a Run waits for its pod, or ends without it.
const (
	ReasonWaitingForExploration Reason = "WaitingForExploration"
	ReasonWaitingForCapacity    Reason = "WaitingForCapacity"
	ReasonBackingOff            Reason = "BackingOff"
	ReasonRetrying              Reason = "Retrying"
	ReasonStarting              Reason = "Starting"
	ReasonQuotaExceeded         Reason = "QuotaExceeded"
	ReasonPodRefused            Reason = "PodRefused"
	ReasonUnschedulable         Reason = "Unschedulable"
	ReasonImagePullFailed       Reason = "ImagePullFailed"
	ReasonRunnerStartFailed     Reason = "RunnerStartFailed"
	ReasonGatewayUnreachable    Reason = "GatewayUnreachable"
	ReasonOutOfMemory           Reason = "OutOfMemory"
	ReasonInvalidResult         Reason = "InvalidResult"
)

// Reasons that appear only in conditions and events.
const (
	ReasonSucceeded    Reason = "Succeeded"
	ReasonRunning      Reason = "Running"
	ReasonResolved     Reason = "Resolved"
	ReasonValid        Reason = "Valid"
	ReasonScriptReady  Reason = "ScriptReady"
	ReasonAwaitingRun  Reason = "AwaitingRun"
	ReasonExploring    Reason = "Exploring"
	ReasonStored       Reason = "Stored"
	ReasonUploadFailed Reason = "UploadFailed"
)
