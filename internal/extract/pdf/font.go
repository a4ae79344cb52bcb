package pdf

import (
	"encoding/binary"
	"strings"
	"unicode/utf16"
)

// font says what each code of a string means, and how wide it is in units of the font's size.
type font struct {
	// codeSize is 1 or 2 bytes.
	codeSize int
	texts    map[int]string
	widths   map[int]float64
	// usual is the width of a code that widths lacks.
	usual float64
	// unicode says that the codes are themselves characters.
	unicode bool
}

const unnamed = "\ufffd"

func (f *font) glyph(code int) (text string, width float64) {
	text, named := f.texts[code]
	if !named && f.unicode {
		text = string(rune(code))
	} else if !named {
		text = unnamed
	}
	width, known := f.widths[code]
	if !known {
		width = f.usual
	}
	return text, width
}

func (d *document) font(object any) *font {
	r, shared := object.(ref)
	if f := d.fonts[r]; shared && f != nil {
		return f
	}
	spec, f := d.dict(object), &font{codeSize: 1, texts: map[int]string{}, widths: map[int]float64{}}
	if descendants := d.list(spec["DescendantFonts"]); len(descendants) > 0 {
		encoding := string(as[name](d, spec["Encoding"]))
		f.codeSize, f.unicode = 2, strings.HasPrefix(encoding, "Uni") && (strings.Contains(encoding, "UCS2") || strings.Contains(encoding, "UTF16"))
		d.compositeWidths(f, d.dict(descendants[0]))
	} else {
		d.simpleEncoding(f, spec)
		d.simpleWidths(f, spec)
	}
	if s := as[*stream](d, spec["ToUnicode"]); s != nil {
		d.characterMap(f, d.content(s))
	}
	if shared {
		d.spend(&d.kept, 256, "structure")
		d.fonts[r] = f
	}
	return f
}

func (d *document) simpleWidths(f *font, spec dict) {
	scale := 0.001
	if m := d.list(spec["FontMatrix"]); len(m) > 0 {
		scale = d.number(m[0])
	}
	widths := d.list(spec["Widths"])
	for i, width := range widths[:min(len(widths), 256)] {
		f.widths[int(d.number(spec["FirstChar"]))+i] = d.number(width) * scale
	}
	if len(widths) == 0 {
		standardWidths(f, string(as[name](d, spec["BaseFont"])))
	}
}

// compositeWidths reads entries of the forms `first [width ...]` and `first last width`.
func (d *document) compositeWidths(f *font, spec dict) {
	if f.usual = 1; spec["DW"] != nil {
		f.usual = d.number(spec["DW"]) / 1000
	}
	for entries := d.list(spec["W"]); len(entries) >= 2 && !f.unicode; {
		first := int(d.number(entries[0]))
		if widths := as[[]any](d, entries[1]); widths != nil || len(entries) == 2 {
			for i, width := range widths {
				d.keep()
				f.widths[first+i] = d.number(width) / 1000
			}
			entries = entries[2:]
			continue
		}
		for code := max(first, 0); code <= min(int(d.number(entries[1])), 0xffff); code++ {
			d.keep()
			f.widths[code] = d.number(entries[2]) / 1000
		}
		entries = entries[3:]
	}
}

// characterMap reads a ToUnicode stream.
func (d *document) characterMap(f *font, data []byte) {
	d.operations(data, func(operator keyword, operands []any) {
		for ; operator == "endbfchar" && len(operands) >= 2; operands = operands[2:] {
			d.keep()
			f.texts[codeOf(as[string](d, operands[0]))] = fromUTF16(as[string](d, operands[1]), 0)
		}
		for ; operator == "endbfrange" && len(operands) >= 3; operands = operands[3:] {
			first, last := codeOf(as[string](d, operands[0])), codeOf(as[string](d, operands[1]))
			if first == 0 && last == 0xffff && operands[2] == "\x00\x00" {
				f.unicode = true
				continue
			}
			listed, isList := operands[2].([]any)
			for i := 0; i <= last-first && (!isList || i < len(listed)); i++ {
				if d.keep(); isList {
					f.texts[first+i] = fromUTF16(as[string](d, listed[i]), 0)
				} else {
					f.texts[first+i] = fromUTF16(as[string](d, operands[2]), i)
				}
			}
		}
	})
}

func codeOf(bytes string) (code int) {
	for i := range min(len(bytes), 2) {
		code = code<<8 | int(bytes[i])
	}
	return code
}

// fromUTF16 decodes the text of one glyph or ligature, and adds an offset to its last unit.
func fromUTF16(text string, offset int) string {
	if len(text)%2 == 1 {
		text = "\x00" + text
	}
	units := make([]uint16, min(len(text)/2, 32))
	for i := range units {
		if units[i] = binary.BigEndian.Uint16([]byte(text[2*i : 2*i+2])); i == len(units)-1 {
			units[i] += uint16(offset)
		}
	}
	return string(utf16.Decode(units))
}
