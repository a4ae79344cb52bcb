package browser

import (
	"image"
	"math"
	"slices"
	"strings"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/domsnapshot"

	"rote.dev/rote/internal/secret"
)

// layout is one document as Chrome has laid it out, with its closed shadow roots and generated content.
type layout struct {
	*domsnapshot.DocumentSnapshot
	strings  []string
	children [][]int
	// objects lists what is drawn for each node.
	objects [][]int
	pseudo  map[int]string
}

func newLayout(doc *domsnapshot.DocumentSnapshot, texts []string) *layout {
	count := len(doc.Nodes.ParentIndex)
	l := &layout{DocumentSnapshot: doc, strings: texts, children: make([][]int, count), objects: make([][]int, count)}
	l.pseudo = l.rare(doc.Nodes.PseudoType)
	for _, last := range []bool{false, true} {
		for node, parent := range doc.Nodes.ParentIndex {
			if parent >= 0 && last == (l.pseudo[node] == "after") {
				l.children[parent] = append(l.children[parent], node)
			}
		}
	}
	for object, node := range doc.Layout.NodeIndex {
		l.objects[node] = append(l.objects[node], object)
	}
	return l
}

func (l *layout) text(index domsnapshot.StringIndex) string {
	if index < 0 {
		return ""
	}
	return l.strings[index]
}

func (l *layout) rare(data *domsnapshot.RareStringData) map[int]string {
	values := map[int]string{}
	for i := 0; data != nil && i < len(data.Index); i++ {
		values[int(data.Index[i])] = l.text(data.Value[i])
	}
	return values
}

func (l *layout) name(node int) string { return strings.ToLower(l.text(l.Nodes.NodeName[node])) }

func (l *layout) attribute(node int, name string) string {
	for pair := range slices.Chunk(l.Nodes.Attributes[node], 2) {
		if l.strings[pair[0]] == name {
			return l.text(domsnapshot.StringIndex(pair[1]))
		}
	}
	return ""
}

// passage is texts in the order in which they are read, each with its node.
type passage struct {
	nodes []int
	texts []string
}

func (p *passage) add(node int, text string) {
	if text != "" {
		p.nodes, p.texts = append(p.nodes, node), append(p.texts, text)
	}
}

// passages returns what is drawn, all the text whether or not it is drawn now, and what attributes can show.
func (l *layout) passages() []*passage {
	var drawn, written, labels passage
	inputs, areas := l.rare(l.Nodes.InputValue), l.rare(l.Nodes.TextValue)
	var walk func(node int)
	walk = func(node int) {
		switch l.name(node) {
		case "script", "style", "head":
			if len(l.objects[node]) == 0 {
				return
			}
		case "#text":
			written.add(node, l.text(l.Nodes.NodeValue[node]))
		}
		for _, object := range l.objects[node] {
			drawn.add(node, l.text(l.Layout.Text[object]))
		}
		value := inputs[node] + areas[node]
		if labels.add(node, value); len(l.objects[node]) > 0 {
			drawn.add(node, value)
		}
		for _, name := range []string{"placeholder", "alt", "label", "src"} {
			labels.add(node, l.attribute(node, name))
		}
		for _, child := range l.children[node] {
			walk(child)
		}
	}
	walk(0)
	return []*passage{&drawn, &written, &labels}
}

// spot is a node that a picture must not show, or one that holds a frame.
type spot struct {
	// area is empty while the node is not drawn.
	area image.Rectangle
	// frame says that the node is covered only as far as its frame needs it.
	frame bool
}

// spots finds the nodes that hold a secret and, with blind, those that cannot be read or watched.
func (l *layout) spots(redactor *secret.Redactor, blind bool) map[cdp.BackendNodeID]spot {
	spots, roots := map[cdp.BackendNodeID]spot{}, l.rare(l.Nodes.ShadowRootType)
	add := func(node int, frame bool) {
		holder := l.holder(node)
		id := l.Nodes.BackendNodeID[holder]
		known, again := spots[id]
		spots[id] = spot{known.area.Union(l.area(node)).Union(l.area(holder)), frame && (!again || known.frame)}
	}
	copied := false
	for _, p := range l.passages() {
		for i, hit := range redactor.Among(p.texts...) {
			if hit {
				add(p.nodes[i], false)
				copied = copied || l.inside(p.nodes[i], "svg") >= 0
			}
		}
	}
	sources := l.rare(l.Nodes.CurrentSourceURL)
	for node := range l.children {
		switch name := l.name(node); {
		case name == "iframe" || name == "frame":
			add(node, true)
		case len(l.objects[node]) == 0:
		case name == "use" && copied, blind && (roots[node] == "closed" || unreadable(name, sources[node])):
			add(node, false)
		}
	}
	return spots
}

// unreadable reports an element whose pixels the page can have drawn itself.
func unreadable(name, source string) bool {
	return slices.Contains([]string{"canvas", "video", "embed", "object"}, name) || strings.HasPrefix(source, "blob:") || strings.HasPrefix(source, "data:")
}

// holder is the node that draws another, and that the in-page script can follow.
func (l *layout) holder(node int) int {
	for l.pseudo[node] != "" {
		node = int(l.Nodes.ParentIndex[node])
	}
	if field := l.inside(node, "select", "textarea"); field >= 0 {
		return field
	}
	return node
}

func (l *layout) inside(node int, names ...string) int {
	for node >= 0 && !slices.Contains(names, l.name(node)) {
		node = int(l.Nodes.ParentIndex[node])
	}
	return node
}

// area is where a node is drawn in its document's viewport.
func (l *layout) area(node int) (area image.Rectangle) {
	for _, object := range l.objects[node] {
		if b := l.Layout.Bounds[object]; len(b) == 4 {
			left, top := b[0]-l.ScrollOffsetX, b[1]-l.ScrollOffsetY
			area = area.Union(edges{left, top, left + b[2], top + b[3]}.area())
		}
	}
	return area
}

// edges are the left, top, right and bottom of a box.
type edges [4]float64

// area has a margin, since accents, italics and shadows reach out of a box.
func (e edges) area() image.Rectangle {
	if e[0] == e[2] && e[1] == e[3] {
		return image.Rectangle{}
	}
	const margin = 3
	return image.Rect(int(math.Floor(e[0])), int(math.Floor(e[1])), int(math.Ceil(e[2])), int(math.Ceil(e[3]))).Inset(-margin)
}
