package heal

import (
	"slices"

	"rote.dev/rote/api/v1alpha1"
	"rote.dev/rote/internal/browser"
)

func (s *search) pages() bool { return s.Step.Action == v1alpha1.ActionPaginate }

// leadsOn reports whether a candidate could be a pager's control. On a last page, the one that is left leads back.
func leadsOn(old, now *look) bool {
	onward := func(w wording) bool { return len(w.meant) == 1 && (w.meant[0] == "next" || w.meant[0] == "loadmore") }
	if onward(old.name) && onward(now.name) {
		now.name.meant = old.name.meant
	}
	if old.name.same(now.name) || now.traits.Direction == "next" {
		return true
	}
	return now.traits.Direction == "" && !slices.ContainsFunc(now.name.meant, func(word string) bool {
		return slices.Contains([]string{"previous", "newer", "earlier", "first", "last", "top", "less"}, word)
	})
}

// oneOfEach drops the copies of a link, since a list may have its pager both above and below.
func oneOfEach(candidates []*evidence) (kept []*evidence) {
	for _, e := range candidates {
		if !slices.ContainsFunc(kept, func(other *evidence) bool { return sameLink(e.traits, other.traits) }) {
			kept = append(kept, e)
		}
	}
	return kept
}

func sameLink(a, b *browser.Traits) bool {
	return plainLink(a) && plainLink(b) && a.Href == b.Href && a.Name == b.Name
}
