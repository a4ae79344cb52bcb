package browser

import (
	"slices"
	"strings"

	"rote.dev/rote/api/v1alpha1"
)

// unlikePlaywright lists the targets for which Rote differs from Playwright on purpose.
func unlikePlaywright(target v1alpha1.Target) bool {
	return slices.ContainsFunc(pathOf(&target), func(l level) bool {
		switch {
		case slices.Contains([]string{"image", "none", "presentation", "sectionheader", "sectionfooter"}, l.Role):
			// Rote follows ARIA 1.3, in which image is img and none is presentation.
		case strings.Contains(l.CSS, ":has("):
			// The argument of a pseudo-class is Chrome's to match, so it does not enter shadow roots.
		case strings.Contains(l.CSS, ",") && l.Nth != nil:
			// Playwright counts across shadow roots in another order for a list of selectors than for one.
		default:
			return false
		}
		return true
	})
}

// unlikeChrome lists where Rote differs from Chrome on purpose. In each case Playwright differs
// in the same way, and a recorded target must find what it found there.
func unlikeChrome(ours, theirs probed) bool {
	tag, _, _ := strings.Cut(ours.HTML[1:], " ")
	sameRole := ours.Role == theirs.Role && ours.Hidden == theirs.Hidden
	switch {
	case sameRole && (theirs.Name == "" || strings.Contains(ours.HTML, "title=")) && (ours.Role == "row" || ours.Role == "figure"):
		// Chrome names a row from its cells only in a grid, and no figure from its caption.
	case sameRole && (ours.Role == "term" || ours.Role == "paragraph"):
		// ARIA gives these no name.
	case sameRole && strings.Contains(ours.HTML, "text-transform") && strings.EqualFold(ours.Name, theirs.Name):
		// A name is the text as it is written.
	case sameRole && strings.Contains(ours.HTML, "title=") && len(ours.Name) > len(theirs.Name):
		// As the W3C has it, the title of an empty element inside counts.
	case theirs.Hidden && (tag == "tbody" || tag == "p"), ours.Role == "presentation" && theirs.Role == "generic":
		// Chrome prunes or keeps wrappers as it sees fit.
	case ours.Role == "" && slices.Contains([]string{"form", "section", "address", "hgroup"}, tag), tag == "aside":
		// A form or section is a landmark only with an ARIA label, and an aside always.
	default:
		return false
	}
	return true
}
