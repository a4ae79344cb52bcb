package browser

import (
	"context"

	"rote.dev/rote/api/v1alpha1"
	"rote.dev/rote/internal/protocol"
)

// SetChecked brings a checkbox, radio button or switch to a state. It clicks only if it must.
func (e *Element) SetChecked(ctx context.Context, checked bool) error {
	return e.tab.diagnose(ctx, e.setChecked(ctx, checked))
}

func (e *Element) setChecked(ctx context.Context, checked bool) error {
	switch f := e.seen.Field; {
	case f.Kind == kindOther:
		return protocol.Fail(v1alpha1.ReasonValueRejected, "the target is not a checkbox, radio button or switch, so its state cannot be read. Use click")
	case f.Checked == checked && !f.Mixed:
		return nil
	case !checked && e.Facts.Role == "radio":
		return protocol.Fail(v1alpha1.ReasonValueRejected, "a radio button cannot be unchecked. Check another of its group")
	}
	if err := e.click(ctx, Click{}); err != nil {
		return err
	}
	// A controlled input changes only when the page has come round to it.
	for _, wait := range []func(context.Context) error{func(context.Context) error { return nil }, e.tab.settle} {
		if err := wait(ctx); err != nil {
			return err
		}
		values, err := e.readBack(ctx, e.seen.Handle)
		if err != nil || values[0] == nil || values[0].Checked == checked && !values[0].Mixed {
			return err
		}
		// A box that was partly ticked passes through the other state.
		if e.seen.Field.Mixed && !values[0].Mixed {
			if again, err := e.beside(ctx, e.seen.Handle, NeedCheck); err == nil && again.seen.State == stateFound {
				return noRepeat(again.setChecked(ctx, checked))
			}
		}
	}
	return protocol.Fail(v1alpha1.ReasonValueRejected, "the page did not keep the change: after the click, checked is still %t", !checked)
}
