package recording

import (
	"cmp"
	"slices"
	"strings"

	"rote.dev/rote/internal/recording/syntax"
)

// invocation is one call. Whatever its handler does not take from it is refused, so that no argument is lost.
type invocation struct {
	*lowering
	line      int
	name      string
	on        object
	arguments []object
	options   []entry
}

type callHandler func(*invocation) object

// needless are the calls that change nothing, with why.
var needless = map[string]string{
	"pause": "it only opens the inspector", "screenshot": "a Run keeps its own pictures", "bringtofront": "each step names its tab",
	"waitfortimeout": waitsByItself, "waitforloadstate": waitsByItself, "waitfornavigation": waitsByItself, "expectnavigation": waitsByItself,
	"time.sleep": waitsByItself, "sleep": waitsByItself, "asyncio.sleep": waitsByItself, "setdefaulttimeout": waitsByItself,
	"setdefaultnavigationtimeout": waitsByItself, "context.setdefaulttimeout": waitsByItself, "test.settimeout": waitsByItself, "test.slow": waitsByItself,
	"print": "it only prints", "console.log": "it only prints", "saveas": "a Run keeps its downloads", "path": "a Run keeps its downloads",
	"context.close": closesByItself, "browser.close": closesByItself, "stop": closesByItself, "context.storagestate": "a Run does not write to your disk",
	"context.tracing.start": "a Run keeps its own trace", "context.tracing.stop": "a Run keeps its own trace",
}

const (
	waitsByItself  = "Rote waits by itself"
	closesByItself = "a Run closes its browser"
)

func (l *lowering) call(node *syntax.Node) object {
	c := &invocation{lowering: l, line: node.Line, name: node.X.Text}
	var name string
	if node.X.Kind == syntax.Member {
		c.on, name = l.value(node.X.X), plainName(node.X.Text)
	} else {
		c.on = l.value(node.X)
	}
	if c.on.kind == anEvent {
		c.on = l.happen(c.on.event, false)
	}
	switch c.on.kind {
	case aModule:
		name = strings.TrimPrefix(strings.Trim(c.on.text+"."+name, "."), "playwright.")
	case aPage:
		name = c.on.text + name
	default:
	}
	if why := needless[name]; why != "" && c.on.kind >= aModule && !slices.ContainsFunc(node.Items, acts) {
		return l.drop(c.line, "%s(): %s", c.name, why)
	}
	if c.on.kind == aFunction && name == "" {
		return l.follow(c.line, c.on.node, l.values(node.Items))
	}
	handler := handlerOf(c.on.kind, name)
	if c.on.kind == aRefusal {
		return c.on
	} else if handler == nil {
		return l.refuse(c.line, "%s() has no step in a Script; remove it, or do the same with the pointer and the keyboard", cmp.Or(c.name, "this call"))
	}
	before := len(l.refused)
	c.arguments = l.values(node.Items)
	if last := len(c.arguments) - 1; last >= 0 && c.arguments[last].kind == aRecord {
		c.arguments, c.options = c.arguments[:last], slices.Clone(c.arguments[last].record)
	}
	result := handler(c)
	for _, option := range c.options {
		l.refuse(cmp.Or(option.line, c.line), "the option %s of %s() would be lost; remove it", option.written, c.name)
	}
	if len(c.arguments) > 0 && len(l.refused) == before && !slices.ContainsFunc(c.arguments, func(o object) bool { return o.kind == aRefusal }) {
		l.refuse(c.line, "%s() has an argument that would be lost; remove it", c.name)
	}
	return result
}

// acts reports whether an expression holds a call that works the page.
func acts(node *syntax.Node) bool {
	return node != nil && (node.Kind == syntax.Member && actionCalls[plainName(node.Text)] != nil || acts(node.X) || slices.ContainsFunc(node.Items, acts))
}

func handlerOf(kind objectKind, name string) callHandler {
	switch kind {
	case aModule:
		return moduleCall(name)
	case aPage:
		if handler := pageCall(name); handler != nil {
			return handler
		} else if action := actionCalls[name]; action != nil {
			// The older form names its element in the first argument.
			return func(c *invocation) object {
				c.on = c.selector(c.on, c.text("selector"))
				return action(c)
			}
		}
		return locatorCalls[name]
	case aLocator:
		if action := actionCalls[name]; action != nil {
			return action
		}
		return locatorCalls[name]
	case anExpectation:
		return expectationCall(name)
	case aChooser:
		if name == "setfiles" {
			return (*invocation).choose
		}
	default:
	}
	return nil
}

// option takes an option by its plain name. One that is not given is aNothing.
func (c *invocation) option(name string, kinds ...objectKind) (found object) {
	c.options = slices.DeleteFunc(c.options, func(e entry) bool {
		if e.name == name {
			found = c.typed(e.value, e.written, kinds)
		}
		return e.name == name
	})
	return found
}

func (c *invocation) typed(value object, name string, kinds []objectKind) object {
	if len(kinds) > 0 && value.kind > aRefusal && !slices.Contains(kinds, value.kind) {
		return c.refuse(c.line, "%s() cannot take this %s; write it as the recorder does", c.name, name)
	}
	return value
}

// argument takes the next argument, which Python may also give by name.
func (c *invocation) argument(name string, kinds ...objectKind) object {
	found := c.option(name, kinds...)
	if found.kind == aNothing && len(c.arguments) > 0 {
		found, c.arguments = c.typed(c.arguments[0], name, kinds), c.arguments[1:]
	}
	if found.kind == aNothing {
		return c.refuse(c.line, "%s() lacks its %s; give it", c.name, name)
	}
	return found
}

func (c *invocation) text(name string) string { return c.argument(name, aText).text }

// texts gives a text or a list of them.
func (c *invocation) texts(value object, name string) (texts []string) {
	if value.kind == aText {
		return []string{value.text}
	}
	for _, item := range value.list {
		texts = append(texts, c.typed(item, name, []objectKind{aText}).text)
	}
	return texts
}

// within reads an option that is an object itself.
func (c *invocation) within(value object, read func(*invocation)) {
	inner := *c
	inner.options = slices.Clone(value.record)
	read(&inner)
	c.options = append(c.options, inner.options...)
}

// ignore takes options that change nothing.
func (c *invocation) ignore(names ...string) {
	for _, name := range names {
		c.option(name)
	}
}
