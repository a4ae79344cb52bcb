// Package demo is a small vendor portal to try Rote on, with the sample manifests that automate it.
package demo

import (
	"crypto/rand"
	"embed"
	"html/template"
	"net/http"
	"strings"
	"sync/atomic"
)

// The portal's one account. The sample Secret holds the same values.
const (
	Username = "accounts@acme.example"
	Password = "heron-Quillfeather-4821"
)

const (
	sessionCookie = "session"
	maxFormBytes  = 4 << 10
)

//go:embed pages
var pages embed.FS

// Site is the vendor portal: a sign-in at /login, a table of invoices with their PDFs at /invoices, and a shop at /shop.
// It also stands in for a council's form, at /permit, and for a receiver of webhooks, at /hooks.
type Site struct {
	http.Handler
	redesigned atomic.Bool
	expired    atomic.Bool
	orders     atomic.Int64
	permits    atomic.Int64
	delivered  atomic.Value
	pages      *template.Template
	// One account needs only one session, so signing in any number of times takes no memory.
	session string
}

// Portal returns the portal in its first design.
func Portal() *Site {
	mux := http.NewServeMux()
	p := &Site{Handler: mux, pages: template.Must(template.ParseFS(pages, "pages/*.html")), session: rand.Text()}
	mux.Handle("GET /{$}", http.RedirectHandler("/invoices", http.StatusSeeOther))
	mux.HandleFunc("GET /portal.css", func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Cache-Control", "max-age=3600")
		http.ServeFileFS(w, r, pages, "pages/portal.css")
	})
	mux.HandleFunc("GET /login", func(w http.ResponseWriter, _ *http.Request) { p.show(w, http.StatusOK, "login.html", "") })
	mux.HandleFunc("POST /login", p.signIn)
	mux.HandleFunc("POST /logout", signOut)
	mux.HandleFunc("GET /invoices", p.signedIn(func(w http.ResponseWriter, _ *http.Request) {
		p.show(w, http.StatusOK, "invoices.html", invoices)
	}))
	mux.HandleFunc("GET /invoices/{month}/pdf", p.signedIn(serveInvoice))
	mux.Handle("/accounts/", NewAccounts(30))
	p.openShop(mux)
	p.openCouncil(mux)
	p.receiveHooks(mux)
	return p
}

// Redesign gives the sign-in and the invoices another layout and other words, and leaves their addresses and data as they are.
func (p *Site) Redesign() { p.redesigned.Store(true) }

func (p *Site) show(w http.ResponseWriter, status int, page string, data any) {
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.Header().Set("Cache-Control", "no-store")
	w.WriteHeader(status)
	if p.redesigned.Load() && p.pages.Lookup("new-"+page) != nil {
		page = "new-" + page
	}
	// The only error left is a client that has gone away.
	_ = p.pages.ExecuteTemplate(w, page, data)
}

func (p *Site) signIn(w http.ResponseWriter, r *http.Request) {
	r.Body = http.MaxBytesReader(w, r.Body, maxFormBytes)
	if !strings.EqualFold(r.PostFormValue("username"), Username) || r.PostFormValue("password") != Password {
		p.show(w, http.StatusUnauthorized, "login.html", "That username and password do not match.")
		return
	}
	http.SetCookie(w, &http.Cookie{Name: sessionCookie, Value: p.session, Path: "/", HttpOnly: true, SameSite: http.SameSiteLaxMode})
	http.Redirect(w, r, "/invoices", http.StatusSeeOther)
}

func signOut(w http.ResponseWriter, r *http.Request) {
	http.SetCookie(w, &http.Cookie{Name: sessionCookie, Path: "/", MaxAge: -1})
	http.Redirect(w, r, "/login", http.StatusSeeOther)
}

func (p *Site) signedIn(next http.HandlerFunc) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if cookie, err := r.Cookie(sessionCookie); err != nil || cookie.Value != p.session {
			http.Redirect(w, r, "/login", http.StatusSeeOther)
			return
		}
		next(w, r)
	}
}

func serveInvoice(w http.ResponseWriter, r *http.Request) {
	month := r.PathValue("month")
	file := InvoicePDF(month)
	if file == nil {
		http.NotFound(w, r)
		return
	}
	w.Header().Set("Content-Type", "application/pdf")
	w.Header().Set("Content-Disposition", `attachment; filename="`+InvoiceFileName(month)+`"`)
	_, _ = w.Write(file)
}
