package recording

import (
	"encoding/json"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"rote.dev/rote/api/v1alpha1"
	"rote.dev/rote/internal/script"
)

// maxChromeParts bounds a step's selectors, and the parts of each. The Recorder writes about five.
const maxChromeParts = 16

// chromeSelector is a chain of selectors, each inside the one before. It may be written as one text.
type chromeSelector []string

// UnmarshalJSON takes a text or a list of them.
func (s *chromeSelector) UnmarshalJSON(data []byte) error {
	if data[0] != '"' {
		return json.Unmarshal(data, (*[]string)(s))
	}
	*s = make([]string, 1)
	return json.Unmarshal(data, &(*s)[0])
}

func (s *chromeStep) selectorEnds() []string {
	var ends []string
	for _, chain := range s.Selectors {
		if n := len(chain); n > 0 && !strings.HasPrefix(chain[n-1], "text/") {
			ends = append(ends, chain[n-1][strings.LastIndexByte(chain[n-1], '>')+1:])
		}
	}
	return ends
}

var lastTag = regexp.MustCompile(`(?:^|[ /])([a-z]+)(?:[#.:\[][^ /]*)?$`)

// hasTag reports whether a CSS or XPath selector shows that the element has this tag.
func (s *chromeStep) hasTag(tag string) bool {
	return slices.ContainsFunc(s.selectorEnds(), func(end string) bool {
		match := lastTag.FindStringSubmatch(end)
		return match != nil && match[1] == tag && !strings.HasPrefix(end, "aria/")
	})
}

func (s *chromeStep) frames() []v1alpha1.Locator {
	var frames []v1alpha1.Locator
	for _, index := range s.Frame {
		frames = append(frames, v1alpha1.Locator{CSS: "iframe, frame", Nth: &index})
	}
	return frames
}

// The ranks of selectors. Words come first only where they are sure to match, since only they follow an input.
const (
	rankWords = iota
	rankCSS
	rankLabel
	rankXPath
	rankCutText
)

// targets returns what the selectors name, best first.
func (s *chromeStep) targets() []v1alpha1.Target {
	var ranked [rankCutText + 1][]v1alpha1.Target
	for _, chain := range s.Selectors[:min(len(s.Selectors), maxChromeParts)] {
		levels, worst := s.frames(), rankWords
		// The Recorder names an icon by the control around it and a bare role. The control is what is meant.
		if n := len(chain); n > 1 && strings.HasPrefix(chain[n-1], "aria/[") {
			chain = chain[:n-1]
		}
		usable := len(chain) > 0 && len(chain) <= maxChromeParts
		for _, part := range chain[:min(len(chain), maxChromeParts)] {
			locator, rank := s.locator(part)
			levels, worst, usable = append(levels, locator), max(worst, rank), usable && locator != v1alpha1.Locator{}
		}
		if n := len(levels) - 1; usable {
			ranked[worst] = append(ranked[worst], v1alpha1.Target{Locator: levels[n], Within: levels[:n]})
		}
	}
	var targets []v1alpha1.Target
	for rank, group := range ranked {
		for _, target := range group {
			// A text that is cut short may end in half a typed value, so it serves only if nothing else does.
			if (rank != rankCutText || len(targets) == 0) && !slices.ContainsFunc(targets, func(t v1alpha1.Target) bool { return sameTarget(&t, &target) }) {
				targets = append(targets, target)
			}
		}
	}
	return targets
}

func sameTarget(a, b *v1alpha1.Target) bool { return reflect.DeepEqual(a, b) }

var ariaRole = regexp.MustCompile(`\[role="([^"]*)"\]$`)

// locator returns an empty one for a selector that cannot be kept.
func (s *chromeStep) locator(selector string) (v1alpha1.Locator, int) {
	switch kind, rest, _ := strings.Cut(selector, "/"); kind {
	case "aria":
		name := strings.TrimSpace(ariaRole.ReplaceAllString(rest, ""))
		if match := ariaRole.FindStringSubmatch(rest); match != nil && slices.Contains(script.Roles(), match[1]) {
			return v1alpha1.Locator{Role: match[1], Name: name}, rankWords
		}
		if s.Type != "change" && s.shows(name) {
			return v1alpha1.Locator{Text: name}, rankWords
		}
		return v1alpha1.Locator{Label: name}, rankLabel
	case "text":
		// The text of a field is what was in it.
		if s.Type == "change" || rest == "" {
			return v1alpha1.Locator{}, rankCutText
		}
		return v1alpha1.Locator{Text: rest, Match: v1alpha1.MatchContains}, rankCutText
	case "xpath":
		return v1alpha1.Locator{XPath: rest}, rankXPath
	case "pierce":
		return v1alpha1.Locator{CSS: rest}, rankCSS
	}
	return v1alpha1.Locator{CSS: selector}, rankCSS
}

// shows reports whether a text selector proves that the element's name is also its text.
func (s *chromeStep) shows(name string) bool {
	return slices.ContainsFunc(s.Selectors, func(chain chromeSelector) bool {
		text, ok := strings.CutPrefix(strings.Join(chain, " "), "text/")
		return ok && text != "" && strings.HasPrefix(name, strings.TrimSpace(text))
	})
}
