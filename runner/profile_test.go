package runner_test

import (
	"context"
	"slices"
	"strings"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"rote.dev/rote/api/v1alpha1"
	"rote.dev/rote/internal/blob"
	"rote.dev/rote/internal/browser"
	"rote.dev/rote/internal/protocol"
	"rote.dev/rote/internal/signin"
	"rote.dev/rote/internal/totp"
	"rote.dev/rote/runner"
	"rote.dev/rote/test/site"
)

// keeper is a host with a vault.
type keeper struct {
	*host
	vault *signin.Vault
}

func (k keeper) SignIn(ctx context.Context, call protocol.SignInCall) (protocol.SignInAnswer, error) {
	return k.vault.Serve(ctx, "", call, time.Now())
}

func newKeeper(t *testing.T) keeper {
	t.Parallel()
	folder, err := blob.NewFolder(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	vault, err := signin.Open(folder, signin.NewKey())
	if err != nil {
		t.Fatal(err)
	}
	return keeper{vault: vault}
}

// play runs a flow's Work once more, and checks it.
func (k keeper) play(t *testing.T, f flow, s *site.Site, work protocol.Work) {
	t.Helper()
	k.host, work.Account.ProfileKey = newHost(t), "main"
	if err := k.vault.Prepare(t.Context(), &work); err != nil {
		t.Fatal(err)
	}
	k.result = runner.Run(t.Context(), work, k, runner.WithChrome(func(context.Context) (*browser.Chrome, error) { return chrome, nil }))
	f.verify(t, s, k.host)
}

func TestAProfileHasEveryKindOfCookieAndLocalStorage(t *testing.T) {
	k := newKeeper(t)
	const token = "kestrel-Marzipan-7731"
	f := flow{
		pages: site.Pages{"/other": `<script>log('other: ' + localStorage.n); localStorage.n = 1</script><body onload="end()">`},
		page: `<body><script>
			log(document.cookie.split('; ').sort().join() + ' ' + localStorage.token?.length); document.body.append(localStorage.token ?? '');
			for (const c of ['a=1', 'b=2; Max-Age=999', 'c=3; Secure; SameSite=None; Partitioned']) document.cookie = c;
			localStorage.token = '` + token + `'</script>`,
		steps: "- {action: goto, value: $OTHER/other}" + finished,
		work:  func(w *protocol.Work, s *site.Site) { w.Allowed.Origins = []string{s.Other} },
		log:   []string{" undefined", "other: undefined"},
	}
	s, work := f.serve(t)
	k.play(t, f, s, work)
	f.log, f.secrets = []string{"a=1,b=2,c=3 21", "other: 1"}, map[string]string{"token": token}
	k.play(t, f, s, work)
}

const signInPage = `<body><script>
	if (localStorage.in) document.write('<button onclick="end(1)">Invoices</button>');
	else document.write('<label>Password <input type=password></label><button onclick="localStorage.in = 1; log(0); location.reload()">NAME</button>')</script>`

func signInFlow(button, more string) flow {
	return flow{
		page: strings.Replace(signInPage, "NAME", button, 1), secrets: map[string]string{"password": "heron-Quillfeather"}, log: []string{"0", "1"},
		steps: `- {action: fill, target: {label: Password}, value: "{{ password }}", timeout: 3s}
- {action: click, target: {role: button, name: ` + button + `}` + more + `}` + click("Invoices") + finished,
	}
}

func TestOnlyASignInIsSkipped(t *testing.T) {
	for name, c := range map[string]struct {
		button, more string
		reason       v1alpha1.Reason
		log          []string
	}{
		"a sign-in":         {button: "Sign in", log: []string{"1"}},
		"a stated approval": {button: "Sign in", more: ", risk: approval", reason: v1alpha1.ReasonTargetNotFound},
		"a worded approval": {button: "Pay now", reason: v1alpha1.ReasonTargetNotFound},
	} {
		t.Run(name, func(t *testing.T) {
			k, f := newKeeper(t), signInFlow(c.button, c.more)
			s, work := f.serve(t)
			k.play(t, f, s, work)
			f.reason, f.log = c.reason, c.log
			k.play(t, f, s, work)
		})
	}
}

func TestAStepOfTheJobIsNotSkippedWithTheSignIn(t *testing.T) {
	k, f := newKeeper(t), signInFlow("Sign in", "")
	s, work := f.serve(t)
	k.play(t, f, s, work)
	soldOut := v1alpha1.Step{Action: v1alpha1.ActionClick, Target: &v1alpha1.Target{Locator: v1alpha1.Locator{Text: "Add to basket"}}, Timeout: &metav1.Duration{Duration: time.Second}}
	work.Script.Steps = slices.Insert(work.Script.Steps, 1, soldOut)
	f.reason, f.log, f.message = v1alpha1.ReasonTargetNotFound, nil, "Add to basket"
	k.play(t, f, s, work)
}

func TestBehindASkippedSignInItIsTheChangedStepThatFails(t *testing.T) {
	k, f := newKeeper(t), signInFlow("Sign in", "")
	f.steps = strings.Replace(f.steps, `"Invoices"}`, `"Invoices"}, timeout: 3s`, 1)
	s, work := f.serve(t)
	k.play(t, f, s, work)
	s.Set("/", "<h1>Billing</h1>")
	f.reason, f.message, f.log = v1alpha1.ReasonTargetNotFound, "^step 4", nil
	k.play(t, f, s, work)
}

func TestACodeGoesIntoSplitBoxes(t *testing.T) {
	k := newKeeper(t)
	seed := totp.Seed{Key: []byte("0123456789"), Digits: 6, Period: 30 * time.Second}
	f := flow{
		page: `<fieldset><legend>Code</legend>` + strings.Repeat(`<input maxlength=1 inputmode=numeric size=1>`, 6) + `</fieldset>
			<button onclick="fetch('/verify?code=' + [...document.querySelectorAll('input')].map(i => i.value).join('')).then(() => end())">Verify</button>`,
		pages: site.Pages{"/verify": func(c *site.Call) {
			now, _, _ := seed.At(time.Now())
			before, _, _ := seed.At(time.Now().Add(-seed.Period))
			if slices.Contains([]string{now, before}, c.Param("code")) {
				c.Log("right")
			}
		}},
		steps:   `- {action: fill, target: {role: textbox, nth: 0}, value: "{{ code }}"}` + click("Verify") + finished,
		secrets: map[string]string{"code": "placeholder"}, log: []string{"right"},
		work: func(w *protocol.Work, _ *site.Site) { w.Account.Seeds = map[string]totp.Seed{"code": seed} },
	}
	s, work := f.serve(t)
	k.play(t, f, s, work)
}

func TestARefusalInWordsAloneCounts(t *testing.T) {
	k := newKeeper(t)
	f := flow{
		page:  `<form method=post action=/login><label>Password <input type=password></label><button>Sign in</button></form>`,
		pages: site.Pages{"/login": "<p>Wrong password.</p>"}, secrets: map[string]string{"password": "heron-Quillfeather"},
		steps: `- {action: fill, target: {label: Password}, value: "{{ password }}"}` + click("Sign in") + `
- {action: assert, target: {text: Finished}, expect: {visible: true}, timeout: 1s}`,
		reason: v1alpha1.ReasonPasswordRefused,
	}
	s, work := f.serve(t)
	k.play(t, f, s, work)
}
