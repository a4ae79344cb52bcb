package recording

import (
	"fmt"
	"net/url"
	"slices"
	"strings"

	"rote.dev/rote/api/v1alpha1"
	"rote.dev/rote/internal/recording/syntax"
)

// event is a pop-up, a download or a file dialog that the recording waits for.
type event struct {
	name string
	// from counts the steps that were taken before the wait began.
	line, from int
	result     *object
}

// goneTab stands for a pop-up that only carried a download.
const goneTab = "-"

func pageCall(name string) callHandler {
	switch name {
	case "goto":
		return (*invocation).goTo
	case "goback", "reload":
		return func(c *invocation) object {
			c.ignore("waituntil")
			return c.add(v1alpha1.Step{Action: map[string]v1alpha1.Action{"goback": v1alpha1.ActionBack, "reload": v1alpha1.ActionReload}[name]})
		}
	case "close":
		return (*invocation).closeTab
	case "keyboard.press":
		return actionCalls["press"]
	case "setviewportsize":
		return func(c *invocation) object { c.viewport(); return object{} }
	case "expectpopup", "expectdownload", "expectfilechooser":
		return func(c *invocation) object { return c.await(strings.TrimPrefix(name, "expect")) }
	case "waitforevent", "expectevent":
		return func(c *invocation) object { return c.await(c.text("event")) }
	case "once", "on":
		return func(c *invocation) object { return c.onDialog(name == "on") }
	case "waitforurl":
		return (*invocation).waitForURL
	case "waitforselector":
		return handlerOf(aPage, "waitfor")
	}
	return nil
}

func (l *lowering) nameTab() string {
	l.tabs++
	return fmt.Sprintf("tab%d", l.tabs)
}

func (l *lowering) newTab(line int) object {
	if l.tabs == 0 {
		l.tabs++
		return object{kind: aPage}
	}
	tab := l.nameTab()
	l.flow.Steps = append(l.flow.Steps, Step{Step: v1alpha1.Step{Action: v1alpha1.ActionNewTab, OpensTab: tab}, Line: line})
	return object{kind: aPage, tab: tab}
}

func (l *lowering) lastStep() *Step {
	if len(l.flow.Steps) == 0 {
		return &Step{}
	}
	return &l.flow.Steps[len(l.flow.Steps)-1]
}

func (c *invocation) address(text string) string {
	base, baseErr := url.Parse(c.baseURL)
	if address, err := url.Parse(text); err == nil && baseErr == nil && c.baseURL != "" && !address.IsAbs() {
		return base.ResolveReference(address).String()
	}
	return text
}

func (c *invocation) goTo() object {
	address := c.address(c.text("url"))
	c.ignore("waituntil")
	switch last := c.lastStep(); {
	case address == "about:blank" || strings.HasPrefix(address, "chrome://new") || strings.HasPrefix(address, "chrome-error:"):
		c.ignore("timeout")
		return c.drop(c.line, "a visit to the browser's own page")
	case last.Action == v1alpha1.ActionNewTab && last.OpensTab == c.on.tab && last.Value == nil:
		last.Value, last.Timeout = &address, c.timeout()
		return object{}
	}
	return c.add(v1alpha1.Step{Action: v1alpha1.ActionGoto, Value: &address})
}

func (c *invocation) closeTab() object {
	if c.on.tab == "" || c.on.tab == goneTab {
		return c.drop(c.line, "close(): %s", closesByItself)
	}
	return c.add(v1alpha1.Step{Action: v1alpha1.ActionCloseTab})
}

func (c *invocation) waitForURL() object {
	address := c.argument("url", aText, aPattern)
	if c.ignore("waituntil"); address.kind != aText || strings.ContainsAny(address.text, "*{") {
		c.ignore("timeout")
		return c.drop(c.line, "%s() with a pattern: %s", c.name, waitsByItself)
	}
	return c.add(v1alpha1.Step{Action: v1alpha1.ActionAssert, Expect: &v1alpha1.Expect{URL: new(c.address(address.text))}})
}

func (c *invocation) await(name string) object {
	if c.ignore("timeout"); name != "popup" && name != "download" && name != "filechooser" {
		return c.refuse(c.line, "only a pop-up, a download or a file dialog can be waited for; remove this, since %s", waitsByItself)
	}
	e := &event{name: name, line: c.line, from: len(c.flow.Steps)}
	c.awaited = append(c.awaited, e)
	return object{kind: anEvent, event: e}
}

// happen gives an event to the step that caused it: the last since the wait began, or the first if the wait never ended.
func (l *lowering) happen(e *event, first bool) object {
	if e.result == nil {
		e.result = new(l.cause(e, first))
	}
	return *e.result
}

func (l *lowering) cause(e *event, first bool) object {
	var step *Step
	for i := e.from; i < len(l.flow.Steps) && (step == nil || !first); i++ {
		if l.flow.Steps[i].Action != v1alpha1.ActionAssert {
			step = &l.flow.Steps[i]
		}
	}
	plainClick := step != nil && step.Action == v1alpha1.ActionClick && step.Button == "" && step.Count == 0
	switch {
	case step == nil && len(l.refused) > 0:
		return object{kind: aRefusal}
	case step == nil:
		return l.refuse(e.line, "no step leads to this %s; put the click after the wait for it begins", e.name)
	case e.name == "popup" && step.Action == v1alpha1.ActionDownload:
		return object{kind: aPage, tab: goneTab}
	case e.name == "popup":
		step.OpensTab = l.nameTab()
		return object{kind: aPage, tab: step.OpensTab}
	case e.name == "filechooser" && plainClick:
		return object{kind: aChooser}
	case e.name == "download" && (plainClick && step.Modifiers == nil || step.Action == v1alpha1.ActionGoto):
		for name, known := range l.names {
			if known.kind == aPage && known.tab == step.OpensTab && step.OpensTab != "" {
				l.names[name] = object{kind: aPage, tab: goneTab}
			}
		}
		step.Action, step.OpensTab, step.Position = v1alpha1.ActionDownload, "", nil
		return object{kind: aDownload}
	}
	return l.refuse(e.line, "a %s can follow only a plain click; record it with one", e.name)
}

// choose turns the click that opened a file dialog into an upload.
func (c *invocation) choose() object {
	files, last := c.files(), c.lastStep()
	if last.Action != v1alpha1.ActionClick {
		return c.refuse(c.line, "%s() must follow the click that opens the dialog; move it there", c.name)
	}
	last.Action, last.Position = v1alpha1.ActionUpload, nil
	giveValues(&last.Step, files)
	return object{}
}

func (c *invocation) onDialog(always bool) object {
	name, handler := c.text("event"), c.argument("handler", aFunction)
	if name != "dialog" || handler.kind != aFunction {
		return c.refuse(c.line, "only a dialog can have a handler; remove this one")
	}
	c.called[handler.node] = true
	answers := slices.DeleteFunc(slices.Clone(handler.node.Body), func(n *syntax.Node) bool {
		return n.Kind == syntax.Call && (n.X.Text == "log" || n.X.Text == "print") && !acts(n)
	})
	if len(answers) == 1 && answers[0].Kind == syntax.Call && answers[0].X.Kind == syntax.Member && answers[0].X.Text == "catch" {
		answers[0] = answers[0].X.X
	}
	if len(answers) != 1 || answers[0].Kind != syntax.Call || answers[0].X.Text != "accept" && answers[0].X.Text != "dismiss" {
		return c.refuse(c.line, "a dialog's handler can only accept or dismiss it; remove the rest")
	}
	dialog := &v1alpha1.Dialog{Accept: answers[0].X.Text == "accept"}
	for _, text := range c.values(answers[0].Items) {
		dialog.Text = c.typed(text, "answer", []objectKind{aText}).text
	}
	if c.next[c.on.tab] = dialog; always {
		c.every[c.on.tab] = dialog
	}
	return object{}
}
