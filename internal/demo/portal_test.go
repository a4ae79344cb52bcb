package demo

import (
	"bytes"
	"io"
	"net/http"
	"net/http/cookiejar"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"

	"github.com/ledongthuc/pdf"
)

func TestOnlyTheSampleAccountGetsAnInvoice(t *testing.T) {
	site := httptest.NewServer(Portal())
	defer site.Close()
	jar, _ := cookiejar.New(nil)
	client := &http.Client{Jar: jar}
	fetch := func(path string, form url.Values) string {
		t.Helper()
		method := http.MethodGet
		if form != nil {
			method = http.MethodPost
		}
		request, _ := http.NewRequest(method, site.URL+path, strings.NewReader(form.Encode()))
		request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
		response, err := client.Do(request)
		if err != nil {
			t.Fatal(err)
		}
		defer response.Body.Close()
		body, _ := io.ReadAll(response.Body)
		return string(body)
	}
	for _, step := range []struct {
		path string
		form url.Values
		want string
	}{
		{"/invoices/2026-11/pdf", nil, "Welcome back"},
		{"/login", url.Values{"username": {Username}, "password": {"guess"}}, "do not match"},
		{"/invoices", nil, "Welcome back"},
		{"/login", url.Values{"username": {Username}, "password": {Password}}, `href="/invoices/2026-11/pdf"`},
		{"/invoices/2026-11/pdf", nil, string(InvoicePDF("2026-11"))},
		{"/invoices/2019-01/pdf", nil, "not found"},
		{"/logout", url.Values{}, "Welcome back"},
		{"/invoices", nil, "Welcome back"},
	} {
		if got := fetch(step.path, step.form); !strings.Contains(got, step.want) {
			t.Fatalf("%s: want %.40q in:\n%s", step.path, step.want, got)
		}
	}
}

func TestAnInvoiceIsAReadablePDF(t *testing.T) {
	file := InvoicePDF("2026-11")
	reader, err := pdf.NewReader(bytes.NewReader(file), int64(len(file)))
	if err != nil {
		t.Fatal(err)
	}
	text, err := reader.Page(1).GetPlainText(nil)
	if err != nil || !strings.Contains(text, "2026-11") || !strings.Contains(text, "$295.28") {
		t.Errorf("text %q, error %v", text, err)
	}
}

func TestTheSamplesHoldTheAccountAndTheOrigin(t *testing.T) {
	const origin = "http://portal.test"
	for _, manifests := range []string{PromptManifests(origin), ScriptManifests(origin)} {
		for _, want := range []string{Username, Password, origin + "/login", "origins: " + origin} {
			if !strings.Contains(manifests, want) {
				t.Errorf("no %q in:\n%s", want, manifests)
			}
		}
	}
}
