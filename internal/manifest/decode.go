package manifest

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"
)

const (
	maxDepth = 100
	// maxNodes counts an alias each time that it is used.
	maxNodes = 2_000_000
)

// decoder fills an object from its nodes. The libraries that do this give no line with an error, or quote the value.
type decoder struct {
	*loader
	source source
	depth  int
}

func (d *decoder) fault(node *yaml.Node, path *field.Path, format string, args ...any) {
	d.fail("%s: %s", d.source.at(node.Line, path), fmt.Sprintf(format, args...))
}

// enter counts a node against the limits. If it returns true, the caller defers leave.
func (d *decoder) enter(node *yaml.Node) bool {
	if d.nodesLeft < 0 {
		return false
	}
	if d.nodesLeft--; d.nodesLeft < 0 || d.depth == maxDepth {
		d.nodesLeft = -1
		d.fault(node, nil, "there are more than %d values, or %d levels of them; look for an alias (*name) that repeats itself", maxNodes, maxDepth)
		return false
	}
	d.depth++
	return true
}

func (d *decoder) leave() { d.depth-- }

// is reports whether the node is of the wanted sort, and says why if it is not.
func (d *decoder) is(node *yaml.Node, path *field.Path, want sort) bool {
	switch got := sortOf(node); {
	case got == want:
		return true
	case want == aText && (got == aNumber || got == aBoolean):
		d.fault(node, path, "this must be text, and without quotes it is read as %s; put it in quotes", got)
	case want == aText && got == aMap && len(node.Content) > 0 && node.Content[0].Kind == yaml.MappingNode:
		d.fault(node, path, "the value starts with {{, which YAML reads as a map; put it in quotes")
	case got == aTag:
		d.fault(node, path, "the value starts with !, which YAML reads as a tag; put it in quotes")
	default:
		cure := map[sort]string{
			aMap: "write it as name: value", aList: "start each item with -, or put them in [ ]",
			aText: "write one value, in quotes", aNumber: "write only digits, with no quotes", aBoolean: "write it with no quotes",
		}[want]
		d.fault(node, path, "this must be %s, but it is %s; %s", want, got, cure)
	}
	return false
}

func (d *decoder) decode(node *yaml.Node, path *field.Path, out reflect.Value) {
	if node = resolve(node); sortOf(node) == nothing || !d.enter(node) {
		return
	}
	defer d.leave()
	if out.Kind() == reflect.Pointer {
		out.Set(reflect.New(out.Type().Elem()))
		out = out.Elem()
	}
	if custom, ok := out.Addr().Interface().(json.Unmarshaler); ok {
		d.decodeCustom(node, path, custom)
		return
	}
	switch out.Kind() {
	case reflect.Struct:
		d.decodeStruct(node, path, out)
	case reflect.Map:
		d.decodeMap(node, path, out)
	case reflect.Slice:
		d.decodeSlice(node, path, out)
	case reflect.String:
		if d.is(node, path, aText) {
			out.SetString(node.Value)
		}
	case reflect.Bool:
		if d.is(node, path, aBoolean) {
			out.SetBool(boolOf(node))
		}
	default:
		if d.is(node, path, aNumber) && (node.ShortTag() != "!!int" || node.Decode(out.Addr().Interface()) != nil) {
			d.fault(node, path, "this must be a whole number that fits in %d bits; write a smaller one, with only digits", out.Type().Bits())
		}
	}
}

func (d *decoder) decodeCustom(node *yaml.Node, path *field.Path, out json.Unmarshaler) {
	encoded, err := json.Marshal(d.plain(node, path))
	if err == nil && out.UnmarshalJSON(encoded) == nil {
		return
	}
	switch out.(type) {
	case *metav1.Duration:
		d.fault(node, path, "this is not a duration; write a number with its unit, such as 30s, 15m or 2h")
	case *resource.Quantity:
		d.fault(node, path, "this is not a quantity; write one such as 500m or 2Gi")
	case *metav1.Time:
		d.fault(node, path, "this is not a time; write one such as 2026-11-30T06:00:00Z")
	default:
		d.fault(node, path, "JSON cannot hold this value; put it in quotes")
	}
}

var leadingZero = regexp.MustCompile(`^[-+]?0[0-9]`)

// plain reads a value that may be of any type.
func (d *decoder) plain(node *yaml.Node, path *field.Path) any {
	if node = resolve(node); !d.enter(node) {
		return nil
	}
	defer d.leave()
	switch sortOf(node) {
	case aMap:
		object := map[string]any{}
		for _, m := range d.members(node, path) {
			object[m.key.Value] = d.plain(m.value, path.Child(m.key.Value))
		}
		return object
	case aList:
		list := make([]any, len(node.Content))
		for i, item := range node.Content {
			list[i] = d.plain(item, path.Index(i))
		}
		return list
	case aNumber:
		var number any = json.Number(node.Value)
		if leadingZero.MatchString(node.Value) || !json.Valid([]byte(node.Value)) && node.Decode(&number) != nil {
			d.fault(node, path, "YAML would change this number, as it makes 668 of 01234; put it in quotes, or drop the leading zero")
			return nil
		}
		return number
	case aBoolean:
		return boolOf(node)
	case nothing:
		return nil
	default:
		d.is(node, path, aText)
		return node.Value
	}
}

type pair struct{ key, value *yaml.Node }

// members lists a map's entries, followed by those that it takes from others with <<.
func (d *decoder) members(node *yaml.Node, path *field.Path) []pair {
	if node = resolve(node); !d.is(node, path, aMap) || !d.enter(node) {
		return nil
	}
	defer d.leave()
	var own, merged []pair
	lines := map[string]int{}
	d.nodesLeft = max(d.nodesLeft-len(node.Content)/2, 0)
	for i := 0; i+1 < len(node.Content); i += 2 {
		key, value := resolve(node.Content[i]), resolve(node.Content[i+1])
		switch line, repeated := lines[key.Value]; {
		case key.ShortTag() == "!!merge":
			others := []*yaml.Node{value}
			if value.Kind == yaml.SequenceNode {
				others = value.Content
			}
			for _, other := range others {
				merged = append(merged, d.members(other, path)...)
			}
		case sortOf(key) != aText && (sortOf(key) != aNumber || leadingZero.MatchString(key.Value)):
			d.fault(key, path, "without quotes, a key here is read as %s; put it in quotes", sortOf(key))
		case repeated:
			d.fault(key, path.Child(key.Value), "this field is also on line %d; remove one, or add the --- or - that is missing between them", line)
		default:
			lines[key.Value] = key.Line
			own = append(own, pair{key, value})
		}
	}
	for _, m := range merged {
		if _, overridden := lines[m.key.Value]; !overridden {
			lines[m.key.Value] = m.key.Line
			own = append(own, m)
		}
	}
	return own
}

func (d *decoder) decodeStruct(node *yaml.Node, path *field.Path, out reflect.Value) {
	fields := fieldsOf(out.Type())
	for _, m := range d.members(node, path) {
		name := m.key.Value
		switch index, known := fields[name]; {
		case path == nil && name == "status":
			// kubectl apply ignores it too.
		case known:
			d.decode(m.value, path.Child(name), out.FieldByIndex(index))
		case d.source.secret && sortOf(m.value) == nothing:
			d.fault(m.key, path, "unknown field with no value; put a value that holds a comma in quotes")
		default:
			d.fault(m.key, path.Child(name), "unknown field; %s", suggest(name, slices.Sorted(maps.Keys(fields))))
		}
	}
}

func (d *decoder) decodeMap(node *yaml.Node, path *field.Path, out reflect.Value) {
	out.Set(reflect.MakeMap(out.Type()))
	for _, m := range d.members(node, path) {
		if sortOf(m.value) == nothing {
			// The key is not named: in {password: ab,cd} it is the end of the password.
			d.fault(m.key, path, `a key here has no value; write "" for an empty one, and quote a value that holds , # or &`)
			continue
		}
		value := reflect.New(out.Type().Elem()).Elem()
		d.decode(m.value, path.Key(m.key.Value), value)
		out.SetMapIndex(reflect.ValueOf(m.key.Value).Convert(out.Type().Key()), value)
	}
}

func (d *decoder) decodeSlice(node *yaml.Node, path *field.Path, out reflect.Value) {
	if out.Type().Elem().Kind() == reflect.Uint8 {
		if !d.is(node, path, aText) {
			return
		}
		data, err := base64.StdEncoding.DecodeString(node.Value)
		if err != nil {
			d.fault(node, path, "this is not base64; encode it, or in a Secret put plain text under stringData")
		}
		out.SetBytes(data)
		return
	}
	if !d.is(node, path, aList) {
		return
	}
	for i, item := range node.Content {
		if d.nodesLeft < 0 {
			return
		}
		if sortOf(resolve(item)) == nothing {
			d.fault(item, path.Index(i), "this item is empty; remove it")
			continue
		}
		out.Grow(1)
		out.SetLen(out.Len() + 1)
		d.decode(item, path.Index(i), out.Index(out.Len()-1))
	}
}

// fieldsOf maps a struct's JSON names to its fields, those of inlined structs included.
func fieldsOf(t reflect.Type) map[string][]int {
	fields := map[string][]int{}
	for f := range t.Fields() {
		switch name, _, _ := strings.Cut(f.Tag.Get("json"), ","); {
		case name == "" && f.Anonymous:
			for inner, index := range fieldsOf(f.Type) {
				fields[inner] = slices.Concat(f.Index, index)
			}
		case name != "" && name != "-":
			fields[name] = f.Index
		}
	}
	return fields
}
