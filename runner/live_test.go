package runner_test

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"rote.dev/rote/api/v1alpha1"
	"rote.dev/rote/internal/live"
	"rote.dev/rote/internal/protocol"
	"rote.dev/rote/test/site"
)

// corner puts what a person clicks where a test can find it.
const corner = `<style>.corner { position: fixed; left: 0; top: 0; width: 300px; height: 100px; border: 0 } body { padding-top: 120px }</style>`

func TestTwoRunsInOneChromeShowOnlyTheirOwnScreens(t *testing.T) {
	t.Parallel()
	red := startLive(t, flow{page: `<body bgcolor=red>Finished`, steps: look + finished}, 0)
	blue := startLive(t, flow{
		page: `<body bgcolor=blue><p>Finished</p><button onclick="window.open('/popup')">Open</button>`, pages: site.Pages{"/popup": `<body bgcolor=lime>`},
		steps: look + "\n- {action: click, target: {text: Open}, opensTab: popup}\n- {action: human, value: Look, tab: popup}" + finished,
	}, 0)
	ann, bob := red.join("ann", true), blue.join("bob", true)
	blue.join("someone who never reads", false)
	ann.untilShows(isRed)
	bob.untilShows(isBlue)
	blue.approve()
	bob.untilShows(isGreen)
	bob.until("the pop-up's name", func() bool { return bob.state.Tab == "popup" })

	if _, err := live.Dial(t.Context(), live.Endpoint{Address: red.endpoint.Address, Key: blue.endpoint.Key}, live.Person{}); !errors.Is(err, live.ErrNoStream) {
		t.Errorf("dialling with the other Run's key: %v", err)
	}
	for p, foreign := range map[*visitor]func(r, g, b int) bool{ann: isBlue, bob: isRed} {
		if slices.ContainsFunc(p.pictures, func(picture []byte) bool { return pixels(t, picture, foreign) > 1000 }) {
			t.Error("a watcher saw the other Run's screen")
		}
	}
	red.approve()
	blue.approve()
	red.finish()
	blue.finish()
	if len(red.commits) > 0 {
		t.Errorf("watching committed %v", red.commits)
	}
}

func TestAPersonSolvesACaptchaThatAStepIsStuckBehind(t *testing.T) {
	t.Parallel()
	r := startLive(t, flow{
		page: corner + `<body bgcolor=red><iframe class=corner src="$OTHER/box"></iframe><script>onmessage = () => location = '/code'</script>`,
		pages: site.Pages{
			"/box":  corner + `<button class=corner onclick="event.isTrusted && parent.postMessage('', '*')">I am a person</button>`,
			"/code": corner + `<body bgcolor=blue><form action=/in><input class=corner name=code oninput="console.log(value)"></form>`,
			"/in": func(c *site.Call) {
				c.Log(c.Param("code"))
				c.HTML(`<body bgcolor=lime><button onclick="end('went on')">Go on</button>`)
			},
		},
		steps: click("Go on") + finished, log: []string{"Kestrel7/plovers", "went on"},
	}, 0)
	ann := r.join("ann", true)
	ann.untilShows(isRed)
	ann.acquire()
	// The frame may still be loading, as a person would see.
	ann.until("the second page", func() bool {
		ann.clickCorner()
		return pixels(t, ann.pictures[len(ann.pictures)-1], isBlue) > 20_000
	})
	ann.clickCorner()
	ann.press("K", "e", "s", "t", "r", "x", "Backspace", "e", "l", "7")
	ann.input(live.Input{Kind: live.Text, Text: "/plovers"})
	ann.press("Enter")
	ann.untilShows(isGreen)
	ann.release()
	r.finish()

	if leaks := regexp.MustCompile(`.*(Kestr|plovers).*`).FindAllString(fmt.Sprint(r.artifacts), -1); leaks != nil {
		t.Errorf("what the person typed is in the artifacts: %q", leaks)
	}
	if r.result.Script != nil {
		t.Error("the Run taught a revision")
	}
	if len(r.commits) != 1 || !r.commits[0].Control || r.commits[0].Approvals != 1 {
		t.Errorf("the commits are %+v, want one for the control", r.commits)
	}
}

func TestALeaseIsOnePersonsSurvivesAReconnectAndIsTraced(t *testing.T) {
	t.Parallel()
	r := startLive(t, flow{page: corner + `<button class=corner onclick="end('click')">Box</button>`, steps: look + finished, log: []string{"click"}}, 0)
	r.question()
	ann, bob, eve := r.join("ann", true), r.join("bob", true), r.join("eve", false)
	eve.send(live.Command{Type: live.Acquire})
	eve.untilNotice("not control it")
	ann.acquire()
	lease := ann.state.Lease
	_ = ann.conn.CloseNow()

	bob.clickCorner()
	bob.send(live.Command{Type: live.Acquire})
	bob.untilNotice("ann has control")
	if got := bob.state; got.Control != live.Held || got.Holder != "ann" || got.Lease != "" {
		t.Errorf("the second person is told %+v", got)
	}
	bob.send(live.Command{Type: live.Renew, Lease: lease})
	bob.untilNotice("no such lease")

	// The answer does not take the browser from the person.
	r.approve()
	ann = r.join("ann", true)
	ann.send(live.Command{Type: live.Renew, Lease: lease})
	ann.untilControl(live.Yours)
	ann.input(live.Input{Kind: live.KeyDown, Key: "c", Modifiers: 2})
	ann.untilNotice("no clipboard")
	ann.clickCorner()
	ann.release()
	r.finish()

	var story []string
	for _, e := range r.liveEvents() {
		if e.Stream == "" || e.Context == "" || e.Tab != "main" || e.Pod != "pod-1" {
			t.Errorf("an event does not say where it was: %+v", e)
		}
		if e.Event != "watch" && e.Event != "leave" {
			story = append(story, e.Event+" "+e.Holder+": "+e.Reason)
		}
	}
	want := []string{
		"refuse eve: you may watch this Run, but not control it", "acquire ann: to help", "refuse bob: ann has control",
		"renew ann: reconnected", "release ann: released by its holder",
	}
	if !slices.Equal(story, want) {
		t.Errorf("the trace has %q, want %q", story, want)
	}
}

func TestALeaseExpiresAndItsInputStops(t *testing.T) {
	t.Parallel()
	r := startLive(t, flow{page: corner + `<button class=corner onclick="log('click')">Finished</button>`, steps: look + finished}, 300*time.Millisecond)
	r.question()
	ann := r.join("ann", true)
	ann.send(live.Command{Type: live.Acquire})
	ann.untilControl(live.Lost)
	ann.untilNotice("expired")
	ann.clickCorner()
	ann.send(live.Command{Type: "done"})
	ann.untilNotice("not a command")
	r.approve()
	r.finish()
}

func TestControlOutlastsTheTimeoutOfAStep(t *testing.T) {
	t.Parallel()
	// The button comes later than the step would have waited.
	r := startLive(t, flow{
		page: corner + `<button class=corner onclick="setTimeout(() => { document.bgColor = 'lime'; go.hidden = false }, 6000)">Box</button>
			<button id=go hidden onclick="end()">Go on</button>`,
		steps: look + "\n- {action: click, target: {text: Go on}, timeout: 3s}" + finished,
	}, 0)
	r.question()
	ann := r.join("ann", true)
	ann.untilControl(live.Free)
	r.approve()
	ann.acquire()
	ann.clickCorner()
	ann.untilShows(isGreen)
	ann.release()
	r.finish()
}

func TestWhatAPersonDidVoidsAnApprovalAndIsNeverRepeatedBlindly(t *testing.T) {
	t.Parallel()
	r := startLive(t, flow{
		page:   corner + `<a class=corner href="$OTHER/">Away</a><button onclick="end('bought')">Buy</button>`,
		steps:  "- {action: click, target: {text: Buy}, risk: approval}" + finished,
		work:   func(w *protocol.Work, _ *site.Site) { w.Approval = v1alpha1.ApprovalAsk },
		reason: v1alpha1.ReasonOutcomeUnknown, message: "what ann did in control at step 2.* may have taken effect.*ApprovalDenied",
	}, 0)
	r.question()
	ann := r.join("ann", true)
	ann.acquire()
	ann.clickCorner()
	ann.untilNotice("outside the allowed sites")
	r.approve()
	ann.release()
	if again := r.question(); !strings.HasPrefix(again.Message, "The page has changed since the approval") {
		t.Errorf("the second question is %q", again.Message)
	}
	r.answers <- protocol.Answer{}
	r.finish()
}

func TestControlAtAStepUsesItsOnceKeyAndEndsAllow(t *testing.T) {
	t.Parallel()
	r := startLive(t, flow{
		page:   corner + `<body bgcolor=lime><a class=corner onclick="log('by hand'); buy.hidden = false">Buy now</a><button id=buy hidden onclick="end('bought')">Buy</button>`,
		steps:  "- {action: click, target: {text: Buy}, risk: approval, once: order-1}" + finished,
		log:    []string{"by hand"},
		reason: v1alpha1.ReasonOutcomeUnknown,
	}, 0)
	ann := r.join("ann", true)
	ann.untilShows(isGreen)
	ann.acquire()
	ann.clickCorner()
	ann.release()
	if asked := r.question(); !strings.Contains(asked.Message, "a person in control may have done it") {
		t.Errorf("the question is %q", asked.Message)
	}
	if standing, err := r.Recall(t.Context(), protocol.EntryKey("", "order-1", 1)); err != nil || standing.State == protocol.Fresh {
		t.Errorf("the ledger has %+v, %v", standing, err)
	}
	r.answers <- protocol.Answer{}
	r.finish()
}

func TestADryRunCanOnlyBeWatched(t *testing.T) {
	t.Parallel()
	r := startLive(t, flow{page: "Finished", steps: look + finished, work: func(w *protocol.Work, _ *site.Site) { w.DryRun = true }}, 0)
	ann := r.join("ann", true)
	ann.send(live.Command{Type: live.Acquire})
	ann.untilNotice("dry run")
	r.approve()
	r.finish()
}

func TestTheStreamMasksSecrets(t *testing.T) {
	t.Parallel()
	r := startLive(t, flow{
		page:  showing(`<b class=ink id=b></b>`, `b.textContent = v; document.bgColor = 'lime'`),
		steps: look + "\n" + typeWord + click("Show") + look + finished, secrets: map[string]string{"word": canaries[0]},
	}, 0)
	ann := r.join("ann", true)
	ann.until("a picture", func() bool { return len(ann.pictures) > 0 })
	r.approve()
	ann.untilShows(isGreen)
	for i, picture := range ann.pictures {
		if count := pixels(t, picture, inked); count > 0 {
			t.Errorf("picture %d has %d pixels of the secret", i, count)
		}
	}
	r.approve()
	r.finish()
}

func TestAStuckPageIsStaleAndAStillOneIsNot(t *testing.T) {
	t.Parallel()
	free := make(chan struct{})
	r := startLive(t, flow{
		page: corner + `<body bgcolor=red><button class=corner onclick="setTimeout(() => { const r = new XMLHttpRequest(); r.open('GET', '/hold', false); r.send() }, 100)">Finished</button>`,
		pages: site.Pages{"/hold": func(c *site.Call) {
			select {
			case <-free:
			case <-c.Request.Context().Done():
			}
		}},
		steps: look + finished,
	}, 0)
	r.question()
	ann := r.join("ann", true)
	ann.untilShows(isRed)
	// Most messages are now heartbeats, and these span more than it takes to go stale.
	messages := 0
	ann.until("heartbeats", func() bool { messages++; return messages > 7 || ann.state.Health == live.Stale })
	if ann.state.Health != live.Fresh {
		t.Errorf("a still page is %+v", ann.state)
	}
	ann.acquire()
	ann.clickCorner()
	ann.until("staleness", func() bool {
		return ann.state.Health == live.Stale && strings.Contains(ann.state.Trouble, "does not respond")
	})
	close(free)
	ann.until("freshness", func() bool { return ann.state.Health == live.Fresh })
	ann.release()
	r.approve()
	r.finish()
}
