package runner_test

import (
	"testing"

	"rote.dev/rote/api/v1alpha1"
	"rote.dev/rote/test/site"
)

func TestDownloads(t *testing.T) {
	const pdf, get = "%PDF-1.4\n%%EOF\n", `- {action: download, target: {text: Get}, timeout: 10s}`
	inline, bill := site.Pages{"/bill.pdf": site.File("application/pdf", "", pdf)}, map[string]string{"bill.pdf": pdf}
	once := []string{"GET /bill.pdf"}
	runFlows(t,
		flow{name: "inline", page: `<a href=/bill.pdf>Get</a>`, pages: inline, steps: get, files: bill, log: once},
		flow{name: "in a new tab", page: `<a href=/bill.pdf target=_blank>Get</a>`, pages: inline, steps: get, files: bill, log: once},
		flow{name: "in a frame", page: `<a href=/bill.pdf target=f>Get</a><iframe name=f></iframe>`, pages: inline, steps: get, files: bill, log: once},
		flow{name: "by a POST", page: `<form method=post action=/bill.pdf><button>Get</button></form>`, pages: inline, steps: get, files: bill, log: []string{"POST /bill.pdf"}},
		flow{
			name: "from a file host", page: `<a href=/go>Get</a>`, steps: get, files: bill, log: once,
			pages: site.Pages{"/go": site.Redirect("$OTHER/bill.pdf"), "/bill.pdf": inline["/bill.pdf"]},
		}, flow{
			name: "made in the page, twice", steps: get + "\n" + get, files: map[string]string{"c.csv": "x,y", "c-2.csv": "x,y"},
			page: `<a download=c.csv id=a>Get</a><script>a.href=URL.createObjectURL(new Blob(['x,y']))</script>`,
		}, flow{
			name: "a blob in a new tab", pages: inline, files: bill, log: once,
			steps: `- {action: download, target: {text: Get}, fileName: bill.pdf, timeout: 10s}`,
			page:  `<button onclick="fetch('/bill.pdf').then(r=>r.blob()).then(b=>window.open(window.URL.createObjectURL(b)))">Get</button>`,
		}, flow{
			name: "a name that climbs", page: `<a href=/bill.pdf>Get</a>`, pages: inline, log: once, inputs: map[string]any{"name": "../../x"},
			steps: `- {action: download, target: {text: Get}, fileName: "{{ name }}.pdf"}`, files: map[string]string{"_.._x.pdf": pdf},
		}, flow{
			name: "an error page", page: `<a href=/a>Get</a>`, steps: get, log: []string{"GET /a"},
			pages:  site.Pages{"/a": site.File("application/pdf", "attachment; filename=a.pdf", "<!doctype html><h1>Sign in</h1>")},
			reason: v1alpha1.ReasonDownloadFailed, message: "is a web page",
		}, flow{
			name: "a PDF that is cut short", page: `<a href=/a>Get</a>`, steps: get, log: []string{"GET /a"},
			pages:  site.Pages{"/a": site.File("application/pdf", "attachment; filename=a.pdf", "%PDF-1.4\n1 0 obj")},
			reason: v1alpha1.ReasonDownloadFailed, message: "cut short",
		})
}
