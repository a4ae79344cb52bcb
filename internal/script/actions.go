package script

import (
	"time"

	"rote.dev/rote/api/v1alpha1"
)

// DefaultStepTimeout limits a step that has no timeout of its own.
const DefaultStepTimeout = 30 * time.Second

// shape says which of stepFields an action has.
type shape struct {
	// needs lists groups of fields. A step gives exactly one of each group.
	needs [][]string
	takes []string
	// proves says that the action can end a Script, since it shows success.
	proves bool
	// check applies the action's further rules.
	check func(*stepChecker)
}

// shapes is the one place that says how each action is written.
var shapes = map[v1alpha1.Action]shape{
	v1alpha1.ActionGoto:     {needs: [][]string{{"value"}}, check: (*stepChecker).address},
	v1alpha1.ActionClick:    {needs: [][]string{{"target"}}},
	v1alpha1.ActionFill:     {needs: [][]string{{"target"}, {"value"}}},
	v1alpha1.ActionPress:    {needs: [][]string{{"value"}}, takes: []string{"target"}, check: (*stepChecker).key},
	v1alpha1.ActionSelect:   {needs: [][]string{{"target"}, {"value", "values"}}},
	v1alpha1.ActionCheck:    {needs: [][]string{{"target"}}},
	v1alpha1.ActionUncheck:  {needs: [][]string{{"target"}}},
	v1alpha1.ActionDownload: {needs: [][]string{{"target", "value"}}, takes: []string{"fileName", "saveAs"}, proves: true},
	v1alpha1.ActionAssert:   {needs: [][]string{{"expect", "that"}}, takes: []string{"target", "message"}, proves: true, check: (*stepChecker).assertion},
}

// stepField is a field that only some actions have.
type stepField struct {
	name    string
	example string
	given   func(*v1alpha1.Step) bool
	check   func(*stepChecker)
}

var stepFields = []stepField{
	{"target", "{role: button, name: Save}", func(s *v1alpha1.Step) bool { return s.Target != nil }, (*stepChecker).target},
	{"value", `"{{ name }}"`, func(s *v1alpha1.Step) bool { return s.Value != nil }, (*stepChecker).value},
	{"values", "[Red, Green]", func(s *v1alpha1.Step) bool { return len(s.Values) > 0 }, (*stepChecker).values},
	{"fileName", "invoice.pdf", func(s *v1alpha1.Step) bool { return s.FileName != "" }, (*stepChecker).fileName},
	{"saveAs", "invoice", func(s *v1alpha1.Step) bool { return s.SaveAs != "" }, (*stepChecker).saveAs},
	{"expect", "{visible: true}", func(s *v1alpha1.Step) bool { return s.Expect != nil }, (*stepChecker).expect},
	{"that", "total > 0", func(s *v1alpha1.Step) bool { return s.That != "" }, (*stepChecker).that},
	{"message", "The total is wrong", func(s *v1alpha1.Step) bool { return s.Message != "" }, (*stepChecker).message},
}
