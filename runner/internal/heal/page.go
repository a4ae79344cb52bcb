package heal

import (
	"net/url"
	"regexp"
	"slices"
	"strings"

	"rote.dev/rote/internal/browser"
)

// serial matches a part of an address that names one thing of many, and so one page of a kind.
var serial = regexp.MustCompile(`[^/]*(\d{2}|\{\{)[^/]*|/\d+(/|$)`)

// addPage adds what says which page this is.
func (r reader) addPage(m marks, page browser.PageTraits) {
	if u, err := url.Parse(r.page); err == nil {
		route := u.Path
		if strings.HasPrefix(strings.TrimPrefix(u.Fragment, "!"), "/") {
			route, _, _ = strings.Cut(route+u.Fragment, "?")
		}
		m.add(markPageRoute, serial.ReplaceAllString(r.clean(strings.TrimSuffix(route, "/")), "*")+"/")
	}
	m.add(markTitle, strings.Join(r.heading(number.ReplaceAllString(page.Title, "")), " "))
	m.add(markHeading, r.heading(number.ReplaceAllString(page.Heading, ""))...)
	if page.Framed {
		m.add(markFlags, flagFramed)
	}
}

// samePage weighs the address, the title, the heading and the rivals of a fingerprint against the page's.
// keys are those of the page's elements.
func (r reader) samePage(old marks, survey *browser.Survey, keys marks) bool {
	now := marks{}
	r.addPage(now, survey.Pages[0])
	headed := slices.ContainsFunc(survey.Headings, func(heading string) bool {
		one := marks{}
		one.add(markHeading, r.heading(number.ReplaceAllString(heading, ""))...)
		return overlap(old[markHeading], one[markHeading]) > 0.6
	})
	if !headed && errorWords.MatchString(survey.Pages[0].Heading) || !old.agree(now, markTitle) && errorWords.MatchString(survey.Pages[0].Title) {
		return false
	}
	if len(old[markPageRoute]) == 0 {
		return true
	}
	votes := 0
	vote := func(yes, no bool, gain, loss int) {
		if yes {
			votes += gain
		} else if no {
			votes -= loss
		}
	}
	witnesses := old[markWitnesses]
	remain := shared(witnesses, keys[markWitnesses])
	vote(old.agree(now, markPageRoute), true, 3, 3)
	vote(old.agree(now, markTitle), old.differ(now, markTitle), 0, 1)
	vote(headed, old.differ(now, markHeading), 4, 4)
	vote(remain*2 > len(witnesses), remain == 0 && len(witnesses) > 2, 2+min(remain-1, 2), 2)
	return votes > 0
}
