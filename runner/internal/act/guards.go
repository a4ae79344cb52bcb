package act

import (
	"context"
	"slices"

	"rote.dev/rote/api/v1alpha1"
	"rote.dev/rote/internal/script"
)

// noteGuard keeps the checks that an approval step would rest on: those since the page was last left or clicked.
func (a *action) noteGuard() {
	switch step := a.step; step.Action {
	case v1alpha1.ActionAssert, v1alpha1.ActionExtract:
		// Reading a list again would add its rows twice.
		if !step.All && step.Once == "" && !slices.Contains(a.guards, step) {
			a.guards = append(a.guards, step)
		}
	case v1alpha1.ActionFill, v1alpha1.ActionSelect, v1alpha1.ActionCheck, v1alpha1.ActionUncheck, v1alpha1.ActionUpload:
		// Filling in a card number leaves the price to be checked, and may well end what a plain assertion saw.
		a.guards = slices.DeleteFunc(a.guards, func(g *v1alpha1.Step) bool { return g.Expect != nil && g.Outcome == "" })
	case v1alpha1.ActionCall, v1alpha1.ActionHover, v1alpha1.ActionScroll, v1alpha1.ActionHuman, v1alpha1.ActionAsk:
	default:
		a.guards = nil
	}
}

// readings are the values that the guards have extracted.
func (a *Actor) readings() map[string]any {
	read := map[string]any{}
	for _, guard := range a.guards {
		for _, name := range script.SavedBy(guard) {
			read[name] = a.saved.values[name]
		}
	}
	return read
}

// checkGuards takes the guards again, since a price can change while a person thinks.
func (a *action) checkGuards(ctx context.Context) error {
	if a.tab != nil {
		a.tab.Unsettle()
	}
	for _, guard := range slices.Clone(a.guards) {
		if _, err := a.Do(ctx, guard, At("its guard", a.number, a.of)); err != nil {
			return err
		}
	}
	return nil
}
