package runner_test

import (
	"archive/tar"
	"bytes"
	"context"
	"image"
	"image/jpeg"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"rote.dev/rote/api/v1alpha1"
	"rote.dev/rote/internal/protocol"
	"rote.dev/rote/test/site"
)

// The canaries are as wide as each other in a fixed-width font, in each of their forms. Their ends
// are the same, since a glyph can reach out of its cell.
var canaries = [2]string{"Hq7/kestrel&Moss4", "Hb2/plovers&Fern4"}

// ink is the colour in which these pages show what was typed, and nothing else.
const ink = `<style>body, input, textarea, select, button { font: bold 16px monospace; caret-color: transparent }
.ink, .ink::placeholder, .ink::before, .ink::after { color: #f0f; fill: #f0f } iframe { height: 50px }</style>`

// showing is a page on which a script is run with the typed text as v.
func showing(markup, script string) string {
	return ink + `<label>Word <input id=word class=ink></label><button onclick="show(word.value)">Show</button><div id=out>` + markup +
		`</div><script>async function show(v) {` + script + `; end() }</script>`
}

var framePages = site.Pages{"/frame": ink + `Frame <b class=ink id=b></b><script>onmessage = (e) => { b.textContent = e.data; e.source.postMessage('', '*') }</script>`}

const (
	toFrame  = `await new Promise((done) => { onmessage = done; frames[0].postMessage(v, '*') })`
	typeWord = "- {action: fill, target: {label: Word}, value: '{{ word }}'}"
	look     = "\n- {action: human, value: Look}"
)

// pictured runs a flow and returns each picture that it stored, with the one that the last question showed first.
func pictured(t *testing.T, f flow, answer string) (all [][]byte) {
	t.Helper()
	s, work := f.serve(t)
	h := newHost(t)
	h.answer = func(context.Context, protocol.Question) (protocol.Answer, error) {
		return protocol.Answer{Approve: true, Value: answer}, nil
	}
	h.run(t.Context(), work)
	f.verify(t, s, h)
	if len(h.questions) == 0 || h.questions[len(h.questions)-1].Picture == "" {
		t.Fatal("the last question has no picture")
	}
	all = append(all, []byte(h.artifacts[h.questions[len(h.questions)-1].Picture]))
	for name, content := range h.artifacts {
		if strings.HasSuffix(name, ".jpg") {
			all = append(all, []byte(content))
		}
	}
	for archive := tar.NewReader(strings.NewReader(h.artifacts[protocol.PicturesFile])); ; {
		if _, err := archive.Next(); err != nil {
			return all
		}
		picture, _ := io.ReadAll(archive)
		all = append(all, picture)
	}
}

// pixels counts those of a picture that pass a test of their red, green and blue.
func pixels(t *testing.T, picture []byte, test func(r, g, b int) bool) (count int) {
	t.Helper()
	decoded, err := jpeg.Decode(bytes.NewReader(picture))
	if err != nil {
		t.Fatal(err)
	}
	colours := decoded.(*image.YCbCr)
	for y := range colours.Rect.Dy() {
		for x := range colours.Rect.Dx() {
			if r, g, b, _ := colours.YCbCrAt(x, y).RGBA(); test(int(r>>8), int(g>>8), int(b>>8)) {
				count++
			}
		}
	}
	return count
}

func inked(r, g, b int) bool { return r > g+60 && b > g+60 }

// kept stores a picture, which go test -artifacts leaves to be looked at.
func kept(t *testing.T, name string, picture []byte) string {
	path := filepath.Join(t.ArtifactDir(), name)
	if err := os.WriteFile(path, picture, 0o600); err != nil {
		t.Error(err)
	}
	return path
}

func wantNoInk(t *testing.T, pictures [][]byte) {
	t.Helper()
	for _, picture := range pictures {
		if count := pixels(t, picture, inked); count > 0 {
			t.Fatalf("%d pixels of the secret show in %s", count, kept(t, "leak.jpg", picture))
		}
	}
	if light := pixels(t, pictures[0], func(r, _, _ int) bool { return r > 200 }); light < 1280*720/2 {
		t.Errorf("only %d pixels are left uncovered", light)
	}
}

func TestPicturesDoNotDependOnTheSecret(t *testing.T) {
	t.Parallel()
	for name, page := range map[string]string{
		"text": showing(`<style>#g::before { content: attr(data-a) } #g::after { content: attr(data-z) } #l::first-letter { font-size: 30px }</style>
			<p class=ink id=a></p><p class=ink id=b style="text-transform: uppercase"></p><p class=ink id=c></p><p class=ink id=d></p><p class=ink id=g></p>
			<p class=ink id=l></p><p class=ink id=w style="width: 60px; word-break: break-all"></p><p class=ink id=r style="rotate: 20deg; width: 200px"></p>`,
			`a.textContent = b.textContent = l.textContent = w.textContent = r.textContent = v; c.textContent = encodeURIComponent(v);
			for (const char of v) d.appendChild(document.createElement('b')).textContent = char;
			g.dataset.a = v.slice(0, 5); g.textContent = v.slice(5, 9); g.dataset.z = v.slice(9);
			out.insertAdjacentHTML('beforeend', '<p class=ink>' + btoa(v) + '<p class=ink>' + v.replace(/\W/g, ' - '))`),
		"fields": showing(`<input class=ink id=a><input class=ink id=b><textarea class=ink id=c></textarea><select class=ink id=d></select>
			<select class=ink size=3 id=e></select><input type=button class=ink id=f><img class=ink id=g><p id=boxes>`,
			`a.value = b.placeholder = c.value = f.value = g.alt = v; d.add(new Option(v)); e.add(new Option(v));
			for (const char of v) Object.assign(boxes.appendChild(document.createElement('input')), {className: 'ink', size: 1, value: char})`),
		"shadow roots and drawings": showing(`<p class=ink id=a></p><p class=ink id=b></p><canvas id=c></canvas><img id=i>
			<svg class=ink><text id=s y=20></text><use href=#s y=60 /></svg>`,
			`a.attachShadow({mode: 'open'}).textContent = b.attachShadow({mode: 'closed'}).textContent = s.textContent = v;
			const pen = c.getContext('2d'); pen.fillStyle = '#f0f'; pen.font = 'bold 20px monospace'; pen.fillText(v, 5, 30); i.src = c.toDataURL(); await i.decode()`),
		"Chrome's complaint":     showing(`<form id=f><input type=email class=ink id=a></form>`, `a.value = v; f.requestSubmit()`),
		"a frame":                showing(`<iframe src=/frame style="margin: 40px; border: 9px solid; padding: 20px"></iframe>`, toFrame),
		"another site's frame":   showing(`<p style="height: 900px"></p><iframe src=$OTHER/frame></iframe>`, toFrame+`; scrollTo(0, 900)`),
		"a frame that is scaled": showing(`<iframe src=$OTHER/frame style="scale: 2; margin: 200px"></iframe>`, toFrame),
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			f := flow{page: page, pages: framePages, steps: typeWord + click("Show") + finished + look + finished}
			var masked [2][]byte
			for i, canary := range canaries {
				f.secrets = map[string]string{"word": canary}
				all := pictured(t, f, "")
				wantNoInk(t, all)
				masked[i] = all[0]
			}
			if !bytes.Equal(masked[0], masked[1]) {
				t.Errorf("the picture differs with the secret: %s, %s", kept(t, "one.jpg", masked[0]), kept(t, "other.jpg", masked[1]))
			}
			f.secrets, f.inputs = map[string]string{"other": canaries[1]}, map[string]any{"word": canaries[0]}
			if pixels(t, pictured(t, f, "")[0], inked) < 100 {
				t.Error("a value that is no secret does not show either")
			}
		})
	}
}

func TestPicturesOfAPageThatKeepsChanging(t *testing.T) {
	t.Parallel()
	const eachFrame = `let on; (function flip() { on = !on; %; requestAnimationFrame(flip) })()`
	for name, page := range map[string][2]string{
		"a ticker":         {`<p class=ink id=a></p><p id=b></p><p id=c>Spinning</p>`, `a.textContent = v; b.textContent = performance.now(); on && c.animate({rotate: ['0deg', '2deg']}, 30)`},
		"flashing text":    {`<p class=ink id=a></p>`, `a.textContent = on ? v : ''`},
		"a flashing value": {`<input class=ink id=a>`, `a.value = on ? v : ''`},
		"hidden and shown": {`<p class=ink id=a></p>`, `a.textContent ||= v; a.hidden = on`},
		"pushed about":     {`<p id=b></p><p class=ink id=a></p>`, `a.textContent ||= v; b.style.height = on ? '200px' : 0`},
		"in another frame": {`<iframe src=$OTHER/frame></iframe>`, `frames[0].postMessage(on ? v : '', '*')`},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			wantNoInk(t, pictured(t, flow{
				page: showing(page[0], strings.Replace(eachFrame, "%", page[1], 1)), pages: framePages,
				steps: typeWord + click("Show") + strings.Repeat(look, 6) + finished, secrets: map[string]string{"word": canaries[0]},
			}, ""))
		})
	}
}

func TestAnAnswerIsMaskedFromThenOn(t *testing.T) {
	t.Parallel()
	wantNoInk(t, pictured(t, flow{
		page:   showing(`<p class=ink id=a></p>`, `a.textContent = v`),
		steps:  "- {action: human, value: The code, saveAs: word}\n" + typeWord + click("Show") + look + "\n- {action: assert, that: 'false'}",
		reason: v1alpha1.ReasonAssertionFailed,
	}, "493817"))
}

func TestAFieldThatKeptPartOfASecretIsMasked(t *testing.T) {
	t.Parallel()
	wantNoInk(t, pictured(t, flow{
		page: showing("", `word.value = v.slice(0, 9)`), steps: typeWord + click("Show") + look + finished, secrets: map[string]string{"word": canaries[0]},
	}, ""))
}
