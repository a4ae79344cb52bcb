package demo

import (
	"fmt"
	"net/http"
	"regexp"
	"slices"
)

var (
	streets       = []string{"Canal Street", "Foundry Lane", "Mill Road"}
	companyNumber = regexp.MustCompile(`^\d{8}$`)
)

// permitPage is one page of the council's form. Its fields are exported for the page template.
type permitPage struct {
	Applicant, Refusal, Reference, Fee string
	Streets                            []string
}

// Permits counts the applications that the council has taken.
func (p *Site) Permits() int64 { return p.permits.Load() }

func (p *Site) openCouncil(mux *http.ServeMux) {
	mux.HandleFunc("GET /permit", func(w http.ResponseWriter, r *http.Request) {
		p.show(w, http.StatusOK, "permit.html", permitPage{Applicant: r.FormValue("applicant"), Streets: streets})
	})
	mux.HandleFunc("POST /permit", func(w http.ResponseWriter, r *http.Request) {
		r.Body = http.MaxBytesReader(w, r.Body, maxFormBytes)
		page := permitPage{Applicant: r.FormValue("applicant"), Streets: streets}
		series, cents, refusal := assess(r)
		if page.Refusal = refusal; refusal != "" {
			p.show(w, http.StatusUnprocessableEntity, "permit.html", page)
			return
		}
		page.Reference, page.Fee = fmt.Sprintf("%s-%d", series, 1000+p.permits.Add(1)), dollars(cents)
		p.show(w, http.StatusOK, "permit.html", page)
	})
}

func assess(r *http.Request) (series string, cents int, refusal string) {
	switch resident := r.FormValue("applicant") == "resident"; {
	case r.FormValue("plate") == "" || r.FormValue("declared") == "":
		return "", 0, "Give the number plate, and make the declaration."
	case resident && !slices.Contains(streets, r.FormValue("street")):
		return "", 0, "Choose your street."
	case resident:
		return "R", 4500, ""
	case !companyNumber.MatchString(r.FormValue("company")):
		return "", 0, "A company number has eight digits."
	case r.FormValue("loading") != "":
		return "B", 32000, ""
	}
	return "B", 24000, ""
}
