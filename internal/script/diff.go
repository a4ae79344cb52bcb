package script

import (
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"rote.dev/rote/api/v1alpha1"
)

// ChangeKind says what became of a part of a Script.
type ChangeKind string

// The kinds of change.
const (
	Added   ChangeKind = "added"
	Removed ChangeKind = "removed"
	Changed ChangeKind = "changed"
	// Fingerprinted is a part that differs in nothing but fingerprints.
	Fingerprinted ChangeKind = "fingerprinted"
)

// Change is one difference between two Scripts.
type Change struct {
	Kind ChangeKind `json:"kind"`
	// Where names a step, by its place in the newer Script unless it was removed, or another part.
	Where string `json:"where"`
	// Fields are those that differ, without their fingerprints.
	Fields []FieldChange `json:"fields,omitempty"`
	// Old and New are set for a step.
	Old *v1alpha1.Step `json:"-"`
	New *v1alpha1.Step `json:"-"`
}

// FieldChange is one field before and after. A side that lacks it is nil.
type FieldChange struct {
	Name string `json:"name"`
	Old  any    `json:"old,omitempty"`
	New  any    `json:"new,omitempty"`
}

const fingerprintField = "fingerprint"

// Diff returns what turns one Script into another: the steps in order, then those of blocks, then the rest.
func Diff(old, fresh *v1alpha1.ScriptSpec) []Change {
	changes := diffSteps("", old.Steps, fresh.Steps)
	for _, name := range blockNames(fresh, old) {
		changes = append(changes, diffSteps("block "+name+", ", BlockOf(old, name), BlockOf(fresh, name))...)
	}
	a, b := *old, *fresh
	a.Steps, a.Blocks, b.Steps, b.Blocks = nil, nil, nil, nil
	if fields := diffFields(a, b); len(fields) > 0 {
		changes = append(changes, Change{Kind: Changed, Where: "the Script", Fields: fields})
	} else if !same(a, b) {
		changes = append(changes, Change{Kind: Fingerprinted, Where: "the interrupts"})
	}
	return changes
}

func blockNames(specs ...*v1alpha1.ScriptSpec) (names []string) {
	for _, spec := range specs {
		for _, block := range spec.Blocks {
			if !slices.Contains(names, block.Name) {
				names = append(names, block.Name)
			}
		}
	}
	return names
}

func diffSteps(prefix string, old, fresh []v1alpha1.Step) (changes []Change) {
	pairs, next := pairSteps(old, fresh), 0
	addUpTo := func(end int) {
		for ; next < end; next++ {
			step := &fresh[next]
			changes = append(changes, Change{Kind: Added, Where: prefix + nameStep(next, step), Fields: diffFields(nil, step), New: step})
		}
	}
	for i := range old {
		was := &old[i]
		j, paired := pairs[i]
		if !paired {
			changes = append(changes, Change{Kind: Removed, Where: prefix + nameStep(i, was), Fields: diffFields(was, nil), Old: was})
			continue
		}
		addUpTo(j)
		if next++; same(was, &fresh[j]) {
			continue
		}
		change := Change{Kind: Changed, Where: prefix + nameStep(j, &fresh[j]), Fields: diffFields(was, &fresh[j]), Old: was, New: &fresh[j]}
		if len(change.Fields) == 0 {
			change.Kind = Fingerprinted
		}
		changes = append(changes, change)
	}
	addUpTo(len(fresh))
	return changes
}

// likenesses say when two steps are versions of one, the strictest first.
var likenesses = []func(v1alpha1.Step) any{
	func(s v1alpha1.Step) any { return s },
	func(s v1alpha1.Step) any { return []any{s.Action, s.Target, s.Value, s.Guard, s.Block} },
	func(s v1alpha1.Step) any { s.Target, s.Alternatives, s.To, s.Fields = nil, nil, nil, nil; return s },
}

// pairSteps maps the indexes of old to those of the same steps in fresh. Each likeness pairs what those before it left over.
func pairSteps(old, fresh []v1alpha1.Step) map[int]int {
	pairs := map[int]int{}
	for _, likeness := range likenesses {
		keys := func(steps []v1alpha1.Step) (keys []string) {
			for _, step := range steps {
				keys = append(keys, string(encode(bare(likeness(step)))))
			}
			return keys
		}
		anchors := maps.Clone(pairs)
		anchors[len(old)] = len(fresh)
		i, j := 0, 0
		for _, end := range slices.Sorted(maps.Keys(anchors)) {
			for a, b := range commonRun(keys(old[i:end]), keys(fresh[j:anchors[end]])) {
				pairs[i+a] = j + b
			}
			i, j = end+1, anchors[end]+1
		}
	}
	return pairs
}

func diffFields(old, fresh any) (fields []FieldChange) {
	a, _ := bare(old).(map[string]any)
	b, _ := bare(fresh).(map[string]any)
	names := slices.AppendSeq(slices.Collect(maps.Keys(a)), maps.Keys(b))
	slices.Sort(names)
	for _, name := range slices.Compact(names) {
		if !reflect.DeepEqual(a[name], b[name]) {
			fields = append(fields, FieldChange{Name: name, Old: a[name], New: b[name]})
		}
	}
	return fields
}

// String gives the change on one line.
func (c Change) String() string {
	if c.Kind != Changed {
		return fmt.Sprintf("%s: %s", c.Where, c.Kind)
	}
	var names []string
	for _, f := range c.Fields {
		names = append(names, f.Name)
	}
	return fmt.Sprintf("%s: changed %s", c.Where, strings.Join(names, ", "))
}

func encode(part any) []byte {
	encoded, _ := json.Marshal(part) // The parts of a Script always encode.
	return encoded
}

func treeOf(part any) (tree any) {
	_ = json.Unmarshal(encode(part), &tree)
	return tree
}

func same(a, b any) bool { return slices.Equal(encode(a), encode(b)) }

// bare returns a part's JSON without fingerprints. It goes by the field's name, so that no place of a target is missed.
func bare(part any) any { return dropFingerprints(treeOf(part), nil) }

// dropFingerprints removes from a tree each fingerprint that the same place of another lacks.
func dropFingerprints(tree, other any) any {
	switch node := tree.(type) {
	case []any:
		others, _ := other.([]any)
		for i := range node {
			var twin any
			if i < len(others) {
				twin = others[i]
			}
			dropFingerprints(node[i], twin)
		}
	case map[string]any:
		others, _ := other.(map[string]any)
		for name, value := range node {
			if _, object := value.(map[string]any); name == fingerprintField && object && others[name] == nil {
				delete(node, name)
			} else {
				dropFingerprints(value, others[name])
			}
		}
	}
	return tree
}

// OnlyAddsFingerprints reports whether fresh is old with fingerprints where that had none.
func OnlyAddsFingerprints(old, fresh *v1alpha1.ScriptSpec) bool {
	was := treeOf(old)
	return reflect.DeepEqual(was, dropFingerprints(treeOf(fresh), was))
}

// Essence is the digest of a Script without its fingerprints, which may differ from Run to Run.
func Essence(spec *v1alpha1.ScriptSpec) string {
	var stripped v1alpha1.ScriptSpec
	_ = json.Unmarshal(encode(bare(spec)), &stripped)
	return Digest(&stripped)
}
