package viewer

import (
	"io"
	"net/http"
	"net/url"
	"strings"
	"testing"
	"testing/fstest"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"rote.dev/rote/api/v1alpha1"
)

func TestServerAnswersOnlyItsOwnPage(t *testing.T) {
	d := newDesk(t)
	run := d.twin(&v1alpha1.Run{
		ObjectMeta: metav1.ObjectMeta{Namespace: "default"},
		Spec:       v1alpha1.RunSpec{AutomationRef: v1alpha1.AutomationRef{Name: "shop"}, Responses: []v1alpha1.Response{{ID: "q", Value: new("texted-code")}}},
		Status:     v1alpha1.RunStatus{Phase: v1alpha1.PhaseFailed},
	}, "shop-1", nil)
	d.write(d.path(run, "files/page.html"), []byte("<script>1</script>"))
	base := d.server.URL(nil)
	address := must(url.Parse(base))
	origin, api := "http://"+address.Host, base+"api/runs/"+string(run.UID)

	for _, c := range []struct {
		name, method, url, header, value, body string
		status                                 int
		has                                    string
	}{
		{name: "the page", url: base, status: 200, has: "frame-ancestors 'none'"},
		{name: "a link from elsewhere", url: base, header: "Sec-Fetch-Site", value: "cross-site", status: 200},
		{name: "a Run", url: api, header: "Origin", value: origin, status: 200, has: "shop-1"},
		{name: "localhost", url: api, header: "Host", value: "localhost:" + address.Port(), status: 200},
		{name: "no token", url: origin + "/api/runs", status: 403},
		{name: "no path", url: origin + "/", status: 403},
		{name: "part of the token", url: base[:len(base)-2] + "/api/runs", status: 403},
		{name: "a rebound name", url: api, header: "Host", value: "site.example:" + address.Port(), status: 403},
		{name: "another port's page", url: api, header: "Origin", value: "http://127.0.0.1:1", status: 403},
		{name: "another port's image", url: api, header: "Sec-Fetch-Site", value: "same-site", status: 403},
		{name: "a sandboxed form", method: "POST", url: api + "/cancel", header: "Origin", value: "null", status: 403},
		{name: "another site's socket", url: api + "/live", header: "Origin", value: "http://site.example", status: 403},
		{name: "cancelling by a link", url: api + "/cancel", status: 405},
		{name: "cancelling an ended Run", method: "POST", url: api + "/cancel", status: 409, has: "ended already"},
		{name: "an answer to no question", method: "POST", url: api + "/respond", body: `{"approve":true}`, status: 400},
		{name: "a download", url: api + "/files/files/page.html", status: 200, has: "attachment; filename=page.html"},
		{name: "a download's policy", url: api + "/files/files/page.html", status: 200, has: "sandbox;"},
		{name: "the Run's own file", url: api + "/files/run.json", status: 404},
		{name: "a way out of the downloads", url: api + "/files/files/..%2Frun.json", status: 409},
		{name: "an unknown Run", url: base + "api/runs/none", status: 404, has: "there is no Run"},
		{name: "a bad attempt", url: api + "/trace?attempt=-1", status: 400},
		{name: "an attempt to come", url: api + "/trace?attempt=2", status: 404},
		{name: "an absent picture", url: api + "/picture?name=1.jpg", status: 404},
		{name: "nothing to compare with", url: api + "/passing", status: 404, has: "no other Run of shop has passed"},
	} {
		t.Run(c.name, func(t *testing.T) {
			request := must(http.NewRequestWithContext(t.Context(), c.method, c.url, strings.NewReader(c.body)))
			if c.header == "Host" {
				request.Host = c.value
			} else if c.header != "" {
				request.Header.Set(c.header, c.value)
			}
			response, err := http.DefaultClient.Do(request)
			if err != nil {
				t.Fatal(err)
			}
			defer response.Body.Close()
			var all strings.Builder
			_ = response.Header.Write(&all)
			must(io.Copy(&all, response.Body))
			got := all.String()
			if response.StatusCode != c.status || !strings.Contains(got, c.has) || strings.Contains(got, "texted-code") || strings.Contains(got, d.server.token) {
				t.Errorf("want %d with %q, and no secret; got %d\n%s", c.status, c.has, response.StatusCode, got)
			}
		})
	}
}

func TestBundleRefusesWhatItCannotJoin(t *testing.T) {
	for _, source := range []string{`export default 1;`, `import * as all from "./a.js";`, `import { b } from "./absent.js";`, `const end = "</script>";`} {
		if _, err := bundle(fstest.MapFS{"a.js": {Data: []byte(source)}}, "a.js"); err == nil {
			t.Errorf("%s was joined", source)
		}
	}
}
