//go:build e2e

package e2e

import (
	"fmt"
	"io"
	"net/http"
	"regexp"
	"testing"

	"rote.dev/rote/api/v1alpha1"
	"rote.dev/rote/test/e2e/harness"
)

const uploader = `
apiVersion: rote.dev/v1alpha1
kind: Script
metadata: {name: upload}
spec:
  inputs: [{name: report}]
  steps:
  - {action: goto, value: "%s/"}
  - {action: upload, target: {label: Report}, value: "{{ report }}"}
  - {action: click, target: {role: button, name: Send}}
  - {action: assert, target: {text: "Got march.txt: all is well"}, expect: {visible: true}}
---
apiVersion: rote.dev/v1alpha1
kind: Automation
metadata: {name: upload}
spec:
  scriptRef: {name: upload}
  policy: {approval: Allow}
  inputs: [{name: report, valueFrom: {file: {key: reports/march.txt}}}]
`

func takeReport(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Content-Type", "text/html")
	file, header, err := r.FormFile("report")
	if err != nil {
		fmt.Fprint(w, `<form method=post enctype=multipart/form-data><label>Report <input type=file name=report></label><button>Send</button></form>`)
		return
	}
	content, _ := io.ReadAll(file)
	fmt.Fprintf(w, "<p>Got %s: %s", header.Filename, content)
}

func TestAFileFromTheBucket(t *testing.T) {
	t.Parallel()
	ns, bucket := harness.NewNamespace(t), harness.OpenBucket(t)
	ns.Apply(uploader, harness.Serve(t, http.HandlerFunc(takeReport)))
	name := ns.FirstRun("upload")
	waiting := ns.AwaitRun(name, "wait for its file", func(r *v1alpha1.Run) bool { return r.Status.Reason == v1alpha1.ReasonFileNotFound })
	address := regexp.MustCompile(`s3://\S+/inputs/` + ns.Name + `/reports/march\.txt`).FindString(waiting.Status.Message)
	if address == "" {
		t.Fatalf("the Run does not say where its file belongs: %+v", waiting.Status)
	}
	bucket.Write(address, "all is well")
	if status := ns.Finished(name).Status; status.Phase != v1alpha1.PhaseSucceeded {
		t.Errorf("%+v", status)
	}
}
