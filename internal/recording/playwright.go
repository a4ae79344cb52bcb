package recording

import (
	"errors"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"rote.dev/rote/api/v1alpha1"
	"rote.dev/rote/internal/recording/syntax"
)

// lowering follows a recording's tree, knowing only literals and Playwright's objects, and writes down its steps.
type lowering struct {
	flow    *Flow
	refused []Note
	names   map[string]object
	// called holds the functions that have been followed, since to follow one twice would be a loop.
	called map[*syntax.Node]bool
	tests  int
	depth  int
	// tabs counts those that have been named, and awaited are the events that no step has been found for yet.
	tabs    int
	awaited []*event
	// next answers the dialog of the next step in a tab, and every answers those of all its steps.
	next, every map[string]*v1alpha1.Dialog
	baseURL     string
}

// ParsePlaywright reads what Playwright's recorder writes in Python, JavaScript or TypeScript.
func ParsePlaywright(file, text string) (*Flow, error) {
	language := syntax.JavaScript
	if strings.EqualFold(filepath.Ext(file), ".py") {
		language = syntax.Python
	} else if !strings.Contains(text, "playwright/test") {
		text = uncommentAssertions(text)
	}
	statements, err := syntax.Parse(language, text)
	if broken, ok := errors.AsType[*syntax.Error](err); ok {
		return nil, &RefusedError{File: file, Notes: []Note{{broken.Line, broken.Text}}}
	}
	l := &lowering{
		flow: &Flow{File: file}, names: map[string]object{}, called: map[*syntax.Node]bool{},
		next: map[string]*v1alpha1.Dialog{}, every: map[string]*v1alpha1.Dialog{},
	}
	l.file(statements)
	if len(l.refused) > 0 {
		slices.SortStableFunc(l.refused, func(a, b Note) int { return a.Line - b.Line })
		return nil, &RefusedError{File: file, Notes: slices.Compact(l.refused)}
	}
	return l.flow, nil
}

// The library form has no expect, so the recorder writes its assertions as comments. An outline runs over several.
var commentedAssertion = regexp.MustCompile("(?m)^[ \t]*// await expect\\((?:.*Snapshot\\(`\\r?\\n(?:[ \t]*//.*\\n)+?[ \t]*//[ \t]*`\\);|.*)")

var commentMark = regexp.MustCompile(`(?m)^[ \t]*//`)

func uncommentAssertions(text string) string {
	return commentedAssertion.ReplaceAllStringFunc(text, func(lines string) string { return commentMark.ReplaceAllString(lines, "") })
}

func (l *lowering) file(statements []*syntax.Node) {
	var functions []*syntax.Node
	for _, node := range statements {
		if node.Kind == syntax.Func && node.Text != "" {
			functions, l.names[node.Text] = append(functions, node), object{kind: aFunction, node: node}
		}
	}
	l.run(statements)
	for _, function := range functions {
		if function.Text == "browser_context_args" {
			l.fixture(function)
		}
	}
	for _, function := range functions {
		if !l.called[function] && (strings.HasPrefix(function.Text, "test") || function.Text == "run" && len(l.flow.Steps) == 0) {
			l.test(function.Line, function)
		}
	}
	for _, function := range functions {
		if !l.called[function] {
			l.refuse(function.Line, "nothing calls %s, so its steps would be lost; call it, or remove it", function.Text)
		}
	}
	for _, e := range l.awaited {
		l.happen(e, true)
	}
	if len(l.flow.Steps)+len(l.refused) == 0 {
		l.refuse(0, "it has no steps; give a file that Playwright's recorder wrote")
	}
}

func (l *lowering) refuse(line int, format string, args ...any) object {
	l.refused = append(l.refused, Note{line, fmt.Sprintf(format, args...)})
	return object{kind: aRefusal}
}

func (l *lowering) drop(line int, format string, args ...any) object {
	l.flow.Dropped = append(l.flow.Dropped, Note{line, fmt.Sprintf(format, args...)})
	return object{}
}

func (l *lowering) test(line int, function *syntax.Node) object {
	if l.tests++; l.tests > 1 {
		l.refuse(line, "this is a second test, and a Script is one flow; put each test in a file of its own")
	}
	return l.follow(line, function, nil)
}

// follow goes through a function's body. A parameter with no argument is one of the test runner's fixtures.
func (l *lowering) follow(line int, function *syntax.Node, arguments []object) object {
	if l.called[function] {
		return l.refuse(line, "this function is called a second time; write its steps out, or use a block in the Script")
	}
	l.called[function] = true
	for i, parameter := range function.Items[:min(len(arguments), len(function.Items))] {
		l.names[parameter.Text] = arguments[i]
	}
	return l.run(function.Body)
}

var controlAdvice = map[string]string{
	"for": "a loop is not a recording; record one pass, and put it in a forEach in the Script",
	"if":  "a branch is not a recording; record one way, and add when or whenVisible in the Script",
}

var controlKinds = map[string]string{"while": "for", "do": "for", "elif": "if", "else": "if", "switch": "if"}

func (l *lowering) run(statements []*syntax.Node) object {
	for _, node := range statements {
		switch node.Kind {
		case syntax.Func:
			if node.Text != "" {
				l.names[node.Text] = object{kind: aFunction, node: node}
			}
		case syntax.Return:
			if node.X.Kind == syntax.Dynamic {
				return object{}
			}
			return l.value(node.X)
		case syntax.Assign:
			l.assign(node.Items[0], l.value(node.X))
		case syntax.With:
			manager := l.value(node.X)
			l.names[node.Text] = manager
			if l.run(node.Body); manager.kind == anEvent {
				l.happen(manager.event, false)
			}
		case syntax.Block:
			l.run(node.Body)
		case syntax.Control:
			l.control(node)
		default:
			l.value(node)
		}
	}
	return object{}
}

// control refuses a statement, and goes through its body so that what is wrong there is reported too.
func (l *lowering) control(node *syntax.Node) {
	kind, known := controlKinds[node.Text]
	if !known {
		kind = node.Text
	}
	if advice := controlAdvice[kind]; advice != "" {
		l.refuse(node.Line, "%s: %s", node.Text, advice)
	} else {
		l.refuse(node.Line, "%s cannot be kept in a Script; remove it, and state any check with expect", node.Text)
	}
	l.run(node.Body)
}

func (l *lowering) assign(target *syntax.Node, value object) {
	switch {
	case target.Kind == syntax.Name:
		l.names[target.Text] = value
	case value.kind == aModule || value.kind == aRefusal:
	case target.Kind == syntax.List && value.kind == aList && len(target.Items) <= len(value.list):
		for i, item := range target.Items {
			l.assign(item, value.list[i])
		}
	default:
		l.refuse(target.Line, "only a name can be given a value; remove this")
	}
}
