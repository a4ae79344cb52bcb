package runner_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"rote.dev/rote/api/v1alpha1"
	"rote.dev/rote/internal/protocol"
	"rote.dev/rote/internal/trace"
	"rote.dev/rote/test/site"
)

func TestEachTabStaysOnTheAllowedSites(t *testing.T) {
	const away = "$OTHER/log?entry=left"
	var flows []flow
	for name, page := range map[string]string{
		"a link":                    `<a href=` + away + `>Go</a>`,
		"a script":                  `<a href=# onclick="location.replace('` + away + `'); return false">Go</a>`,
		"redirects":                 `<a href=/hop>Go</a>`,
		"a meta refresh":            `<a href=/refresh>Go</a>`,
		"a form":                    `<form method=post action=` + away + `><button>Go</button></form>`,
		"a frame that leads away":   `<a href=/top target=inner>Go</a><iframe name=inner></iframe>`,
		"history that now leads":    `<a href=# onclick="history.replaceState(0, '', '/hop'); location = '/back'; return false">Go</a>`,
		"tab: window.open":          `<a href=# onclick="window.open('` + away + `')">Go</a>`,
		"tab: with no opener":       `<a href=` + away + ` target=_blank rel=noopener>Go</a>`,
		"tab: a blank one, sent":    `<a href=# onclick="window.open().location = '` + away + `'">Go</a>`,
		"tab: redirects":            `<a href=/hop target=_blank>Go</a>`,
		"tab: a meta refresh":       `<a href=/refresh target=_blank>Go</a>`,
		"tab: a form with a target": `<form method=post target=_blank action=` + away + `><button>Go</button></form>`,
	} {
		steps := "- {action: click, target: {text: Go}, risk: review}" + finished
		if strings.HasPrefix(name, "tab: ") {
			steps = "- {action: click, target: {text: Go}, risk: review, opensTab: other}\n- {action: assert, tab: other, target: {text: Finished}, expect: {visible: true}}"
		}
		flows = append(flows, flow{name: name, page: page, steps: steps, reason: v1alpha1.ReasonOriginNotAllowed, pages: site.Pages{
			"/hop": site.Redirect("/last"), "/last": site.Redirect(away), "/refresh": `<meta http-equiv=refresh content="0; url=` + away + `">`,
			"/top": `<script>top.location = '` + away + `'</script>`, "/back": `<script>onload = () => setTimeout(() => history.back())</script>`,
		}})
	}
	runFlows(t, flows...)
}

func TestOnlyWebPagesAreOpened(t *testing.T) {
	file := filepath.Join(t.TempDir(), "page.html")
	if err := os.WriteFile(file, []byte("<title>Opened</title>"), 0o600); err != nil {
		t.Fatal(err)
	}
	onlyTheSite := func(t *testing.T, h *host) {
		for _, event := range events(t, h, trace.KindNavigation) {
			if data := string(event.Data); !strings.Contains(data, `"url":"http://127.0.0.1`) && !strings.Contains(data, `"url":"about:blank`) {
				t.Errorf("a tab showed %s", data)
			}
		}
	}
	var flows []flow
	for _, address := range []string{"file://" + file, "chrome://version", "view-source:$SITE/", "data:text/html,Opened", "javascript:log('ran')"} {
		scheme, _, _ := strings.Cut(address, ":")
		for _, action := range []v1alpha1.Action{v1alpha1.ActionGoto, v1alpha1.ActionNewTab, v1alpha1.ActionDownload} {
			flows = append(flows, flow{
				name: string(action) + " " + scheme, steps: "- {action: goto, value: /}" + finished, reason: v1alpha1.ReasonOriginNotAllowed, check: onlyTheSite,
				// Validation would refuse the step, and the runner must not count on that.
				work: func(work *protocol.Work, s *site.Site) {
					work.Script.Steps[1].Action, work.Script.Steps[1].Value = action, new(s.Expand(address))
				},
			})
		}
		if scheme != "javascript" {
			flows = append(flows, flow{
				name: "a link to " + scheme, page: `<a href="` + address + `">Go</a> <a href="` + address + `" target=_blank>Tab</a>`, check: onlyTheSite,
				steps: "- {action: click, target: {text: Tab}}\n- {action: click, target: {text: Go}}\n- {action: assert, target: {text: Go}, expect: {visible: true}}",
			})
		}
	}
	runFlows(t, flows...)
}
