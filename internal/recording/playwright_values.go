package recording

import (
	"regexp"
	"strconv"
	"strings"

	"rote.dev/rote/api/v1alpha1"
	"rote.dev/rote/internal/recording/syntax"
)

type objectKind int

const (
	aNothing objectKind = iota
	// aRefusal has been reported, so nothing that is made from it is reported again.
	aRefusal
	aText
	aNumber
	aBoolean
	aPattern
	aList
	aRecord
	aFunction
	// aModule is a name of Playwright's or the language's, with its members in text, such as "chromium.launch".
	aModule
	aPage
	aLocator
	anExpectation
	anEvent
	aDownload
	aChooser
)

// object is what an expression is known to be.
type object struct {
	kind   objectKind
	text   string
	number float64
	// yes is a boolean's value, and says of an expectation that it is not negated.
	yes    bool
	list   []object
	record []entry
	node   *syntax.Node
	tab    string
	levels []v1alpha1.Locator
	event  *event
}

// entry is an option. Its name is plain, and written is as the file has it.
type entry struct {
	name, written string
	line          int
	value         object
}

// plainName makes one name of get_by_role and getByRole.
func plainName(name string) string { return strings.ToLower(strings.ReplaceAll(name, "_", "")) }

var (
	modules  = strings.Fields("playwright syncplaywright asyncplaywright chromium firefox webkit devices browser context expect test require re regexp time sleep asyncio promise console print")
	laterTab = regexp.MustCompile(`^page\d+$`)
)

const dynamicAdvice = "this has to be run to be known; write the value out, and it becomes an input"

// maxFollowed bounds how deep functions and expressions lie within one another.
const maxFollowed = 1000

func (l *lowering) value(node *syntax.Node) object {
	defer func() { l.depth-- }()
	if l.depth++; l.depth > maxFollowed {
		return l.refuse(node.Line, "this nests too deep; give the file as the recorder wrote it")
	}
	switch node.Kind {
	case syntax.String:
		return object{kind: aText, text: node.Text}
	case syntax.Number:
		if n, err := strconv.ParseFloat(strings.ReplaceAll(node.Text, "_", ""), 64); err == nil {
			return object{kind: aNumber, number: n}
		}
	case syntax.Regex:
		return l.pattern(node.Line, node.Text, node.Flags)
	case syntax.Name:
		return l.named(node)
	case syntax.Func:
		return object{kind: aFunction, node: node}
	case syntax.Member:
		return l.member(node, l.value(node.X))
	case syntax.Index:
		if of, key := l.value(node.X), l.value(node.Items[0]); of.kind == aModule && strings.HasSuffix(of.text, "devices") && key.kind == aText {
			return l.device(node.Line, key.text)
		}
	case syntax.Call:
		return l.call(node)
	case syntax.List:
		return object{kind: aList, list: l.values(node.Items)}
	case syntax.Object:
		return l.record(node)
	default:
	}
	return l.refuse(node.Line, dynamicAdvice)
}

func (l *lowering) values(nodes []*syntax.Node) []object {
	all := make([]object, len(nodes))
	for i, node := range nodes {
		all[i] = l.value(node)
	}
	return all
}

func (l *lowering) pattern(line int, source, flags string) object {
	if flags = strings.ReplaceAll(flags, "g", ""); strings.Trim(flags, "imsu") != "" || strings.Contains(source, "(?P") || strings.Contains(source, `\A`) || strings.Contains(source, `\Z`) {
		return l.refuse(line, "this pattern has a flag or a form that a browser's patterns lack; simplify it")
	} else if flags != "" {
		source = "(?" + flags + ")" + source
	}
	return object{kind: aPattern, text: source}
}

func (l *lowering) named(node *syntax.Node) object {
	if known, ok := l.names[node.Text]; ok {
		if known.kind == anEvent && strings.HasSuffix(node.Text, "Promise") {
			return l.happen(known.event, false)
		}
		return known
	}
	name := plainName(node.Text)
	switch {
	case name == "true" || name == "false":
		return object{kind: aBoolean, yes: name == "true"}
	case name == "none" || name == "null" || name == "undefined":
		return object{}
	case node.Text == "page", laterTab.MatchString(node.Text):
		// The test forms leave out that the person opened a tab.
		if node.Text != "page" {
			l.tabs = max(l.tabs, 1)
		}
		l.names[node.Text] = l.newTab(node.Line)
		return l.names[node.Text]
	}
	for _, module := range modules {
		if name == module {
			return object{kind: aModule, text: name}
		}
	}
	return l.refuse(node.Line, "%s has no value in this file; write the value out, and it becomes an input", node.Text)
}

// maxOptions keeps objects that spread one another from doubling without end.
const maxOptions = 100

func (l *lowering) record(node *syntax.Node) object {
	record := object{kind: aRecord}
	for _, item := range node.Items {
		if item.Kind == syntax.Pair {
			record.record = append(record.record, entry{plainName(item.Text), item.Text, item.Line, l.value(item.X)})
		} else if item.Kind != syntax.Spread {
			l.refuse(item.Line, dynamicAdvice)
		} else if spread := l.value(item.X); spread.kind == aRecord {
			record.record = append(record.record, spread.record...)
		} else if spread.kind != aRefusal {
			l.refuse(item.Line, dynamicAdvice)
		}
		if len(record.record) > maxOptions {
			return l.refuse(item.Line, "this has more than %d options; give the file as the recorder wrote it", maxOptions)
		}
	}
	return record
}

func (l *lowering) member(node *syntax.Node, of object) object {
	name := plainName(node.Text)
	switch {
	case of.kind == aRefusal:
		return of
	case of.kind == aModule && len(of.text) < 100:
		return object{kind: aModule, text: strings.TrimPrefix(of.text+"."+name, "playwright.")}
	case of.kind == aPage && name == "keyboard":
		return object{kind: aPage, tab: of.tab, text: "keyboard."}
	case of.kind == aPage && name == "context":
		return object{kind: aModule, text: "context"}
	case of.kind == aLocator && (name == "first" || name == "last" || name == "contentframe"):
		return locatorCalls[name](&invocation{lowering: l, line: node.Line, on: of})
	case of.kind == anExpectation && name == "not":
		of.yes = !of.yes
		return of
	case of.kind == anEvent && name == "value":
		return l.happen(of.event, false)
	}
	return l.refuse(node.Line, "%s has to be run to be known; remove it, or write the value out", node.Text)
}
