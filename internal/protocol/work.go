// Package protocol is what passes between a runner and whoever hosts it: Work in, a Result out.
package protocol

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"rote.dev/rote/api/v1alpha1"
	"rote.dev/rote/internal/origin"
	"rote.dev/rote/internal/secret"
	"rote.dev/rote/internal/trace"
)

// Version is the version of Work and Result. A runner refuses Work of another.
const Version = 1

// Work is everything that one attempt of a Run needs, with its defaults filled in.
type Work struct {
	Version int           `json:"version"`
	Run     RunID         `json:"run"`
	Mode    v1alpha1.Mode `json:"mode"`
	// Call is what started the Run, and Launched when the attempt was decided on. They serve the trace.
	Call     trace.Call `json:"call,omitzero"`
	Launched time.Time  `json:"launched,omitzero"`

	// Item names the Run's item in a fan-out. Its fields are among the Inputs, as item.
	Item string `json:"item,omitempty"`

	// URL and Prompt are templates.
	URL    string `json:"url,omitempty"`
	Prompt string `json:"prompt,omitempty"`
	// Tasks take the place of Prompt.
	Tasks []v1alpha1.Task `json:"tasks,omitempty"`
	// Script is what to replay. When exploring, it is nil, or an earlier Script whose unchanged tasks are replayed.
	Script *v1alpha1.ScriptSpec `json:"script,omitempty"`

	// Inputs holds the inputs that are not secret.
	Inputs  map[string]json.RawMessage `json:"inputs,omitempty"`
	Secrets []secret.Value             `json:"secrets,omitempty"`
	Files   []InputFile                `json:"files,omitempty"`

	Browser Browser `json:"browser,omitzero"`

	// Account stays with the Host, which makes SignIn from it.
	Account Account `json:"-"`
	SignIn  *SignIn `json:"signIn,omitempty"`

	// Previous is the output of the last Run that passed, if the Script reads it and there is one.
	Previous     json.RawMessage    `json:"previous,omitempty"`
	OutputSchema json.RawMessage    `json:"outputSchema,omitempty"`
	Outcomes     []v1alpha1.Outcome `json:"outcomes,omitempty"`

	// Allowed is where the top-level page of a tab may go.
	Allowed  origin.Set        `json:"allowed"`
	Approval v1alpha1.Approval `json:"approval"`
	// Model is nil if there is none, or if the attempt has no use for one.
	Model *Model `json:"model,omitempty"`
	// Recovery is the highest rung of the ladder that the attempt may use.
	Recovery v1alpha1.Recovery `json:"recovery"`
	Budget   Budget            `json:"budget"`
	Timeout  time.Duration     `json:"timeout"`
	// WaitTimeout limits each wait for a person, during which Timeout is paused.
	WaitTimeout time.Duration `json:"waitTimeout"`
	DryRun      bool          `json:"dryRun,omitempty"`
	// Force says that approval steps are taken though the ledger has them.
	Force bool `json:"force,omitempty"`
	// TryPassword says that a refused password is tried once more, as it is with Force.
	TryPassword bool `json:"tryPassword,omitempty"`
	// Admitted says that the Host has found none of the Run's Marks in the ledger, so the runner need not look.
	Admitted bool `json:"admitted,omitempty"`
	// LiveKey, if set, has a runner pod serve the live view on live.Port, to callers with this key.
	LiveKey []byte `json:"liveKey,omitempty"`
}

// Marks returns the Run's Marks.
func (w *Work) Marks() []string { return Marks(w.Run.Name, w.Run.Series, w.Force) }

// RunID names one attempt of a Run.
type RunID = trace.RunID

// Model is a model with its address and key.
type Model struct {
	Provider string `json:"provider"`
	Name     string `json:"name"`
	// BaseURL is always set, so that the key's origins can be checked against it.
	BaseURL string          `json:"baseURL"`
	APIKey  secret.Value    `json:"apiKey"`
	Prices  v1alpha1.Prices `json:"prices,omitzero"`
}

// Budget is what an attempt may spend on the model.
type Budget struct {
	ModelCalls int64 `json:"modelCalls"`
	Tokens     int64 `json:"tokens"`
}

// maxRedactedFile is the size up to which a Secret's text file, such as a key, is looked for in what pages show.
const maxRedactedFile = 16 << 10

// Protected returns every value in the Work that must be redacted.
func (w *Work) Protected() []secret.Value {
	values := append([]secret.Value(nil), w.Secrets...)
	if w.SignIn != nil && w.SignIn.Profile != nil {
		values = append(values, w.SignIn.Profile.Tokens()...)
	}
	if w.Model != nil {
		values = append(values, w.Model.APIKey)
	}
	if proxy := w.Browser.Proxy; proxy != nil && proxy.Credentials != nil {
		values = append(values, proxy.Credentials.Username, proxy.Credentials.Password)
	}
	for _, file := range w.Files {
		if file.Origins != nil && len(file.Data) <= maxRedactedFile && utf8.Valid(file.Data) {
			values = append(values, secret.Value{Name: file.Input, Text: strings.TrimSpace(string(file.Data))})
		}
	}
	return values
}

// AllTasks returns the Work's tasks. A single prompt is one task with no name.
func (w *Work) AllTasks() []v1alpha1.Task {
	if len(w.Tasks) == 0 {
		task := v1alpha1.Task{Prompt: w.Prompt, URL: w.URL}
		if w.OutputSchema != nil {
			task.OutputSchema = &v1alpha1.JSON{Raw: w.OutputSchema}
		}
		return []v1alpha1.Task{task}
	}
	tasks := slices.Clone(w.Tasks)
	tasks[0].URL = cmp.Or(tasks[0].URL, w.URL)
	return tasks
}
