package syntax

import "slices"

var controls = []string{
	"if", "elif", "else", "for", "while", "do", "switch", "try", "except", "catch", "finally", "class", "assert", "raise", "throw", "break", "continue",
}

func (p *parser) statements(tokens []token) (all []*Node) {
	defer func() { p.depth-- }()
	if len(tokens) > 0 {
		p.enter(tokens[0].line)
	} else {
		p.depth++
	}
	for len(tokens) > 0 && p.err == nil {
		var nodes []*Node
		if p.language == Python {
			nodes, tokens = p.python(tokens)
		} else {
			nodes, tokens = p.javaScript(tokens)
		}
		all = append(all, nodes...)
	}
	return all
}

// upTo counts the tokens before the first, after the very first, that starts something new.
func upTo(tokens []token, begins func(i int) bool) int {
	i := 1
	for i < len(tokens) && !begins(i) {
		i++
	}
	return i
}

// python parses one line, with the lines that are indented under it.
func (p *parser) python(tokens []token) (nodes []*Node, rest []token) {
	first := tokens[0]
	head := tokens[:upTo(tokens, func(i int) bool { return tokens[i].first })]
	colon := find(head, ":")
	if colon < 1 || !starts(head, controls...) && !starts(head, "def", "with", "async") {
		for _, statement := range split(head, ";") {
			nodes = append(nodes, p.simple(statement)...)
		}
		return nodes, tokens[len(head):]
	}
	end := upTo(tokens, func(i int) bool { return tokens[i].first && tokens[i].indent <= first.indent })
	node := &Node{Kind: Control, Line: first.line, Body: p.statements(tokens[colon+1 : end])}
	if head = head[:colon]; first.is("async") && len(head) > 1 {
		head = head[1:]
	}
	switch node.Text = head[0].text; {
	case node.Text == "def" && len(head) > 2:
		node.Kind, node.Text, node.Items = Func, head[1].text, parameters(head[2].inner)
	case node.Text == "if" && len(head) == 4 && head[1].is("__name__") && head[2].is("==") && head[3].text == "__main__":
		node.Kind = Block
	case node.Text == "with":
		node = p.with(head[1:], node)
	}
	return []*Node{node}, tokens[end:]
}

// with makes one node of each manager, the first outermost.
func (p *parser) with(managers []token, node *Node) *Node {
	if len(managers) == 1 && managers[0].is("(") {
		managers = managers[0].inner
	}
	all, body := split(managers, ","), node.Body
	if len(all) > MaxDepth {
		return node
	}
	for _, manager := range slices.Backward(all) {
		node = &Node{Kind: With, Line: node.Line, Body: body}
		if n := len(manager); n > 2 && manager[n-2].is("as") {
			manager, node.Text = manager[:n-2], manager[n-1].text
		}
		node.X, body = p.expression(manager, node.Line), []*Node{node}
	}
	return node
}

// javaScript parses up to a semicolon, or to a line break where one could stand.
func (p *parser) javaScript(tokens []token) ([]*Node, []token) {
	if tokens[0].is(";") {
		return nil, tokens[1:]
	}
	blocked := starts(tokens, controls...) || starts(tokens, "function") || starts(tokens, "async") && starts(tokens[1:], "function")
	end := upTo(tokens, func(i int) bool {
		t, before := tokens[i], tokens[i-1]
		return t.is(";") || blocked && before.is("{") || t.first && t.kind == Name && before.ends() && !t.is("from") && !starts(tokens[i-1:], "await", "const", "let", "async")
	})
	statement := tokens[:end]
	if last := statement[end-1]; starts(statement, controls...) && last.is("{") {
		return []*Node{{Kind: Control, Line: statement[0].line, Text: statement[0].text, Body: p.statements(last.inner)}}, tokens[end:]
	}
	return p.simple(statement), tokens[end:]
}

func (p *parser) simple(tokens []token) []*Node {
	first := tokens[0]
	switch {
	case starts(tokens, "import", "from", "pass"), first.is("@") && p.language == Python:
		return nil
	case starts(tokens, controls...):
		return []*Node{{Kind: Control, Line: first.line, Text: first.text}}
	case first.is("return"):
		return []*Node{{Kind: Return, Line: first.line, X: p.expression(tokens[1:], first.line)}}
	case p.language == JavaScript && starts(tokens, "const", "let", "var"):
		tokens = tokens[1:]
	}
	// What stands between the name and the sign is a type.
	if equals := find(tokens, "="); equals == 1 || equals > 1 && tokens[1].is(":") {
		target := p.expression(tokens[:1], first.line)
		return []*Node{{Kind: Assign, Line: first.line, Items: []*Node{target}, X: p.expression(tokens[equals+1:], first.line)}}
	}
	return []*Node{p.expression(tokens, first.line)}
}
