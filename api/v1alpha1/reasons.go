package v1alpha1

// Reason says why a Run failed or waits.
type Reason string

// Reasons that the runner gives.
const (
	ReasonTargetNotFound    Reason = "TargetNotFound"
	ReasonTargetAmbiguous   Reason = "TargetAmbiguous"
	ReasonValueRejected     Reason = "ValueRejected"
	ReasonAssertionFailed   Reason = "AssertionFailed"
	ReasonExtractionFailed  Reason = "ExtractionFailed"
	ReasonInvalidOutput     Reason = "InvalidOutput"
	ReasonNotCovered        Reason = "NotCovered"
	ReasonNotProven         Reason = "NotProven"
	ReasonUnexpectedDialog  Reason = "UnexpectedDialog"
	ReasonDownloadFailed    Reason = "DownloadFailed"
	ReasonSiteUnavailable   Reason = "SiteUnavailable"
	ReasonProxyRefused      Reason = "ProxyRefused"
	ReasonOriginNotAllowed  Reason = "OriginNotAllowed"
	ReasonApprovalRequired  Reason = "ApprovalRequired"
	ReasonApprovalDenied    Reason = "ApprovalDenied"
	ReasonAnswerRequired    Reason = "AnswerRequired"
	ReasonWaitTimeout       Reason = "WaitTimeout"
	ReasonOutcomeUnknown    Reason = "OutcomeUnknown"
	ReasonCommitFailed      Reason = "CommitFailed"
	ReasonBudgetExceeded    Reason = "BudgetExceeded"
	ReasonModelUnavailable  Reason = "ModelUnavailable"
	ReasonExplorationFailed Reason = "ExplorationFailed"
	ReasonDeadlineExceeded  Reason = "DeadlineExceeded"
	ReasonExpressionFailed  Reason = "ExpressionFailed"
	ReasonInvalidScript     Reason = "InvalidScript"
	ReasonBrowserFailed     Reason = "BrowserFailed"
	ReasonPageUnresponsive  Reason = "PageUnresponsive"
	ReasonLimitExceeded     Reason = "LimitExceeded"
	ReasonCancelled         Reason = "Cancelled"
	ReasonRunnerLost        Reason = "RunnerLost"
)
