package trace

import "rote.dev/rote/api/v1alpha1"

// Picture is a JPEG of a tab's viewport.
type Picture struct {
	Name string `json:"name"`
	// Offset and Size are the JPEG's place in the archive, and CRC its CRC-32.
	Offset int64  `json:"offset"`
	Size   int64  `json:"size"`
	CRC    uint32 `json:"crc"`
	// Viewport is the size of what it shows.
	Viewport Size `json:"viewport,omitzero"`
	// Masked says that whatever might show a secret was looked for, and painted over.
	Masked bool `json:"masked"`
}

// Structure is an outline of a page: its text, and what can be acted on.
type Structure struct {
	// Why is one of the Why constants.
	Why     string `json:"why"`
	URL     string `json:"url,omitempty"`
	Outline string `json:"outline"`
	// Cut says that the page has more.
	Cut bool `json:"cut,omitempty"`
}

// The occasions for an outline.
const (
	WhyFailure  = "failure"
	WhyRepair   = "repair"
	WhyQuestion = "question"
	// WhyChange is one that was taken off the steps' path, some time after the page changed.
	WhyChange = "change"
)

// Network is a request that has ended, or was still open when its page went away.
type Network struct {
	Method string `json:"method"`
	URL    string `json:"url"`
	Type   string `json:"type"`
	Status int64  `json:"status,omitempty"`
	Error  string `json:"error,omitempty"`
	MS     int64  `json:"ms"`
	// Headers are the response's, in lower case. One that may carry a credential has Withheld for its value.
	Headers map[string]string `json:"headers,omitempty"`
}

// Withheld stands for a value that is never recorded.
const Withheld = "[withheld]"

// Navigation is a page that a tab has come to.
type Navigation struct {
	URL    string `json:"url"`
	Status int64  `json:"status"`
}

// Console is what a page has logged or thrown.
type Console struct {
	Level string `json:"level"`
	Text  string `json:"text"`
}

// Dialog is an alert, a confirm or a prompt.
type Dialog struct {
	Type     string `json:"type"`
	Message  string `json:"message"`
	Accepted bool   `json:"accepted"`
}

// Note is a remark of Rote's.
type Note struct {
	Text string `json:"text"`
}

// Model is one call of a model.
type Model struct {
	Model      string         `json:"model"`
	MS         int64          `json:"ms"`
	Usage      v1alpha1.Usage `json:"usage"`
	Sent       []string       `json:"sent"`
	Screenshot bool           `json:"screenshot,omitempty"`
	Text       string         `json:"text,omitempty"`
	Calls      []ToolCall     `json:"calls,omitempty"`
	Error      string         `json:"error,omitempty"`
}

// ToolCall is a tool that a model has called.
type ToolCall struct {
	Name string `json:"name"`
	// Arguments are text, since they need not be JSON.
	Arguments string `json:"arguments"`
}

// Question is what a person was asked.
type Question struct {
	ID       string `json:"id"`
	Approval bool   `json:"approval,omitempty"`
	Message  string `json:"message"`
	// Picture is the name of an artifact.
	Picture string `json:"picture,omitempty"`
}

// Answer is what they said, without any value.
type Answer struct {
	ID      string `json:"id"`
	Approve bool   `json:"approve"`
}

// Choice is a page's question that an explored step answers, and the input that it is Because of.
type Choice struct {
	Question string `json:"question"`
	Answer   string `json:"answer"`
	Because  string `json:"because"`
}

// Live is something that happened to the live view, or to the lease on its mouse and keyboard.
type Live struct {
	Event   string `json:"event"`
	Reason  string `json:"reason,omitempty"`
	Holder  string `json:"holder,omitempty"`
	Stream  string `json:"stream,omitempty"`
	Context string `json:"context,omitempty"`
	Tab     string `json:"tab,omitempty"`
	Pod     string `json:"pod,omitempty"`
}
