package export_test

import (
	"fmt"
	"html"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
)

// shop is a site that notes each request that does something.
type shop struct {
	*httptest.Server
	mu      sync.Mutex
	effects []string
	paid    []string
}

var pages = map[string]string{
	"/login": `<form method=post action="/do/login?next=/home"><label>User <input name=user></label>
		<label>Password <input name=password type=password></label><button>Sign in</button><button hidden>Sign in</button></form>`,
	"/home": `<title>Home</title><h1>Welcome</h1><a href=/help target=_blank>Help</a> <a href=/report.csv>Report</a>
		<button onclick="act('note', prompt('Note?'))">Add note</button> <button onclick="act('wipe', confirm('Sure?'))">Wipe</button>
		<iframe title=Card src=/card></iframe><p data-testid=total>$1,234.50</p>
		<div id=banner style="position:fixed;inset:0;background:#fff">We use cookies <button onclick="act('cookies', 1); banner.remove()">Got it</button></div>`,
	"/help": `<button onclick="act('helpful', 1)">Helpful</button>`,
	"/card": `<input placeholder=Holder onchange="act('holder', this.value)">`,
	"/form": `<form method=post enctype=multipart/form-data action="/do/form?next=/thanks">
		<label>Company <input name=company></label><label>Company number <input name=number></label>
		<label for=state>State</label><select id=state name=state><option value=va>Virginia<option value=wv>West Virginia</select>
		<label><input type=checkbox name=paperless style="display:none">Paperless</label><label><input type=checkbox name=news checked>News</label>
		<label>Receipt <input type=file name=receipt></label><button>Send</button></form>
		<script>setTimeout(() => document.body.insertAdjacentHTML('beforeend', '<button onclick="act(\'late\', 1)">Late offer</button>'), 300)</script>`,
	"/widgets": `<p onmouseenter="act('hover', 1); this.onmouseenter = null">Account</p><p data-id='a"b' ondblclick="act('twice', event.shiftKey)">Row</p>
		<p draggable=true>Card</p><ul aria-label=Done style="height:40px" ondragover="event.preventDefault()" ondrop="act('drop', 1)"></ul>
		<div role=combobox aria-label=Size aria-controls=sizes tabindex=0 onclick="sizes.hidden = false">Choose</div>
		<div role=listbox id=sizes hidden onclick="act('size', this.previousElementSibling.textContent = event.target.textContent); this.hidden = true">
			<div role=option>Large</div><div role=option>Extra Large</div></div>
		<input aria-label=Code onkeydown="this.keyed = true" oninput="if (!this.keyed) this.value = ''"><input type=checkbox aria-label=Agreed checked>
		<section aria-label=Terms style="height:50px;overflow:auto" onscroll="if (this.scrollTop > 300 && !this.read) this.read = act('read', 1)"><p style="height:400px">Terms</section>`,
	"/thanks": `<h1>Thank you</h1>`,
	"/feed": `<ul id=feed><li>one</li><li>two</li></ul>
		<button onclick="feed.insertAdjacentHTML('beforeend', '<li>more ' + feed.children.length); this.disabled = feed.children.length > 3">Load more</button>`,
}

func newShop(t *testing.T) *shop {
	s := &shop{}
	s.Server = httptest.NewServer(s)
	t.Cleanup(s.Close)
	return s
}

func (s *shop) noted() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.effects)
}

func (s *shop) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	s.mu.Lock()
	defer s.mu.Unlock()
	page, known := pages[r.URL.Path]
	switch {
	case strings.HasPrefix(r.URL.Path, "/do/"):
		_ = r.ParseMultipartForm(1 << 20) // Most forms are not multipart.
		effect := r.Method + " " + r.URL.EscapedPath() + " " + r.Form.Encode()
		if file, header, err := r.FormFile("receipt"); err == nil {
			content, _ := io.ReadAll(file)
			effect += fmt.Sprintf(" %s %q", header.Filename, content)
		}
		s.effects, s.paid = append(s.effects, effect), append(s.paid, r.Form.Get("pay"))
		if next := r.Form.Get("next"); next != "" {
			http.Redirect(w, r, next, http.StatusSeeOther)
			return
		}
		page = "<h1>Done</h1>"
	case r.URL.Path == "/report.csv":
		s.effects = append(s.effects, "report")
		w.Header().Set("Content-Disposition", "attachment; filename=report.csv")
		fmt.Fprint(w, "a,b\n1,2\n")
		return
	case r.URL.Path == "/invoices":
		page = s.invoices(r.URL.Query().Get("page"))
	case !known:
		http.NotFound(w, r)
		return
	}
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	fmt.Fprint(w, `<!doctype html><script>const act = (what, value) => fetch('/do/' + what, {method: 'POST', body: new URLSearchParams({value})})</script>`, page)
}

// invoices leaves out those that are paid, so that rows move while a loop goes through them.
func (s *shop) invoices(number string) string {
	page, _ := strconv.Atoi(number)
	rows := "<table>"
	for i, id := range [][]string{{"INV-1", "INV-12", "INV-3"}, {"INV-4", "INV-5"}}[page] {
		if !slices.Contains(s.paid, id) {
			rows += fmt.Sprintf(`<tr><td>%s</td><td class=total>%d.10</td><td>%s</td><td><form method=post action="/do/pay?next=/invoices?page=%d">`+
				`<button name=pay value=%[1]s>Pay</button></form></td></tr>`, html.EscapeString(id), 20+i, []string{"Due", "Overdue"}[i%2], page)
		}
	}
	return rows + "</table><h1>Invoices</h1>" + []string{`<a href="?page=1">Next</a>`, ""}[page]
}
