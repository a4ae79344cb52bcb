package recording

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"rote.dev/rote/api/v1alpha1"
	"rote.dev/rote/internal/script"
)

// tabOf returns the tab that a step acts in. Chrome knows a pop-up only by its address, so a new one was opened by the last click or key.
func (r *chromeReader) tabOf(s *chromeStep) string {
	if s.Target == "" || s.Target == script.MainTab {
		return ""
	}
	if tab, known := r.tabs[s.Target]; known {
		return tab
	}
	r.popups++
	tab := "popup" + strconv.Itoa(r.popups)
	r.tabs[s.Target] = tab
	r.flow.Visited = append(r.flow.Visited, s.Target)
	for i, step := range slices.Backward(r.flow.Steps) {
		if step.OpensTab != "" {
			break
		}
		if step.Action == v1alpha1.ActionClick || step.Action == v1alpha1.ActionPress {
			r.flow.Steps[i].OpensTab = tab
			return tab
		}
	}
	r.refuse("the step is in a tab that no click or key opened; record the flow again, opening each tab from the page")
	return tab
}

func (r *chromeReader) emit(s *chromeStep, step v1alpha1.Step) {
	step.Tab = r.tabOf(s)
	// A shorter timeout is the Recorder's default, and would only make a Run fail sooner.
	if timeout := time.Duration(min(s.Timeout, float64(time.Hour.Milliseconds()))) * time.Millisecond; timeout > script.DefaultStepTimeout {
		step.Timeout = &metav1.Duration{Duration: timeout}
	}
	r.flow.Steps = append(r.flow.Steps, Step{Step: step, Line: r.line, Password: s.Type == "change" && looksSecret(s.selectorEnds()...)})
}

// on returns a step on the element that the selectors name.
func (r *chromeReader) on(s *chromeStep, action v1alpha1.Action) v1alpha1.Step {
	targets := s.targets()
	if len(targets) == 0 {
		r.refuse("%s has no selector that can be kept; give it a CSS one", s.Type)
		targets = []v1alpha1.Target{{}}
	}
	return v1alpha1.Step{Action: action, Target: &targets[0], Alternatives: targets[1:min(len(targets), 1+script.MaxAlternatives)]}
}

func (r *chromeReader) viewport(s *chromeStep) {
	size := v1alpha1.Viewport{Width: s.Width, Height: s.Height}
	switch {
	case s.IsMobile || s.HasTouch:
		r.refuse("a phone or a touch screen cannot be emulated; record with the device toolbar off")
	case r.flow.Browser.Viewport == nil:
		r.flow.Browser.Viewport = &size
	case *r.flow.Browser.Viewport != size:
		r.refuse("a Run keeps one window size; remove this step, or the first setViewport")
	}
}

func (r *chromeReader) navigate(s *chromeStep) {
	if s.URL == "about:blank" || strings.HasPrefix(s.URL, "chrome://new") {
		r.drop("opening an empty tab")
		return
	}
	r.emit(s, v1alpha1.Step{Action: v1alpha1.ActionGoto, Value: &s.URL})
}

func (r *chromeReader) click(s *chromeStep) {
	const longPress = 1000
	step := r.on(s, v1alpha1.ActionClick)
	button, known := map[string]string{"": "", "primary": "", "auxiliary": "middle", "secondary": "right"}[s.Button]
	switch {
	case !known:
		r.refuse("only the primary, auxiliary and secondary buttons can be clicked; use one of them")
	case s.DeviceType != "" && s.DeviceType != "mouse":
		r.refuse("deviceType can only be mouse; record with a mouse")
	case s.Duration > longPress:
		r.refuse("a button cannot be held down; remove duration if a plain click will do")
	}
	step.Button, step.Modifiers = button, slices.Clone(r.held)
	if s.Type == "doubleClick" {
		step.Count = 2
	}
	// Elsewhere the offset is only where the hand happened to be.
	if s.hasTag("canvas") {
		step.Position = &v1alpha1.Position{Left: int32(s.OffsetX), Top: int32(s.OffsetY)}
	}
	r.emit(s, step)
}

func (r *chromeReader) hover(s *chromeStep) { r.emit(s, r.on(s, v1alpha1.ActionHover)) }

func (r *chromeReader) closeTab(s *chromeStep) {
	r.emit(s, v1alpha1.Step{Action: v1alpha1.ActionCloseTab})
	delete(r.tabs, s.Target)
}

// change is typing, choosing or picking a file. Where the selectors do not tell, it is a fill, which works a native drop-down too.
func (r *chromeReader) change(s *chromeStep) {
	step := r.on(s, v1alpha1.ActionFill)
	switch step.Value = s.Value; {
	case s.Value == nil:
		r.refuse("change has no value; give it one")
	case strings.HasPrefix(*s.Value, `C:\fakepath\`):
		step.Action = v1alpha1.ActionUpload
		if n := len(r.flow.Steps) - 1; n >= 0 && r.flow.Steps[n].Action == v1alpha1.ActionClick && sameTarget(r.flow.Steps[n].Target, step.Target) {
			r.flow.Dropped = append(r.flow.Dropped, Note{r.flow.Steps[n].Line, "the click that opens the file dialog"})
			r.flow.Steps = r.flow.Steps[:n]
		}
	case s.hasTag("select"):
		step.Action = v1alpha1.ActionSelect
	}
	r.emit(s, step)
}

func (r *chromeReader) keyDown(s *chromeStep) {
	switch s.Key {
	case "Alt", "Control", "Meta", "Shift":
		if !slices.Contains(r.held, s.Key) {
			r.held = append(r.held, s.Key)
		}
	case "CapsLock", "NumLock", "AltGraph", "Dead", "Process", "Unidentified":
		r.drop("a key that only changes what is typed")
	default:
		key := s.Key
		if key == " " {
			key = "Space"
		}
		r.emit(s, v1alpha1.Step{Action: v1alpha1.ActionPress, Value: new(strings.Join(append(slices.Clone(r.held), key), "+"))})
	}
}

func (r *chromeReader) keyUp(s *chromeStep) {
	r.held = slices.DeleteFunc(r.held, func(key string) bool { return key == s.Key })
}

func (r *chromeReader) scroll(s *chromeStep) {
	step := v1alpha1.Step{Action: v1alpha1.ActionScroll}
	if len(s.Selectors) > 0 {
		step = r.on(s, step.Action)
	} else if len(s.Frame) > 0 {
		step.Target = &v1alpha1.Target{Locator: v1alpha1.Locator{CSS: "html"}, Within: s.frames()}
	}
	step.Position = &v1alpha1.Position{Left: int32(s.X), Top: int32(s.Y)}
	r.emit(s, step)
}

func (r *chromeReader) waitForElement(s *chromeStep) {
	step := r.on(s, v1alpha1.ActionAssert)
	expect := &v1alpha1.Expect{}
	step.Expect, step.Alternatives = expect, nil
	for _, name := range slices.Sorted(maps.Keys(s.Properties)) {
		text, isText := s.Properties[name].(string)
		state, isState := s.Properties[name].(bool)
		switch {
		case name == "value" && isText:
			expect.Value = &text
		case (name == "innerText" || name == "textContent") && isText && expect.Text == nil:
			expect.Text = &text
		case name == "checked" && isState:
			expect.Checked = &state
		default:
			r.refuse("the property %.40q cannot be asserted; use value, checked or innerText", name)
		}
	}
	if len(s.Attributes) > 0 {
		r.refuse("attributes cannot be asserted; put them in a CSS selector")
	}
	count, operator, bare := *cmp.Or(s.Count, new(int32(1))), cmp.Or(s.Operator, ">="), len(s.Properties) == 0
	switch hidden := s.Visible != nil && !*s.Visible; {
	case hidden && bare && count == 1 && operator == ">=":
		expect.Visible = new(false)
	case !hidden && operator == "==":
		expect.Count = &count
	case !hidden && operator == ">=" && (count == 1 || bare && count > 1):
		expect.Visible, step.Target.Nth = new(true), new(count-1)
	case !hidden && operator == "<=" && bare && count >= 0:
		expect.Visible, step.Target.Nth = new(false), &count
	default:
		r.refuse("this mix of operator, count, visible and properties cannot be kept; assert one thing in each step")
	}
	r.emit(s, step)
}
