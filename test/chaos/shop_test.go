//go:build e2e

package chaos

import (
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"

	"rote.dev/rote/api/v1alpha1"
)

const password = "marten-Juniper-5520"

// request is one Run's asking for a purchase.
type request struct {
	orders atomic.Int32
	// run is the Run as it ended, or nil if it has not.
	run *v1alpha1.Run
}

// find returns the purchase that a Run's name or an account starts with, or nil.
func find(plan []*purchase, name string) *purchase {
	name, _, _ = strings.Cut(name, "-")
	if i := slices.IndexFunc(plan, func(p *purchase) bool { return p.name == name }); i >= 0 {
		return plan[i]
	}
	return nil
}

// account is what a request signs in as, so that the shop can tell whose each order is.
func (p *purchase) account(request int) string { return fmt.Sprint(p.name, "-", request) }

// newShop returns a shop that takes every order that it is sent, however often.
func newShop(plan []*purchase) http.Handler {
	mux := http.NewServeMux()
	page := func(w http.ResponseWriter, html string) {
		w.Header().Set("Content-Type", "text/html")
		fmt.Fprint(w, html)
	}
	signedIn := func(pattern string, serve func(http.ResponseWriter, *http.Request, *purchase, *request)) {
		mux.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
			if cookie, err := r.Cookie("account"); err == nil && r.ParseForm() == nil {
				_, number, _ := strings.Cut(cookie.Value, "-")
				i, err := strconv.Atoi(number)
				if p := find(plan, cookie.Value); p != nil && err == nil && i < len(p.requests) {
					serve(w, r, p, &p.requests[i])
					return
				}
			}
			http.Error(w, "Sign in first", http.StatusForbidden)
		})
	}
	mux.HandleFunc("GET /login", func(w http.ResponseWriter, _ *http.Request) {
		page(w, `<form method=post><label>Username <input name=account></label>
			<label>Password <input name=password type=password></label><button>Sign in</button></form>`)
	})
	mux.HandleFunc("POST /login", func(w http.ResponseWriter, r *http.Request) {
		if r.FormValue("password") == password {
			http.SetCookie(w, &http.Cookie{Name: "account", Value: r.FormValue("account")})
		}
		find(plan, r.FormValue("account")).pass(r.Context(), signIn)
		http.Redirect(w, r, "/checkout", http.StatusSeeOther)
	})
	signedIn("GET /checkout", func(w http.ResponseWriter, r *http.Request, p *purchase, _ *request) {
		p.pass(r.Context(), checkout)
		page(w, `<form method=post action=/order><p>One kettle, $40</p><button>Place order</button></form>`)
	})
	signedIn("POST /order", func(w http.ResponseWriter, r *http.Request, p *purchase, by *request) {
		by.orders.Add(1)
		p.pass(r.Context(), ordered)
		http.Redirect(w, r, "/thanks", http.StatusSeeOther)
	})
	signedIn("GET /thanks", func(w http.ResponseWriter, r *http.Request, p *purchase, _ *request) {
		p.pass(r.Context(), confirming)
		page(w, `<h1>Thank you</h1>`)
	})
	return mux
}
