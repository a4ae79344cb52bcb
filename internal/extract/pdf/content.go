package pdf

import (
	"math"
	"regexp"
	"strings"

	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
)

// matrix is an affine transformation, in the format's order.
type matrix [6]float64

var identity = matrix{1, 0, 0, 1, 0, 0}

func translation(x, y float64) matrix { return matrix{1, 0, 0, 1, x, y} }

func (m matrix) then(n matrix) matrix {
	return matrix{
		m[0]*n[0] + m[1]*n[2], m[0]*n[1] + m[1]*n[3], m[2]*n[0] + m[3]*n[2], m[2]*n[1] + m[3]*n[3],
		m[4]*n[0] + m[5]*n[2] + n[4], m[4]*n[1] + m[5]*n[3] + n[5],
	}
}

// numbers reads up to six numbers. Those that are missing are 0.
func (d *document) numbers(list []any) (m matrix) {
	for i := range min(len(list), len(m)) {
		m[i] = d.number(list[i])
	}
	return m
}

// imageEnd is EI between spaces, before what looks like more operators and not like more picture.
var imageEnd = regexp.MustCompile(`\sEI(?:\s*$|\s[\s -~]{1,6}$|\s[\s -~]{6})`)

// operations calls do for each operator of a stream, with the operands before it.
func (d *document) operations(data []byte, do func(keyword, []any)) {
	l := &lexer{budget: d.budget, data: data}
	var operands []any
	for held := 0; ; {
		before := d.kept
		token := l.next(0)
		operator, ok := token.(keyword)
		if !ok {
			d.keep()
			operands, held = append(operands, token), held+before-d.kept
			continue
		}
		if operator == end {
			return
		}
		if operator == "ID" {
			found := imageEnd.FindIndex(data[l.at:])
			if found == nil {
				damaged("a picture has no end")
			}
			l.at += found[0]
		}
		do(operator, operands)
		operands, d.kept, held = operands[:0], d.kept+held, 0
	}
}

// state is the part of the graphics state that places text.
type state struct {
	ctm                                              matrix
	font                                             *font
	size, charSpace, wordSpace, scale, leading, rise float64
}

// painter follows one content stream.
type painter struct {
	*document
	state
	runs       *runs
	resources  dict
	depth      int
	saved      []state
	text, line matrix
	// actual replaces the text of a marked stretch, which is marks deep. It is emptied once it is written.
	actual *string
	marks  int
}

func (d *document) runsOf(page, resources dict) []run {
	var content []byte
	for _, part := range d.list(page["Contents"]) {
		content = append(append(content, d.content(as[*stream](d, part))...), '\n')
	}
	p := &painter{document: d, state: state{ctm: identity, scale: 1}, runs: &runs{}, resources: resources}
	start := p.state
	d.operations(content, p.do)
	// The values of a filled-in form are drawn by its fields.
	for _, annotation := range d.list(page["Annots"]) {
		d.keep()
		field := d.dict(annotation)
		look := as[*stream](d, d.dict(field["AP"])["N"])
		if hidden := int(d.number(field["F"]))&(2|32) != 0; look != nil && !hidden && as[name](d, field["Subtype"]) == "Widget" {
			place, box := d.numbers(d.list(field["Rect"])), d.numbers(d.list(look.dict["BBox"]))
			start.ctm = translation(min(place[0], place[2])-box[0], min(place[1], place[3])-box[1])
			p.form(look, start)
		}
	}
	d.kept += len(p.runs.list)
	return p.runs.list
}

func (p *painter) form(s *stream, outer state) {
	if p.depth > maxDepth {
		damaged("a form draws itself")
	}
	inner := &painter{document: p.document, state: outer, runs: p.runs, resources: p.resources, depth: p.depth + 1}
	if own := p.dict(s.dict["Resources"]); own != nil {
		inner.resources = own
	}
	if m := p.list(s.dict["Matrix"]); len(m) == len(identity) {
		inner.ctm = p.numbers(m).then(outer.ctm)
	}
	p.operations(p.content(s), inner.do)
}

func (p *painter) do(operator keyword, operands []any) {
	n := p.numbers(operands)
	var first, last any
	if len(operands) > 0 {
		first, last = operands[0], operands[len(operands)-1]
	}
	resource := func(kind name) any { return p.dict(p.resources[kind])[as[name](p.document, first)] }
	switch operator {
	case "q":
		if p.saved = append(p.saved, p.state); len(p.saved) > 10_000 {
			damaged("its states nest too deeply")
		}
	case "Q":
		if top := len(p.saved) - 1; top >= 0 {
			p.state, p.saved = p.saved[top], p.saved[:top]
		}
	case "cm":
		p.ctm = n.then(p.ctm)
	case "Do":
		if s := as[*stream](p.document, resource("XObject")); s != nil && as[name](p.document, s.dict["Subtype"]) == "Form" {
			p.form(s, p.state)
		}
	case "BMC", "BDC", "EMC":
		p.mark(operator != "EMC", p.dict(last))
	case "BT":
		p.text, p.line = identity, identity
	case "Tm":
		p.text, p.line = n, n
	case "Tf":
		p.state.font, p.size = p.document.font(resource("Font")), n[1]
	case "Tc":
		p.charSpace = n[0]
	case "Tw":
		p.wordSpace = n[0]
	case "Tz":
		p.scale = n[0] / 100
	case "Ts":
		p.rise = n[0]
	case "TL":
		p.leading = n[0]
	case "TD":
		p.leading = -n[1]
		p.newLine(n[0], n[1])
	case "Td":
		p.newLine(n[0], n[1])
	case `"`:
		p.wordSpace, p.charSpace = n[0], n[1]
		fallthrough
	case "T*", "'":
		p.newLine(0, -p.leading)
		fallthrough
	case "Tj", "TJ":
		for _, part := range p.list(last) {
			p.advance(-p.number(part) / 1000 * p.size)
			p.show(as[string](p.document, part))
		}
	}
}

func (p *painter) mark(opens bool, properties dict) {
	actual, replaces := properties["ActualText"].(string)
	switch {
	case p.actual != nil && opens:
		p.marks++
	case p.actual != nil:
		if p.marks--; p.marks == 0 {
			p.actual = nil
		}
	case replaces:
		encoding := charmap.ISO8859_1.NewDecoder()
		if strings.HasPrefix(actual, "\xfe\xff") {
			encoding = unicode.UTF16(unicode.BigEndian, unicode.UseBOM).NewDecoder()
		}
		actual, _ = encoding.String(actual) // Both decode any bytes.
		p.actual, p.marks = &actual, 1
	}
}

func (p *painter) newLine(x, y float64) {
	p.line = translation(x, y).then(p.line)
	p.text = p.line
}

func (p *painter) advance(by float64) { p.text = translation(by*p.scale, 0).then(p.text) }

func (p *painter) show(codes string) {
	f := p.state.font
	for ; f != nil && len(codes) >= f.codeSize; codes = codes[f.codeSize:] {
		text, width := f.glyph(codeOf(codes[:f.codeSize]))
		if p.actual != nil {
			text, *p.actual = *p.actual, ""
		}
		from := translation(0, p.rise).then(p.text).then(p.ctm)
		p.advance(width*p.size + p.charSpace)
		// Wide letter spacing is also how some writers reach the next column.
		reach := (width*p.size + min(p.charSpace, math.Abs(p.size)/2)) * p.scale
		if codes[:f.codeSize] == " " {
			p.advance(p.wordSpace)
		}
		p.spend(&p.budget.text, len(text), "text")
		if p.runs.add(text, from, reach, p.size) {
			p.keep()
		}
	}
}
