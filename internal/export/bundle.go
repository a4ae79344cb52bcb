// Package export writes a Script as a bundle that needs nothing of Rote: its contract, a skill, and a Playwright test.
package export

import (
	"bytes"
	"embed"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"text/template"

	"rote.dev/rote/api/v1alpha1"
	"rote.dev/rote/internal/script"
)

//go:embed python/*.py templates
var sources embed.FS

var templates = template.Must(template.New("").Delims("<<", ">>").
	Funcs(template.FuncMap{"quote": quote, "prose": prose, "code": codeOf, "list": list}).ParseFS(sources, "templates/*"))

// Bundle is the files of an export, by name.
type Bundle map[string][]byte

// input is an input as the test takes it. Kind is text, secret or json.
type input struct{ Name, Variable, Kind string }

// section is the steps of a block, or the Script's own.
type section struct {
	Block string
	Steps []placed
}

// facts are what the templates say.
type facts struct {
	Name, Skill, Test, Digest, Description string
	Spec                                   *v1alpha1.ScriptSpec
	Inputs                                 []input
	Sections                               []section
	Risky, Proofs                          []placed
	SideEffects, Successes, Arguments      []string
	Code, Saves                            string
}

// New exports a Script. Its Automation, which may be nil, tells the kinds of the inputs and which outcomes are a success.
// The error names every step that cannot be exported faithfully.
func New(s *v1alpha1.Script, automation *v1alpha1.Automation) (Bundle, error) {
	if problems := script.Validate(&s.Spec); len(problems) > 0 {
		return nil, fmt.Errorf("the Script %s is not valid: %w", s.Name, problems.ToAggregate())
	}
	if automation == nil {
		automation = &v1alpha1.Automation{}
	}
	w := newWriter(&s.Spec)
	f := describe(s, &automation.Spec)
	f.Arguments = w.flow()
	f.Code, f.Inputs = w.code.String(), w.inputs(&automation.Spec)
	if len(w.refusals) > 0 {
		return nil, fmt.Errorf("the Script %s cannot be exported faithfully:\n  %s", s.Name, strings.Join(w.refusals, "\n  "))
	}

	bundle := Bundle{}
	var err error
	if bundle[contractYAML], bundle[contractJSON], err = contract(s); err != nil {
		return nil, err
	}
	for name, source := range map[string]string{"SKILL.md": "skill.tmpl", "README.md": "readme.tmpl", f.Test + ".py": "test.tmpl"} {
		var text bytes.Buffer
		if err := templates.ExecuteTemplate(&text, source, f); err != nil {
			return nil, err
		}
		bundle[name] = text.Bytes()
	}
	for _, name := range []string{"flow.py", "flow_browser.py", "flow_targets.py", "flow_values.py"} {
		if bundle[name], err = sources.ReadFile("python/" + name); err != nil {
			return nil, err
		}
	}
	return bundle, nil
}

func describe(s *v1alpha1.Script, automation *v1alpha1.AutomationSpec) facts {
	// Agent Skills limits a name to 64 letters, digits and single hyphens, and a description to 1,024 characters.
	skill := strings.Trim(fmt.Sprintf("%.64s", notInName.ReplaceAllString(strings.ToLower(s.Name), "-")), "-")
	f := facts{
		Name: s.Name, Skill: skill, Test: "test_" + identifier(skill), Digest: script.Digest(&s.Spec), Spec: &s.Spec,
		Sections: []section{{"", place("", s.Spec.Steps)}}, Saves: emptyValues(outermost(&s.Spec)),
	}
	for _, block := range s.Spec.Blocks {
		f.Sections = append(f.Sections, section{block.Name, place(block.Name, block.Steps)})
	}
	var intents []string
	for _, section := range f.Sections {
		for _, p := range section.Steps {
			if p.step.Intent != "" {
				intents = append(intents, p.step.Intent)
			}
			if p.Risk() != v1alpha1.RiskSafe {
				f.Risky, f.SideEffects = append(f.Risky, p), append(f.SideEffects, fmt.Sprintf("%s: %s", p.title(), p.Risk()))
			}
			if proofKind(p.step) == "proves" || proofKind(p.step) == "computes" {
				f.Proofs = append(f.Proofs, p)
			}
		}
	}
	if automation.Prompt != "" {
		intents = []string{automation.Prompt}
	}
	f.Description = oneLine(fmt.Sprintf("Carries out the browser flow %s. Use it when asked to do or check that flow. %.800s", skill, strings.Join(intents, "; ")))
	for _, outcome := range automation.Outcomes {
		if outcome.Result == v1alpha1.ResultSucceeded {
			f.Successes = append(f.Successes, outcome.Code)
		}
	}
	return f
}

func (w *writer) inputs(automation *v1alpha1.AutomationSpec) []input {
	var inputs []input
	for _, declared := range w.spec.Inputs {
		in := input{declared.Name, "ROTE_INPUT_" + strings.ToUpper(declared.Name), "text"}
		switch {
		case declared.Secret:
			in.Kind = "secret"
		case w.structured[in.Name], slices.ContainsFunc(automation.Inputs, func(own v1alpha1.AutomationInput) bool { return own.Name == in.Name && own.JSON != nil }):
			in.Kind = "json"
		}
		if i := slices.IndexFunc(inputs, func(other input) bool { return other.Variable == in.Variable }); i >= 0 {
			w.at = "input " + in.Name
			w.refuse("it would share %s with %s; rename one", in.Variable, inputs[i].Name)
		}
		inputs = append(inputs, in)
	}
	return inputs
}

// Names returns the names of the files, in order.
func (b Bundle) Names() []string { return slices.Sorted(maps.Keys(b)) }

// Write puts the files in a folder. It replaces files only where the folder holds an earlier bundle.
func (b Bundle) Write(dir string) error {
	if earlier, _ := os.ReadFile(filepath.Join(dir, contractJSON)); !bytes.Contains(earlier, []byte(digestAnnotation)) {
		for _, name := range b.Names() {
			if _, err := os.Lstat(filepath.Join(dir, name)); err == nil {
				return fmt.Errorf("%s exists, and is no part of an earlier bundle; give an empty folder", filepath.Join(dir, name))
			}
		}
	}
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	for name, content := range b {
		if err := os.WriteFile(filepath.Join(dir, name), content, 0o644); err != nil {
			return err
		}
	}
	return nil
}
