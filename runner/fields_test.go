package runner_test

import (
	"strings"
	"testing"

	"rote.dev/rote/api/v1alpha1"
)

// keepInputs logs what each input holds.
const keepInputs = `<p><button onclick="end([...document.querySelectorAll('input')].map(i => /checkbox|radio/.test(i.type) ? i.checked : i.value).join('|'))">Keep</button>`

func TestFill(t *testing.T) {
	code := `<div role=group aria-label=Code oninput="event.target.nextElementSibling?.focus()">` + strings.Repeat(`<input maxlength=1 size=1>`, 4) + `</div>` + keepInputs
	runFlows(t, flow{
		name: "a mask that heeds only keys",
		page: `<input aria-label=Pin value=99 onbeforeinput="event.preventDefault()"
			onkeydown="event.preventDefault(); value = event.key == 'Backspace' ? '' : value + event.key">` + keepInputs,
		steps: enter("Pin", "1234") + keep, log: []string{"1234"},
	}, flow{
		name:  "a field that is read-only until it has the focus",
		page:  `<input aria-label=User readonly onfocus="readOnly = false">` + keepInputs,
		steps: enter("User", "kim") + keep, log: []string{"kim"},
	}, flow{
		name:  "a field that is swapped for another as it takes the focus",
		page:  `<input aria-label=User onfocus="const real = document.createElement('input'); real.ariaLabel = 'User'; replaceWith(real); real.focus()">` + keepInputs,
		steps: enter("User", "kim") + keep, log: []string{"kim"},
	}, flow{
		name:  "a field that hands the focus to a search box over it",
		page:  `<input aria-label=Search onfocus="q.hidden = false; q.focus()"><input id=q hidden style="position: absolute; left: 8px; width: 300px">` + keepInputs,
		steps: enter("Search", "alder") + keep, log: []string{"|alder"},
	}, flow{
		name:  "pickers and a number",
		page:  `<input aria-label=Day type=date><input aria-label=Count type=number value=7><input aria-label=Level type=range>` + keepInputs,
		steps: enter("Day", "2026-03-09") + enter("Count", "12.5") + enter("Level", "80") + keep, log: []string{"2026-03-09|12.5|80"},
	}, flow{
		name: "suggestions that cover the next button",
		page: `<input aria-label=City oninput="s.hidden = false" onblur="s.hidden = true">
			<div id=s hidden onclick="log('suggestion')" style="position: absolute; background: white; width: 200px; height: 200px">Dover Plains</div>` + keepInputs,
		steps: enter("City", "Dover") + keep, log: []string{"Dover"},
	}, flow{
		name: "a code, by its first box", page: code,
		steps: enter("{css: input, nth: 0}", "49-30") + keep, log: []string{"4|9|3|0"},
	}, flow{
		name: "a code, box by box", page: code,
		steps: enter("{css: input, nth: 0}", "4") + enter("{css: input, nth: 1}", "9") + keep, log: []string{"4|9||"},
	}, flow{
		name: "a code that is too long", page: code,
		steps:  enter("Code", "49302") + keep,
		reason: v1alpha1.ReasonValueRejected, message: `5 characters, and the page has 4 boxes`,
	}, flow{
		name:  "a number in parts",
		page:  `<div><label for=a>Phone</label><input id=a maxlength=3 value=999>-<input maxlength=3>-<input maxlength=4></div>` + keepInputs,
		steps: enter("Phone", "(302) 555-0100") + keep, log: []string{"302|555|0100"},
	}, flow{
		name:   "a value does not spill into the next field",
		page:   `<div><label>State <input maxlength=2></label><label>Postcode <input maxlength=5></label></div>` + keepInputs,
		steps:  enter("State", "Arizona") + keep,
		reason: v1alpha1.ReasonValueRejected, message: `holds "Ar" instead of "Arizona"`,
	}, flow{
		name:   "a field that the page empties",
		page:   `<input aria-label=City oninput="setTimeout(() => value = '')">` + keepInputs,
		steps:  enter("City", "Dover") + keep,
		reason: v1alpha1.ReasonValueRejected, message: `holds "" instead of "Dover"`,
	}, flow{
		name:   "a field that the page replaces with an empty one",
		page:   `<div id=w oninput="innerHTML = '<input aria-label=City>'"><input aria-label=City></div>` + keepInputs,
		steps:  enter("City", "Dover") + keep,
		reason: v1alpha1.ReasonValueRejected, message: `holds "" instead of "Dover"`,
	}, flow{
		name:  "a line break does not send the form",
		page:  `<form onsubmit="log('sent'); return false"><input aria-label=City><input type=submit value=Go></form>` + keepInputs,
		steps: enter("City", "Dover\n") + keep, log: []string{"Dover|Go"},
	})
}

func TestCheck(t *testing.T) {
	runFlows(t, flow{
		name: "inputs that are off the page, clipped, or under their drawing",
		page: `<p><input id=a type=checkbox style="position: absolute; left: -9999px"><label for=a>One</label>
			<p><label><input type=checkbox style="position: absolute; clip: rect(0 0 0 0)"><span>Two</span></label>
			<p><span style="position: relative; display: inline-block"><input id=c type=checkbox aria-label=Three><i onclick="c.click()" style="position: absolute; inset: 0; background: gray"></i></span>` + keepInputs,
		steps: act("check", "One") + act("check", "Two") + act("check", "Three") + keep, log: []string{"true|true|true"},
	}, flow{
		name:  "a label that is mostly a link",
		page:  `<label><input type=checkbox hidden>I accept <a href="javascript:log('terms')">the terms and conditions of this service</a></label>` + keepInputs,
		steps: act("check", "{css: input}") + keep, log: []string{"true"},
	}, flow{
		name:  "an empty label that is drawn by its style",
		page:  `<style>label::before { content: ''; position: absolute; width: 16px; height: 16px; border: 1px solid }</style><div style="height: 30px"><input id=a type=checkbox aria-label=Agree hidden><label for=a></label></div>` + keepInputs,
		steps: act("check", "Agree") + keep, log: []string{"true"},
	}, flow{
		name:  "a switch that changes late is clicked once",
		page:  `<div role=switch aria-checked=false onclick="log('click'); setTimeout(() => ariaChecked = true, 300)">Alerts</div>` + keepInputs,
		steps: act("check", "{text: Alerts}") + act("check", "{text: Alerts}") + keep, log: []string{"click", ""},
	}, flow{
		name:  "a box that is partly ticked is cleared",
		page:  `<label><input id=a type=checkbox>All</label><script>a.indeterminate = true</script><button onclick="end([a.checked, a.indeterminate])">Keep</button>`,
		steps: act("uncheck", "All") + keep, log: []string{"false,false"},
	}, flow{
		name:   "a tick that the page refuses",
		page:   `<label><input type=checkbox onclick="return false">Agree</label>` + keepInputs,
		steps:  act("check", "Agree") + keep,
		reason: v1alpha1.ReasonValueRejected, message: `did not keep the change`,
	}, flow{
		name:   "a tick that the page redraws away",
		page:   `<div onchange="innerHTML = innerHTML"><label><input type=checkbox>Agree</label></div>` + keepInputs,
		steps:  act("check", "Agree") + keep,
		reason: v1alpha1.ReasonValueRejected, message: `did not keep the change`,
	})
}
