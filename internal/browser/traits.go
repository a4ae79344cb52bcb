package browser

import (
	"cmp"
	"context"
	"errors"

	"rote.dev/rote/api/v1alpha1"
	"rote.dev/rote/internal/script"
)

// Traits are what tells an element, or a list, from its lookalikes. Their texts are not redacted.
type Traits struct {
	Handle int    `json:"handle"`
	Role   string `json:"role"`
	Tag    string `json:"tag"`
	Type   string `json:"type"`
	Name   string `json:"name"`
	// Label is the text before a value, or before a field that has no label.
	Label string `json:"label"`
	// Captioned says that the markup makes that text a caption.
	Captioned bool   `json:"captioned"`
	ID        string `json:"id"`
	// Field is the name attribute, Purpose is autocomplete, and Hint is the placeholder or title.
	Field   string   `json:"field"`
	Purpose string   `json:"purpose"`
	Hint    string   `json:"hint"`
	TestID  string   `json:"testId"`
	Href    string   `json:"href"`
	Value   string   `json:"value"`
	Classes []string `json:"classes"`
	// Direction is "next" or "prev" for a control that leads through numbered pages.
	Direction string `json:"direction"`
	Editable  bool   `json:"editable"`
	Disabled  bool   `json:"disabled"`
	// Scripted says that a link does more than lead to its address.
	Scripted bool `json:"scripted"`
	// Furniture says that it is in a header, a footer or a menu, which every page of a site has.
	Furniture bool `json:"furniture"`
	Setting
	ListTraits

	// Depth counts the frames around the element.
	Depth int `json:"-"`
	view  *view
}

// Setting is where an element stands.
type Setting struct {
	// Section and Column are the headings above it.
	Section string `json:"section"`
	Column  string `json:"column"`
	// Item is the whole text of the rows or cards around it, the nearest first, and Row is what the nearest starts with.
	Item []string `json:"item"`
	Row  string   `json:"row"`
	// Anchor is the nearest id around it, and Path the tags around it, from the inside.
	Anchor string   `json:"anchor"`
	Path   []string `json:"path"`
	// Top is its distance from the top of its document.
	Top int `json:"top"`
}

// ListTraits are those that only a list has. Its other Traits are its first member's.
type ListTraits struct {
	// Part says that the members are one part of each item, and not the items.
	Part bool `json:"part"`
	// Pieces are the texts of the first member, and Constant the names of the controls that each has.
	Pieces   []string `json:"pieces"`
	Constant []string `json:"constant"`
	Columns  []string `json:"columns"`
	// Holder is the classes of the box around the members.
	Holder []string `json:"holder"`
}

// PageTraits say which page a document is.
type PageTraits struct {
	Title   string `json:"title"`
	Heading string `json:"heading"`
	// Framed says that the tab has more than one document.
	Framed bool `json:"framed"`
}

// Portrait is an element among its rivals.
type Portrait struct {
	Self *Traits `json:"self"`
	// Facts are left out for an element that was found, which has them.
	Facts script.Element `json:"facts"`
	// Before and After are its neighbours, in the page's order, and Far the other elements that resemble it.
	Before []*Traits `json:"before"`
	After  []*Traits `json:"after"`
	Far    []*Traits `json:"far"`
	// Repeats says that the row beside the element's has its words too, which are then no data.
	Repeats bool `json:"repeats"`
	// Whole says that nothing in the document was too far away to be looked at.
	Whole bool       `json:"whole"`
	Page  PageTraits `json:"page"`
}

// Sitter says what to portray: an element that was found, or else the first match of a target.
type Sitter struct {
	Found  *Element
	Target *v1alpha1.Target
	Need   Need
	// Many asks for the list that the target matches.
	Many bool
	// InItem says that an input or a loop picks the element's row, so that the other rows hold no rivals.
	InItem bool
	// Bare leaves out the rivals.
	Bare bool
}

// Portray describes an element as it is now, in a time that does not grow with the page. The caller may act on
// an element that was found before it waits for the portrait, which is nil if there is no element.
func (t *Tab) Portray(ctx context.Context, s Sitter) (await func() (*Portrait, error)) {
	var seen struct {
		Portrait
		hint
	}
	ask := func(w *world, path []level, handle int) func(any) error {
		return w.start(ctx, "portray", map[string]any{"path": path, "handle": handle, "need": s.Need, "many": s.Many, "alone": s.InItem, "bare": s.Bare})
	}
	e, finish := s.Found, func(any) error { return nil }
	var err error
	if e != nil && e.world != nil && e.seen.Handle != 0 && !s.Many {
		finish = ask(e.world, nil, e.seen.Handle)
	} else {
		e, err = t.look(ctx, t.browser.pathOf(s.Target), func(w *world, path []level, out *sighting) error {
			err := ask(w, path, 0)(&seen)
			*out = seen.sighting()
			return err
		})
	}
	return func() (*Portrait, error) {
		err := cmp.Or(err, finish(&seen))
		if errors.Is(err, errGone) || err == nil && seen.Self == nil {
			return nil, nil
		} else if err != nil {
			return nil, t.diagnose(ctx, err)
		}
		seen.Self.Depth = len(e.via)
		return &seen.Portrait, nil
	}
}

// hint is the part of an answer that leads a look through frames.
type hint struct {
	State  string `json:"state"`
	Level  int    `json:"level"`
	Handle int    `json:"handle"`
}

func (h hint) sighting() sighting { return sighting{State: h.State, Level: h.Level, Handle: h.Handle} }

// Redact takes the Run's secrets out of a text.
func (t *Tab) Redact(text string) string { return t.browser.settings.Redactor.String(text) }

// ShowsError reports whether the tab's page is a server's or Chrome's own error page.
func (t *Tab) ShowsError() bool { return read(t.browser, t.errorPage) != nil }
