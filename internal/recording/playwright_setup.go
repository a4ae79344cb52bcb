package recording

import (
	"slices"
	"strings"

	"rote.dev/rote/api/v1alpha1"
	"rote.dev/rote/internal/recording/syntax"
)

func module(name string) callHandler {
	return func(*invocation) object { return object{kind: aModule, text: name} }
}

// moduleCall gives the calls that wrap a recording, and set its browser up.
func moduleCall(name string) callHandler {
	switch name {
	case "syncplaywright", "asyncplaywright", "start":
		return module("playwright")
	case "require":
		return func(c *invocation) object { c.text("module"); return module("playwright")(c) }
	case "chromium.launch", "firefox.launch", "webkit.launch":
		return func(c *invocation) object {
			if c.ignore("headless", "slowmo", "channel", "devtools", "timeout", "executablepath", "handlesigint"); name != "chromium.launch" {
				c.drop(c.line, "the choice of browser: Rote drives Chrome")
			}
			return module("browser")(c)
		}
	case "browser.newcontext", "test.use":
		return func(c *invocation) object { c.setUp(); return module("context")(c) }
	case "browser.newpage", "context.newpage":
		return func(c *invocation) object { c.setUp(); return c.newTab(c.line) }
	case "test", "test.only", "test.describe", "test.step", "test.beforeeach":
		return func(c *invocation) object { return c.section(name) }
	case "asyncio.run":
		return func(c *invocation) object { c.arguments = nil; return object{} }
	case "promise.all":
		return (*invocation).together
	case "re.compile", "regexp":
		return (*invocation).compilePattern
	case "expect", "expect.soft":
		return (*invocation).expect
	}
	return nil
}

func (c *invocation) section(name string) object {
	if len(c.arguments) > 1 {
		c.text("title")
	}
	body := c.argument("body", aFunction)
	if body.kind != aFunction {
		return body
	} else if name == "test" || name == "test.only" {
		return c.test(c.line, body.node)
	}
	if name == "test.beforeeach" && c.tests > 0 {
		return c.refuse(c.line, "beforeEach stands after its test; move it up")
	}
	return c.follow(c.line, body.node, nil)
}

func (c *invocation) together() object {
	all := c.argument("list", aList)
	all.list = slices.Clone(all.list)
	for i, item := range all.list {
		if item.kind == anEvent {
			all.list[i] = c.happen(item.event, false)
		}
	}
	return all
}

var pythonFlags = map[string]string{"re.ignorecase": "i", "re.i": "i", "re.dotall": "s", "re.s": "s", "re.multiline": "m", "re.m": "m"}

func (c *invocation) compilePattern() object {
	source, flags := c.text("pattern"), ""
	if len(c.arguments)+len(c.options) > 0 {
		if flags = c.argument("flags", aText, aModule).text; pythonFlags[flags] != "" {
			flags = pythonFlags[flags]
		}
	}
	return c.pattern(c.line, source, flags)
}

// fixture reads the options that the pytest form gives its browser.
func (l *lowering) fixture(function *syntax.Node) {
	l.names["browser_context_args"] = object{kind: aRecord}
	c := &invocation{lowering: l, line: function.Line, name: function.Text, options: slices.Clone(l.follow(function.Line, function, nil).record)}
	c.setUp()
	for _, option := range c.options {
		l.refuse(option.line, "the option %s would be lost; remove it", option.written)
	}
}

func (l *lowering) device(line int, name string) object {
	if !strings.HasPrefix(name, "Desktop ") {
		return l.refuse(line, "Rote does not stand in for a phone or a tablet; replace the device with its viewport and user agent")
	}
	size := []entry{{name: "width", value: object{kind: aNumber, number: 1280}}, {name: "height", value: object{kind: aNumber, number: 720}}}
	return object{kind: aRecord, record: []entry{{name: "viewport", value: object{kind: aRecord, record: size}}}}
}

func (c *invocation) setUp() {
	browser := &c.flow.Browser
	for name, into := range map[string]*string{"locale": &browser.Locale, "timezoneid": &browser.TimeZone, "useragent": &browser.UserAgent, "baseurl": &c.baseURL} {
		if value := c.option(name, aText); value.kind == aText {
			*into = value.text
		}
	}
	if size := c.option("viewport", aRecord); size.kind == aRecord {
		c.within(size, (*invocation).viewport)
	}
	c.ignore("acceptdownloads", "noviewport")
	for _, name := range []string{"colorscheme", "serviceworkers", "recordvideodir", "recordvideo"} {
		if i := slices.IndexFunc(c.options, func(e entry) bool { return e.name == name }); i >= 0 {
			c.drop(c.line, "the option %s: it changes no step", c.options[i].written)
			c.ignore(name)
		}
	}
}

func (c *invocation) viewport() {
	c.flow.Browser.Viewport = &v1alpha1.Viewport{Width: int32(c.argument("width", aNumber).number), Height: int32(c.argument("height", aNumber).number)}
}
