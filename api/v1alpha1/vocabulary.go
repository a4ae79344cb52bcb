package v1alpha1

// Actions are all that a step can have.
var Actions = []Action{
	ActionGoto, ActionBack, ActionReload, ActionNewTab, ActionCloseTab, ActionClick, ActionHover, ActionDrag, ActionScroll,
	ActionFill, ActionPress, ActionSelect, ActionCheck, ActionUncheck, ActionUpload, ActionDownload, ActionAssert, ActionExtract,
	ActionCall, ActionForEach, ActionPaginate, ActionAsk, ActionHuman, ActionFinish,
}

// OwnReasons are those for which Rote fails or holds up a Run. Any other is a user's outcome code.
var OwnReasons = []Reason{
	ReasonTargetNotFound, ReasonTargetAmbiguous, ReasonValueRejected, ReasonAssertionFailed, ReasonExtractionFailed,
	ReasonInvalidOutput, ReasonNotCovered, ReasonNotProven, ReasonUnexpectedDialog, ReasonDownloadFailed, ReasonSiteUnavailable,
	ReasonProxyRefused, ReasonOriginNotAllowed, ReasonApprovalRequired, ReasonApprovalDenied, ReasonAnswerRequired, ReasonWaitTimeout,
	ReasonOutcomeUnknown, ReasonCommitFailed, ReasonBudgetExceeded, ReasonModelUnavailable, ReasonExplorationFailed,
	ReasonDeadlineExceeded, ReasonExpressionFailed, ReasonInvalidScript, ReasonBrowserFailed, ReasonPageUnresponsive,
	ReasonLimitExceeded, ReasonCancelled, ReasonRunnerLost, ReasonInvalidSpec, ReasonInvalidInput, ReasonMissingInput,
	ReasonAutomationNotFound, ReasonScriptNotFound, ReasonScriptChanged, ReasonSecretNotFound, ReasonSecretNotAllowed,
	ReasonConfigMapNotFound, ReasonFileNotFound, ReasonModelNotConfigured, ReasonBucketUnavailable, ReasonWaitingForExploration,
	ReasonBackingOff, ReasonRetrying, ReasonStarting, ReasonQuotaExceeded, ReasonPodRefused, ReasonUnschedulable,
	ReasonImagePullFailed, ReasonRunnerStartFailed, ReasonGatewayUnreachable, ReasonOutOfMemory, ReasonInvalidResult,
	ReasonPasswordRefused, ReasonWaitingForProfile, ReasonWaitingForCapacity,
	ReasonInvalidItems, ReasonItemNotFound, ReasonItemsFailed, ReasonTooManyFailures,
}
