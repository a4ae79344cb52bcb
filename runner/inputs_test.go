package runner_test

import (
	"crypto/sha256"
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"rote.dev/rote/api/v1alpha1"
	"rote.dev/rote/internal/origin"
	"rote.dev/rote/internal/protocol"
	"rote.dev/rote/test/site"
)

func TestFileInputs(t *testing.T) {
	const content = "\x00\xff binary"
	uploads := func(f flow, file func(*site.Site) protocol.InputFile) flow {
		var asked atomic.Int32
		f.page = `<form method=post enctype=multipart/form-data action=/take><label>File <input type=file name=f></label><button>Send</button></form>`
		f.pages = site.Pages{
			"/take": func(c *site.Call) {
				if part, header, err := c.Request.FormFile("f"); err == nil {
					got, _ := io.ReadAll(part)
					c.Log(header.Filename + " " + string(got))
					c.HTML(fmt.Sprintf("<body><script>console.log(%q); end()</script>", got))
				}
			},
			"/object": func(c *site.Call) {
				c.Header().Set("Content-Length", fmt.Sprint(len(content)))
				if asked.Add(1) == 1 {
					fmt.Fprint(c, content[:3])
					return
				}
				fmt.Fprint(c, content)
			},
			"/denied": func(c *site.Call) { c.WriteHeader(http.StatusForbidden) },
		}
		f.inputs, f.steps = map[string]any{"doc": nil}, `- {action: upload, target: {label: File}, value: "{{ doc }}"}`+click("Send")+finished
		f.work = func(w *protocol.Work, s *site.Site) {
			delete(w.Inputs, "doc")
			w.Files = []protocol.InputFile{file(s)}
			w.Files[0].Input, w.Files[0].Name = "doc", "März.bin"
		}
		return f
	}
	at := func(path string) func(*site.Site) protocol.InputFile {
		return func(s *site.Site) protocol.InputFile {
			return protocol.InputFile{Key: "inputs/ns/doc", URL: s.URL + path + "?signature=signed"}
		}
	}
	const key = "periwinkle-Ashgrove"
	lacks := func(texts ...string) func(*testing.T, *host) {
		return func(t *testing.T, h *host) {
			for _, text := range texts {
				if strings.Contains(fmt.Sprint(h.result.Failure, h.progress, h.artifacts), text) {
					t.Errorf("the runner handed in %s", text)
				}
			}
		}
	}
	arrived := []string{"März.bin " + content}
	runFlows(t,
		uploads(flow{name: "from an object", log: arrived, rest: "output: doc", output: fmt.Sprintf("{name: März.bin, size: 9, sha256: '%x'}", sha256.Sum256([]byte(content)))},
			func(*site.Site) protocol.InputFile { return protocol.InputFile{Data: []byte(content)} }),
		uploads(flow{name: "from a bucket that breaks off once", log: arrived, check: lacks("signed")}, at("/object")),
		uploads(flow{name: "gone from the bucket", reason: v1alpha1.ReasonFileNotFound, message: `input "doc".*inputs/ns/doc.*404`, check: lacks("signed")}, at("/absent")),
		uploads(flow{name: "denied by the bucket", reason: v1alpha1.ReasonBucketUnavailable, message: "403"}, at("/denied")),
		uploads(flow{name: "from a Secret", log: []string{"März.bin " + key}, check: lacks(key, fmt.Sprintf("%x", sha256.Sum256([]byte(key))))},
			func(s *site.Site) protocol.InputFile {
				return protocol.InputFile{Data: []byte(key), Origins: &origin.Set{Origins: []string{s.URL}}}
			}),
		uploads(flow{name: "from another origin's Secret", reason: v1alpha1.ReasonOriginNotAllowed, message: "may go only to"},
			func(s *site.Site) protocol.InputFile {
				return protocol.InputFile{Data: []byte(key), Origins: &origin.Set{Origins: []string{s.Other}}}
			}),
	)
}
