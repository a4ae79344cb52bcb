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

var (
	// everyStep are the fields that any action takes.
	everyStep = []string{"when", "whenVisible", "optional", "once", "tab", "task", "alternatives"}
	onTarget  = [][]string{{"target"}}
)

// acting adds the fields of a step that the page may answer with a tab or a question.
func acting(fields ...string) []string { return append(fields, "opensTab", "dialog") }

// shapes is the one place that says how each action is written.
var shapes = map[v1alpha1.Action]shape{
	v1alpha1.ActionGoto:     {needs: [][]string{{"value"}}, takes: acting(), check: (*stepChecker).address},
	v1alpha1.ActionBack:     {takes: acting()},
	v1alpha1.ActionReload:   {takes: acting()},
	v1alpha1.ActionNewTab:   {takes: acting("value"), check: (*stepChecker).newTab},
	v1alpha1.ActionCloseTab: {},
	v1alpha1.ActionClick:    {needs: onTarget, takes: acting("button", "count", "modifiers", "position")},
	v1alpha1.ActionHover:    {needs: onTarget, takes: acting("position")},
	v1alpha1.ActionDrag:     {needs: [][]string{{"target"}, {"to"}}, takes: acting("position")},
	v1alpha1.ActionScroll:   {takes: []string{"target", "to", "position"}},
	v1alpha1.ActionFill:     {needs: [][]string{{"target"}, {"value"}}, takes: acting()},
	v1alpha1.ActionPress:    {needs: [][]string{{"value"}}, takes: acting("target"), check: (*stepChecker).key},
	v1alpha1.ActionSelect:   {needs: [][]string{{"target"}, {"value", "values"}}, takes: acting()},
	v1alpha1.ActionCheck:    {needs: onTarget, takes: acting()},
	v1alpha1.ActionUncheck:  {needs: onTarget, takes: acting()},
	v1alpha1.ActionUpload:   {needs: [][]string{{"target"}, {"value", "values"}}, takes: acting()},
	v1alpha1.ActionDownload: {needs: [][]string{{"target", "value"}}, takes: []string{"fileName", "saveAs", "dialog"}, proves: true},
	v1alpha1.ActionAssert:   {needs: [][]string{{"expect", "that"}}, takes: []string{"target", "message", "outcome", "guard"}, proves: true, check: (*stepChecker).assertion},
	v1alpha1.ActionExtract:  {needs: [][]string{{"target", "file"}}, takes: []string{"saveAs", "all", "min", "limit", "fields"}, proves: true, check: (*stepChecker).extraction},
	v1alpha1.ActionCall:     {needs: [][]string{{"block"}}},
	v1alpha1.ActionForEach:  {needs: [][]string{{"block"}, {"as"}, {"over", "target"}}, takes: []string{"saveAs", "min", "limit"}},
	v1alpha1.ActionPaginate: {needs: [][]string{{"block"}, {"target"}}, takes: []string{"until", "limit", "saveAs"}},
	v1alpha1.ActionAsk:      {needs: [][]string{{"value"}, {"saveAs", "fields"}}, check: (*stepChecker).question},
	v1alpha1.ActionHuman:    {needs: [][]string{{"value"}}, takes: []string{"saveAs"}},
	v1alpha1.ActionFinish:   {takes: []string{"outcome", "message"}, proves: true},
}

// stepField is a field whose use depends on the action.
type stepField struct {
	name    string
	example string
	given   func(*v1alpha1.Step) bool
	// check is nil for a field that any value suits, or that is checked with the whole Script.
	check func(*stepChecker)
}

type step = v1alpha1.Step

var stepFields = []stepField{
	{"target", "{role: button, name: Save}", func(s *step) bool { return s.Target != nil }, func(c *stepChecker) { c.target(c.path.Child("target"), c.step.Target) }},
	{"alternatives", "", func(s *step) bool { return len(s.Alternatives) > 0 }, (*stepChecker).alternatives},
	{"to", "{role: list, name: Done}", func(s *step) bool { return s.To != nil }, func(c *stepChecker) { c.target(c.path.Child("to"), c.step.To) }},
	{"value", `"{{ name }}"`, func(s *step) bool { return s.Value != nil }, (*stepChecker).value},
	{"values", "", func(s *step) bool { return len(s.Values) > 0 }, (*stepChecker).values},
	{"button", "", func(s *step) bool { return s.Button != "" }, func(c *stepChecker) { oneOf(c, c.path.Child("button"), c.step.Button, "left", "right", "middle") }},
	{"count", "", func(s *step) bool { return s.Count != 0 }, func(c *stepChecker) { c.between("count", c.step.Count, 1, 3) }},
	{"modifiers", "", func(s *step) bool { return len(s.Modifiers) > 0 }, (*stepChecker).modifiers},
	{"position", "", func(s *step) bool { return s.Position != nil }, nil},
	{"fileName", "", func(s *step) bool { return s.FileName != "" }, (*stepChecker).fileName},
	{"saveAs", "summary", func(s *step) bool { return s.SaveAs != "" }, func(c *stepChecker) { c.newName(c.path.Child("saveAs"), c.step.SaveAs) }},
	{"expect", "{visible: true}", func(s *step) bool { return s.Expect != nil }, (*stepChecker).expect},
	{"that", "", func(s *step) bool { return s.That != "" }, func(c *stepChecker) { c.expression(c.path.Child("that"), c.step.That) }},
	{"message", "", func(s *step) bool { return s.Message != "" }, (*stepChecker).message},
	{"outcome", "", func(s *step) bool { return s.Outcome != "" }, nil},
	{"file", "", func(s *step) bool { return s.File != "" }, func(c *stepChecker) { c.template(c.path.Child("file"), c.step.File, maxValueLength) }},
	{"all", "", func(s *step) bool { return s.All }, nil},
	{"min", "", func(s *step) bool { return s.Min != nil }, func(c *stepChecker) { c.between("min", *c.step.Min, 0, MaxMatches) }},
	{"limit", "", func(s *step) bool { return s.Limit != nil }, func(c *stepChecker) { c.between("limit", *c.step.Limit, 1, MaxMatches) }},
	{"fields", "", func(s *step) bool { return len(s.Fields) > 0 }, (*stepChecker).extractedFields},
	{"block", "row", func(s *step) bool { return s.Block != "" }, nil},
	{"as", "invoice", func(s *step) bool { return s.As != "" }, func(c *stepChecker) { c.newName(c.path.Child("as"), c.step.As) }},
	{"over", "months", func(s *step) bool { return s.Over != "" }, func(c *stepChecker) { c.expression(c.path.Child("over"), c.step.Over) }},
	{"until", "", func(s *step) bool { return s.Until != "" }, nil},
	{"when", "", func(s *step) bool { return s.When != "" }, func(c *stepChecker) { c.expression(c.path.Child("when"), c.step.When) }},
	{"whenVisible", "", func(s *step) bool { return s.WhenVisible != nil }, func(c *stepChecker) { c.target(c.path.Child("whenVisible"), c.step.WhenVisible) }},
	{"optional", "", func(s *step) bool { return s.Optional }, (*stepChecker).optional},
	{"once", "", func(s *step) bool { return s.Once != "" }, (*stepChecker).once},
	{"guard", "", func(s *step) bool { return s.Guard != "" }, (*stepChecker).guard},
	{"task", "", func(s *step) bool { return s.Task != "" }, func(c *stepChecker) { c.newName(c.path.Child("task"), TaskVariable(c.step.Task)) }},
	{"tab", "", func(s *step) bool { return s.Tab != "" }, nil},
	{"opensTab", "", func(s *step) bool { return s.OpensTab != "" }, nil},
	{"dialog", "", func(s *step) bool { return s.Dialog != nil }, (*stepChecker).dialog},
}
