//go:build e2e

package e2e

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"image/jpeg"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/coder/websocket"
	"github.com/coder/websocket/wsjson"
	corev1 "k8s.io/api/core/v1"

	"rote.dev/rote/api/v1alpha1"
	"rote.dev/rote/internal/live"
	"rote.dev/rote/internal/protocol"
	"rote.dev/rote/internal/trace"
	"rote.dev/rote/internal/viewer"
	"rote.dev/rote/sdk"
	"rote.dev/rote/test/e2e/harness"
)

// puzzle is a page of one colour that lets in whoever drags its tile, with real events, from the middle to the left.
func puzzle(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Content-Type", "text/html")
	fmt.Fprintf(w, `<body style="background:%s"><h1>Drag the tile to the left</h1>
<div id=tile style="position:fixed;inset:40%%;background:white"></div>
<script>
let held = false, moved = false;
tile.onpointerdown = e => held = e.isTrusted;
onpointermove = e => moved ||= held && e.buttons == 1;
onpointerup = e => { if (moved && e.clientX < innerWidth / 4) document.querySelector("h1").textContent = "Welcome"; held = moved = false };
</script>`, r.URL.Path[1:])
}

const puzzled = `
apiVersion: rote.dev/v1alpha1
kind: Script
metadata: {name: %[2]s}
spec:
  steps:
  - {action: goto, value: "%[1]s/%[2]s"}
  - {action: human, value: Solve the puzzle}
  - {action: assert, target: {text: Welcome}, expect: {visible: true}, timeout: 5s}
---
apiVersion: rote.dev/v1alpha1
kind: Automation
metadata: {name: %[2]s}
spec: {scriptRef: {name: %[2]s}, suspend: true}
---
apiVersion: rote.dev/v1alpha1
kind: Run
metadata: {name: %[2]s}
spec: {automationRef: {name: %[2]s}}
`

// atTheViewer is a person who solves the puzzle in the viewer's page, played by a Run on this machine.
const atTheViewer = `
apiVersion: rote.dev/v1alpha1
kind: Script
metadata: {name: person}
spec:
  steps:
  - {action: goto, value: %q}
  - {action: assert, target: {role: img, name: "The Run's screen"}, expect: {visible: true}}
  - {action: click, target: {role: button, name: Take control}}
  - {action: assert, target: {text: You have control}, expect: {visible: true}}
  - {action: drag, target: {role: img, name: "The Run's screen"}, to: {role: img, name: "The Run's screen"}, position: {left: 20, top: 100}}
  - {action: click, target: {role: button, name: Release}}
  - {action: assert, target: {role: button, name: Take control}, expect: {visible: true}}
---
apiVersion: rote.dev/v1alpha1
kind: Automation
metadata: {name: person}
spec: {scriptRef: {name: person}, policy: {approval: Allow, recovery: None}}
`

// screen is one person's stream of a Run.
type screen struct {
	t     *testing.T
	conn  *websocket.Conn
	state live.State
	// colour is that of the last picture's corner.
	colour string
}

func watch(t *testing.T, person *sdk.Client, run *v1alpha1.Run) *screen {
	t.Helper()
	conn, err := person.Live(t.Context(), run)
	check(t, err)
	t.Cleanup(func() { _ = conn.CloseNow() })
	return &screen{t: t, conn: conn}
}

func (s *screen) send(command live.Command) { check(s.t, wsjson.Write(s.t.Context(), s.conn, command)) }

func (s *screen) until(holds func() bool) {
	s.t.Helper()
	ctx, cancel := context.WithTimeout(s.t.Context(), harness.Patience)
	defer cancel()
	for !holds() {
		kind, message, err := s.conn.Read(ctx)
		if err != nil {
			s.t.Fatalf("at %+v, with the colour %q: %v", s.state, s.colour, err)
		} else if kind == websocket.MessageText {
			s.state = live.State{}
			check(s.t, json.Unmarshal(message, &s.state))
			continue
		}
		picture, err := jpeg.Decode(bytes.NewReader(message))
		check(s.t, err)
		r, _, b, _ := picture.At(10, picture.Bounds().Dy()-10).RGBA()
		s.colour = map[[2]bool]string{{true, false}: "red", {false, true}: "blue"}[[2]bool{r > 0x8000, b > 0x8000}]
		s.send(live.Command{Type: live.Seen})
	}
}

func solveAtTheViewer(t *testing.T, person *sdk.Client, run *v1alpha1.Run) {
	server, err := viewer.Listen(person, 0)
	check(t, err)
	go server.Serve(t.Context()) //nolint:errcheck // The page does not load without it.
	here, err := sdk.New(sdk.Options{StateDir: t.TempDir()})
	check(t, err)
	defer here.Close()
	manifests, err := sdk.Parse("person", fmt.Sprintf(atTheViewer, server.URL(run)))
	check(t, err)
	played, err := here.Run(t.Context(), sdk.Request{Manifests: manifests})
	check(t, err)
	wantSuccess(t, played)
}

func TestTwoLiveRunsWithPuzzles(t *testing.T) {
	t.Parallel()
	ns, site := harness.NewNamespace(t), harness.Serve(t, http.HandlerFunc(puzzle))
	ns.Apply(puzzled, site, "red")
	ns.Apply(puzzled, site, "blue")
	inspector, approver := ns.Person("inspector"), ns.Person("approver")
	runs, screens := map[string]*v1alpha1.Run{}, map[string]*screen{}
	for _, name := range []string{"red", "blue"} {
		runs[name] = wantRun(t, ns, name, v1alpha1.PhaseWaiting, v1alpha1.ReasonAnswerRequired)
		harness.Await(ns, "an address", func(p *corev1.Pod) bool { return p.Status.PodIP != "" }, "pod/"+runs[name].Status.Runner.Pod)
		screens[name] = watch(t, inspector, runs[name])
	}
	for name, s := range screens {
		s.until(func() bool { return s.colour != "" })
		s.send(live.Command{Type: live.Acquire})
		s.until(func() bool { return s.state.Notice != "" || s.state.Control == live.Yours })
		if s.colour != name || s.state.MayControl || s.state.Control != live.Free {
			t.Fatalf("an inspector of Run %s sees %s, and %+v", name, s.colour, s.state)
		}
	}

	// A viewer connects again each second while there is no stream, and must not use up the Run's tickets.
	_ = watch(t, inspector, runs["red"]).conn.CloseNow()
	if notes := ns.Kubectl("get", "runs.rote.dev/red", "--output=jsonpath={.metadata.annotations}"); strings.Count(notes, protocol.TicketPrefix) != 1 {
		t.Errorf("one person should have one ticket: %s", notes)
	}

	hands, onlooker := watch(t, approver, runs["red"]), screens["red"]
	hands.send(live.Command{Type: live.Acquire})
	hands.until(func() bool { return hands.state.Control == live.Yours })
	onlooker.until(func() bool { return onlooker.state.Control == live.Held })
	holder := "system:serviceaccount:" + ns.Name + ":approver"
	wantText(t, onlooker.state.Holder, holder)
	for _, input := range []live.Input{{Kind: live.MouseDown, X: .5}, {Kind: live.MouseMove, X: .3}, {Kind: live.MouseMove, X: .1}, {Kind: live.MouseUp, X: .1}} {
		input.Y = .5
		hands.send(live.Command{Type: live.Send, Input: input})
	}
	hands.send(live.Command{Type: live.Release, Lease: hands.state.Lease})
	hands.until(func() bool { return hands.state.Control == live.Free })
	solveAtTheViewer(t, approver, runs["blue"])

	for name, run := range runs {
		check(t, approver.Respond(t.Context(), run, sdk.Answer{Approve: true}))
		run = ns.Finished(name)
		wantSuccess(t, run)
		kept, err := inspector.Trace(t.Context(), run, 0)
		check(t, err)
		for _, event := range []string{"acquire", "release"} {
			if !slices.ContainsFunc(kept.Events, func(e trace.Event) bool {
				var data trace.Live
				return e.Kind == trace.KindLive && json.Unmarshal(e.Data, &data) == nil && data.Event == event && data.Holder == holder && data.Pod == run.Status.Runner.Pod
			}) {
				t.Errorf("the trace of Run %s has no %s by the approver, with the pod", name, event)
			}
		}
	}
}
