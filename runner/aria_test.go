package runner_test

import (
	"fmt"
	"strings"
	"testing"

	"rote.dev/rote/api/v1alpha1"
)

func TestAria(t *testing.T) {
	const page = `<main><h1>Order 4711</h1><div><p>Thanks, <b>Ann</b>!</p></div>
		<ul><li>Tea <a href=/docs/>Details</a><li hidden>Cake<li>Milk: 2</ul>
		<label><input type=checkbox checked> Gift</label><input aria-label=PIN type=password value=hunter2><button disabled>Pay</button></main>`
	outline := func(name string, holds bool, lines ...string) flow {
		f := flow{name: name, page: page, inputs: map[string]any{"id": "4711", "any": "/.*/", "more": "Order 4711\"\n- list\n#"}}
		timeout := "20s"
		if !holds {
			timeout, f.reason = "1s", v1alpha1.ReasonAssertionFailed
			f.message = `its aria is "main \(heading 'Order 4711' \[level=1\], .*textbox 'PIN' \(text\), `
		}
		f.steps = fmt.Sprintf("- {action: assert, timeout: %s, target: {css: body}, expect: {aria: %q}}", timeout, strings.Join(lines, "\n"))
		return f
	}
	runFlows(t,
		outline("a part, in order", true, `- heading "Order {{ id }}" [level=1]`, `- paragraph: Thanks, Ann!`, `- list:`, `  - listitem:`, `    - text: Tea`,
			`    - link /Det\w+/:`, `      - /url: /docs/`, `  - listitem: "/Milk: \\d/"`, `- checkbox "Gift" [checked]`, `- button [disabled]`),
		outline("at any depth", true, `- link "Details"`),
		outline("all of the children", true, `- list:`, `  - /children: equal`, `  - listitem`, `  - listitem`),
		outline("more children", false, `- list:`, `  - /children: equal`, `  - listitem`),
		outline("another order", false, `- list`, `- heading`),
		outline("another level", false, `- heading [level=2]`),
		outline("another state", false, `- checkbox [checked=false]`),
		outline("a part of a name", false, `- heading "Order"`),
		outline("a hidden entry", false, `- listitem: Cake`),
		outline("a value is no regex", false, `- paragraph: {{ any }}`),
		outline("a value is no regex in a regex", false, `- heading /{{ any }}/`),
		outline("a value adds no entry", false, `- heading "{{ more }}"`),
	)
}
