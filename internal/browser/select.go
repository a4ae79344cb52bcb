package browser

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"rote.dev/rote/api/v1alpha1"
	"rote.dev/rote/internal/protocol"
)

// Select chooses options in a drop-down, by their text or else their value, and reads the choice back.
func (e *Element) Select(ctx context.Context, values []string) error {
	e.tab.entering(values...)
	if e.seen.Field.Kind != kindNative {
		return e.tab.diagnose(ctx, e.selectDrawn(ctx, values))
	}
	return e.tab.diagnose(ctx, e.selectNative(ctx, values))
}

// choice is the in-page script's answer to one try at finding an option.
type choice struct {
	Problem string   `json:"problem"`
	Index   int      `json:"index"`
	Options []string `json:"options"`
}

func (e *Element) selectNative(ctx context.Context, values []string) error {
	var c choice
	// The options of one list often load after a choice in another.
	done, err := e.retry(ctx, func() (bool, error) {
		if c.Problem != "" {
			if err := e.tab.drain(ctx, forever); err != nil {
				return false, err
			}
		}
		c = choice{}
		err := e.set(ctx, &c, "chooseNative", e.seen.Handle, values)
		return c.Problem != "missing" && c.Problem != "disabled", err
	})
	if err != nil {
		return err
	}
	if !done || c.Problem != "" {
		return e.noOption(c, values)
	}
	var back struct {
		Holds bool   `json:"holds"`
		Shows string `json:"shows"`
	}
	if err := e.world.call(ctx, &back, "nativeHolds", e.seen.Handle, values); err != nil && !errors.Is(err, errGone) {
		return err
	} else if err == nil && !back.Holds {
		return e.undone(back.Shows, strings.Join(values, ", "))
	}
	return e.tab.follow(ctx)
}

func (e *Element) undone(shows, value string) error {
	b := e.tab.browser
	return protocol.Fail(v1alpha1.ReasonValueRejected, "the drop-down shows %q after %q was chosen", b.clip(shows, 120), b.clip(value, 120))
}

func (e *Element) noOption(c choice, values []string) error {
	b := e.tab.browser
	value := b.clip(values[c.Index], 120)
	switch c.Problem {
	case "gone":
		return ErrNotDelivered
	case "single":
		return protocol.Fail(v1alpha1.ReasonValueRejected, "the drop-down takes one value, and the step gives %d", len(values))
	case "several":
		return protocol.Fail(v1alpha1.ReasonTargetAmbiguous, "more than one option is called %q", value)
	case "disabled":
		return protocol.Fail(v1alpha1.ReasonValueRejected, "the option %q is disabled", value)
	}
	offered := make([]string, len(c.Options))
	for i, option := range c.Options {
		offered[i] = fmt.Sprintf("%q", b.clip(option, 40))
	}
	if len(offered) == 0 {
		offered = []string{"nothing"}
	}
	return protocol.Fail(v1alpha1.ReasonValueRejected, "the drop-down has no option %q. It offers %s", value, strings.Join(offered, ", "))
}
