package script

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation/field"

	"rote.dev/rote/api/v1alpha1"
)

const (
	// maxDepth is how deeply blocks may run one another.
	maxDepth = 8
	// maxVisits bounds the check of blocks that are run from many different loops.
	maxVisits = 500
)

// flowChecker goes through a Script in the order in which it runs, so that it knows what each step may refer to.
type flowChecker struct {
	spec  *v1alpha1.ScriptSpec
	root  *field.Path
	names names
	tabs  map[string]bool
	// running are the blocks under way, and refs the names of the element loops among them.
	running, refs []string
	// visited holds each block's name, alone and with the loop names that it was checked under.
	visited map[string]bool
	loops   []string
	errs    field.ErrorList
}

func checkFlow(root *field.Path, spec *v1alpha1.ScriptSpec) field.ErrorList {
	f := &flowChecker{spec: spec, root: root, names: declare(spec.Inputs, nil), tabs: map[string]bool{MainTab: true}, visited: map[string]bool{}}
	for step := range Steps(spec) {
		f.tabs[OpenedBy(step)] = true
	}
	f.steps(root.Child("steps"), spec.Steps)
	c := f.checker(nil, root)
	for i := range spec.Interrupts {
		path := root.Child("interrupts").Index(i)
		c.target(path.Child("target"), &spec.Interrupts[i].Target)
		f.enter(c, path.Child("block"), spec.Interrupts[i].Block)
	}
	if spec.Output != "" {
		c.expression(root.Child("output"), spec.Output)
	}
	for i, block := range spec.Blocks {
		if !f.visited[block.Name] && len(f.errs)+len(c.errs) == 0 {
			c.invalid(root.Child("blocks").Index(i), "nothing runs the block %q; name it in a call, a loop or an interrupt, or remove it", clip(block.Name))
		}
	}
	// A block that is checked twice has its faults twice.
	seen := map[string]bool{}
	return slices.DeleteFunc(append(f.errs, c.errs...), func(err *field.Error) bool {
		repeated := seen[err.Error()]
		seen[err.Error()] = true
		return repeated
	})
}

func (f *flowChecker) checker(step *v1alpha1.Step, path *field.Path) *stepChecker {
	return &stepChecker{step: step, path: path, inputs: f.spec.Inputs, names: f.names, refs: f.refs}
}

func (f *flowChecker) steps(path *field.Path, steps []v1alpha1.Step) {
	for i := range steps {
		step := &steps[i]
		if _, taken := f.names[TaskVariable(step.Task)]; step.Task != "" && !taken {
			f.names[TaskVariable(step.Task)] = false
		}
		c := f.checker(step, path.Index(i))
		c.run()
		if !f.tabs[step.Tab] && step.Tab != "" {
			c.invalid(c.path.Child("tab"), "no step opens a tab named %q; name it in the opensTab of the step that opens it", clip(step.Tab))
		}
		if step.Block != "" {
			f.loop(c, step)
		}
		if _, known := shapes[step.Action]; known && len(f.running) == 0 && i == len(steps)-1 && len(c.errs) == 0 && !endsInProof(f.spec) {
			c.invalid(c.path, "the Script ends with %s, so nothing shows that it worked; end it with an assert, a download or an extract", step.Action)
		}
		for _, err := range c.errs {
			err.Detail += " (" + nameStep(i, step) + ")"
		}
		f.errs = append(f.errs, c.errs...)
		for _, name := range SavedBy(step) {
			// What a person answers is a secret.
			f.names[name] = f.names[name] || step.Action == v1alpha1.ActionHuman
		}
	}
}

// loop checks the block of a call, forEach or paginate, with the name that the step gives its item.
func (f *flowChecker) loop(c *stepChecker, step *v1alpha1.Step) {
	if _, taken := f.names[step.As]; taken && len(c.errs) == 0 {
		c.invalid(c.path.Child("as"), "%q already names a saved value or an outer loop's item; choose another name", step.As)
	} else if step.As != "" && !taken {
		refs, loops := f.refs, f.loops
		defer func() { f.refs, f.loops = refs, loops; delete(f.names, step.As) }()
		f.names[step.As], f.loops = false, append(slices.Clone(loops), fmt.Sprint(step.As, step.Target != nil))
		if step.Target != nil {
			f.refs = append(slices.Clone(refs), step.As)
		}
	}
	f.enter(c, c.path.Child("block"), step.Block)
	if step.Until != "" {
		c.expression(c.path.Child("until"), step.Until)
	}
}

func (f *flowChecker) enter(c *stepChecker, path *field.Path, name string) {
	index := slices.IndexFunc(f.spec.Blocks, func(b v1alpha1.Block) bool { return b.Name == name })
	visit := fmt.Sprint(name, f.loops, len(f.running))
	switch {
	case index < 0:
		known := map[string]bool{}
		for _, block := range f.spec.Blocks {
			known[clip(block.Name)] = true
		}
		c.invalid(path, "there is no block %q; add it to spec.blocks, which has: %s", clip(name), cmp.Or(strings.Join(slices.Sorted(maps.Keys(known)), ", "), "none"))
	case slices.Contains(f.running, name):
		c.invalid(path, "the block %q runs itself; to repeat steps, use forEach or paginate", name)
	case len(f.running) >= maxDepth || len(f.visited) > maxVisits:
		c.invalid(path, "blocks nest more than %d deep, or in more than %d ways; flatten them", maxDepth, maxVisits)
	case !f.visited[visit]:
		f.visited[name], f.visited[visit] = true, true
		f.running = append(f.running, name)
		f.steps(f.root.Child("blocks").Index(index).Child("steps"), f.spec.Blocks[index].Steps)
		f.running = f.running[:len(f.running)-1]
	}
}

// endsInProof passes over last steps that leave the page alone.
func endsInProof(spec *v1alpha1.ScriptSpec) bool {
	for _, step := range slices.Backward(spec.Steps) {
		if step.Action != v1alpha1.ActionAsk && step.Action != v1alpha1.ActionCloseTab {
			return Proves(spec, &step)
		}
	}
	return false
}
