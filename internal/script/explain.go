package script

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/google/cel-go/common/ast"
)

// Explain gives the values that a condition compares, as in "price is 99, previous.price is 49".
func (s *Scope) Explain(expression string) string {
	env, err := environment()
	if err != nil {
		return ""
	}
	parsed, issues := env.Parse(expression)
	if issues.Err() != nil {
		return ""
	}
	var said []string
	for _, e := range ast.MatchDescendants(ast.NavigateAST(parsed.NativeRep()), ast.KindMatcher(ast.IdentKind)) {
		path := e.AsIdent()
		for parent, ok := e.Parent(); ok && parent.Kind() == ast.SelectKind; parent, ok = parent.Parent() {
			path += "." + parent.AsSelect().FieldName()
		}
		// A loop's variable or a function's namespace has no value here.
		if value, err := s.Eval(path); err == nil {
			encoded, _ := json.Marshal(value) // It came from JSON.
			if line := fmt.Sprintf("%s is %s", path, encoded); len(encoded) <= 200 && !slices.Contains(said, line) {
				said = append(said, line)
			}
		}
	}
	return strings.Join(said, ", ")
}
