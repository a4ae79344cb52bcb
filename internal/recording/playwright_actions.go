package recording

import (
	"reflect"
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"rote.dev/rote/api/v1alpha1"
)

func plainAction(action v1alpha1.Action) callHandler {
	return func(c *invocation) object {
		c.ignore("position")
		return c.add(v1alpha1.Step{Action: action})
	}
}

// actionCalls are those that work an element.
var actionCalls = map[string]callHandler{
	"click":    func(c *invocation) object { return c.click(1) },
	"dblclick": func(c *invocation) object { return c.click(2) },
	"check":    plainAction(v1alpha1.ActionCheck),
	"uncheck":  plainAction(v1alpha1.ActionUncheck),
	"hover": func(c *invocation) object {
		return c.add(v1alpha1.Step{Action: v1alpha1.ActionHover, Position: c.position("position")})
	},
	"scrollintoviewifneeded": func(c *invocation) object {
		c.ignore("timeout")
		return c.drop(c.line, "%s(): each step scrolls to its element", c.name)
	},
	"setchecked": func(c *invocation) object {
		return c.add(v1alpha1.Step{Action: map[bool]v1alpha1.Action{true: v1alpha1.ActionCheck, false: v1alpha1.ActionUncheck}[c.argument("checked", aBoolean).yes]})
	},
	"fill": func(c *invocation) object {
		return c.add(v1alpha1.Step{Action: v1alpha1.ActionFill, Value: new(c.text("value"))})
	},
	"clear": func(c *invocation) object { return c.add(v1alpha1.Step{Action: v1alpha1.ActionFill, Value: new("")}) },
	"press": func(c *invocation) object {
		return c.add(v1alpha1.Step{Action: v1alpha1.ActionPress, Value: new(c.text("key"))})
	},
	"type": (*invocation).typeKeys, "presssequentially": (*invocation).typeKeys,
	"selectoption":  (*invocation).selectOption,
	"setinputfiles": (*invocation).upload,
	"dragto": func(c *invocation) object {
		return c.add(v1alpha1.Step{Action: v1alpha1.ActionDrag, To: c.target(c.argument("target", aLocator)), Position: c.position("targetposition")})
	},
	"waitfor": func(c *invocation) object {
		state := c.option("state", aText).text
		return c.add(v1alpha1.Step{Action: v1alpha1.ActionAssert, Expect: &v1alpha1.Expect{Visible: new(state != "hidden" && state != "detached")}})
	},
}

// add writes a step down, on the element and in the tab that the call is made on.
func (c *invocation) add(step v1alpha1.Step) object {
	c.ignore("nowaitafter", "delay")
	step.Target, step.Tab, step.Timeout = c.target(c.on), c.on.tab, c.timeout()
	if step.Tab == goneTab {
		return c.refuse(c.line, "this tab only carried a download, and is closed; remove its steps")
	}
	if step.Action != v1alpha1.ActionAssert && step.Action != v1alpha1.ActionCloseTab {
		step.Dialog, c.next[step.Tab] = c.next[step.Tab].DeepCopy(), c.every[step.Tab]
	}
	c.flow.Steps = append(c.flow.Steps, Step{Step: step, Line: c.line})
	return object{}
}

// timeout keeps one that is longer than a step has anyway.
func (c *invocation) timeout() *metav1.Duration {
	if limit := time.Duration(c.option("timeout", aNumber).number) * time.Millisecond; limit > 30*time.Second {
		return &metav1.Duration{Duration: limit}
	}
	return nil
}

func (c *invocation) position(name string) (position *v1alpha1.Position) {
	if point := c.option(name, aRecord); point.kind == aRecord {
		c.within(point, func(c *invocation) {
			position = &v1alpha1.Position{Left: int32(c.argument("x", aNumber).number), Top: int32(c.argument("y", aNumber).number)}
		})
	}
	return position
}

func (c *invocation) click(count int32) object {
	step := v1alpha1.Step{Action: v1alpha1.ActionClick, Position: c.position("position"), Modifiers: c.texts(c.option("modifiers", aList), "modifier")}
	if button := c.option("button", aText).text; button != "left" {
		step.Button = button
	}
	if count = max(count, int32(c.option("clickcount", aNumber).number)); count > 1 {
		step.Count = count
	}
	return c.add(step)
}

func (c *invocation) typeKeys() object {
	c.arguments, c.options = nil, nil
	return c.refuse(c.line, "%s() adds to what a field holds, which a replay cannot check; use fill() with the whole text", c.name)
}

func giveValues(step *v1alpha1.Step, values []string) {
	if len(values) == 1 {
		step.Value = &values[0]
	} else {
		step.Values = values
	}
}

func (c *invocation) selectOption() object {
	values := c.texts(c.option("label", aText, aList), "label")
	if values == nil && !slices.ContainsFunc(c.options, func(e entry) bool { return e.name == "index" }) {
		if values = c.texts(c.argument("value", aText, aList), "value"); values == nil {
			return c.refuse(c.line, "%s() with no option cannot be kept; choose one, or remove it", c.name)
		}
	}
	step := v1alpha1.Step{Action: v1alpha1.ActionSelect}
	giveValues(&step, values)
	return c.add(step)
}

func (c *invocation) files() []string {
	given := c.argument("files", aText, aList)
	if given.kind == aList && len(given.list) == 0 {
		c.refuse(c.line, "%s() with no file cannot be kept; remove it, and the upload that it undoes", c.name)
	}
	return c.texts(given, "file")
}

func (c *invocation) upload() object {
	step := v1alpha1.Step{Action: v1alpha1.ActionUpload}
	giveValues(&step, c.files())
	if last := c.lastStep(); last.Action == v1alpha1.ActionClick && last.Tab == c.on.tab && last.OpensTab == "" && reflect.DeepEqual(last.Target, c.target(c.on)) {
		c.drop(last.Line, "the click that opens the file dialog: the upload does that")
		c.flow.Steps = c.flow.Steps[:len(c.flow.Steps)-1]
	}
	return c.add(step)
}

func (c *invocation) expect() object {
	subject := c.argument("subject", aLocator, aPage)
	if c.arguments = c.arguments[:0]; subject.kind == aRefusal {
		return subject
	}
	subject.kind, subject.yes = anExpectation, true
	return subject
}

func expectationCall(name string) callHandler {
	name, negated := strings.CutPrefix(name, "not")
	if !slices.Contains(strings.Fields("tobevisible tobehidden tobechecked tobeempty tohavetext tocontaintext tohavevalue tohavecount tohaveurl tohavetitle tomatchariasnapshot"), name) {
		return nil
	}
	return func(c *invocation) object {
		expect := c.expectation(name, c.on.yes != negated)
		if onPage := name == "tohaveurl" || name == "tohavetitle"; onPage != (c.on.levels == nil) {
			return c.refuse(c.line, "%s() does not go with what is given to expect(); check the brackets", c.name)
		}
		return c.add(v1alpha1.Step{Action: v1alpha1.ActionAssert, Expect: expect})
	}
}

func (c *invocation) expectation(name string, yes bool) *v1alpha1.Expect {
	flag := func(option string) bool {
		given := c.option(option, aBoolean)
		return given.kind != aBoolean || given.yes
	}
	switch name {
	case "tobevisible", "tobehidden":
		return &v1alpha1.Expect{Visible: new(yes == (name == "tobevisible") == flag("visible"))}
	case "tobechecked":
		return &v1alpha1.Expect{Checked: new(yes == flag("checked"))}
	}
	if c.ignore("ignorecase", "useinnertext"); !yes {
		c.refuse(c.line, "a Script cannot say that %s() is false; expect what the page shows instead", c.name)
	}
	switch name {
	case "tobeempty":
		return &v1alpha1.Expect{Value: new("")}
	case "tohavevalue":
		return &v1alpha1.Expect{Value: new(c.text("value"))}
	case "tohavecount":
		return &v1alpha1.Expect{Count: new(int32(c.argument("count", aNumber).number))}
	case "tohaveurl":
		return &v1alpha1.Expect{URL: new(c.address(c.text("url")))}
	case "tohavetitle":
		return &v1alpha1.Expect{Title: new(c.text("title"))}
	case "tomatchariasnapshot":
		return &v1alpha1.Expect{Aria: new(outdent(c.text("expected")))}
	}
	text := c.argument("expected", aText, aPattern)
	if text.kind == aPattern {
		c.on = c.withText(c.on, text)
		return &v1alpha1.Expect{Visible: new(true)}
	} else if name == "tohavetext" {
		return &v1alpha1.Expect{Text: &text.text}
	}
	return &v1alpha1.Expect{ContainsText: &text.text}
}

// outdent takes away the indent that an outline has from the code around it.
func outdent(text string) string {
	lines := strings.Split(strings.TrimRight(strings.TrimLeft(text, "\n"), " \t\n"), "\n")
	indent := lines[0][:len(lines[0])-len(strings.TrimLeft(lines[0], " \t"))]
	for i := range lines {
		lines[i] = strings.TrimPrefix(lines[i], indent)
	}
	return strings.Join(lines, "\n")
}
