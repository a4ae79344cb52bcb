package browser

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"rote.dev/rote/api/v1alpha1"
	"rote.dev/rote/internal/protocol"
)

// sketch is a few words about an element.
type sketch struct {
	Kind string `json:"kind"`
	Name string `json:"name"`
	Near string `json:"near"`
	Box  Box    `json:"box"`
}

func (b *Browser) sketch(s sketch) string {
	text := b.clip(s.Kind, 60)
	if s.Name != "" {
		text += fmt.Sprintf(" %q", b.clip(s.Name, 60))
	}
	if s.Near != "" && s.Near != s.Name {
		text += fmt.Sprintf(" in %q", b.clip(s.Near, 60))
	}
	return text
}

func (b *Browser) sketches(list []sketch, count int) string {
	texts := make([]string, len(list))
	for i, s := range list {
		texts[i] = b.sketch(s)
	}
	if count > len(list) {
		texts = append(texts, fmt.Sprintf("and %d more", count-len(list)))
	}
	return strings.Join(texts, ", ")
}

// String describes the query's target, as in: link "PDF" in row with "2026-11".
func (q Query) String() string {
	return Describe(cmp.Or(q.Shown, q.Target))
}

// Describe puts a target into words.
func Describe(target *v1alpha1.Target) string {
	if target == nil {
		return "the focused element"
	}
	var parts []string
	for _, l := range slices.Backward(pathOf(target)) {
		parts = append(parts, describeLevel(l.Locator))
	}
	return strings.Join(parts, " in ")
}

func describeLevel(l v1alpha1.Locator) string {
	text := l.Role
	for _, kind := range [][2]string{
		{l.Role, l.Name}, {"field labelled", l.Label}, {"text", l.Text}, {"field with placeholder", l.Placeholder},
		{"image", l.AltText}, {"element titled", l.Title}, {"test id", l.TestID}, {"css", l.CSS}, {"xpath", l.XPath}, {"the current", l.Ref},
	} {
		if kind[1] != "" {
			text = fmt.Sprintf("%s %q", kind[0], kind[1])
		}
	}
	if l.HasText != "" {
		text += fmt.Sprintf(" with %q", l.HasText)
	}
	if l.Nth != nil {
		text += fmt.Sprintf(" (nth %d)", *l.Nth)
	}
	return text
}

// explain says what a query waited for, and what was there instead.
func (t *Tab) explain(ctx context.Context, q Query, e *Element, waited time.Duration) error {
	b, seen := t.browser, e.seen
	if outage := read(b, t.outage); outage != nil {
		return outage
	}
	e.keepMiss()
	after := ""
	if waited > 0 {
		after = " after " + waited.Round(100*time.Millisecond).String()
	}
	switch seen.State {
	case stateAmbiguous:
		return protocol.Fail(v1alpha1.ReasonTargetAmbiguous, "%d elements match %s: %s. Narrow the target with within, hasText or nth",
			seen.Count, q, b.sketches(seen.Rivals, seen.Count))
	case stateBlocked:
		if seen.Cover != nil {
			seen.Obstacle += " " + b.sketch(*seen.Cover)
		}
		return protocol.Fail(v1alpha1.ReasonTargetNotFound, "%s is not ready%s: %s", q, after, seen.Obstacle)
	case stateDiffers:
		return &Mismatch{About: seen.About, Actual: b.clip(seen.Actual, 300)}
	}
	return protocol.Fail(v1alpha1.ReasonTargetNotFound, "no %s%s. %s", q, after, t.instead(ctx, q))
}

func (t *Tab) instead(ctx context.Context, q Query) string {
	b := t.browser
	where := read(b, func() string {
		if t.main.status >= 400 {
			return fmt.Sprintf("%s (HTTP status %d)", t.shownURL(), t.main.status)
		}
		return t.shownURL()
	})
	e, err := t.look(ctx, b.pathOf(q.Target), func(w *world, path []level, out *sighting) error {
		return w.call(ctx, out, "instead", path)
	})
	if err != nil || e.seen.About == aboutLoading {
		return fmt.Sprintf("The page at %s, or its frame, has not loaded", where)
	}
	e.keepMiss()
	seen := e.seen
	parts := []string{fmt.Sprintf("The page is %q at %s", b.clip(seen.Heading, 80), where)}
	if len(seen.Rivals) > 0 {
		parts = append(parts, "It has "+b.sketches(seen.Rivals, seen.Count))
	}
	if seen.Hidden > 0 {
		parts = append(parts, fmt.Sprintf("Matches that are hidden: %d", seen.Hidden))
	}
	for _, alert := range seen.Alerts {
		if alert != "" {
			parts = append(parts, fmt.Sprintf("It says %q", b.clip(alert, 160)))
		}
	}
	if seen.Frames > 0 && len(e.via) == 0 {
		parts = append(parts, "To look inside one of its frames, name the frame in within")
	}
	if read(b, b.hasUnclaimedTab) {
		parts = append(parts, "The site has opened another tab; to act there, name it with opensTab")
	}
	return strings.Join(parts, ". ")
}
