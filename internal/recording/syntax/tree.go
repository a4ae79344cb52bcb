// Package syntax parses the part of Python, JavaScript and TypeScript that recorders write, into one kind of tree.
// Whatever lies beyond that part becomes a Dynamic or a Control node, so that all of it can be reported at once.
package syntax

import "fmt"

// Language is Python or JavaScript, which includes TypeScript.
type Language int

// The languages.
const (
	Python Language = iota
	JavaScript
)

// Kind says which fields of a Node are set.
type Kind int

// The kinds. An await leaves no node, and Python's keyword arguments are one Object after the others.
const (
	Dynamic Kind = iota // an expression that has to be run to be known
	Name                // Text
	String              // Text
	Number              // Text
	Regex               // Text, Flags
	Member              // X.Text
	Index               // X[Items[0]]
	Call                // X(Items)
	List                // Items
	Object              // Items, each a Pair or a Spread
	Pair                // Text: X
	Spread              // X
	Func                // Text(Items) Body; a definition has a Text
	Assign              // Items[0] = X
	With                // with X as Text: Body
	Block               // Body, which always runs
	Return              // X
	Control             // the keyword Text, and any Body
)

// Node is an expression or a statement.
type Node struct {
	Kind        Kind
	Line        int
	Text, Flags string
	X           *Node
	Items, Body []*Node
}

// MaxDepth bounds how brackets and blocks nest, and MaxChain how many members and calls follow one another.
const (
	MaxDepth = 50
	MaxChain = 200
)

// Error is a file that cannot be parsed at all. It quotes nothing of the file.
type Error struct {
	Line int
	Text string
}

func (e *Error) Error() string { return fmt.Sprintf("line %d: %s", e.Line, e.Text) }

func tooDeep(line int) *Error {
	return &Error{line, fmt.Sprintf("this nests more than %d deep; give the file as the recorder wrote it", MaxDepth)}
}

// Parse returns a file's statements, without its imports.
func Parse(language Language, text string) ([]*Node, error) {
	l := &lexer{language: language, text: newlines.Replace(text), line: 1, fresh: true}
	tokens := l.group("", 0)
	if l.err != nil {
		return nil, l.err
	}
	p := &parser{language: language}
	statements := p.statements(tokens)
	if p.err != nil {
		return nil, p.err
	}
	return statements, nil
}
