package recording

import (
	"regexp"
	"slices"

	"rote.dev/rote/api/v1alpha1"
)

// editingKey matches the keys that a recorder notes while a person types one value.
var editingKey = regexp.MustCompile(`^(CapsLock|NumLock|Shift|(Shift\+)?(ArrowLeft|ArrowRight|Home|End)|Backspace|Delete|(Control|Meta|ControlOrMeta)\+a)$`)

// tidy takes the steps, without those that change nothing. Half a value would otherwise become an input of its own.
func (c *compiler) tidy(steps []Step) {
	for _, step := range steps {
		if i := c.draftOf(&step); i >= 0 {
			for _, draft := range c.steps[i:] {
				step.Password = step.Password || draft.Password
				c.dropped = append(c.dropped, Note{draft.Line, "typing that the next fill replaces"})
			}
			c.steps = c.steps[:i]
		}
		c.steps = append(c.steps, step)
	}
	for n := len(c.steps); n > 0 && c.steps[n-1].Action == v1alpha1.ActionCloseTab && c.options.SuccessText == ""; n-- {
		c.dropped = append(c.dropped, Note{c.steps[n-1].Line, "closing a tab at the end"})
		c.steps = c.steps[:n-1]
	}
}

// draftOf returns the index of the fill that this one replaces with only editing between them, or -1.
func (c *compiler) draftOf(fill *Step) int {
	if fill.Action != v1alpha1.ActionFill {
		return -1
	}
	for i, step := range slices.Backward(c.steps) {
		switch {
		case step.Tab != fill.Tab || step.Value == nil || step.OpensTab != "" || step.Dialog != nil:
			return -1
		case step.Target != nil && !sameTarget(step.Target, fill.Target):
			return -1
		case step.Action == v1alpha1.ActionFill:
			return i
		case step.Action != v1alpha1.ActionPress || !editingKey.MatchString(*step.Value):
			return -1
		}
	}
	return -1
}
