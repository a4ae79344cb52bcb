package viewer

import (
	"encoding/json"
	"strings"
	"testing"

	"rote.dev/rote/api/v1alpha1"
	"rote.dev/rote/test/site"
)

func TestThePageOfAFanOut(t *testing.T) {
	d, served := newDesk(t), site.Serve(t, site.Pages{"/": "<h1>Hello</h1>"})
	parent := d.run(strings.Replace(scripted("many", `
  steps:
  - {action: goto, value: "`+served.URL+`"}
  - {action: assert, that: "item.name == 'good'"}`), "{scriptRef:", "{forEach: {items: [good, "+string(must(json.Marshal(hostile)))+"]}, scriptRef:", 1), v1alpha1.PhaseFailed)
	d.browse("items.mjs", map[string]any{"parent": parent, "hostile": hostile})
}
