package viewer

import (
	"bytes"
	"encoding/json"
	"html"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"rote.dev/rote/api/v1alpha1"
	"rote.dev/rote/internal/demo"
	"rote.dev/rote/internal/trace"
	"rote.dev/rote/test/site"
)

// hostile would run, or fetch, if it ever became markup or a link.
const hostile = `javascript:pwned()//"'></script><!--<img src=/pwned onerror=pwned()><script>pwned()</script>`

func TestPagesOfEndedRuns(t *testing.T) {
	d, portal := newDesk(t), demo.Portal()
	served := httptest.NewServer(portal)
	defer served.Close()
	passed := d.run(demo.CheckoutManifests(served.URL), v1alpha1.PhaseSucceeded)
	portal.ExpireVoucher()
	failed := d.run(demo.CheckoutManifests(served.URL), v1alpha1.PhaseFailed)
	d.run(demo.ScriptManifests(served.URL), v1alpha1.PhaseSucceeded)
	portal.Redesign()
	repaired := d.run(demo.ScriptManifests(served.URL), v1alpha1.PhaseSucceeded)

	twins := site.Serve(t, site.Pages{"/": strings.Repeat(`<p><button>Next</button> `+html.EscapeString(hostile), 2)})
	ambiguous := d.run(scripted("twins", `
  steps:
  - {action: goto, value: "`+twins.URL+`"}
  - {action: click, target: {role: button, name: Next}, timeout: 500ms}
  - {action: assert, expect: {title: Done}}`), v1alpha1.PhaseFailed)

	down := site.Serve(t, site.Pages{"/": func(c *site.Call) { c.WriteHeader(http.StatusServiceUnavailable) }})
	retried := d.run(strings.Replace(scripted("down", `
  steps:
  - {action: goto, value: "`+down.URL+`"}
  - {action: assert, expect: {title: Up}, timeout: 100ms}`), "{scriptRef:", "{retry: {limit: 1, backoff: 1s}, scriptRef:", 1), v1alpha1.PhaseFailed)

	events, pictures := must(os.ReadFile(d.path(failed, trace.EventsFile))), must(os.ReadFile(d.path(failed, trace.PicturesFile)))
	cut := d.twin(failed, "cut", nil)
	start, _, _ := bytes.Cut(events, []byte("Enter the voucher"))
	d.write(d.path(cut, trace.EventsFile), start)
	poisoned := d.twin(failed, "poisoned", func(run *v1alpha1.Run) {
		run.Status.Message, run.Status.Reason, run.Status.Output = hostile, hostile, &v1alpha1.JSON{Raw: must(json.Marshal(hostile))}
	})
	d.write(d.path(poisoned, trace.EventsFile), poison(events))
	d.write(d.path(poisoned, trace.PicturesFile), pictures)
	d.write(d.path(poisoned, "files/page.html"), []byte(hostile))

	d.browse("ended.mjs", map[string]any{
		"hostile": hostile, "passed": passed, "failed": failed, "repaired": repaired, "ambiguous": ambiguous, "retried": retried,
		"cut": cut, "poisoned": poisoned,
		"unstarted": d.twin(failed, "unstarted", func(run *v1alpha1.Run) { run.Status.Reason = v1alpha1.ReasonRunnerLost }),
		"whole":     d.export(failed, trace.Sharing{}), "open": d.export(failed, trace.Sharing{Public: true}), "poisonedFile": d.export(poisoned, trace.Sharing{}),
	})
}

func (d *desk) export(run *v1alpha1.Run, without trace.Sharing) (path string) {
	var file bytes.Buffer
	if err := Export(d.Context(), &file, must(trace.Share(d.Context(), run, must(d.client.Trace(d.Context(), run, 0)), without))); err != nil {
		d.Fatal(err)
	}
	path = filepath.Join(d.TempDir(), "run.html")
	d.write(path, file.Bytes())
	return path
}

// poison adds the kinds of event that a replay lacks to each step, and makes every text hostile but for the pictures' names.
func poison(events []byte) []byte {
	var spoil func(any) any
	spoil = func(value any) any {
		switch value := value.(type) {
		case string:
			return hostile
		case []any:
			for i := range value {
				value[i] = spoil(value[i])
			}
		case map[string]any:
			for name := range value {
				value[name] = spoil(value[name])
			}
		}
		return value
	}
	lacking := map[trace.Kind]any{
		trace.KindModel:  trace.Model{Sent: []string{"x"}, Text: "x", Error: "x", Calls: []trace.ToolCall{{}}},
		trace.KindDialog: trace.Dialog{}, trace.KindQuestion: trace.Question{}, trace.KindChoice: trace.Choice{}, trace.KindNote: trace.Note{},
		trace.KindLive: trace.Live{Holder: "x"}, trace.KindConsole: trace.Console{}, trace.KindStructure: trace.Structure{URL: "x"},
		trace.KindNetwork: trace.Network{Headers: map[string]string{hostile: "x"}},
	}
	var poisoned []byte
	add := func(e trace.Event) {
		if e.Kind != trace.KindPicture && e.Kind != trace.KindStart {
			e.Data = must(json.Marshal(spoil(*trace.DataOf[any](e))))
		} else if start := trace.DataOf[trace.Start](e); e.Kind == trace.KindStart {
			start.URL, start.Prompt, start.Call.Client, start.Secrets = hostile, hostile, hostile, []string{hostile}
			e.Data = must(json.Marshal(start))
		}
		e.Task = hostile
		poisoned = slices.Concat(poisoned, must(json.Marshal(e)), []byte("\n"))
	}
	for line := range bytes.Lines(events) {
		e := *trace.DataOf[trace.Event](trace.Event{Data: line})
		if add(e); e.Kind == trace.KindStep {
			for kind, data := range lacking {
				add(trace.Event{At: e.At, Kind: kind, Attempt: e.Attempt, Step: e.Step, Tab: e.Tab, Redacted: true, Data: must(json.Marshal(data))})
			}
		}
	}
	return poisoned
}

func TestPagesOfRunsUnderWay(t *testing.T) {
	d := newDesk(t)
	shop := site.Serve(t, site.Pages{"/": `<label>Code <input id=code></label> <button onclick="end(code.value)">Pay</button>`})
	paying := func(name, asking string) string {
		return scripted(name, `
  steps:
  - {action: goto, value: "`+shop.URL+`"}`+asking+`
  - {action: click, intent: Pay the bill, target: {role: button, name: Pay}, risk: approval}
  - {action: assert, target: {text: Finished}, expect: {visible: true}}`)
	}
	answered, answeredEnd := d.start(paying("answered", `
  - {action: human, value: Enter the texted code, saveAs: code}
  - {action: fill, target: {label: Code}, value: "{{ code }}"}`))
	denied, deniedEnd := d.start(paying("denied", ""))
	cancelled, cancelledEnd := d.start(paying("cancelled", ""))

	d.browse("underway.mjs", map[string]any{"answered": answered, "denied": denied, "cancelled": cancelled})
	got := []v1alpha1.Phase{answeredEnd().Status.Phase, deniedEnd().Status.Phase, cancelledEnd().Status.Phase}
	if want := []v1alpha1.Phase{v1alpha1.PhaseSucceeded, v1alpha1.PhaseFailed, v1alpha1.PhaseCancelled}; !slices.Equal(got, want) {
		t.Errorf("the Runs ended as %v, not %v", got, want)
	}
	if paid, _ := shop.Take(); !slices.Equal(paid, []string{"482913"}) {
		t.Errorf("the shop was paid with %q, not once with the code", paid)
	}
}
