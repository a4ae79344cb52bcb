// Package capture folds what was seen in a window into the steps of a recording.
package capture

import (
	"cmp"
	"fmt"
	"maps"
	"net/url"
	"slices"

	"rote.dev/rote/api/v1alpha1"
	"rote.dev/rote/internal/browser"
	"rote.dev/rote/internal/recording"
	"rote.dev/rote/internal/script"
)

// maxSteps leaves a Script room for the events that are on their way when a recording is ended.
const maxSteps = 490

// Capture is a recording under way. Its zero value is an empty one.
type Capture struct {
	steps []step
	notes []recording.Note
	// pages are the addresses that each tab has shown.
	pages map[int][]string
}

type step struct {
	browser.Seen
	// opens are the tabs that the site opened after the step.
	opens []int
}

// Add takes in the next thing that happened, and reports whether it began a new step.
func (c *Capture) Add(seen browser.Seen) bool {
	last := c.cause()
	switch {
	case seen.Kind == browser.SeenStep:
		return c.addStep(seen)
	case seen.Kind == browser.SeenPage:
		if c.pages == nil {
			c.pages = map[int][]string{}
		}
		c.pages[seen.Tab] = append(c.pages[seen.Tab], *seen.Step.Value)
	case last == nil:
	case seen.Kind == browser.SeenUnclick:
		c.dropLast(seen.Element, v1alpha1.ActionClick)
	case seen.Kind == browser.SeenPageMoved:
		c.dropLast(seen.Element, last.Step.Action)
	case seen.Kind == browser.SeenDouble:
		if c.dropLast(seen.Element, v1alpha1.ActionClick) {
			double := *last
			double.Step.Count = 2
			c.dropLast(seen.Element, v1alpha1.ActionClick)
			c.steps = append(c.steps, double)
		}
	case seen.Kind == browser.SeenPopup:
		last.opens = append(last.opens, seen.Tab)
	case seen.Kind == browser.SeenDialog && last.Step.Dialog == nil:
		last.Step.Dialog = seen.Step.Dialog
	case seen.Kind == browser.SeenDialog:
		c.note("the answer to a second dialog after one %s is left out: a step answers one", last.Step.Action)
	case seen.Kind == browser.SeenDownload:
		c.download(last)
	}
	return false
}

// cause is the last step that the site could have answered.
func (c *Capture) cause() *step {
	for i := len(c.steps) - 1; i >= 0; i-- {
		if action := c.steps[i].Step.Action; action != v1alpha1.ActionAssert && action != v1alpha1.ActionCloseTab {
			return &c.steps[i]
		}
	}
	return nil
}

func (c *Capture) addStep(seen browser.Seen) bool {
	action, again := seen.Step.Action, false
	if action == v1alpha1.ActionFill || action == v1alpha1.ActionSelect {
		again = c.dropLast(seen.Element, action)
	}
	if action == v1alpha1.ActionFill || action == v1alpha1.ActionUpload {
		// These steps click for themselves.
		for c.dropLast(seen.Element, v1alpha1.ActionClick) {
			again = c.dropLast(seen.Element, v1alpha1.ActionFill) || again
		}
	}
	c.steps = append(c.steps, step{Seen: seen})
	return !again
}

// dropLast removes the last step if it is this action on this element, and the site did not answer it.
func (c *Capture) dropLast(element string, action v1alpha1.Action) bool {
	if len(c.steps) == 0 {
		return false
	}
	last := c.steps[len(c.steps)-1]
	if last.Element != element || last.Step.Action != action || last.Step.Dialog != nil || len(last.opens) > 0 {
		return false
	}
	c.steps = c.steps[:len(c.steps)-1]
	return true
}

func (c *Capture) download(cause *step) {
	s := &cause.Step
	if s.Action != v1alpha1.ActionClick && s.Action != v1alpha1.ActionGoto {
		c.note("a file that came after a %s is left out: a download step takes one file, from a click or an address", s.Action)
		return
	}
	// The step closes any tab that opened for the file.
	*s, cause.opens = v1alpha1.Step{Action: v1alpha1.ActionDownload, Target: s.Target, Value: s.Value, Dialog: s.Dialog}, nil
}

func (c *Capture) note(format string, args ...any) {
	c.notes = append(c.notes, recording.Note{Text: fmt.Sprintf(format, args...)})
}

// Flow returns the steps so far. A step that cannot be replayed is left out and noted, so that the rest is not lost.
func (c *Capture) Flow(name string) *recording.Flow {
	flow := &recording.Flow{File: name, Dropped: slices.Clone(c.notes)}
	steps := withoutClosing(c.steps)
	names := map[int]string{0: ""}
	christen := func(tab int) string {
		names[tab] = fmt.Sprintf("tab%d", len(names)+1)
		return names[tab]
	}
	for i, s := range steps {
		out := recording.Step{Step: s.Step, Password: s.Password}
		tab, known := names[s.Tab]
		out.Tab = tab
		switch action := s.Step.Action; {
		case action == v1alpha1.ActionCloseTab && (!known || i > 0 && steps[i-1].Tab == s.Tab && steps[i-1].Step.Action != v1alpha1.ActionAssert):
			// A pop-up that closes itself after a step, as one for signing in does, must be left the time to.
			continue
		case !known && action == v1alpha1.ActionGoto:
			out.Action, out.OpensTab = v1alpha1.ActionNewTab, christen(s.Tab)
		case !known && action == v1alpha1.ActionDownload && s.Step.Value != nil:
		case !known || s.Unnamed:
			flow.Dropped = append(flow.Dropped, recording.Note{
				Text: fmt.Sprintf("a %s after step %d is left out, since nothing names its element or tab. Add it to the Script by hand", action, len(flow.Steps)),
			})
			continue
		}
		// Of several tabs, the one that is meant is the one that the person went on in.
		for _, opened := range s.opens {
			used := slices.ContainsFunc(steps[i+1:], func(later step) bool { return later.Tab == opened && later.Step.Action != v1alpha1.ActionCloseTab })
			if used && out.OpensTab == "" {
				out.OpensTab = christen(opened)
			}
		}
		flow.Steps = append(flow.Steps, out)
	}
	// A tab that the person never used, such as an advert's, adds no site to those that are allowed.
	for _, tab := range slices.Sorted(maps.Keys(names)) {
		flow.Visited = append(flow.Visited, c.pages[tab]...)
	}
	return flow
}

// Full reports that a Script has room for no more steps, beyond the one that proves success.
func (c *Capture) Full() bool { return len(c.steps) >= maxSteps }

// Prove ends a recording that has no proof of success with an assertion of the page that it came to,
// and reports whether it had to. The person has done the flow, and a refusal would throw that away.
func (c *Capture) Prove() bool {
	steps := c.Flow("").Steps
	if len(steps) == 0 || script.Proves(&v1alpha1.ScriptSpec{}, &steps[len(steps)-1].Step) {
		return false
	}
	c.steps = withoutClosing(c.steps)
	tab := c.steps[len(c.steps)-1].Tab
	// A pop-up has most often closed itself by the end.
	if len(c.pages[tab]) == 0 || slices.ContainsFunc(c.steps, func(s step) bool { return slices.Contains(s.opens, tab) }) {
		tab = 0
	}
	path := "/"
	if pages := c.pages[tab]; len(pages) > 0 {
		if address, err := url.Parse(pages[len(pages)-1]); err == nil {
			path = cmp.Or(address.EscapedPath(), path)
		}
	}
	c.steps = append(c.steps, step{Seen: browser.Seen{Tab: tab, Step: v1alpha1.Step{Action: v1alpha1.ActionAssert, Expect: &v1alpha1.Expect{URL: &path}}}})
	return true
}

// withoutClosing leaves out the closing of the window, which is a way to finish.
func withoutClosing(steps []step) []step {
	for len(steps) > 0 && steps[len(steps)-1].Step.Action == v1alpha1.ActionCloseTab {
		steps = steps[:len(steps)-1]
	}
	return steps
}
