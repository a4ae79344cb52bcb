package manifest

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"regexp"
	"strconv"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// documents returns the top node of each document in a file, with lines counted from the top of the file.
func (l *loader) documents(file string, raw []byte) []*yaml.Node {
	text, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), raw)
	if err != nil || !utf8.Valid(text) || bytes.IndexByte(text, 0) >= 0 {
		l.fail("%s: the file is not UTF-8 text; save it as UTF-8", file)
		return nil
	}
	var documents []*yaml.Node
	linesBefore := 0
	for _, part := range splitDocuments(text) {
		nodes, ok := parseJSON(part)
		if !ok {
			if nodes, err = parseYAML(part); err != nil {
				line, message := explainSyntax(err, part)
				l.fail("%s:%d: %s", file, linesBefore+line, message)
			}
		}
		for _, node := range nodes {
			moveDown(node, linesBefore)
		}
		documents = append(documents, nodes...)
		linesBefore += bytes.Count(part, []byte("\n"))
	}
	return documents
}

// splitDocuments cuts at each line of ---, as kubectl does, so that JSON and YAML documents can follow each other.
// Each later part starts with the end of that line.
func splitDocuments(text []byte) [][]byte {
	var parts [][]byte
	start, at := 0, 0
	for line := range bytes.Lines(text) {
		if rest, ok := bytes.CutPrefix(line, []byte("---")); ok {
			if rest = bytes.TrimSpace(rest); len(rest) == 0 || rest[0] == '#' {
				parts = append(parts, text[start:at])
				start = at + len(bytes.TrimRight(line, "\r\n"))
			}
		}
		at += len(line)
	}
	return append(parts, text[start:])
}

func moveDown(node *yaml.Node, lines int) {
	node.Line += lines
	for _, child := range node.Content {
		moveDown(child, lines)
	}
}

func parseYAML(text []byte) ([]*yaml.Node, error) {
	var nodes []*yaml.Node
	for decoder := yaml.NewDecoder(bytes.NewReader(text)); ; {
		var document yaml.Node
		if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
			return nodes, nil
		} else if err != nil {
			return nil, err
		}
		nodes = append(nodes, document.Content...)
	}
}

var (
	syntaxLine        = regexp.MustCompile(`^line ([0-9]+): `)
	strayNoBreakSpace = regexp.MustCompile(`^[ -]*([\w./-]+:)?\x{a0}`)
	unquotedTemplate  = regexp.MustCompile(`[:-] +\{\{`)
)

func explainSyntax(err error, text []byte) (line int, message string) {
	line, message = 1, strings.TrimPrefix(err.Error(), "yaml: ")
	if match := syntaxLine.FindStringSubmatch(message); match != nil {
		line, _ = strconv.Atoi(match[1])
		message = message[len(match[0]):]
	}
	// The library's message would quote the value, which may be a password.
	if anchor, ok := strings.CutPrefix(message, "unknown anchor '"); ok {
		anchor, _, _ = strings.Cut(anchor, "'")
		before, _, _ := bytes.Cut(text, []byte("*"+anchor))
		return bytes.Count(before, []byte("\n")) + 1, "a value starts with *, which YAML reads as a reference; put it in quotes"
	}
	number := 0
	for content := range bytes.Lines(text) {
		// The library reports the line where the broken block starts, or the one before it.
		switch number++; {
		case number < line-1:
		case bytes.HasPrefix(content, []byte("```")):
			return number, "the line is a Markdown code fence; remove it"
		case strayNoBreakSpace.Match(content):
			return number, "the line has a no-break space, as text copied from a web page does; type an ordinary space"
		case bytes.HasPrefix(bytes.TrimLeft(content, " "), []byte("\t")):
			return number, "the line is indented with a tab, which YAML forbids; use spaces"
		case unquotedTemplate.Match(content) && !bytes.ContainsAny(content, `"'`):
			return number, "a value starts with {{, which YAML reads as a map; put it in quotes"
		}
	}
	return line, "this is not valid YAML or JSON (" + message + `); check the indentation, brackets and commas from here on, and quote text that holds ": "`
}

// parseJSON reads one or more JSON values. YAML's parser would refuse some of JSON's escapes, and a second value.
func parseJSON(text []byte) ([]*yaml.Node, bool) {
	if start := bytes.TrimSpace(text); len(start) == 0 || start[0] != '{' && start[0] != '[' {
		return nil, false
	}
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.UseNumber()
	top := &yaml.Node{}
	open := []*yaml.Node{top}
	for line, read := 1, int64(0); ; {
		token, err := decoder.Token()
		if err != nil {
			return top.Content, errors.Is(err, io.EOF) && len(open) == 1
		}
		line += bytes.Count(text[read:decoder.InputOffset()], []byte("\n"))
		read = decoder.InputOffset()
		if token == json.Delim('}') || token == json.Delim(']') {
			open = open[:len(open)-1]
			continue
		}
		node, parent := nodeOf(token), open[len(open)-1]
		node.Line = line
		parent.Content = append(parent.Content, node)
		if node.Kind != yaml.ScalarNode {
			if open = append(open, node); len(open) > 2*maxDepth {
				return nil, false
			}
		}
	}
}

func nodeOf(token json.Token) *yaml.Node {
	switch v := token.(type) {
	case json.Delim:
		if v == '{' {
			return &yaml.Node{Kind: yaml.MappingNode}
		}
		return &yaml.Node{Kind: yaml.SequenceNode}
	case string:
		return &yaml.Node{Kind: yaml.ScalarNode, Style: yaml.DoubleQuotedStyle, Value: v}
	case json.Number:
		return &yaml.Node{Kind: yaml.ScalarNode, Value: v.String()}
	case bool:
		return &yaml.Node{Kind: yaml.ScalarNode, Value: strconv.FormatBool(v)}
	}
	return &yaml.Node{Kind: yaml.ScalarNode, Value: "null"}
}
