package browser

import (
	"context"
	"slices"
	"time"

	"rote.dev/rote/api/v1alpha1"
	"rote.dev/rote/internal/script"
)

// Sort is what a Survey lists.
type Sort string

// The sorts. Texts include the controls.
const (
	SortControls Sort = "controls"
	SortTexts    Sort = "texts"
	SortLists    Sort = "lists"
)

// surveyPatience is how long a frame may take to answer before the survey counts as incomplete.
const surveyPatience = time.Second

// Survey is every element of a sort that a tab shows, through its frames.
type Survey struct {
	// Elements are in the page's order. Only lists have their Setting before Place is called.
	Elements []*Traits
	// Pages has one entry for each document, and Headings the headings of them all.
	Pages    []PageTraits
	Headings []string
	// Unfinished says that the page is still busy, or that a frame could not be read.
	Unfinished bool
	// Cut says that a document has too many elements to list.
	Cut bool

	tab       *Tab
	documents int
}

type surveyed struct {
	hint
	Elements []*Traits  `json:"elements"`
	Frames   []int      `json:"frameHandles"`
	Headings []string   `json:"headings"`
	Page     PageTraits `json:"page"`
	Busy     bool       `json:"busy"`
	Cut      bool       `json:"cut"`
}

// Survey lists the elements inside what a target matches, or with none those of the whole tab.
// It returns nil if the target matches nothing.
func (t *Tab) Survey(ctx context.Context, within *v1alpha1.Target, sort Sort) (*Survey, error) {
	var seen surveyed
	e, err := t.look(ctx, t.browser.pathOf(within), func(w *world, path []level, out *sighting) error {
		err := w.call(ctx, &seen, "survey", path, sort)
		*out = seen.sighting()
		return err
	})
	if err != nil || e.seen.State != stateFound {
		return nil, t.diagnose(ctx, err)
	}
	s := &Survey{tab: t}
	s.add(ctx, e.view(), &seen, sort)
	return s, nil
}

// view gives a document with the frames that lead to it.
func (p place) view() *view {
	var owner *Control
	for depth, hop := range p.via {
		owner = &Control{Handle: hop.iframe, view: &view{world: hop.world, owner: owner, depth: depth}}
	}
	return &view{world: p.world, owner: owner, depth: len(p.via)}
}

func (s *Survey) add(ctx context.Context, v *view, seen *surveyed, sort Sort) {
	for _, e := range seen.Elements {
		e.view, e.Depth = v, v.depth
	}
	s.Elements, s.Pages, s.Headings = append(s.Elements, seen.Elements...), append(s.Pages, seen.Page), append(s.Headings, seen.Headings...)
	s.Unfinished, s.Cut = s.Unfinished || seen.Busy, s.Cut || seen.Cut
	for _, handle := range seen.Frames {
		if s.documents++; s.documents >= maxSnapshotFrames || v.depth >= maxFrameDepth {
			s.Unfinished = true
			return
		}
		inner, content := &view{owner: &Control{Handle: handle, view: v}, depth: v.depth + 1}, &surveyed{}
		brief, cancel := context.WithTimeout(ctx, surveyPatience)
		var err error
		if inner.world, err = v.world.child(brief, handle); err == nil {
			err = inner.world.call(brief, content, "survey", []level{}, sort)
		}
		cancel()
		if err != nil {
			s.Unfinished = true
			continue
		}
		s.add(ctx, inner, content, sort)
	}
}

// Place fills in the Setting of some of the elements.
func (s *Survey) Place(ctx context.Context, elements []*Traits) error {
	byView := map[*view][]*Traits{}
	for _, e := range elements {
		byView[e.view] = append(byView[e.view], e)
	}
	for v, group := range byView {
		handles, settings := make([]int, len(group)), []Setting{}
		for i, e := range group {
			handles[i] = e.Handle
		}
		if err := v.world.call(ctx, &settings, "settingsOf", handles); err != nil {
			return s.tab.diagnose(ctx, err)
		}
		for i, setting := range settings {
			group[i].Setting = setting
		}
	}
	return nil
}

// Matches is what a target matches now.
type Matches struct {
	Handles []int `json:"handles"`
	// Hidden counts the elements that it would match if they were shown.
	Hidden int `json:"hidden"`

	world *world
}

// Has reports whether an element is one of the matches.
func (m *Matches) Has(e *Traits) bool {
	return e.view.world == m.world && slices.Contains(m.Handles, e.Handle)
}

// Matches returns the elements that a step with this target and need could mean.
func (t *Tab) Matches(ctx context.Context, target *v1alpha1.Target, need Need) (*Matches, error) {
	var seen struct {
		Matches
		hint
	}
	_, err := t.look(ctx, t.browser.pathOf(target), func(w *world, path []level, out *sighting) error {
		err := w.call(ctx, &seen, "matchesNow", path, need)
		*out, seen.world = seen.sighting(), w
		return err
	})
	return &seen.Matches, t.diagnose(ctx, err)
}

// Facts returns what a step's risk on an element is worked out from.
func (s *Survey) Facts(ctx context.Context, e *Traits, need Need) (facts script.Element, err error) {
	err = e.view.world.call(ctx, &facts, "factsOfHandle", e.Handle, need)
	return facts, s.tab.diagnose(ctx, err)
}

// Suggest names an element as Snapshot.Suggest does.
func (s *Survey) Suggest(ctx context.Context, e *Traits, bindings Bindings) (*v1alpha1.Target, error) {
	target, err := (&Control{Handle: e.Handle, view: e.view}).suggest(ctx, bindings)
	return target, s.tab.diagnose(ctx, err)
}

// SuggestValue names an element in a way that owes nothing to the value in it.
func (s *Survey) SuggestValue(ctx context.Context, e *Traits, bindings Bindings) (*v1alpha1.Target, error) {
	return s.best(ctx, e, bindings, "waysToRead", e.Handle)
}

// SuggestList names every member of a list.
func (s *Survey) SuggestList(ctx context.Context, e *Traits, bindings Bindings) (*v1alpha1.Target, error) {
	return s.best(ctx, e, bindings, "waysToMembers", e.Handle, e.Part)
}

func (s *Survey) best(ctx context.Context, e *Traits, bindings Bindings, function string, args ...any) (*v1alpha1.Target, error) {
	var ways []way
	if err := e.view.world.call(ctx, &ways, function, args...); err != nil {
		return nil, s.tab.diagnose(ctx, err)
	}
	ways = slices.DeleteFunc(ways, func(w way) bool { return len(w) > maxWithin+1 })
	target, err := e.view.bestWay(ctx, ways, bindings)
	return target, s.tab.diagnose(ctx, err)
}

// SuggestInside returns the locators that name an element within what a target matches, the best first.
func (s *Survey) SuggestInside(ctx context.Context, e *Traits, within *v1alpha1.Target, bindings Bindings) ([]v1alpha1.Locator, error) {
	var seen struct {
		hint
		Locators []v1alpha1.Locator `json:"locators"`
	}
	_, err := s.tab.look(ctx, s.tab.browser.pathOf(within), func(w *world, path []level, out *sighting) error {
		handle := 0
		if w == e.view.world {
			handle = e.Handle
		}
		err := w.call(ctx, &seen, "waysInItem", path, handle)
		*out = seen.sighting()
		return err
	})
	var locators []v1alpha1.Locator
	for _, locator := range seen.Locators {
		if target, _, ok := (way{locator}).spell(bindings); ok && locator != (v1alpha1.Locator{}) {
			locators = append(locators, target.Locator)
		}
	}
	return locators, s.tab.diagnose(ctx, err)
}
