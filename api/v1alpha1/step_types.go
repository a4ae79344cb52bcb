package v1alpha1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// Action is what a step does.
//
// +kubebuilder:validation:Enum=goto;back;reload;newTab;closeTab;click;hover;drag;scroll;fill;press;select;check;uncheck;upload;download;assert;extract;call;forEach;paginate;ask;human;finish
type Action string

// The actions.
const (
	ActionGoto     Action = "goto"
	ActionBack     Action = "back"
	ActionReload   Action = "reload"
	ActionNewTab   Action = "newTab"
	ActionCloseTab Action = "closeTab"
	ActionClick    Action = "click"
	ActionHover    Action = "hover"
	ActionDrag     Action = "drag"
	ActionScroll   Action = "scroll"
	ActionFill     Action = "fill"
	ActionPress    Action = "press"
	ActionSelect   Action = "select"
	ActionCheck    Action = "check"
	ActionUncheck  Action = "uncheck"
	ActionUpload   Action = "upload"
	ActionDownload Action = "download"
	ActionAssert   Action = "assert"
	ActionExtract  Action = "extract"
	ActionCall     Action = "call"
	ActionForEach  Action = "forEach"
	ActionPaginate Action = "paginate"
	ActionAsk      Action = "ask"
	ActionHuman    Action = "human"
	ActionFinish   Action = "finish"
)

// Risk is how much harm a step can do.
//
// +kubebuilder:validation:Enum=safe;review;approval
type Risk string

// The risks, from least to most.
const (
	// RiskSafe is a step that only reads.
	RiskSafe Risk = "safe"
	// RiskReview is any other input.
	RiskReview Risk = "review"
	// RiskApproval is a step that sends, buys, publishes or deletes.
	RiskApproval Risk = "approval"
)

// Step is one action.
type Step struct {
	Action Action `json:"action"`
	// Intent says what the step is for.
	// +kubebuilder:validation:MaxLength=1024
	// +optional
	Intent string `json:"intent,omitempty"`
	// Target is the element to act on.
	// +optional
	Target *Target `json:"target,omitempty"`
	// Alternatives are targets that the step has had on other layouts of the page. They are tried when Target is missing.
	// +kubebuilder:validation:MaxItems=2
	// +optional
	Alternatives []Target `json:"alternatives,omitempty"`
	// Value is the address, text, key, option or file, as a template.
	// +kubebuilder:validation:MaxLength=65536
	// +optional
	Value *string `json:"value,omitempty"`
	// Values are several options for select, or files for upload.
	// +kubebuilder:validation:MaxItems=100
	// +optional
	Values []string `json:"values,omitempty"`
	// Button is the mouse button of a click. The default is left.
	// +kubebuilder:validation:Enum=left;right;middle
	// +optional
	Button string `json:"button,omitempty"`
	// Count is 2 for a double click.
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=3
	// +optional
	Count int32 `json:"count,omitempty"`
	// Modifiers are the keys held during a click.
	// +kubebuilder:validation:MaxItems=5
	// +kubebuilder:validation:items:Enum=Alt;Control;ControlOrMeta;Meta;Shift
	// +optional
	Modifiers []string `json:"modifiers,omitempty"`
	// Position is where to click, hover or drop within the element, or the offset to scroll to.
	// +optional
	Position *Position `json:"position,omitempty"`
	// To is where a drag ends, or what a scroll goes on until it shows.
	// +optional
	To *Target `json:"to,omitempty"`
	// FileName names a download, as a template. The default is the site's name for it.
	// +optional
	FileName string `json:"fileName,omitempty"`
	// SaveAs keeps the step's result under this name, for later steps and the output.
	// +kubebuilder:validation:Pattern=`^[A-Za-z_][A-Za-z0-9_]*$`
	// +kubebuilder:validation:MaxLength=63
	// +optional
	SaveAs string `json:"saveAs,omitempty"`
	// Expect is what an assert checks on the page.
	// +optional
	Expect *Expect `json:"expect,omitempty"`
	// That is a CEL expression that an assert checks.
	// +optional
	That string `json:"that,omitempty"`
	// Guard names the input that an assert checks against the values which the Script was learned for.
	// With any other value the agent takes over, and adds a branch.
	// +optional
	Guard string `json:"guard,omitempty"`
	// Message is what a failed assert says, as a template.
	// +optional
	Message string `json:"message,omitempty"`
	// Outcome is a code of the Automation's outcomes, with which a finish or a failed assert ends the Run.
	// +kubebuilder:validation:MaxLength=63
	// +optional
	Outcome string `json:"outcome,omitempty"`
	// File is the download or file input that an extract reads, as a template.
	// +optional
	File string `json:"file,omitempty"`
	// All makes an extract save a list of every match. Inside a loop it appends.
	// +optional
	All bool `json:"all,omitempty"`
	// Min is how many matches an extract or a forEach waits for. For extract the default is 1.
	// +kubebuilder:validation:Minimum=0
	// +optional
	Min *int32 `json:"min,omitempty"`
	// Limit is how many matches an extract or a forEach takes, or the pages at which a paginate fails.
	// +kubebuilder:validation:Minimum=1
	// +optional
	Limit *int32 `json:"limit,omitempty"`
	// Fields make an object of each match of an extract.
	// +kubebuilder:validation:MaxItems=32
	// +optional
	Fields []Field `json:"fields,omitempty"`
	// Block names the steps that a call, forEach or paginate runs.
	// +kubebuilder:validation:MaxLength=63
	// +optional
	Block string `json:"block,omitempty"`
	// As names the current item of a forEach.
	// +kubebuilder:validation:Pattern=`^[A-Za-z_][A-Za-z0-9_]*$`
	// +kubebuilder:validation:MaxLength=63
	// +optional
	As string `json:"as,omitempty"`
	// Over is a CEL expression that gives the list of a forEach.
	// +optional
	Over string `json:"over,omitempty"`
	// Until is a CEL expression that ends a paginate. It is checked after each page.
	// +optional
	Until string `json:"until,omitempty"`
	// When is a CEL expression. The step is skipped unless it holds.
	// +optional
	When string `json:"when,omitempty"`
	// WhenVisible skips the step unless the settled page shows this target.
	// +optional
	WhenVisible *Target `json:"whenVisible,omitempty"`
	// Optional skips the step if the settled page lacks its target.
	// +optional
	Optional bool `json:"optional,omitempty"`
	// Once is a key, as a template. A step or call that an earlier Run finished under it is skipped.
	// +kubebuilder:validation:MaxLength=1024
	// +optional
	Once string `json:"once,omitempty"`
	// Task is the task of the Automation that the step belongs to. What it saves is output under that name.
	// +kubebuilder:validation:MaxLength=63
	// +optional
	Task string `json:"task,omitempty"`
	// Tab is the tab that the step acts in. The default is main.
	// +kubebuilder:validation:MaxLength=63
	// +optional
	Tab string `json:"tab,omitempty"`
	// OpensTab names the tab or pop-up that the step opens.
	// +kubebuilder:validation:MaxLength=63
	// +optional
	OpensTab string `json:"opensTab,omitempty"`
	// Dialog answers the question that the step makes the page ask.
	// +optional
	Dialog *Dialog `json:"dialog,omitempty"`
	// Risk replaces the risk that Rote works out from the step and the live element.
	// +optional
	Risk Risk `json:"risk,omitempty"`
	// Timeout limits the step. The default is 30s.
	// +kubebuilder:validation:Type=string
	// +kubebuilder:validation:Pattern=`^([0-9]{1,5}(\.[0-9]{1,9})?(ms|s|m|h)){1,4}$`
	// +optional
	Timeout *metav1.Duration `json:"timeout,omitempty"`
}

// Position is an offset in CSS pixels from an element's top left corner.
type Position struct {
	// +optional
	Left int32 `json:"left"`
	// +optional
	Top int32 `json:"top"`
}

// Dialog is the answer to a confirm, prompt or leave-page dialog.
type Dialog struct {
	// +optional
	Accept bool `json:"accept"`
	// Text is typed into a prompt, as a template.
	// +optional
	Text string `json:"text,omitempty"`
}

// Expect lists what an assert checks. Every field that is given must hold.
type Expect struct {
	// Visible says whether the target shows.
	// +optional
	Visible *bool `json:"visible,omitempty"`
	// Text is the target's whole text, ignoring case and spacing.
	// +optional
	Text *string `json:"text,omitempty"`
	// ContainsText is a part of the target's text.
	// +optional
	ContainsText *string `json:"containsText,omitempty"`
	// Value is the value of a field.
	// +optional
	Value *string `json:"value,omitempty"`
	// Checked is the state of a checkbox, radio button or switch.
	// +optional
	Checked *bool `json:"checked,omitempty"`
	// Count is how many visible elements match the target.
	// +kubebuilder:validation:Minimum=0
	// +optional
	Count *int32 `json:"count,omitempty"`
	// URL is the tab's address, or its path if it starts with a slash. A query counts only where one is given.
	// +optional
	URL *string `json:"url,omitempty"`
	// Title is the page's title.
	// +optional
	Title *string `json:"title,omitempty"`
	// Aria is an outline of roles and names, in Playwright's form, that the target must contain.
	// +optional
	Aria *string `json:"aria,omitempty"`
}
