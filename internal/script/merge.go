package script

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"rote.dev/rote/api/v1alpha1"
)

// Unexplored is the guard that ends a Script whose exploration met an outcome, and so never saw the rest of the flow.
const Unexplored = "unexplored"

// Guard returns the step that lets only the present value of an input's field pass.
func Guard(path string, scope *Scope) v1alpha1.Step {
	return v1alpha1.Step{Action: v1alpha1.ActionAssert, Guard: path, That: path + " in [" + scope.Literal(path) + "]"}
}

// OpenEnd returns the step at which the agent takes over from a Script that knows only the start of its flow.
func OpenEnd() v1alpha1.Step {
	return v1alpha1.Step{Action: v1alpha1.ActionAssert, Intent: "The rest of the flow is not known yet", Guard: Unexplored, That: "false"}
}

// Branch tells the present inputs from all that a Script was learned for. It holds the expressions that do so.
type Branch []string

// Branching returns the Branch of the present inputs from step at on, or nil if they make the
// choices of a path that has been explored. Then it is the site that has changed.
// causes are the expressions that are said to lead this way. They count only where they do differ.
func Branching(spec *v1alpha1.ScriptSpec, scope *Scope, at int, causes ...string) Branch {
	var branch Branch
	for i := at; i < len(spec.Steps); i++ {
		if step := &spec.Steps[i]; stops(step, scope) && scope.Literal(step.Guard) != "" && !slices.Contains(branch, step.Guard) {
			branch = append(branch, step.Guard)
		}
	}
	for _, explored := range spec.Explored {
		differs := func(path string) bool {
			now := scope.Literal(path)
			return now != "" && explored[path] != "" && explored[path] != now
		}
		if slices.ContainsFunc(branch, differs) {
			continue
		}
		if i := slices.IndexFunc(causes, differs); i >= 0 {
			branch = append(branch, causes[i])
			continue
		}
		// Which of the choices that differ leads here cannot be known, so the branch takes them all.
		paths := slices.DeleteFunc(slices.Sorted(maps.Keys(explored)), func(path string) bool { return !differs(path) })
		if len(paths) == 0 {
			return nil
		}
		branch = append(branch, paths...)
	}
	return branch
}

// taken reports whether the present inputs take a step.
func taken(step *v1alpha1.Step, scope *Scope) bool {
	holds, err := scope.Holds(cmp.Or(step.When, "true"))
	return holds || err != nil
}

// stops reports a guard that the present inputs do not pass.
func stops(step *v1alpha1.Step, scope *Scope) bool {
	if step.Guard == "" || !taken(step, scope) {
		return false
	}
	holds, _ := scope.Holds(step.That)
	return !holds
}

func (b Branch) condition(scope *Scope) string {
	terms := make([]string, len(b))
	for i, path := range b {
		terms[i] = path + " == " + scope.Literal(path)
	}
	return strings.Join(terms, " && ")
}

// otherwise is the condition of the steps that the Branch does not take.
func (b Branch) otherwise(scope *Scope) string {
	if len(b) == 1 {
		return b[0] + " != " + scope.Literal(b[0])
	}
	return "!(" + b.condition(scope) + ")"
}

func both(a, b string) string {
	if strings.ContainsAny(a, "|?") {
		a = "(" + a + ")"
	}
	return strings.TrimPrefix(a+" && "+b, " && ")
}

// Fork is a way that the agent went in the place of some of a Script's steps.
type Fork struct {
	// From and To bound the steps that it did not take.
	From, To int
	Steps    []v1alpha1.Step
	// Branch is nil if the way is for all inputs that come here.
	Branch Branch
}

// Merge returns the Script's steps with a Fork among them. Steps that both ways have stay shared. The present
// inputs then take the Fork's steps. With a Branch, all other inputs take the steps that they took before.
func Merge(spec *v1alpha1.ScriptSpec, scope *Scope, fork Fork) []v1alpha1.Step {
	old, steps := spec.Steps[fork.From:fork.To], slices.Clone(spec.Steps[:fork.From])
	when := fork.Branch.condition(scope)
	if fork.Branch == nil && fork.From < len(spec.Steps) {
		when = spec.Steps[fork.From].When
	}
	next := 0
	addUpTo := func(end int) {
		for ; next < end; next++ {
			step := fork.Steps[next]
			step.When = when
			steps = append(steps, step)
		}
	}
	shared := align(old, fork.Steps, scope)
	for i, step := range old {
		if j, ok := shared[i]; ok {
			addUpTo(j)
			steps, next = append(steps, step), j+1
		} else if step, kept := fork.bypass(step, scope); kept {
			steps = append(steps, step)
		}
	}
	addUpTo(len(fork.Steps))
	for _, step := range spec.Steps[fork.To:] {
		if stops(&step, scope) && fork.Branch != nil && step.Guard != Unexplored {
			step, _ = fork.bypass(step, scope)
		}
		steps = append(steps, step)
	}
	return steps
}

// bypass returns a step as it stands once the Fork goes around it.
func (f Fork) bypass(step v1alpha1.Step, scope *Scope) (_ v1alpha1.Step, kept bool) {
	switch {
	case !taken(&step, scope), step.Guard != "" && !stops(&step, scope), step.Action == v1alpha1.ActionFinish && step.WhenVisible != nil:
		// These do nothing for the present inputs.
	case f.Branch == nil:
		return step, false
	case len(f.Branch) == 1 && step.Guard == f.Branch[0] && strings.HasSuffix(step.That, "]"):
		step.That = strings.TrimSuffix(step.That, "]") + ", " + scope.Literal(step.Guard) + "]"
	default:
		step.When = both(step.When, f.Branch.otherwise(scope))
	}
	return step, true
}

// align finds the longest run of steps that both lists take in the same order, and maps the indexes of old to those of fresh.
func align(old, fresh []v1alpha1.Step, scope *Scope) map[int]int {
	a, b := make([]string, len(old)), make([]string, len(fresh))
	for i := range old {
		if taken(&old[i], scope) {
			a[i] = deed(old[i])
		}
	}
	for j := range fresh {
		b[j] = deed(fresh[j])
	}
	return commonRun(a, b)
}

// deed is a step apart from why and when it is taken.
func deed(step v1alpha1.Step) string {
	step = *step.DeepCopy()
	if step.Intent, step.When, step.Alternatives = "", "", nil; step.Target != nil {
		step.Target.Fingerprint = nil
	}
	encoded, _ := json.Marshal(step) // A step always encodes.
	return string(encoded)
}

func commonRun(a, b []string) map[int]int {
	longest := make([][]int, len(a)+1)
	for i := range slices.Backward(longest) {
		longest[i] = make([]int, len(b)+1)
		for j := len(b) - 1; j >= 0 && i < len(a); j-- {
			if longest[i][j] = max(longest[i+1][j], longest[i][j+1]); a[i] == b[j] {
				longest[i][j] = longest[i+1][j+1] + 1
			}
		}
	}
	pairs := map[int]int{}
	for i, j := 0, 0; i < len(a) && j < len(b); {
		switch {
		case a[i] == b[j]:
			pairs[i], i, j = j, i+1, j+1
		case longest[i+1][j] >= longest[i][j+1]:
			i++
		default:
			j++
		}
	}
	return pairs
}
