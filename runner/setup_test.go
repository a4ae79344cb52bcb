package runner_test

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/yaml"

	"rote.dev/rote/api/v1alpha1"
	"rote.dev/rote/internal/blob"
	"rote.dev/rote/internal/browser"
	"rote.dev/rote/internal/ledger"
	"rote.dev/rote/internal/origin"
	"rote.dev/rote/internal/protocol"
	"rote.dev/rote/internal/script"
	"rote.dev/rote/internal/secret"
	"rote.dev/rote/runner"
	"rote.dev/rote/test/site"
)

var chrome *browser.Chrome

func TestMain(m *testing.M) {
	var err error
	if chrome, err = browser.Launch(context.Background(), browser.Options{}); err != nil {
		fmt.Fprintf(os.Stderr, "%s\nThese tests need Chrome; run them with `make test`.\n", err)
		os.Exit(1)
	}
	code := m.Run()
	_ = chrome.Close()
	os.Exit(code)
}

// flow is a Script, the site that it runs on, and what must come of it.
type flow struct {
	name string
	// page is the page at /, where the Script starts.
	page  string
	pages site.Pages
	// steps is a YAML list that follows the first goto, and rest the Script's other fields.
	steps, rest string
	inputs      map[string]any
	secrets     map[string]string
	work        func(*protocol.Work, *site.Site)
	answer      func(context.Context, *site.Site, protocol.Question) (protocol.Answer, error)

	log    []string
	reason v1alpha1.Reason
	// message is a pattern for the failure's message.
	message string
	files   map[string]string
	output  string
	check   func(*testing.T, *host)
}

// finished is the step that ends most flows.
const finished = "\n- {action: assert, target: {text: Finished}, expect: {visible: true}}"

func click(name string) string {
	return fmt.Sprintf("\n- {action: click, target: {role: button, name: %q}}", name)
}

// host keeps what a runner hands in.
type host struct {
	mu        sync.Mutex
	calls     []string
	progress  []protocol.Progress
	artifacts map[string]string
	uploadErr error
	result    protocol.Result

	ledger    ledger.Ledger
	turn      protocol.Turn
	commits   []protocol.Commit
	questions []protocol.Question
	// answer stands for the person. Without it there is none.
	answer func(context.Context, protocol.Question) (protocol.Answer, error)
}

func newHost(t *testing.T) *host {
	folder, err := blob.NewFolder(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	return &host{ledger: ledger.For(folder, &v1alpha1.Run{ObjectMeta: metav1.ObjectMeta{Name: "first"}})}
}

func (h *host) Commit(ctx context.Context, commit protocol.Commit) (protocol.Standing, error) {
	if h.commits = append(h.commits, commit); commit.Key == "" {
		return protocol.Standing{}, nil
	}
	return h.ledger.Begin(ctx, commit)
}

func (h *host) Recall(ctx context.Context, key string) (protocol.Standing, error) {
	return h.ledger.Recall(ctx, key)
}

func (h *host) Remember(ctx context.Context, keys []string) error {
	return h.ledger.Remember(ctx, keys)
}

func (h *host) Ask(ctx context.Context, question protocol.Question) (protocol.Answer, error) {
	if h.questions = append(h.questions, question); h.answer == nil {
		return protocol.Answer{}, protocol.ErrNoOneToAsk
	}
	return h.answer(ctx, question)
}

func (h *host) Report(p protocol.Progress) { h.progress = append(h.progress, p) }

func (h *host) Record(context.Context, protocol.Result) error {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.calls = append(h.calls, "record")
	return nil
}

func (h *host) Upload(_ context.Context, name string, body io.ReadSeeker, _ int64) error {
	content, err := io.ReadAll(io.LimitReader(body, 16<<20))
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.artifacts == nil {
		h.artifacts = map[string]string{}
	}
	if h.artifacts[name] = string(content); !strings.HasPrefix(name, "attempts/") {
		h.calls = append(h.calls, "upload")
	}
	if h.uploadErr != nil {
		return h.uploadErr
	}
	return err
}

func (f flow) serve(t *testing.T) (*site.Site, protocol.Work) {
	t.Helper()
	pages := site.Pages{"/": f.page}
	for path, page := range f.pages {
		pages[path] = page
	}
	s := site.Serve(t, pages)
	spec := &v1alpha1.ScriptSpec{}
	text := "steps:\n- {action: goto, value: $SITE/}\n" + f.steps + "\n" + f.rest
	if err := yaml.UnmarshalStrict([]byte(s.Expand(text)), spec); err != nil {
		t.Fatal(err)
	}
	work := protocol.Work{
		Version: protocol.Version, Mode: v1alpha1.ModeReplay, Script: spec, Inputs: map[string]json.RawMessage{},
		Allowed: origin.Set{Sites: []string{origin.Site(s.URL)}}, Approval: v1alpha1.ApprovalAllow, Timeout: 2 * time.Minute, WaitTimeout: time.Minute,
	}
	for name, value := range f.inputs {
		work.Inputs[name], _ = json.Marshal(value)
		spec.Inputs = append(spec.Inputs, v1alpha1.ScriptInput{Name: name})
	}
	for name, text := range f.secrets {
		work.Secrets = append(work.Secrets, secret.Value{Name: name, Text: text, Origins: origin.Set{Origins: []string{s.URL}}})
		spec.Inputs = append(spec.Inputs, v1alpha1.ScriptInput{Name: name, Secret: true})
	}
	if errs := script.Validate(spec); len(errs) > 0 {
		t.Fatal(errs.ToAggregate())
	}
	if f.work != nil {
		f.work(&work, s)
	}
	return s, work
}

func (h *host) run(ctx context.Context, work protocol.Work) {
	h.result = runner.Run(ctx, work, h, runner.WithChrome(func(context.Context) (*browser.Chrome, error) { return chrome, nil }))
}

func runFlows(t *testing.T, flows ...flow) {
	t.Helper()
	t.Parallel()
	for _, f := range flows {
		t.Run(f.name, func(t *testing.T) {
			t.Parallel()
			s, work := f.serve(t)
			h := newHost(t)
			if f.answer != nil {
				h.answer = func(ctx context.Context, q protocol.Question) (protocol.Answer, error) { return f.answer(ctx, s, q) }
			}
			h.run(t.Context(), work)
			f.verify(t, s, h)
		})
	}
}

func (f flow) verify(t *testing.T, s *site.Site, h *host) {
	t.Helper()
	got := protocol.Failure{}
	if h.result.Failure != nil {
		got = *h.result.Failure
	}
	if got.Reason != f.reason || !regexp.MustCompile(f.message).MatchString(got.Message) {
		t.Errorf("ended with %q %s\nwant %q with a message like %s", got.Reason, got.Message, f.reason, f.message)
	}
	if log, _ := s.Take(); !slices.Equal(log, f.log) {
		t.Errorf("the site logged %q, want %q", log, f.log)
	}
	if len(h.result.Files) != len(f.files) {
		t.Errorf("downloaded %v, want %d files", h.result.Files, len(f.files))
	}
	for name, want := range f.files {
		if got, ok := h.artifacts[protocol.FilesFolder+name]; !ok || got != want {
			t.Errorf("%s holds %q, want %q; the files are %v", name, got, want, h.result.Files)
		}
	}
	if f.output != "" {
		var got, want any
		_ = yaml.Unmarshal([]byte(h.artifacts[protocol.OutputFile]), &got)
		if err := yaml.Unmarshal([]byte(f.output), &want); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("the output is %s, want %s (%v)", h.artifacts[protocol.OutputFile], f.output, err)
		}
	}
	everything := strings.ToLower(fmt.Sprint(got.Message, h.progress, h.artifacts))
	for name, text := range f.secrets {
		for _, word := range regexp.MustCompile(`\w{8,}`).FindAllString(strings.ToLower(text), -1) {
			if strings.Contains(everything, word) {
				t.Errorf("the secret %s is in what the runner handed in", name)
			}
		}
	}
	if f.check != nil {
		f.check(t, h)
	}
	if t.Failed() && testing.Verbose() {
		t.Log(h.artifacts[protocol.TraceFile])
	}
}

func (h *host) Turn(context.Context) (protocol.Turn, error) { return h.turn, nil }
