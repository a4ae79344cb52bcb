package capture

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"rote.dev/rote/api/v1alpha1"
	"rote.dev/rote/internal/browser"
)

// seenOf reads "tab action-or-kind element value".
func seenOf(line string) browser.Seen {
	words := append(strings.Fields(line), "", "")
	seen := browser.Seen{Tab: int(words[0][0] - '0'), Element: words[2], Unnamed: words[2] == "nameless"}
	switch kind := browser.SeenKind(words[1]); kind {
	case browser.SeenDouble, browser.SeenUnclick, browser.SeenPopup, browser.SeenDownload, browser.SeenPage:
		seen.Kind = kind
	case browser.SeenDialog:
		seen.Kind, seen.Step.Dialog = kind, &v1alpha1.Dialog{Accept: true}
	default:
		seen.Step.Action = v1alpha1.Action(kind)
	}
	if words[3] != "" {
		seen.Step.Value = &words[3]
	}
	return seen
}

func captured(events string) *Capture {
	var c Capture
	for line := range strings.SplitSeq(events, ",") {
		c.Add(seenOf(line))
	}
	return &c
}

func outline(c *Capture) string {
	var lines []string
	flow := c.Flow("recording")
	for _, s := range flow.Steps {
		line := string(s.Action)
		if s.Value != nil {
			line += "=" + *s.Value
		}
		if s.Expect != nil {
			line += "=" + *s.Expect.URL
		}
		if s.Count > 0 {
			line += fmt.Sprint("*", s.Count)
		}
		if s.Tab != "" {
			line += "@" + s.Tab
		}
		if s.OpensTab != "" {
			line += ">" + s.OpensTab
		}
		if s.Dialog != nil {
			line += "?"
		}
		lines = append(lines, line)
	}
	return strings.Join(lines, " ") + strings.Repeat(" !", len(flow.Dropped))
}

func TestEventsFoldIntoSteps(t *testing.T) {
	for events, want := range map[string]string{
		"0 click a, 0 fill a x, 0 fill a xy, 0 click a, 0 fill a xyz": "fill=xyz",
		"0 fill a x, 0 press a Enter, 0 fill a y, 0 fill b z":         "fill=x press=Enter fill=y fill=z",
		"0 click a, 0 click a, 0 click a, 0 double a":                 "click click*2",
		"0 click a, 0 unclick a, 0 drag a":                            "drag",
		"0 click a, 0 dialog, 0 fill a x":                             "click? fill=x",
		"0 click a, 0 dialog, 0 dialog":                               "click? !",
		"0 click a, 1 popup, 0 download, 1 closeTab, 0 click b":       "download click",
		"0 click a, 0 assert b, 0 download":                           "download assert",
		"0 select a x, 0 download":                                    "select=x !",
		"0 click a, 1 popup, 2 popup, 2 click b, 1 closeTab":          "click>tab2 click@tab2",
		"0 click a, 1 popup, 1 click b, 1 closeTab, 0 click c":        "click>tab2 click@tab2 click",
		"0 click a, 1 goto - u, 1 assert b, 1 closeTab, 0 click c":    "click newTab=u>tab2 assert@tab2 closeTab@tab2 click",
		"0 click nameless, 0 click b, 0 closeTab":                     "click !",
	} {
		if got := outline(captured(events)); got != want {
			t.Errorf("%s: got %q, want %q", events, got, want)
		}
	}
}

func TestARecordingWithNoProofAssertsItsLastPage(t *testing.T) {
	c := captured("0 click a, 1 popup, 1 page - https://advert.test/, 0 page - https://shop.test/done?token=1, 0 closeTab")
	if !c.Prove() || c.Prove() || outline(c) != "click assert=/done" {
		t.Errorf("got %q", outline(c))
	}
	if got := c.Flow("").Visited; !slices.Equal(got, []string{"https://shop.test/done?token=1"}) {
		t.Errorf("visited %q", got)
	}
}
