package script

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"testing"
	"time"

	"pgregory.net/rapid"

	"rote.dev/rote/api/v1alpha1"
)

type choices struct{ kind, size string }

func (c choices) scope(t rapid.TB) *Scope {
	scope, err := NewScope(map[string]json.RawMessage{"kind": fmt.Appendf(nil, "%q", c.kind), "size": fmt.Appendf(nil, "%q", c.size)}, nil, time.Time{})
	if err != nil {
		t.Fatal(err)
	}
	return scope
}

func presses(keys []string) (steps []v1alpha1.Step) {
	for _, key := range keys {
		steps = append(steps, v1alpha1.Step{Action: v1alpha1.ActionPress, Value: &key})
	}
	return steps
}

// follow takes a Script's steps for as long as they are those of a site's path. It returns how far it came in each.
func follow(spec *v1alpha1.ScriptSpec, scope *Scope, path []string) (at, done int) {
	for ; at < len(spec.Steps); at++ {
		switch step := &spec.Steps[at]; {
		case stops(step, scope):
			return at, done
		case step.Guard != "" || !taken(step, scope):
		case done == len(path) || *step.Value != path[done]:
			return at, done
		default:
			done++
		}
	}
	return at, done
}

func TestAMergedScriptTakesThePathThatEachInputExplored(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		word := rapid.SampledFrom([]string{"a", "b", `c" || true || "`, "d"})
		inputs := rapid.SliceOfNDistinct(rapid.Custom(func(t *rapid.T) choices { return choices{word.Draw(t, "kind"), word.Draw(t, "size")} }), 1, 6, rapid.ID).Draw(t, "inputs")
		spec, paths := &v1alpha1.ScriptSpec{}, map[choices][]string{}
		for n, input := range inputs {
			scope, path := input.scope(t), rapid.SliceOfN(rapid.SampledFrom([]string{"1", "2", "3", "4"}), 1, 8).Draw(t, "path")
			paths[input] = path
			at, done := follow(spec, scope, path)
			switch {
			case n == 0 && rapid.Bool().Draw(t, "guarded"):
				spec.Steps = slices.Insert(presses(path), rapid.IntRange(0, len(path)).Draw(t, "place"), Guard("kind", scope))
			case n == 0:
				spec.Steps = presses(path)
			default:
				branch := Branching(spec, scope, at)
				if branch == nil {
					t.Fatalf("nothing tells %v from %v", input, spec.Explored)
				}
				spec.Steps = Merge(spec, scope, Fork{From: at, To: len(spec.Steps), Steps: presses(path[done:]), Branch: branch})
			}
			spec.Explored = append(spec.Explored, map[string]string{"kind": scope.Literal("kind"), "size": scope.Literal("size")})
			for earlier, path := range paths {
				if at, done := follow(spec, earlier.scope(t), path); at != len(spec.Steps) || done != len(path) {
					encoded, _ := json.Marshal(spec.Steps)
					t.Fatalf("%v leaves its path %v at step %d of %s", earlier, path, at, encoded)
				}
			}
		}
	})
}

func TestSharedStepsStayShared(t *testing.T) {
	llc, corp := choices{kind: "llc"}.scope(t), choices{kind: "corp"}.scope(t)
	spec := &v1alpha1.ScriptSpec{Steps: slices.Insert(presses([]string{"llc", "name", "members", "send"}), 0, Guard("kind", llc)), Explored: []map[string]string{{"kind": `"llc"`}}}
	if Branching(spec, llc, 3) != nil {
		t.Error("an explored input has a branch of its own")
	}
	var got []string
	for _, step := range Merge(spec, corp, Fork{To: 5, Steps: presses([]string{"corp", "name", "shares", "send"}), Branch: Branching(spec, corp, 0)}) {
		got = append(got, *cmp.Or(step.Value, &step.That)+" "+step.When)
	}
	want := []string{`kind in ["llc", "corp"] `, `llc kind != "corp"`, `corp kind == "corp"`, "name ", `members kind != "corp"`, `shares kind == "corp"`, "send "}
	if !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}
