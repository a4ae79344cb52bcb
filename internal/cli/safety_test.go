//go:build unix

package cli

import (
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"

	"rote.dev/rote/api/v1alpha1"
	"rote.dev/rote/internal/model/modeltest"
)

const textedCode = "heron-481516"

func TestATerminalIsAsked(t *testing.T) {
	d := newDesk(t)
	d.automate("", buy)

	d.closed.Store(true)
	p := d.atTerminal("rote run -f shop.yaml -o json").shows("replaying").types("y\ry\ry").shows("y\r\n")
	d.closed.Store(false)
	p.shows("[y/N]").types("\r").exits(1, "ApprovalDenied")
	d.atTerminal("rote run -f shop.yaml").shows("[y/N]").types("y\x03").exits(1, "Cancelled")
	d.ordered(0)

	p = d.atTerminal("rote run -f shop.yaml -o json").shows("[y/N]")
	picture := pathOf(d.waiting(true).Status.Waiting.Screenshot)
	must(os.Stat(picture))
	if run := p.types("y\r").exits(0, `button "Place order"`, picture).printedRun(); run.Status.Waiting != nil || run.Status.Runner != nil {
		t.Errorf("got %+v", run.Status)
	}
	d.ordered(1)
}

func (d *desk) keepsNoCode() {
	d.Helper()
	must(0, filepath.WalkDir(d.dir, func(path string, _ fs.DirEntry, _ error) error {
		if text, _ := os.ReadFile(path); strings.Contains(string(text), textedCode) {
			d.Errorf("%s holds the answer", path)
		}
		return nil
	}))
}

func TestApproveAnswersNoHumanStepAndOverridesNoDeny(t *testing.T) {
	d := newDesk(t)
	d.automate("policy: {approval: Deny}", buy)
	d.start("rote run -f shop.yaml --approve").exits(1, "ApprovalDenied")
	d.automate("", askCode)
	d.start("rote run -f shop.yaml --approve").exits(1, "AnswerRequired")
	d.ordered(0)

	d.atTerminal("rote run -f shop.yaml --approve -o json").shows("Answer (hidden").types(textedCode + "\r").exits(0).hidesCode()
	if d.keepsNoCode(); d.code.Load() != textedCode {
		t.Errorf("the shop got %q", d.code.Load())
	}
}

func TestAnotherProcessAnswers(t *testing.T) {
	d := newDesk(t)
	d.automate("", askCode)
	p := d.start("rote run -f shop.yaml --wait")
	first := d.waiting(false).Status.Waiting.ID
	d.start("rote approve sh --id "+first).exits(2, "use rote answer")
	d.start("rote answer sh " + textedCode).exits(2).hidesCode()
	d.pipe(strings.Repeat("x", 1025), "rote answer sh").exits(2, "at most 1024")
	d.start("rote retry sh -f shop.yaml").exits(2, "has not ended")

	// While the Run's process is stopped, the answer lies in the folder.
	p.signal(syscall.SIGSTOP)
	d.pipe(textedCode+"\n", "rote answer sh").exits(0, "Enter the texted code")
	d.keepsNoCode()
	d.start("rote deny sh").exits(2, "answered already")
	p.signal(syscall.SIGCONT)

	second := d.waiting(true).Status.Waiting.ID
	d.start("rote approve sh").exits(2, "Place order", "--id "+second)
	d.start("rote approve sh --id "+first).exits(2, "does not wait on")
	d.start("rote approve sh --id=").exits(2, "--id is empty")
	d.pipe("y", "rote answer sh").exits(2, "use rote approve")
	d.atTerminal("rote approve sh").shows("[y/N]").types("n\r").exits(1, "goes on waiting")
	d.ordered(0)
	d.atTerminal("rote approve sh").shows("[y/N]").types("y\r").exits(0, "approved")
	p.exits(0, "Waiting for rote approve")
	if d.ordered(1); d.code.Load() != textedCode {
		t.Errorf("the shop got %q", d.code.Load())
	}
	d.start("rote cancel sh").exits(2, "ended already")
	d.start("rote cancel other").exits(2, `no Run "other"`)

	d.automate("", buy)
	p = d.atTerminal("rote run -f shop.yaml").shows("[y/N]")
	d.start("rote deny sh").exits(2, "any of 2 Runs")
	d.start("rote deny " + d.latest().Name).exits(0)
	p.exits(1, "ApprovalDenied")

	p = d.atTerminal("rote run -f shop.yaml").shows("[y/N]")
	d.start("rote cancel "+d.latest().Name).exits(0, ": Cancelled")
	p.exits(1, "Cancelled")
	d.ordered(1)
}

func TestAKilledRunIsNeverRepeated(t *testing.T) {
	d := newDesk(t)
	d.automate("", buyOnce)
	p := d.start("rote run -f shop.yaml --wait")
	d.waiting(true)
	p.signal(os.Kill).exits(-1)
	if status := d.latest().Status; status.Reason != v1alpha1.ReasonRunnerLost || status.Waiting != nil {
		t.Fatalf("killed before the commit, the Run reads %+v", status)
	}

	d.silent.Store(true)
	p = d.start("rote run -f shop.yaml --approve")
	d.until("the order", func() bool { return d.orders.Load() == 1 })
	killed := d.latest()
	p.signal(os.Kill).exits(-1)
	d.silent.Store(false)
	d.start("rote run -f shop.yaml --approve").exits(1, "OutcomeUnknown", killed.Name)
	if text := must(os.ReadFile(filepath.Join(d.dir, "rote/runs/default/shop", string(killed.UID), "run.json"))); !strings.Contains(string(text), `"reason": "OutcomeUnknown"`) {
		t.Errorf("killed after the commit, the Run reads %s", text)
	}
	d.start("rote retry "+killed.Name+" -f shop.yaml --approve").exits(2, "--force")
	d.start("rote retry "+killed.Name+" --force").exits(2, "with -f")
	d.ordered(1)

	d.start("rote retry " + killed.Name + " -f shop.yaml --approve --force").exits(0)
	d.start("rote run -f shop.yaml --approve").exits(0, "AlreadyDone")
	d.ordered(2)
	if left := must(os.ReadDir(filepath.Join(d.dir, "rote/live"))); len(left) > 0 {
		t.Errorf("left behind: %v", left)
	}
}

func TestCancellingPastAnOrderLeavesItUnknown(t *testing.T) {
	d := newDesk(t)
	d.automate("retry: {limit: 2, backoff: 1ms}", buy)
	d.silent.Store(true)
	p := d.start("rote run -f shop.yaml --approve")
	d.until("the order", func() bool { return d.orders.Load() == 1 })
	d.start("rote cancel shop").exits(0, "OutcomeUnknown")
	p.exits(1, "OutcomeUnknown")
	d.ordered(1)
}

func TestRetries(t *testing.T) {
	d := newDesk(t)
	d.automate("retry: {limit: 2, backoff: 1ms}, inputs: [{name: note, value: a}]", buy)
	d.outages.Store(2)
	if run := d.start("rote run -f shop.yaml --approve -o json").exits(0, "attempt 2 ended with SiteUnavailable").printedRun(); run.Status.Retries != 2 {
		t.Errorf("got %+v", run.Status)
	}
	d.outages.Store(3)
	failed := d.start("rote run -f shop.yaml --approve --input note=b -o json").exits(1, "Failed (SiteUnavailable)").printedRun()
	d.start("rote retry "+failed.Name+" -f shop.yaml --input note=c").exits(2, "keeps the inputs")
	d.start("rote retry "+failed.Name+" -f shop.yaml --approve -o yaml").exits(0, "value: b")
	d.start("rote retry "+failed.Name+" -f shop.yaml --approve").exits(0, "AlreadyDone")
	d.ordered(2)

	d.automate("retry: {limit: 1, backoff: 1h}", buy)
	d.outages.Store(1)
	p := d.atTerminal("rote run -f shop.yaml").shows("Trying again in")
	if status := d.latest().Status; status.Phase != v1alpha1.PhasePending || status.RetryTime == nil {
		t.Errorf("between attempts the Run reads %+v", status)
	}
	p.types("\x03").exits(1, "Cancelled")
}

func TestUsageAddsUpOverAttempts(t *testing.T) {
	d := newDesk(t)
	var calls atomic.Int64
	explorer := modeltest.New(func(r modeltest.Request) modeltest.Reply {
		return modeltest.Act(modeltest.Step{Action: "fill", Ref: r.Ref("Code"), Value: "1"})
	})
	// Each attempt has one call answered, and the next refused.
	model := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if calls.Add(1)%2 == 0 {
			http.Error(w, "{}", http.StatusUnauthorized)
			return
		}
		explorer.ServeHTTP(w, r)
	}))
	defer model.Close()
	d.env = append(d.env, "ROTE_MODEL=openai/m", "OPENAI_API_KEY=test-key", "OPENAI_BASE_URL="+model.URL)
	spent := func(retry string) int64 {
		d.write("prompt.yaml", `{apiVersion: rote.dev/v1alpha1, kind: Automation, metadata: {name: shop}, spec: {url: "`+d.shop+`", prompt: Look, retry: `+retry+`}}`)
		return d.start("rote run -f prompt.yaml -o json").exits(1, "ModelUnavailable").printedRun().Status.Usage.ModelCalls
	}
	if one, three := spent("{limit: 0}"), spent("{limit: 2, backoff: 1ms}"); one == 0 || three != 3*one {
		t.Errorf("one attempt made %d calls, and three made %d", one, three)
	}
}

func TestARunsOwnDryRunAndCancel(t *testing.T) {
	d := newDesk(t)
	d.automate("", buy)
	const run = `{apiVersion: rote.dev/v1alpha1, kind: Run, metadata: {name: mine}, spec: {automationRef: {name: shop}, `
	d.pipe(run+"cancel: true}}", "rote run -f shop.yaml -f - --approve").exits(1, "Cancelled")
	if d.visits.Load() != 0 {
		t.Error("a cancelled Run opened the page")
	}
	d.pipe(run+"dryRun: true}}", "rote run -f shop.yaml -f - --approve").exits(0, "DryRun")
	d.start("rote cancel mine").exits(2, "as Succeeded")
	d.ordered(0)
}
