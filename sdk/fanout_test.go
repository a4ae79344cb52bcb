package sdk_test

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"rote.dev/rote/api/v1alpha1"
	"rote.dev/rote/internal/model/modeltest"
	"rote.dev/rote/sdk"
)

// shop sells to accounts, and notes each purchase and each webhook.
type shop struct {
	client *sdk.Client
	url    string

	mutex  sync.Mutex
	bought []string
	hooks  int
	// trouble has "closed" for an account that cannot buy, and "silent" for one that gets no receipt.
	trouble    map[string]string
	redesigned bool
}

func openShop(tb testing.TB) *shop {
	s := &shop{client: must(sdk.New(sdk.Options{StateDir: tb.TempDir()})), trouble: map[string]string{}}
	server := httptest.NewServer(s)
	s.url = server.URL
	tb.Cleanup(func() { _ = s.client.Close(); server.Close() })
	return s
}

func (s *shop) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	account := r.FormValue("account")
	w.Header().Set("Content-Type", "text/html")
	switch {
	case r.URL.Path == "/hook":
		s.hooks++
	case r.Method == http.MethodPost:
		if s.bought = append(s.bought, account); s.trouble[account] != "silent" {
			fmt.Fprintf(w, "<h1>Receipt for %s</h1>", account)
		}
	case r.URL.Path == "/start" && s.redesigned:
		fmt.Fprintf(w, `<nav><button onclick="location = '/?account=%s'">Proceed</button></nav>`, account)
	case r.URL.Path == "/start":
		fmt.Fprintf(w, `<a href="/?account=%s">Shop</a>`, account)
	case s.trouble[account] == "closed":
		fmt.Fprint(w, "<h1>Closed</h1>")
	default:
		fmt.Fprintf(w, `<h1>Cart of %s</h1><form method=post><button>Buy now</button></form>`, account)
	}
}

// sold returns the purchases since it was last called.
func (s *shop) sold() string {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	bought := slices.Sorted(slices.Values(s.bought))
	s.bought = nil
	return strings.Join(bought, " ")
}

func (s *shop) change(do func()) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	do()
}

func (s *shop) manifests(spec, steps string) *sdk.Manifests {
	return must(sdk.Parse("shop.yaml", strings.ReplaceAll(`
{apiVersion: v1, kind: Secret, metadata: {name: hook, annotations: {rote.dev/origins: "SHOP"}}, stringData: {key: whsec_MDEyMzQ1Njc4OWFiY2RlZjAxMjM0NTY3ODlhYmNkZWY=}}
---
{apiVersion: rote.dev/v1alpha1, kind: Script, metadata: {name: shop}, spec: {steps: [`+steps+`]}}
---
{apiVersion: rote.dev/v1alpha1, kind: Automation, metadata: {name: shop}, spec: {url: "SHOP", scriptRef: {name: shop}, `+spec+`}}`, "SHOP", s.url)))
}

const (
	readCart = `{action: goto, value: "SHOP/?account={{ item.name }}"}, {action: extract, target: {role: heading}, saveAs: title}`
	buy      = readCart + `, {action: assert, that: "title != 'Closed'"},
  {action: click, target: {role: button, name: Buy now}, risk: approval ONCE},
  {action: assert, target: {text: "Receipt for {{ item.name }}"}, expect: {visible: true}, timeout: 2s}`
)

// table runs a Request, and checks each item's reason, outcome or phase.
func (s *shop) table(t *testing.T, req sdk.Request, want string) *v1alpha1.Run {
	t.Helper()
	run := must(s.client.Run(t.Context(), req))
	var got []string
	for _, item := range must(s.client.Items(t.Context(), run)) {
		if word := string(item.Reason) + item.Outcome; word != "" {
			got = append(got, item.Item+":"+word)
		} else {
			got = append(got, item.Item+":"+string(item.Phase))
		}
	}
	if strings.Join(got, " ") != want {
		t.Fatalf("got %v, want %s: %s", got, want, run.Status.Message)
	}
	return run
}

func (s *shop) wantSold(t *testing.T, want string) {
	t.Helper()
	if got := s.sold(); got != want {
		t.Fatalf("sold to %q, want %q", got, want)
	}
}

func TestAFanOutBuysAtMostOnceForEachItem(t *testing.T) {
	s := openShop(t)
	s.trouble = map[string]string{"b": "closed", "c": "silent"}
	m := s.manifests(`policy: {approval: Allow, recovery: None}, forEach: {items: [a, b, c]}, webhook: {url: "SHOP/hook", signingSecretRef: {name: hook, key: key}}`, strings.Replace(buy, "ONCE", "", 1))
	m.Runs = must(sdk.Parse("run.yaml", `{apiVersion: rote.dev/v1alpha1, kind: Run, metadata: {name: march}, spec: {automationRef: {name: shop}}}`)).Runs

	first := s.table(t, sdk.Request{Manifests: m}, "a:Succeeded b:AssertionFailed c:OutcomeUnknown")
	s.wantSold(t, "a c")
	s.change(func() {
		if clear(s.trouble); s.hooks != 1 || first.Status.Items.Summary != "1/3, 2 failed" {
			t.Errorf("%d webhooks, and %+v", s.hooks, first.Status.Items)
		}
	})
	second := s.table(t, sdk.Request{Manifests: m, RetryOf: first}, "a:Succeeded b:Succeeded c:OutcomeUnknown")
	s.wantSold(t, "b")
	// Neither a second retry of the first Run, nor one that is made again under its name, buys anything.
	s.table(t, sdk.Request{Manifests: m, RetryOf: first}, "a:Succeeded b:AlreadyDone c:OutcomeUnknown")
	s.table(t, sdk.Request{Manifests: m}, "a:AlreadyDone b:AlreadyDone c:OutcomeUnknown")
	s.wantSold(t, "")
	s.table(t, sdk.Request{Manifests: m, RetryOf: second, Force: true}, "a:Succeeded b:Succeeded c:Succeeded")
	s.wantSold(t, "c")
}

func TestOnceAndPreviousFollowTheItem(t *testing.T) {
	s := openShop(t)
	steps := strings.Replace(buy, "ONCE", ", once: march", 1)
	steps = strings.Replace(steps, "title != 'Closed'", "previous == null || previous.title == title", 1)
	var asking, overlaps atomic.Int32
	ask := func(_ context.Context, question sdk.Question) (sdk.Answer, error) {
		defer asking.Add(-1)
		if asking.Add(1) > 1 || question.Message[1] != ':' {
			overlaps.Add(1)
		}
		_, err := s.client.Runs(t.Context())
		return sdk.Answer{Approve: true}, err
	}
	s.table(t, sdk.Request{Manifests: s.manifests(`forEach: {items: [a, b]}`, steps), DryRun: true}, "a:DryRun b:DryRun")
	s.table(t, sdk.Request{Manifests: s.manifests(`forEach: {items: [a, b]}`, steps), Ask: ask}, "a:Succeeded b:Succeeded")
	s.table(t, sdk.Request{Manifests: s.manifests(`forEach: {items: [c, b, a]}`, steps), Ask: ask}, "c:Succeeded b:AlreadyDone a:AlreadyDone")
	if one := must(s.client.Run(t.Context(), sdk.Request{Manifests: s.manifests(`forEach: {items: [c, d]}`, steps), Item: "c"})); one.Status.Outcome != v1alpha1.OutcomeAlreadyDone || overlaps.Load() > 0 {
		t.Errorf("the one item ended as %+v, after %d questions out of turn or with no item", one.Status, overlaps.Load())
	}
	s.wantSold(t, "a b c")
}

func TestCancellingAParentCancelsItsChildren(t *testing.T) {
	s := openShop(t)
	var parent *v1alpha1.Run
	run := s.table(t, sdk.Request{
		Manifests: s.manifests(`forEach: {items: [a, b, c], parallelism: 2}`, strings.Replace(buy, "ONCE", "", 1)), Wait: true,
		Started: func(run *v1alpha1.Run) { parent = run },
		Counts: func(counts v1alpha1.ItemCounts) {
			if counts.Waiting == 2 {
				_ = s.client.Cancel(t.Context(), parent)
			}
		},
	}, "a:Cancelled b:Cancelled c:NotStarted")
	if s.wantSold(t, ""); run.Status.Phase != v1alpha1.PhaseCancelled {
		t.Errorf("it ended as %+v", run.Status)
	}
}

const everyone = "ann:Succeeded bob:Succeeded cyd:Succeeded"

func modelOf(server *modeltest.Server) string {
	return `model: {provider: openai, name: m, baseURL: "` + server.Model("openai").BaseURL + `"}`
}

func TestOneExplorationServesAllItems(t *testing.T) {
	s := openShop(t)
	model := modeltest.Serve(t, func(r modeltest.Request) modeltest.Reply {
		if r.Has("Cart of") {
			return modeltest.Finish(modeltest.Step{Action: "assert", Ref: r.Ref("Buy now"), Value: "Buy now"})
		}
		return modeltest.Act(modeltest.Step{Action: "click", Ref: r.Ref("Shop")})
	})
	m := must(sdk.Parse("shop.yaml", `{apiVersion: rote.dev/v1alpha1, kind: Automation, metadata: {name: shop}, spec: {
  url: "`+s.url+`/start?account={{ item.name }}", prompt: Open the cart., forEach: {items: [ann, bob, cyd]}, `+modelOf(model)+`}}`))
	for i, again := range []bool{false, true} {
		if run := s.table(t, sdk.Request{Manifests: m, Explore: again}, everyone); run.Status.Usage.ModelCalls != 2 || len(model.Requests()) != 2*(i+1) {
			t.Fatalf("exploring took %d calls, and the parent shows %+v", len(model.Requests()), run.Status.Usage)
		}
	}
}

func TestOneRepairServesAllItems(t *testing.T) {
	s := openShop(t)
	s.redesigned = true
	model := modeltest.Serve(t, func(r modeltest.Request) modeltest.Reply {
		return modeltest.Use("answer", map[string]any{"ref": r.Ref("Proceed"), "why": "it leads to the cart"})
	})
	m := s.manifests(`budget: {modelCalls: 1}, policy: {recovery: Model}, forEach: {items: [ann, bob, cyd]}, `+modelOf(model), `
  {action: goto, value: "SHOP/start?account={{ item.name }}"}, {action: click, target: {role: link, name: Shop}, timeout: 3s},
  {action: assert, target: {text: "Cart of {{ item.name }}"}, expect: {visible: true}}`)
	if run := s.table(t, sdk.Request{Manifests: m}, everyone); run.Status.Recoveries.Model != 1 || len(model.Requests()) != 1 {
		t.Fatalf("%d calls, and the parent shows %+v", len(model.Requests()), run.Status.Recoveries)
	}
}

func TestParallelItemsShareOneBudget(t *testing.T) {
	s := openShop(t)
	model := modeltest.Serve(t, modeltest.Always(modeltest.Reply{Text: "fine"}))
	run := s.table(t, sdk.Request{Manifests: s.manifests(
		`budget: {modelCalls: 3}, forEach: {items: [a, b, c, d, e], parallelism: 5}, `+modelOf(model),
		readCart+`, {action: ask, value: "Is {{ title }} polite?", saveAs: answer}`)}, "a:Succeeded b:Succeeded c:Succeeded d:NotStarted e:NotStarted")
	if run.Status.Reason != v1alpha1.ReasonBudgetExceeded || len(model.Requests()) != 3 {
		t.Errorf("%d calls, and %+v", len(model.Requests()), run.Status)
	}
}

func BenchmarkFanOut(b *testing.B) {
	for _, items := range []int{30, 300} {
		b.Run(fmt.Sprint(items), func(b *testing.B) {
			s, names := openShop(b), make([]string, items)
			for i := range names {
				names[i] = fmt.Sprint("account-", i)
			}
			m := s.manifests(`policy: {approval: Allow}, forEach: {items: [`+strings.Join(names, ", ")+`]}`, strings.Replace(buy, "ONCE", "", 1))
			for b.Loop() {
				if run := must(s.client.Run(b.Context(), sdk.Request{Manifests: m})); run.Status.Phase != v1alpha1.PhaseSucceeded {
					b.Fatal(run.Status.Message)
				}
			}
			b.ReportMetric(float64(b.N*items)/b.Elapsed().Seconds(), "items/s")
		})
	}
}

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}
