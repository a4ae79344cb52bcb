package script

import (
	"fmt"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"rote.dev/rote/api/v1alpha1"
)

func clickOn(intent, text string) v1alpha1.Step {
	return v1alpha1.Step{Action: v1alpha1.ActionClick, Intent: intent, Target: &v1alpha1.Target{Locator: v1alpha1.Locator{Text: text}}}
}

// edited returns what a revision makes of step i.
func edited(i int, edit string) []v1alpha1.Step {
	name := fmt.Sprint("step ", i)
	step := clickOn(name, name)
	switch edit {
	case "retarget":
		step.Target.Text = "new " + name
	case "retarget otherwise":
		step.Target.Text = "other " + name
	case "fingerprint":
		step.Target.Fingerprint = &v1alpha1.Fingerprint{Name: name}
	case "narrow":
		step.When = "false"
	case "insert":
		return []v1alpha1.Step{clickOn("before "+name, "before "+name), step}
	case "remove":
		return nil
	}
	return []v1alpha1.Step{step}
}

func revised(edits ...string) *v1alpha1.ScriptSpec {
	spec := &v1alpha1.ScriptSpec{}
	for i, edit := range edits {
		spec.Steps = append(spec.Steps, edited(i, edit)...)
	}
	return spec
}

func TestChangesToDifferentStepsAreBothKept(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		n := rapid.IntRange(1, 10).Draw(t, "steps")
		all, sides := make([]string, n), [][]string{make([]string, n), make([]string, n)}
		for i := range all {
			all[i] = rapid.SampledFrom([]string{"", "retarget", "fingerprint", "narrow", "insert", "remove"}).Draw(t, "edit")
			sides[rapid.IntRange(0, 1).Draw(t, "side")][i] = all[i]
		}
		base, ours, theirs := revised(make([]string, n)...), revised(sides[0]...), revised(sides[1]...)
		// Changes next to a removed step may be taken for a clash, but never be lost.
		if merged, ok := Merge3(base, ours, theirs); !ok && !slices.Contains(all, "remove") || ok && Digest(merged) != Digest(revised(all...)) {
			t.Fatalf("%q and %q gave %s", sides[0], sides[1], encode(merged))
		}
		for _, other := range []*v1alpha1.ScriptSpec{base, ours} {
			if merged, ok := Merge3(base, ours, other); !ok || Digest(merged) != Digest(ours) {
				t.Fatalf("%q did not survive a merge with nothing new", sides[0])
			}
		}
	})
}

func TestChangesToOneStep(t *testing.T) {
	for _, c := range [][3]string{
		{"retarget", "retarget otherwise", "clash"}, {"retarget", "remove", "clash"}, {"retarget", "narrow", "clash"},
		{"fingerprint", "retarget", "retarget"}, {"retarget", "fingerprint", "retarget"},
	} {
		merged, ok := Merge3(revised("", ""), revised(c[0], ""), revised(c[1], ""))
		if ok == (c[2] == "clash") || ok && Digest(merged) != Digest(revised(c[2], "")) {
			t.Errorf("%q gave %s", c, encode(merged))
		}
	}
}

func TestInterruptsMergeUnlessTheirBlocksClash(t *testing.T) {
	with := func(block, text string) *v1alpha1.ScriptSpec {
		spec, step := revised(""), clickOn(text, text)
		spec.Blocks, spec.Interrupts = []v1alpha1.Block{{Name: block, Steps: []v1alpha1.Step{step}}}, []v1alpha1.Interrupt{{Target: *step.Target, Block: block}}
		return spec
	}
	if merged, ok := Merge3(revised(""), with("a", "Cookies"), with("b", "Survey")); !ok || len(merged.Blocks) != 2 || len(merged.Interrupts) != 2 {
		t.Errorf("%s", encode(merged))
	}
	if merged, ok := Merge3(revised(""), with("a", "Cookies"), with("a", "Survey")); ok {
		t.Errorf("%s", encode(merged))
	}
}

func TestDiff(t *testing.T) {
	fresh := revised("retarget", "fingerprint", "remove", "narrow", "insert")
	fresh.Output = "1"
	want := `[step 1, "step 0": changed target step 2, "step 1": fingerprinted step 3, "step 2": removed step 3, "step 3": changed when ` +
		`step 4, "before step 4": added the Script: changed output]`
	if got := fmt.Sprint(Diff(revised("", "", "", "", ""), fresh)); got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}
