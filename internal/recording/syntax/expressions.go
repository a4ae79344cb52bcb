package syntax

import "slices"

type parser struct {
	language Language
	depth    int
	err      *Error
}

// enter counts a level of nesting, and reports whether there is room for it.
func (p *parser) enter(line int) bool {
	if p.depth++; p.depth > 2*MaxDepth && p.err == nil {
		p.err = tooDeep(line)
	}
	return p.err == nil
}

func find(tokens []token, text string) int {
	return slices.IndexFunc(tokens, func(t token) bool { return t.is(text) })
}

func starts(tokens []token, words ...string) bool {
	return len(tokens) > 0 && slices.ContainsFunc(words, tokens[0].is)
}

// split cuts at a sign, and leaves out empty parts.
func split(tokens []token, at string) (parts [][]token) {
	for len(tokens) > 0 {
		i := find(tokens, at)
		if i < 0 {
			return append(parts, tokens)
		} else if i > 0 {
			parts = append(parts, tokens[:i])
		}
		tokens = tokens[i+1:]
	}
	return parts
}

func (p *parser) expression(tokens []token, line int) *Node {
	defer func() { p.depth-- }()
	for len(tokens) > 1 && (starts(tokens, "await") || p.language == JavaScript && starts(tokens, "async", "new")) {
		tokens = tokens[1:]
	}
	if !p.enter(line) || len(tokens) == 0 {
		return &Node{Line: line}
	}
	if function := p.function(tokens); function != nil {
		return function
	}
	node, rest := p.primary(tokens)
	for chain := 0; len(rest) > 0; chain++ {
		switch t := rest[0]; {
		case chain > MaxChain:
			return &Node{Line: t.line}
		case t.is(".") && len(rest) > 1 && rest[1].kind == Name:
			node, rest = &Node{Kind: Member, Line: rest[1].line, X: node, Text: rest[1].text}, rest[1:]
		case t.is("("):
			node = &Node{Kind: Call, Line: node.Line, X: node, Items: p.arguments(t)}
		case t.is("["):
			node = &Node{Kind: Index, Line: t.line, X: node, Items: []*Node{p.expression(t.inner, t.line)}}
		default:
			return &Node{Line: t.line}
		}
		rest = rest[1:]
	}
	return node
}

func (p *parser) primary(tokens []token) (*Node, []token) {
	t, rest := tokens[0], tokens[1:]
	node := &Node{Kind: t.kind, Line: t.line, Text: t.text, Flags: t.flags}
	switch {
	case t.kind == String && p.language == Python:
		text := []byte(t.text)
		for ; len(rest) > 0 && rest[0].kind == String; rest = rest[1:] {
			text = append(text, rest[0].text...)
		}
		node.Text = string(text)
	case t.kind != sign:
	case t.is("-") && len(rest) > 0 && rest[0].kind == Number:
		return &Node{Kind: Number, Line: t.line, Text: "-" + rest[0].text}, rest[1:]
	case t.is("("):
		node = p.expression(t.inner, t.line)
	case t.is("["):
		node.Kind = List
		for _, item := range split(t.inner, ",") {
			node.Items = append(node.Items, p.expression(item, t.line))
		}
	case t.is("{"):
		node.Kind = Object
		for _, item := range split(t.inner, ",") {
			node.Items = append(node.Items, p.entry(item, ":"))
		}
	default:
		return &Node{Line: t.line}, nil
	}
	return node, rest
}

// entry parses a member of an object, or a keyword argument.
func (p *parser) entry(item []token, between string) *Node {
	key := item[0]
	named := key.kind == Name && (p.language == JavaScript || between == "=")
	switch {
	case starts(item, "...", "**"):
		return &Node{Kind: Spread, Line: key.line, X: p.expression(item[1:], key.line)}
	case named && len(item) == 1 && p.language == JavaScript:
		return &Node{Kind: Pair, Line: key.line, Text: key.text, X: p.expression(item, key.line)}
	case (named || key.kind == String) && len(item) > 1 && item[1].is(between):
		return &Node{Kind: Pair, Line: key.line, Text: key.text, X: p.expression(item[2:], key.line)}
	}
	return &Node{Line: key.line}
}

func (p *parser) arguments(brackets token) (arguments []*Node) {
	keywords := &Node{Kind: Object, Line: brackets.line}
	for _, item := range split(brackets.inner, ",") {
		if p.language == Python && (starts(item, "**") || len(item) > 1 && item[1].is("=")) {
			keywords.Items = append(keywords.Items, p.entry(item, "="))
		} else {
			arguments = append(arguments, p.expression(item, brackets.line))
		}
	}
	if keywords.Items != nil {
		arguments = append(arguments, keywords)
	}
	return arguments
}

// function parses a lambda, an arrow or a function, and returns nil for anything else.
func (p *parser) function(tokens []token) *Node {
	node, last := &Node{Kind: Func, Line: tokens[0].line}, tokens[len(tokens)-1]
	var body []token
	switch colon, arrow, open := find(tokens, ":"), find(tokens, "=>"), find(tokens, "("); {
	case p.language == Python && starts(tokens, "lambda") && colon > 0:
		node.Items, body = parameters(tokens[1:colon]), tokens[colon+1:]
	case p.language == Python:
		return nil
	case starts(tokens, "function") && open > 0 && last.is("{"):
		if node.Items, body = parameters(tokens[open].inner), tokens[len(tokens)-1:]; open == 2 {
			node.Text = tokens[1].text
		}
	case arrow > 0 && open == 0:
		node.Items, body = parameters(tokens[0].inner), tokens[arrow+1:]
	case arrow == 1:
		node.Items, body = parameters(tokens[:1]), tokens[2:]
	default:
		return nil
	}
	if p.language == JavaScript && len(body) == 1 && body[0].is("{") {
		node.Body = p.statements(body[0].inner)
	} else {
		node.Body = []*Node{p.expression(body, node.Line)}
	}
	return node
}

// parameters gives the names alone, with those of a destructured object among them.
func parameters(tokens []token) (names []*Node) {
	for _, item := range split(tokens, ",") {
		if item[0].is("{") {
			names = append(names, parameters(item[0].inner)...)
		} else {
			names = append(names, &Node{Kind: Name, Line: item[0].line, Text: item[0].text})
		}
	}
	return names
}
