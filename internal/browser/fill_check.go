package browser

import (
	"context"
	"time"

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
	if err := e.thenRead(func() error { return e.click(ctx, Click{}) }); err != nil {
		return err
	}
	now, err := e.awaitChecked(ctx, checked)
	if err != nil || now == nil || now.Checked == checked && !now.Mixed {
		return err
	}
	// A box that was partly ticked passes through the other state.
	if e.seen.Field.Mixed && !now.Mixed {
		if again, err := e.beside(ctx, e.seen.Handle, NeedCheck); err == nil && again.seen.State == stateFound {
			return noRepeat(again.setChecked(ctx, checked))
		}
	}
	return protocol.Fail(v1alpha1.ReasonValueRejected, "the page did not keep the change: after the click, checked is still %t", !checked)
}

// awaitChecked reads a control until it has changed. A controlled input changes only when the page has come round to it.
func (e *Element) awaitChecked(ctx context.Context, checked bool) (now *held, err error) {
	began := time.Now()
	_, err = e.retry(ctx, func() (bool, error) {
		values, err := e.readBack(ctx, e.seen.Handle)
		if now = values[0]; err != nil || now == nil {
			return true, err
		}
		changed := !now.Mixed && (now.Checked == checked || e.seen.Field.Mixed)
		return changed || time.Since(began) > stillPatience && read(e.tab.browser, e.tab.busy) <= 0, nil
	})
	return now, err
}
