package demo

import (
	"fmt"
	"net/http"
	"slices"
)

const (
	voucher        = "WINTER20"
	voucherPercent = 20
)

// product is something that the portal's shop sells. Its fields are exported for the page templates.
type product struct {
	ID, Name, About string
	cents           int
}

var products = []product{
	{"lamps", "Workshop lamps", "Six LED tubes of 18 W", 10800},
	{"meter", "Plug-in meter", "Shows what one machine draws", 2400},
	{"thermostat", "Thermostat", "Heats only in working hours", 13900},
}

func (p product) Price() string { return dollars(p.cents) }

// ExpireVoucher makes the shop refuse the code that the sample checkout enters.
func (p *Site) ExpireVoucher() { p.expired.Store(true) }

// Orders counts the orders that the shop has taken.
func (p *Site) Orders() int64 { return p.orders.Load() }

func (p *Site) openShop(mux *http.ServeMux) {
	mux.HandleFunc("GET /shop", func(w http.ResponseWriter, _ *http.Request) { p.show(w, http.StatusOK, "shop.html", products) })
	mux.HandleFunc("GET /shop/{product}", withProduct(func(w http.ResponseWriter, _ *http.Request, item product) {
		p.show(w, http.StatusOK, "checkout.html", item)
	}))
	mux.HandleFunc("GET /shop/{product}/total", withProduct(p.quote))
	mux.HandleFunc("POST /shop/{product}", withProduct(func(w http.ResponseWriter, _ *http.Request, item product) {
		p.orders.Add(1)
		p.show(w, http.StatusOK, "ordered.html", item)
	}))
}

func withProduct(next func(http.ResponseWriter, *http.Request, product)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if i := slices.IndexFunc(products, func(p product) bool { return p.ID == r.PathValue("product") }); i >= 0 {
			next(w, r, products[i])
			return
		}
		http.NotFound(w, r)
	}
}

func (p *Site) quote(w http.ResponseWriter, r *http.Request, item product) {
	w.Header().Set("Cache-Control", "no-store")
	switch {
	case r.FormValue("voucher") != voucher:
		http.Error(w, "There is no such voucher.", http.StatusNotFound)
	case p.expired.Load():
		http.Error(w, "This voucher has expired.", http.StatusGone)
	default:
		fmt.Fprint(w, dollars(item.cents*(100-voucherPercent)/100))
	}
}
