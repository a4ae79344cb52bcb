package record_test

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
)

// beacon tells the test where the elements are on the screen, as eyes would.
const beacon = `<!doctype html><style>body > :not([hidden], script), label {display: block; margin: 4px; width: 300px}</style><script>
const did = (text) => fetch('/did', {method: 'POST', body: text, keepalive: true});
(async function look() {
  const seen = {};
  const place = (id, x, y, hovered) => seen[id] = {x: Math.round(screenX + (outerWidth - innerWidth) / 2 + x), y: Math.round(screenY + outerHeight - innerHeight + y), hovered};
  for (const e of document.querySelectorAll('[id]')) {
    const box = e.getBoundingClientRect();
    place(e.id, box.x + box.width / 2, box.y + box.height / 2, e.matches(':hover'));
  }
  const bar = document.querySelector('rote-bar'), box = bar?.getBoundingClientRect();
  if (bar) ['text', 'shows', 'finish'].forEach((id, i) => place(id + location.pathname, box.x + box.width * (i + 0.5) / 3, box.y + box.height / 2, bar.matches(':hover')));
  if (!document.hidden) await fetch('/seen', {method: 'POST', body: JSON.stringify(seen)});
  setTimeout(look, 30);
})()</script>`

var pages = map[string]string{
	"/": beacon + `<form action=/orders method=post><label>User <input id=user name=user></label>
<label>Passphrase <input name=phrase type=password></label></form><script>
addEventListener('keydown', (e) => e.key === 'Enter' && document.forms[0].submit())</script>`,
	"/orders": beacon + `<label>Size <select id=size onchange="did('size ' + value)"><option>Small<option>Large</select></label>
<label id=gift><input type=checkbox onchange="did('gift ' + checked)"> Gift wrap</label>
<label>Note <input id=note onchange="did('note ' + value)"></label>
<table><tr><td>Apples<td><button onclick="did('remove apples')">Remove</button>
<tr><td>Pears<td><button id=pears onclick="did('remove pears'); closest('tr').remove()">Remove</button></table>
<button id=twice ondblclick="did('twice')">Zoom</button>
<button id=ask onclick="did('asking'); away.focus(); setTimeout(() => did('answer ' + confirm('Sure?')))">Clear</button>
<textarea id=away aria-label=Terms rows=1></textarea><script>away.onbeforeinput = () => false</script>
<iframe id=frame title=Payment height=50 src="OTHER/frame"></iframe>
<a id=file href=/file>Receipt</a><a id=help href=/help target=_blank>Help</a>`,
	"/frame": `<body style="margin: 0"><button style="width: 100vw; height: 100vh" onclick="fetch('/did', {method: 'POST', body: 'framed'})">Pick</button>`,
	"/help":  beacon + `<button id=agree onclick="did('agreed').then(() => window.close())">Agree</button>`,
	"/papers": beacon + `<button id=attach onclick="chooser.click()">Attach</button>
<script>const chooser = Object.assign(document.createElement('input'), {type: 'file'});
chooser.onchange = () => chooser.files[0].text().then((text) => did('attached ' + text))</script><a id=next href=/done>Next</a>`,
	"/done": beacon + `<h1 id=thanks onclick="did('the page saw an assertion')">Thank you</h1><p id=total>Total due</p>`,
	"/board": beacon + `<div id=card style="height: 120px; user-select: none" onpointerdown="window.held = true; return false">Card</div>
<div id=bin style="height: 120px" onpointerup="window.held && did('dropped')">Bin</div>`,
	"/wanderer": `<script>onload = () => setTimeout(() => {
  const moves = [() => location.reload(), () => location.href = '/bounce', () => location.href = '/forger'];
  sessionStorage.turn = Number(sessionStorage.turn ?? -1) + 1;
  moves[sessionStorage.turn]();
})</script>`,
	"/bounce": `<script>onload = () => setTimeout(() => {
  history.pushState(0, '', '?pushed'); location.hash = 'down'; history.go(-3);
})</script>`,
	"/forger": beacon + `<input id=field aria-label=Field><input type=checkbox aria-label=Box><button>Press</button><script>onload = () => {
  const [field, box] = document.querySelectorAll('input'), button = document.querySelector('button');
  field.focus(); document.execCommand('insertText', false, 'forged'); field.value = ''; field.blur();
  box.click(); button.click();
  button.dispatchEvent(new PointerEvent('pointerdown', {bubbles: true}));
  button.dispatchEvent(new KeyboardEvent('keydown', {key: 'Enter', bubbles: true}));
  field.oninput = () => did('typed ' + field.value);
  did([typeof roteRecord, typeof rote, document.querySelector('rote-bar').shadowRoot === null].join());
}</script>`,
}

type spot struct {
	X, Y    int
	Hovered bool
}

// site keeps a list of all that is done to it.
type site struct {
	url     string
	mu      sync.Mutex
	effects []string
	spots   map[string]spot
}

func newSite(t *testing.T) *site {
	t.Helper()
	s := &site{spots: map[string]spot{}}
	server := httptest.NewServer(s)
	t.Cleanup(server.Close)
	s.url = server.URL
	return s
}

func (s *site) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	s.mu.Lock()
	defer s.mu.Unlock()
	switch r.URL.Path {
	case "/seen":
		_ = json.Unmarshal(body, &s.spots)
	case "/did", "/orders":
		s.effects = append(s.effects, string(body))
	case "/file":
		s.effects = append(s.effects, "receipt")
		w.Header().Set("Content-Disposition", "attachment; filename=receipt.txt")
		fmt.Fprint(w, "paid")
		return
	}
	w.Header().Set("Content-Type", "text/html")
	// Another host name gives the frame a process of its own.
	fmt.Fprint(w, strings.ReplaceAll(pages[r.URL.Path], "OTHER", strings.Replace(s.url, "127.0.0.1", "localhost", 1)))
}

func (s *site) has(effect string) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Contains(s.effects, effect)
}

// take returns the effects so far, and starts a new list.
func (s *site) take() (effects []string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	effects, s.effects = s.effects, nil
	return effects
}

// look returns what a page has said of an element since the last look.
func (s *site) look(id string) (spot, bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	at, ok := s.spots[id]
	delete(s.spots, id)
	return at, ok
}
