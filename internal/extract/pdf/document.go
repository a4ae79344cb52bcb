package pdf

import (
	"bytes"
	"compress/flate"
	"encoding/ascii85"
	"fmt"
	"io"
	"maps"
)

type document struct {
	*budget
	objects map[ref]any
	trailer dict
	cipher  *decrypter
	fonts   map[ref]*font
}

// open reads a file's objects in order, so that an update replaces what it follows.
func open(b *budget, file []byte) *document {
	d := &document{budget: b, objects: map[ref]any{}, trailer: dict{}, fonts: map[ref]*font{}}
	type definition struct {
		ref
		object any
	}
	var definitions []definition
	l := &lexer{budget: b, data: file}
	for number, generation := 0, 0; l.at < len(file); {
		switch token := l.next(0).(type) {
		case float64:
			number, generation = generation, int(token)
		case keyword:
			switch token {
			case "trailer":
				trailer, _ := l.next(0).(dict)
				maps.Copy(d.trailer, trailer)
			case "obj":
				object := l.definition(number, generation)
				if s, ok := object.(*stream); ok && s.dict["Type"] == name("XRef") {
					maps.Copy(d.trailer, s.dict)
				}
				d.keep()
				d.objects[ref(number)], definitions = object, append(definitions, definition{ref(number), object})
			}
		}
	}
	if d.trailer["Root"] == nil {
		damaged("it is cut short")
	}
	d.cipher = d.decrypter()
	for _, defined := range definitions {
		d.objects[defined.ref] = defined.object
		if s, ok := defined.object.(*stream); ok && s.dict["Type"] == name("ObjStm") {
			d.unpack(s)
		}
	}
	return d
}

// definition reads what follows the keyword obj.
func (l *lexer) definition(number, generation int) any {
	object := l.next(0)
	header, ok := object.(dict)
	if l.skipSpace(); !ok || !l.skip("stream") {
		return object
	}
	l.skip("\r")
	l.skip("\n")
	rest, marker := l.data[l.at:], []byte("endstream")
	stated, direct := header["Length"].(float64)
	length := int(stated)
	if !direct || length < 0 || length > len(rest) || !bytes.Contains(rest[length:min(length+16, len(rest))], marker) {
		if length = bytes.Index(rest, marker); length < 0 {
			damaged("it is cut short")
		}
	}
	l.at += length
	return &stream{header, rest[:length], number, generation}
}

// unpack reads the objects of an object stream.
func (d *document) unpack(s *stream) {
	data := d.content(s)
	index := &lexer{budget: d.budget, data: data}
	for range int(d.number(s.dict["N"])) {
		number, _ := index.next(0).(float64)
		offset, ok := index.next(0).(float64)
		at := int(d.number(s.dict["First"]) + offset)
		if !ok || at < 0 || at > len(data) {
			damaged("an object stream is broken")
		}
		l := &lexer{budget: d.budget, data: data, at: at}
		d.objects[ref(number)] = l.next(0)
		d.keep()
		d.spend(&d.decoded, l.at-at, "content")
	}
}

func (d *document) resolve(object any) any {
	if r, ok := object.(ref); ok {
		return d.objects[r]
	}
	return object
}

// as returns an object if it is of a type, and otherwise the type's zero.
func as[T any](d *document, object any) T {
	value, _ := d.resolve(object).(T)
	return value
}

func (d *document) dict(object any) dict      { return as[dict](d, object) }
func (d *document) number(object any) float64 { return as[float64](d, object) }

// list also takes one object, where the format lets it stand for a list of one.
func (d *document) list(object any) []any {
	switch value := d.resolve(object).(type) {
	case nil:
		return nil
	case []any:
		return value
	}
	return []any{object}
}

// content decodes a stream. One that is broken stops the reading, since text would go missing unnoticed.
func (d *document) content(s *stream) []byte {
	if s == nil {
		damaged("a stream is missing")
	}
	data := s.raw
	if length := int(d.number(s.dict["Length"])); length >= 0 && length < len(data) && len(data)-length <= 2 {
		data = data[:length]
	}
	d.spend(&d.decoded, len(data), "content")
	if d.cipher != nil {
		data = d.cipher.decrypt(s, data)
	}
	for _, parameters := range d.list(s.dict["DecodeParms"]) {
		if d.number(d.dict(parameters)["Predictor"]) > 1 {
			unsupported("a predictor on its text")
		}
	}
	for _, filter := range d.list(s.dict["Filter"]) {
		data = d.undo(as[name](d, filter), data)
	}
	return data
}

// maxStream bounds the memory of one decoded stream.
const maxStream = 32 << 20

func (d *document) undo(filter name, data []byte) []byte {
	var decoder io.Reader
	switch filter {
	case "FlateDecode", "Fl":
		if len(data) <= 2 {
			return nil
		}
		// Writers get zlib's checksum wrong too often for it to be checked.
		decoder = flate.NewReader(bytes.NewReader(data[2:]))
	case "ASCII85Decode", "A85":
		data, _, _ = bytes.Cut(data, []byte("~"))
		decoder = ascii85.NewDecoder(bytes.NewReader(data))
	case "ASCIIHexDecode", "AHx":
		return fromHex(data)
	default:
		unsupported(fmt.Sprintf("the filter %.30q", filter))
	}
	decoded, err := io.ReadAll(io.LimitReader(decoder, maxStream+1))
	if err != nil {
		damaged("a stream cannot be decoded")
	}
	d.spend(new(maxStream), len(decoded), "content")
	d.spend(&d.decoded, len(decoded), "content")
	return decoded
}

func unsupported(what string) {
	panic(abort{fmt.Errorf("it is a PDF with %s, which Rote cannot read", what)})
}
