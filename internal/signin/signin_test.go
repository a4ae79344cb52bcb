package signin

import (
	"encoding/json"
	"errors"
	"os"
	"strings"
	"testing"
	"time"

	"rote.dev/rote/internal/blob"
	"rote.dev/rote/internal/origin"
	"rote.dev/rote/internal/protocol"
	"rote.dev/rote/internal/secret"
	"rote.dev/rote/internal/totp"
)

type rig struct {
	*testing.T
	folder *blob.Folder
	vault  *Vault
}

func newRig(t *testing.T) rig {
	folder, err := blob.NewFolder(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	vault, err := Open(folder, NewKey())
	if err != nil {
		t.Fatal(err)
	}
	return rig{t, folder, vault}
}

func (r rig) prepare(uid string, change func(*protocol.Work)) (*protocol.Work, error) {
	work := &protocol.Work{
		Run: protocol.RunID{Namespace: "a", Automation: "invoices", Name: uid, UID: uid}, Allowed: origin.Set{Sites: []string{"portal.test"}},
		Secrets: []secret.Value{{Name: "password", Text: "shared"}}, Inputs: map[string]json.RawMessage{"user": []byte(`"ann"`), "month": []byte(`1`)},
		Account: protocol.Account{ProfileKey: "ann", Seeds: map[string]totp.Seed{"code": {Key: []byte("0123456789"), Digits: 6, Period: 30 * time.Second}}},
	}
	if change != nil {
		change(work)
	}
	return work, r.vault.Prepare(r.Context(), work)
}

func (r rig) call(uid string, call protocol.SignInCall, second int64) protocol.SignInAnswer {
	r.Helper()
	work, err := r.prepare(uid, nil)
	if err != nil {
		r.Fatal(err)
	}
	call.Ticket = work.SignIn.Ticket
	answer, err := r.vault.Serve(r.Context(), uid, call, time.Unix(second, 0))
	if err != nil {
		r.Fatal(err)
	}
	return answer
}

func TestACodeIsNeitherOldNorUsed(t *testing.T) {
	r := newRig(t)
	for _, c := range []struct{ at, wait int64 }{{26, 4}, {30, 0}, {31, 29}, {85, 0}} {
		if got := r.call("a", protocol.SignInCall{Code: "code"}, c.at); got.Wait != time.Duration(c.wait)*time.Second || (got.Code == "") != (c.wait > 0) {
			t.Errorf("at %d s: got %+v, want a wait of %d s", c.at, got, c.wait)
		}
	}
}

func TestOneRunAtATimeTriesANewPassword(t *testing.T) {
	r := newRig(t)
	for i, c := range []struct {
		uid   string
		news  protocol.PasswordNews
		at    int64
		waits bool
	}{
		{"a", protocol.PasswordDue, 0, false}, {"a", protocol.PasswordDue, 1, false}, {"b", protocol.PasswordDue, 1, true},
		{"a", protocol.PasswordUnjudged, 2, false}, {"b", protocol.PasswordDue, 2, false}, {"c", protocol.PasswordDue, 50, true},
		// b was lost.
		{"c", protocol.PasswordDue, 130, false}, {"d", protocol.PasswordDue, 130, true},
		{"c", protocol.PasswordAccepted, 131, false}, {"d", protocol.PasswordDue, 131, false}, {"e", protocol.PasswordDue, 131, false},
	} {
		if got := r.call(c.uid, protocol.SignInCall{Password: c.news}, c.at); (got.Wait > 0) != c.waits || got.Refusal != nil {
			t.Errorf("call %d: got %+v", i, got)
		}
	}
}

func TestARefusalIsOfOneAccount(t *testing.T) {
	r := newRig(t)
	r.call("a", protocol.SignInCall{Password: protocol.PasswordRefused, User: map[string]json.RawMessage{"user": []byte(`"ann"`)}}, 0)
	for name, c := range map[string]struct {
		change  func(*protocol.Work)
		refused bool
	}{
		"another month":      {func(w *protocol.Work) { w.Inputs["month"] = []byte(`2`) }, true},
		"another Automation": {func(w *protocol.Work) { w.Run.Automation = "orders" }, true},
		"its own retry":      {func(w *protocol.Work) { w.Force, w.Run.UID = true, "a" }, true},
		"forced":             {func(w *protocol.Work) { w.Force = true }, false},
		"another user":       {func(w *protocol.Work) { w.Inputs["user"] = []byte(`"bob"`) }, false},
		"another row":        {func(w *protocol.Work) { w.Item = "order-2" }, true},
		"a forced parent's":  {func(w *protocol.Work) { w.TryPassword = true }, false},
		"another password":   {func(w *protocol.Work) { w.Secrets[0].Text = "new" }, false},
		"another namespace":  {func(w *protocol.Work) { w.Run.Namespace = "b" }, false},
	} {
		if _, err := r.prepare("b", c.change); (err != nil) != c.refused {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func TestAProfileAndATicketOpenOnlyInTheirPlace(t *testing.T) {
	r := newRig(t)
	r.call("a", protocol.SignInCall{Save: &protocol.Profile{Cookies: []protocol.Cookie{{Name: "s", Domain: "www.portal.test"}, {Name: "ad", Domain: ".ads.test"}}}}, 0)
	mine, _ := r.prepare("b", nil)
	if got := mine.SignIn.Profile; got == nil || len(got.Cookies) != 1 {
		t.Fatalf("got %v", got)
	}
	if _, err := r.vault.Serve(t.Context(), "c", protocol.SignInCall{Ticket: mine.SignIn.Ticket, Code: "code"}, time.Now()); !errors.Is(err, ErrBadCall) {
		t.Errorf("another Run's ticket: %v", err)
	}
	move := func(w *protocol.Work) { w.Run.Automation = "orders" }
	other, _ := r.prepare("c", move)
	sealed, err := os.ReadFile(r.folder.Path(profilePath("a", "invoices", r.vault.ProfileID(mine))))
	if err = errors.Join(err, r.folder.Create(t.Context(), profilePath("a", "orders", r.vault.ProfileID(other)), sealed)); err != nil {
		t.Fatal(err)
	}
	if other, _ = r.prepare("c", move); other.SignIn.Profile != nil || !strings.Contains(other.SignIn.Note, "cannot be read") {
		t.Errorf("a copied profile gives %v: %s", other.SignIn.Profile, other.SignIn.Note)
	}
}
