package bench

import (
	"fmt"
	"strings"

	"rote.dev/rote/test/site"
)

func flows() []flow { return []flow{form()} }

// repeat joins the texts for 1 to n.
func repeat(n int, text func(i int) string) string {
	var all strings.Builder
	for i := 1; i <= n; i++ {
		all.WriteString(text(i))
	}
	return all.String()
}

func step(format string, args ...any) string { return "  - {action: " + fmt.Sprintf(format, args...) + "}\n" }

// form is four server-rendered pages of text boxes, a radio button, a checkbox and a drop-down.
func form() flow {
	f := flow{name: "form", pages: site.Pages{}}
	menu := repeat(60, func(i int) string { return fmt.Sprintf("<a href=#topic%d>Topic %d</a> ", i, i) })
	for n, path := range []string{"/", "/2", "/3", "/4", "/5"} {
		page := fmt.Sprintf(`<h1>Part %d</h1><nav>%s</nav><form method=post action=/%d>%s
			<p><label><input type=radio name=contact value=post> By post</label><label><input type=radio name=contact value=mail> By email</label>
			<p><label><input type=checkbox name=correct> This is correct</label>
			<p><label for=county>County</label> <select id=county name=county><option value=K>Kent<option value=S>Sussex</select>
			<p><button>Continue</button></form>`,
			n+1, menu, n+2, repeat(4, func(i int) string { return fmt.Sprintf("<p><label>Answer %d.%d <input name=a%d></label>", n+1, i, i) }))
		if n == 4 {
			page = "<h1>Summary</h1>"
		} else {
			f.steps += repeat(4, func(i int) string { return step("fill, target: {role: textbox, name: Answer %d.%d}, value: some text", n+1, i) }) +
				step("check, target: {role: radio, name: By email}") + step("check, target: {role: checkbox, name: This is correct}") +
				step("select, target: {label: County}, value: Sussex") + step("click, target: {role: button, name: Continue}")
			f.log = append(f.log, "a1=some+text&a2=some+text&a3=some+text&a4=some+text&contact=mail&correct=on&county=S")
		}
		f.pages[path] = func(c *site.Call) {
			if c.Param("a1") != "" {
				c.Log(c.Request.Form.Encode())
			}
			c.HTML(page)
		}
	}
	f.steps += step("assert, target: {text: Summary}, expect: {visible: true}")
	return f
}
