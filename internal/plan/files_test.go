package plan

import (
	"context"
	"io/fs"
	"reflect"
	"testing"

	"rote.dev/rote/api/v1alpha1"
	"rote.dev/rote/internal/origin"
	"rote.dev/rote/internal/protocol"
)

type sizes map[string]int64

func (s sizes) URL(key string) string { return "s3://b/" + key }

func (s sizes) Size(_ context.Context, key string) (int64, error) {
	if size, ok := s[key]; ok {
		return size, nil
	}
	return 0, fs.ErrNotExist
}

// file declares the input doc, and has the Run replace it unless byRun is empty.
func file(declared, byRun string) func(*world) {
	return func(w *world) {
		w.Automation.Namespace, w.Store = "ns", sizes{"inputs/ns/a/b.pdf": 3, "inputs/ns/huge": protocol.MaxInputFileBytes + 1}
		w.Automation.Spec.Inputs = append(w.Automation.Spec.Inputs, parse[v1alpha1.AutomationInput](`{name: doc, valueFrom: {file: `+declared+`}}`))
		if byRun != "" {
			given(`[{name: doc, valueFrom: {file: ` + byRun + `}}]`)(w)
		}
	}
}

func TestFileInputs(t *testing.T) {
	const fromSecret = `{secretKeyRef: {name: portal, key: password}}`
	for _, c := range []struct {
		declared, byRun string
		want            protocol.InputFile
	}{
		{`{configMapKeyRef: {name: settings, key: count}}`, "", protocol.InputFile{Name: "count", Data: []byte("\ufeff3\r\n")}},
		{`{configMapKeyRef: {name: settings, key: logo}, name: a.png}`, "", protocol.InputFile{Name: "a.png", Data: []byte{0xff}}},
		{fromSecret, "", protocol.InputFile{Name: "password", Data: []byte(password + "\n"), Origins: &origin.Set{Origins: []string{"https://www.portal.test"}}}},
		{`{name: c.pdf}`, `{key: a/b.pdf}`, protocol.InputFile{Name: "c.pdf", Key: "inputs/ns/a/b.pdf"}},
		{fromSecret, `{key: a/b.pdf}`, protocol.InputFile{Name: "b.pdf", Key: "inputs/ns/a/b.pdf", Origins: &origin.Set{Sites: []string{"portal.test"}}}},
	} {
		w := newWorld()
		w.configMaps["settings"].BinaryData = map[string][]byte{"logo": {0xff}}
		file(c.declared, c.byRun)(w)
		c.want.Input = "doc"
		if work, err := w.work(); err != nil || !reflect.DeepEqual(work.Files, []protocol.InputFile{c.want}) {
			t.Errorf("%s with %s gives %+v (%v)", c.declared, c.byRun, work.Files, err)
		}
	}
}
