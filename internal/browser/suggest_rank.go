package browser

import (
	"regexp"
	"slices"
	"strings"

	"rote.dev/rote/api/v1alpha1"
	"rote.dev/rote/internal/script"
)

// maxCandidates bounds the targets that are tried on the page for one element.
const maxCandidates = 200

// ways is what the page knows about how to name an element, the best first.
type ways struct {
	Own []v1alpha1.Locator `json:"own"`
	// Scopes are the enclosing elements that could tell it from its lookalikes, the nearest first.
	Scopes []enclosure `json:"scopes"`
}

type enclosure struct {
	Locator v1alpha1.Locator `json:"locator"`
	// Texts are the pieces of text in a row, a card or another item of a list. Other enclosures have none.
	Texts []string `json:"texts"`
}

// spelling is a locator written twice: with the page's texts, to try, and with templates, to keep.
type spelling struct {
	literal, templated v1alpha1.Locator
	uses               Bindings
	cost               int
}

// candidate is a target that may or may not be unique.
type candidate struct {
	literal, templated v1alpha1.Target
	cost               int
}

// What makes one target likelier than another to be right on a later Run. The lowest sum is tried first.
const (
	// An input decides even where the page has no lookalike today: next month the table has a second row.
	costInput    = -100
	costScope    = 10
	costNameless = 25
	costDigits   = 8
	costItemText = 5
	costSecret   = 60
)

var (
	digit = regexp.MustCompile(`\d`)
	// counted matches a name with a count that will change, such as "Inbox (3)".
	counted = regexp.MustCompile(`^(\D{3,}?) ?\(\d+\)$`)
)

// rank lists the targets that could name an element, the most stable first.
func (w *ways) rank(bindings Bindings) []candidate {
	var scopes []spelling
	for _, scope := range w.Scopes {
		scopes = append(scopes, scope.spellings(bindings)...)
	}
	var all []candidate
	add := func(own spelling, within ...spelling) {
		c := candidate{v1alpha1.Target{Locator: own.literal}, v1alpha1.Target{Locator: own.templated}, own.cost}
		uses := slices.Clone(own.uses)
		for _, scope := range within {
			c.literal.Within, c.templated.Within = append(c.literal.Within, scope.literal), append(c.templated.Within, scope.templated)
			c.cost += costScope + scope.cost
			uses = append(uses, slices.DeleteFunc(slices.Clone(scope.uses), func(b Binding) bool { return slices.Contains(own.uses, b) })...)
		}
		for _, b := range uses {
			if b.Secret && !b.Required {
				c.cost += costSecret
			} else {
				c.cost += costInput
			}
		}
		if uses.anyRequired() == bindings.anyRequired() {
			all = append(all, c)
		}
	}
	for i, locator := range w.Own {
		for _, own := range ownSpellings(locator, bindings) {
			own.cost += i
			add(own)
			for _, scope := range scopes {
				add(own, scope)
			}
		}
	}
	slices.SortStableFunc(all, func(a, b candidate) int { return a.cost - b.cost })
	return all[:min(len(all), maxCandidates)]
}

// wording returns the one text of a locator that the page wrote.
func wording(l *v1alpha1.Locator) *string {
	for _, text := range []*string{&l.Name, &l.Label, &l.Text, &l.Placeholder, &l.AltText, &l.Title, &l.TestID, &l.HasText} {
		if *text != "" {
			return text
		}
	}
	return nil
}

// bind templates a locator. It returns none for a selector that holds a secret.
func bind(locator v1alpha1.Locator, bindings Bindings) []spelling {
	l := spelling{literal: locator, templated: locator}
	text := wording(&l.templated)
	if text == nil {
		// An input called "email" does not make input[name=email] depend on it.
		if _, uses := bindings.apply(locator.CSS+locator.XPath, true); uses.anySecret() {
			return nil
		}
		l.cost = costNameless
		return []spelling{l}
	}
	*text, l.uses = bindings.apply(*text, locator.TestID == "")
	if digit.MatchString(script.Placeholder.ReplaceAllString(*text, "")) {
		l.cost = costDigits
	}
	return []spelling{l}
}

// ownSpellings returns a locator, and its variants that leave out numbers which are likely to differ next time.
func ownSpellings(locator v1alpha1.Locator, bindings Bindings) []spelling {
	spellings := bind(locator, bindings)
	if locator.Name == "" || spellings[0].cost != costDigits {
		return spellings
	}
	for _, b := range spellings[0].uses {
		spellings = append(spellings, having(v1alpha1.Locator{Role: locator.Role}, b.Text, b.Template, Bindings{b}))
	}
	if stem := counted.FindStringSubmatch(locator.Name); stem != nil {
		spellings = append(spellings, bind(v1alpha1.Locator{Role: locator.Role, Name: stem[1], Match: v1alpha1.MatchContains}, bindings)...)
	}
	return spellings
}

func having(locator v1alpha1.Locator, text, template string, uses Bindings) spelling {
	l := spelling{literal: locator, templated: locator, uses: uses}
	l.literal.HasText, l.templated.HasText = text, template
	return l
}

func (e *enclosure) spellings(bindings Bindings) []spelling {
	if len(e.Texts) == 0 {
		spellings := bind(e.Locator, bindings)
		if len(spellings) > 0 && e.Locator.Role != "" && e.Locator.Name == "" {
			spellings[0].cost = costItemText // The one dialog, or the navigation, needs no name.
		}
		return spellings
	}
	var spellings []spelling
	var seen Bindings
	for _, text := range append(slices.Clone(e.Texts), strings.Join(e.Texts, " ")) {
		_, uses := bindings.apply(text, true)
		for _, b := range uses {
			// A cell that says 2 is too likely a coincidence, unless the model says that it is not.
			if !slices.Contains(seen, b) && (len(b.Text) >= minBound || b.Required) {
				seen = append(seen, b)
				spellings = append(spellings, having(e.Locator, b.Text, b.Template, Bindings{b}))
			}
		}
	}
	const mostTexts, longestText = 4, 80
	for _, text := range e.Texts[:min(len(e.Texts), mostTexts)] {
		if template, uses := bindings.apply(text, true); len(text) <= longestText {
			l := having(e.Locator, text, template, uses)
			if l.cost = costItemText; digit.MatchString(text) {
				l.cost += costDigits
			}
			spellings = append(spellings, l)
		}
	}
	return spellings
}
