package browser

import (
	"bytes"
	"context"
	"encoding/json"
	"flag"
	"fmt"
	"io"
	"maps"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/cdproto/accessibility"
	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/dom"

	"rote.dev/rote/api/v1alpha1"
	"rote.dev/rote/internal/origin"
	"rote.dev/rote/internal/script"
	"rote.dev/rote/test/site"
)

var randomPages = flag.Int("pages", 8, "how many random pages the differential tests compare on")

// probes let a test ask the in-page script about every element, and about many targets at once.
const probes = `expose({
  probeTargets: (paths) => paths.map((path) => resolve(path).matches.map((element) => element.dataset.n ?? '')),
  probeElements: () => Object.fromEntries(queryAll(document, '[data-n]').map((element) => [element.dataset.n,
    { role: roleOf(element), name: nameOf(element), hidden: isHiddenFromRoles(element), html: element.outerHTML.slice(0, 400) }])),
  probeRoles: () => Array.from(ROLES),
})`

type probed struct {
	Role, Name, HTML string
	Hidden           bool
}

// bench shows specimens in a tab.
type bench struct {
	ctx       context.Context
	tab       *Tab
	specimens []specimen
}

func comparedPages() (specimens []specimen) {
	for _, name := range slices.Sorted(maps.Keys(handMade)) {
		m := &maker{Rand: rand.New(rand.NewPCG(0, 0))}
		s := specimen{name: name, html: numbered(handMade[name]), Targets: m.targets(100)}
		for _, role := range script.Roles() {
			s.Targets = append(s.Targets, v1alpha1.Target{Locator: v1alpha1.Locator{Role: role}})
		}
		specimens = append(specimens, s)
	}
	for seed := range *randomPages {
		m := &maker{Rand: rand.New(rand.NewPCG(1, uint64(seed)))}
		specimens = append(specimens, specimen{name: fmt.Sprint("seed ", seed), html: numbered(m.block(3, false) + m.block(3, false)), Targets: m.targets(120)})
	}
	return specimens
}

func newBench(t testing.TB, specimens ...specimen) *bench {
	t.Helper()
	b := &bench{specimens: specimens}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if i, err := strconv.Atoi(r.URL.Path[1:]); err == nil {
			_, _ = io.WriteString(w, b.specimens[i].html)
		}
	}))
	t.Cleanup(server.Close)
	for i := range b.specimens {
		b.specimens[i].URL = fmt.Sprint(server.URL, "/", i)
	}
	var cancel context.CancelFunc
	b.ctx, cancel = WithTimeout(t.Context(), 10*time.Minute)
	t.Cleanup(cancel)
	browser, err := snapshotChrome(t).Open(b.ctx, Settings{Allowed: origin.Set{Origins: []string{server.URL}}, Downloads: t.TempDir()})
	if err == nil {
		b.tab, err = browser.Tab(MainTab)
	}
	if err != nil {
		t.Fatal(err)
	}
	return b
}

// show loads a specimen, with the probes added to the in-page script, and describes its elements.
func (b *bench) show(t *testing.T, s specimen) (elements map[string]probed) {
	t.Helper()
	if err := b.tab.Goto(b.ctx, s.URL); err != nil {
		t.Fatal(err)
	}
	source := strings.TrimSuffix(pageScripts()[1].Source, "})()") + probes + "})()"
	if _, err := b.tab.main.world.run(b.ctx, "() => { delete globalThis.rote; "+source+" }"); err != nil {
		t.Fatal(err)
	}
	b.ask(t, &elements, "probeElements")
	return elements
}

func (b *bench) ask(t *testing.T, out any, name string, args ...any) {
	t.Helper()
	if err := b.tab.main.world.call(b.ctx, out, name, args...); err != nil {
		t.Fatal(err)
	}
}

type playwrightAnswer struct {
	Matches [][]string
	Aria    string
}

func askPlaywright(t *testing.T, specimens []specimen) (answers []playwrightAnswer) {
	t.Helper()
	site.NeedPackages(t)
	chrome, _ := Find()
	input, _ := json.Marshal(map[string]any{"chrome": chrome, "pages": specimens})
	node := exec.CommandContext(t.Context(), "node", "testdata/locators.mjs")
	node.Stdin, node.Stderr = bytes.NewReader(input), os.Stderr
	output, err := node.Output()
	if err == nil {
		err = json.Unmarshal(output, &answers)
	}
	if err != nil {
		t.Fatalf("Playwright: %v", err)
	}
	return answers
}

func TestTargetsAgreeWithPlaywright(t *testing.T) {
	b := newBench(t, comparedPages()...)
	var compared, matching, excused int
	for i, answer := range askPlaywright(t, b.specimens) {
		s := b.specimens[i]
		elements := b.show(t, s)
		var paths [][]level
		for _, target := range s.Targets {
			paths = append(paths, pathOf(&target))
		}
		var ours [][]string
		b.ask(t, &ours, "probeTargets", paths)
		for j, target := range s.Targets {
			theirs := answer.Matches[j]
			if compared++; len(theirs) > 0 {
				matching++
			}
			odd := slices.DeleteFunc(slices.Concat(ours[j], theirs), func(n string) bool { return slices.Contains(ours[j], n) && slices.Contains(theirs, n) })
			if len(odd) > 0 && !unlikePlaywright(target) {
				written, _ := json.Marshal(target)
				t.Errorf("%s: %s finds %v, and Playwright %v: %+v", s.name, written, ours[j], theirs, elements[odd[0]])
			} else if len(odd) > 0 {
				excused++
			}
		}
		b.checkOutline(t, s, answer.Aria)
	}
	t.Logf("%d targets on %d pages: %d match something, %d differ on purpose", compared, len(b.specimens), matching, excused)
	if matching < compared/5 {
		t.Errorf("only %d of %d targets match anything, so the comparison shows little", matching, compared)
	}
}

// checkOutline checks that a page has all of the aria snapshot that Playwright takes of it, and no more.
func (b *bench) checkOutline(t *testing.T, s specimen, snapshot string) {
	t.Helper()
	scope, _ := script.NewScope(nil, nil, time.Time{})
	tree, err := scope.ExpandAria("- /children: deep-equal\n" + snapshot)
	if err != nil {
		t.Fatalf("%s: %v in\n%s", s.name, err, snapshot)
	}
	e, err := b.tab.tryExpect(b.ctx, Query{Target: &v1alpha1.Target{Locator: v1alpha1.Locator{CSS: "body"}}}, &v1alpha1.Expect{Aria: &tree})
	if err != nil {
		t.Fatal(err)
	}
	if e.seen.State != stateFound {
		t.Errorf("%s: the page is\n%s\nand Playwright's outline\n%s", s.name, e.seen.Actual, snapshot)
	}
}

func TestRolesAndNamesAgreeWithChrome(t *testing.T) {
	b := newBench(t, comparedPages()...)
	var compared, excused int
	for _, s := range b.specimens {
		elements := b.show(t, s)
		for n, theirs := range b.accessibilityTree(t) {
			ours, known := elements[n]
			if !known || !slices.Contains(script.Roles(), theirs.Role) && ours.Role == "" {
				continue
			}
			switch compared++; {
			case theirs.Hidden && (ours.Hidden || ours.Role == "" || ours.Role == "presentation"):
			case theirs.Role == "generic" && ours.Role == "" && !ours.Hidden:
			case ours.Hidden == theirs.Hidden && ours.Role == theirs.Role && ours.Name == theirs.Name:
			case unlikeChrome(ours, theirs):
				excused++
			default:
				t.Errorf("%s: Chrome has %s %q (hidden: %t) for %+v", s.name, theirs.Role, theirs.Name, theirs.Hidden, ours)
			}
		}
	}
	t.Logf("%d elements on %d pages: %d differ on purpose", compared, len(b.specimens), excused)
	if compared < 50*len(handMade) {
		t.Errorf("only %d elements were compared", compared)
	}
}

// accessibilityTree returns what Chrome makes of each element that it has a node for, by data-n.
func (b *bench) accessibilityTree(t *testing.T) map[string]probed {
	t.Helper()
	document, err := call(b.ctx, b.tab.session, dom.GetDocument, dom.GetDocumentParams{Depth: new(int64(-1)), Pierce: new(true)})
	if err != nil {
		t.Fatal(err)
	}
	numbers := map[cdp.BackendNodeID]string{}
	for nodes := []*cdp.Node{document.Root}; len(nodes) > 0; nodes = slices.Concat(nodes[1:], nodes[0].Children, nodes[0].ShadowRoots) {
		if i := slices.Index(nodes[0].Attributes, "data-n"); i >= 0 {
			numbers[nodes[0].BackendNodeID] = nodes[0].Attributes[i+1]
		}
	}
	tree, err := call(b.ctx, b.tab.session, accessibility.GetFullAXTree, accessibility.GetFullAXTreeParams{})
	if err != nil {
		t.Fatal(err)
	}
	textOf := func(value *accessibility.Value) (text string) {
		if value != nil {
			_ = json.Unmarshal(value.Value, &text)
		}
		return strings.Join(strings.Fields(strings.NewReplacer("\u00ad", "", "\u200b", "").Replace(text)), " ")
	}
	elements := map[string]probed{}
	for _, node := range tree.Nodes {
		role := textOf(node.Role)
		if role == "image" {
			role = "img"
		}
		elements[numbers[node.BackendDOMNodeID]] = probed{Role: role, Name: textOf(node.Name), Hidden: node.Ignored}
	}
	return elements
}

func TestThePageKnowsEveryRoleThatAScriptMayName(t *testing.T) {
	b := newBench(t, comparedPages()...)
	b.show(t, b.specimens[0])
	var known []string
	if b.ask(t, &known, "probeRoles"); !slices.Equal(known, script.Roles()) {
		t.Errorf("the page knows %v, and validation %v", known, script.Roles())
	}
}
