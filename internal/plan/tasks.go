package plan

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation/field"

	"rote.dev/rote/api/v1alpha1"
	"rote.dev/rote/internal/script"
)

const maxTasks = 32

// startURL returns the page that an exploration starts on, as a template.
func startURL(spec *v1alpha1.AutomationSpec) string {
	if len(spec.Tasks) > 0 {
		return cmp.Or(spec.Tasks[0].URL, spec.URL)
	}
	return spec.URL
}

func explorable(spec *v1alpha1.AutomationSpec) bool {
	return startURL(spec) != "" && (len(spec.Tasks) > 0 || strings.TrimSpace(spec.Prompt) != "")
}

func (p *problems) tasks(path *field.Path, spec *v1alpha1.AutomationSpec) {
	if len(spec.Tasks) > 0 && spec.Prompt != "" {
		p.invalid(path, "give either prompt or tasks")
	}
	if !p.count(path, len(spec.Tasks), maxTasks) {
		return
	}
	seen := map[string]bool{}
	for i, task := range spec.Tasks {
		at, variable := path.Index(i), script.TaskVariable(task.Name)
		switch {
		case strings.HasPrefix(variable, "_"):
			p.invalid(at.Child("name"), "start it with a letter")
		case seen[variable]:
			p.invalid(at.Child("name"), "an earlier task is %.63s too, counting - as _; give each a name of its own", variable)
		default:
			p.check(at.Child("name"), script.CheckName(variable))
		}
		seen[variable] = true
		if strings.TrimSpace(task.Prompt) == "" {
			p.add(field.Required(at.Child("prompt"), "say what to do"))
		}
		p.length(at.Child("prompt"), task.Prompt, maxPrompt)
		p.address(at.Child("url"), task.URL)
		p.schema(at.Child("outputSchema"), task.OutputSchema)
	}
}

// taskTemplates lets each task read the inputs, and the output of the tasks before it.
func (p *problems) taskTemplates(tasks []v1alpha1.Task, declared []v1alpha1.ScriptInput) {
	for i, task := range tasks {
		at, variable := field.NewPath("spec", "tasks").Index(i), script.TaskVariable(task.Name)
		p.check(at.Child("url"), script.CheckTemplate(task.URL, declared))
		p.check(at.Child("prompt"), script.CheckTemplate(task.Prompt, declared))
		if slices.ContainsFunc(declared, func(in v1alpha1.ScriptInput) bool { return in.Name == variable }) {
			p.invalid(at.Child("name"), "an input is called %s too; rename one of them", variable)
		}
		declared = append(slices.Clip(declared), v1alpha1.ScriptInput{Name: variable})
	}
}

// earlierScript returns what was learned for another wording of the tasks, so that only those that changed are explored.
func (r *resolver) earlierScript(ctx context.Context) (*v1alpha1.ScriptSpec, error) {
	status := &r.Automation.Status
	ref := status.RetiredScript
	// On a laptop nothing retires a Script before the next Run ends.
	if status.LearnedFrom != "" {
		ref = status.ActiveScript
	}
	if ref == nil || r.Run.Spec.Explore || len(r.Automation.Spec.Tasks) == 0 {
		return nil, nil
	}
	earlier, err := intact(ctx, r.Objects, ref)
	if earlier == nil || len(earlier.Tasks) == 0 || !slices.Equal(byName(earlier.Inputs), byName(scriptInputs(r.inputs))) ||
		len(ValidateOutcomes(r.Automation, earlier)) > 0 {
		return nil, err
	}
	return earlier, nil
}

func byName(inputs []v1alpha1.ScriptInput) []v1alpha1.ScriptInput {
	return slices.SortedFunc(slices.Values(inputs), func(a, b v1alpha1.ScriptInput) int { return cmp.Compare(a.Name, b.Name) })
}
