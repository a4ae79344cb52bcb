package script

import (
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
)

// ariaNode is one entry of an aria outline, as the in-page script takes it.
type ariaNode struct {
	// Role is "text" for a text, which is then in Name.
	Role   string               `json:"role"`
	Name   *ariaText            `json:"name,omitempty"`
	States map[string]string    `json:"states,omitempty"`
	Props  map[string]*ariaText `json:"props,omitempty"`
	// Mode is the value of /children.
	Mode     string      `json:"mode,omitempty"`
	Children []*ariaNode `json:"children,omitempty"`
}

type ariaText struct {
	Text  string `json:"text"`
	Regex bool   `json:"regex,omitempty"`
}

// ExpandAria fills in an aria outline, and returns its tree as JSON.
func (s *Scope) ExpandAria(template string) (string, error) {
	chunks, _, err := s.evaluate(template)
	if err != nil {
		return "", err
	}
	return joinAria(chunks)
}

// valueMark stands on both sides of a value's number while the outline is parsed. It is a Unicode noncharacter.
const valueMark = "\ufdd0"

// joinAria parses the outline first and puts the values in afterwards, so that none can add to its structure.
func joinAria(chunks []chunk) (string, error) {
	var source strings.Builder
	for i, c := range chunks {
		if c.isValue() {
			fmt.Fprint(&source, valueMark, i, valueMark)
		} else {
			source.WriteString(c.text)
		}
	}
	var document yaml.Node
	if err := yaml.Unmarshal([]byte(source.String()), &document); err != nil {
		return "", fmt.Errorf("the outline is not YAML: %w", err)
	}
	root := &ariaNode{}
	if len(document.Content) > 0 {
		if err := ariaParser(chunks).children(root, document.Content[0], 0); err != nil {
			return "", err
		}
	}
	if len(root.Children) == 0 {
		return "", errors.New(`the outline is empty, and every page contains an empty one; add an entry such as - heading "Invoices"`)
	}
	encoded, err := json.Marshal(root)
	return string(encoded), err
}

// ariaParser holds the chunks that the marks refer to.
type ariaParser []chunk

const maxAriaDepth = 50

func (p ariaParser) children(parent *ariaNode, list *yaml.Node, depth int) error {
	if list.Kind != yaml.SequenceNode || depth > maxAriaDepth {
		return fmt.Errorf(`line %d: expected a list of entries such as - button "Save", at most %d deep`, list.Line, maxAriaDepth)
	}
	for _, item := range list.Content {
		key, value := item, &yaml.Node{Kind: yaml.ScalarNode}
		if item.Kind == yaml.MappingNode && len(item.Content) == 2 {
			key, value = item.Content[0], item.Content[1]
		}
		if key.Kind != yaml.ScalarNode {
			return fmt.Errorf("line %d: each entry starts with a dash and a role", item.Line)
		}
		node, err := p.entry(parent, key.Value, value)
		if err != nil {
			return fmt.Errorf("line %d: %w", item.Line, err)
		}
		if value.Kind != yaml.ScalarNode {
			if err := p.children(node, value, depth+1); err != nil {
				return err
			}
		}
	}
	return nil
}

var (
	ariaKey   = regexp.MustCompile(`^([a-z-]+)\s*("(?:[^"\\]|\\.)*"|/(?:[^/\\\[]|\\.|\[(?:[^\]\\]|\\.)*\])+/)?((?:\s*\[[^\]]*\])*)\s*$`)
	ariaState = regexp.MustCompile(`\[\s*([^\]=]*?)\s*(?:=\s*([^\]]*?)\s*)?\]`)
	// ariaStates are the states that an entry may ask for, with the values that each takes.
	ariaStates = regexp.MustCompile(`^(?:(?:checked|pressed)=(?:true|false|mixed)|(?:disabled|expanded|selected|active|invalid)=(?:true|false)|level=[1-9]\d?)$`)
	backslash  = regexp.MustCompile(`\\(.)`)
)

// entry adds one entry to its parent, and returns it if it can have children.
func (p ariaParser) entry(parent *ariaNode, key string, value *yaml.Node) (node *ariaNode, err error) {
	if (key == "text" || strings.HasPrefix(key, "/")) && (value.Kind != yaml.ScalarNode || value.Line == 0) {
		return nil, fmt.Errorf("%s takes a text, after a colon", clip(key))
	}
	switch key {
	case "text":
		return nil, p.addText(parent, value.Value)
	case "/children":
		if parent.Mode = value.Value; !slices.Contains([]string{"contain", "equal", "deep-equal"}, parent.Mode) {
			return nil, errors.New("/children is contain, equal or deep-equal")
		}
		return nil, nil
	case "/url", "/placeholder":
		if parent.Props == nil {
			parent.Props = map[string]*ariaText{}
		}
		if parent.Role == "" {
			return nil, fmt.Errorf("%s belongs under a link or a textbox", key)
		}
		// Between slashes, an address may be a path. Only what no path has makes it a regex.
		parent.Props[key[1:]], err = p.text(value.Value, isSlashed(value.Value) && (key != "/url" || strings.ContainsAny(value.Value, `\*+^$|[`)))
		return nil, err
	}
	parts := ariaKey.FindStringSubmatch(key)
	if parts == nil {
		return nil, errors.New(`expected a role, a "name" or /regex/, and [states], as in - heading "Invoices" [level=1]`)
	}
	if !slices.Contains(roles, parts[1]) && parts[1] != "iframe" {
		return nil, fmt.Errorf("%q is not an ARIA role; for a text, write - text: …", clip(parts[1]))
	}
	node = &ariaNode{Role: parts[1], States: map[string]string{}}
	parent.Children = append(parent.Children, node)
	for _, state := range ariaState.FindAllStringSubmatch(parts[3], -1) {
		if state[2] == "" {
			state[2] = "true"
		}
		if node.States[state[1]] = state[2]; !ariaStates.MatchString(state[1] + "=" + state[2]) {
			return nil, fmt.Errorf("%s is not known; use checked, pressed, disabled, expanded, selected, active, invalid or level=N", clip(state[0]))
		}
	}
	if name := parts[2]; isSlashed(name) {
		node.Name, err = p.text(name, true)
	} else if len(name) > len(`""`) {
		node.Name, err = p.text(backslash.ReplaceAllString(name[1:len(name)-1], "$1"), false)
	}
	if err == nil && value.Value != "" {
		err = p.addText(node, value.Value)
	}
	return node, err
}

func isSlashed(text string) bool { return len(text) > 2 && text[0] == '/' && text[len(text)-1] == '/' }

func (p ariaParser) addText(parent *ariaNode, marked string) error {
	text, err := p.text(marked, isSlashed(marked))
	parent.Children = append(parent.Children, &ariaNode{Role: "text", Name: text})
	return err
}

// text puts the values back into a text, or into a regex between slashes.
func (p ariaParser) text(marked string, regex bool) (*ariaText, error) {
	join := joinPlain
	if regex {
		marked, join = marked[1:len(marked)-1], filled(joinRegex)
	}
	var chunks []chunk
	for i, part := range strings.Split(marked, valueMark) {
		c := chunk{text: part}
		if n, err := strconv.Atoi(part); i%2 == 1 && err == nil && n >= 0 && n < len(p) {
			c = p[n]
		}
		chunks = append(chunks, c)
	}
	text, err := join(chunks)
	return &ariaText{Text: text, Regex: regex}, err
}

func (c *stepChecker) aria() {
	template := c.step.Expect.Aria
	if template == nil || len(c.errs) > 0 {
		return
	}
	if _, err := withSamples(*template, joinAria); err != nil {
		c.invalid(c.path.Child("expect", "aria"), "%s", err)
	}
}
