package demo

import (
	"crypto/rand"
	"crypto/sha256"
	"encoding/base32"
	"encoding/json"
	"fmt"
	"html"
	"net/http"
	"sync"
	"time"

	"github.com/pquerna/otp"
	"github.com/pquerna/otp/totp"
)

// maxFailures is how many wrong passwords or codes lock an account.
const maxFailures = 3

// Account has a password and a seed that follow from its name, so that any number exist with no setting up.
type Account string

func (a Account) secret(use string) string {
	sum := sha256.Sum256([]byte(use + " " + string(a)))
	return base32.StdEncoding.EncodeToString(sum[:20])
}

// Password is the account's password.
func (a Account) Password() string { return a.secret("password") }

// Seed is the seed of the account's one-time codes, in base32.
func (a Account) Seed() string { return a.secret("seed") }

// Invoice returns the account's one invoice.
func (a Account) Invoice() []byte {
	return onePagePDF(fmt.Appendf(nil, "BT /F1 12 Tf 56 720 Td (Invoice %s) Tj ET\n", a.secret("invoice")))
}

// Tally is what has happened on the Accounts. GET /accounts/tally gives it as JSON.
type Tally struct {
	// Passwords counts all that were sent, and SignIns those that a good code followed.
	Passwords, SignIns, Failures, Locked, Downloads int
}

// Accounts is a portal for many accounts, under /accounts/. It asks for a password and then a one-time code,
// refuses a code that it has had, and locks an account at its third failure. POST /accounts/redesign changes its words.
type Accounts struct {
	mu         sync.Mutex
	period     uint
	redesigned bool
	tally      Tally
	failures   map[Account]int
	lastCode   map[Account]string
	sessions   map[string]*visit
}

type visit struct {
	account  Account
	verified bool
}

// NewAccounts returns a portal whose codes last for so many seconds.
func NewAccounts(period uint) *Accounts {
	return &Accounts{period: period, failures: map[Account]int{}, lastCode: map[Account]string{}, sessions: map[string]*visit{}}
}

// Tally returns what has happened so far.
func (p *Accounts) Tally() Tally {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.tally
}

// EndSessions signs everybody out.
func (p *Accounts) EndSessions() {
	p.mu.Lock()
	defer p.mu.Unlock()
	clear(p.sessions)
}

func (p *Accounts) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	r.Body = http.MaxBytesReader(w, r.Body, maxFormBytes)
	name, password, code := Account(r.PostFormValue("username")), r.PostFormValue("password"), r.PostFormValue("code")
	p.mu.Lock()
	defer p.mu.Unlock()
	var v *visit
	if cookie, err := r.Cookie("account"); err == nil {
		v = p.sessions[cookie.Value]
	}
	w.Header().Set("Cache-Control", "no-store")
	switch route := r.Method + " " + r.URL.Path; {
	case route == "GET /accounts/tally":
		_ = json.NewEncoder(w).Encode(p.tally) //nolint:musttag // The fields' names serve.
	case route == "POST /accounts/redesign":
		p.redesigned = true
	case route == "POST /accounts/login":
		if p.tally.Passwords++; p.admits(name, password == name.Password()) {
			id := rand.Text()
			p.sessions[id] = &visit{account: name}
			http.SetCookie(w, &http.Cookie{Name: "account", Value: id, Path: "/accounts", HttpOnly: true, SameSite: http.SameSiteLaxMode})
			http.Redirect(w, r, "/accounts/", http.StatusSeeOther)
			return
		}
		p.show(w, nil, "That username and password do not match.")
	case v != nil && route == "POST /accounts/verify":
		good, _ := totp.ValidateCustom(code, v.account.Seed(), time.Now(), totp.ValidateOpts{Period: p.period, Skew: 1, Digits: otp.DigitsSix})
		if v.verified = p.admits(v.account, good && code != p.lastCode[v.account]); v.verified {
			p.lastCode[v.account], p.failures[v.account] = code, 0
			p.tally.SignIns++
			http.Redirect(w, r, "/accounts/", http.StatusSeeOther)
			return
		}
		p.show(w, v, "That code is wrong, or has been used.")
	case v != nil && v.verified && route == "GET /accounts/invoice":
		p.tally.Downloads++
		w.Header().Set("Content-Type", "application/pdf")
		w.Header().Set("Content-Disposition", `attachment; filename="invoice.pdf"`)
		_, _ = w.Write(v.account.Invoice())
	default:
		p.show(w, v, "")
	}
}

func (p *Accounts) admits(a Account, right bool) bool {
	if right && p.failures[a] < maxFailures {
		return true
	}
	p.tally.Failures++
	if p.failures[a]++; p.failures[a] == maxFailures {
		p.tally.Locked++
	}
	return false
}

func (p *Accounts) show(w http.ResponseWriter, v *visit, alert string) {
	var body string
	switch {
	case v == nil:
		body = `<h1>Welcome</h1><form method=post action=/accounts/login><label>Username <input name=username></label>
<label>Password <input name=password type=password></label><button>Sign in</button></form>`
	case !v.verified:
		body = `<h1>One more step</h1><form method=post action=/accounts/verify><label>Code <input name=code autocomplete=one-time-code></label><button>Verify</button></form>`
	case p.redesigned:
		body = `<h1>Invoices</h1><main><p>` + html.EscapeString(string(v.account)) + `</p><section><a id=invoice href=/accounts/invoice>Get your invoice</a></section></main>`
	default:
		body = `<h1>Invoices</h1><p>` + html.EscapeString(string(v.account)) + `</p><a id=invoice href=/accounts/invoice>Download invoice</a>`
	}
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	fmt.Fprintf(w, `<!doctype html><title>Larkspur Power for business</title><link rel=icon href="data:,"><p role=alert>%s</p>%s`, alert, body)
}
