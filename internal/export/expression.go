package export

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/google/cel-go/cel"
	"github.com/google/cel-go/common/ast"
	"github.com/google/cel-go/common/operators"
	"github.com/google/cel-go/common/types"

	"rote.dev/rote/internal/script"
)

// Without macros, filter and its kin stay calls, which map onto Python's comprehensions.
var parser = sync.OnceValues(func() (*cel.Env, error) { return cel.NewEnv(cel.ClearMacros(), cel.OptionalTypes()) })

// forms are the functions and operators that translate, by name and number of arguments. A receiver is the first.
var forms = map[string]string{
	operators.Add + "/2": "(%s + %s)", operators.Subtract + "/2": "(%s - %s)", operators.Negate + "/1": "(-%s)",
	operators.Multiply + "/2": "times(%s, %s)", operators.Divide + "/2": "divide(%s, %s)", operators.Modulo + "/2": "remainder(%s, %s)",
	operators.Equals + "/2": "equal(%s, %s)", operators.NotEquals + "/2": "(not equal(%s, %s))",
	operators.Less + "/2": "(%s < %s)", operators.LessEquals + "/2": "(%s <= %s)",
	operators.Greater + "/2": "(%s > %s)", operators.GreaterEquals + "/2": "(%s >= %s)",
	operators.LogicalAnd + "/2": "(holds(%s) and holds(%s))", operators.LogicalOr + "/2": "(holds(%s) or holds(%s))",
	operators.LogicalNot + "/1": "(not holds(%s))", operators.Conditional + "/3": "(%[2]s if holds(%[1]s) else %[3]s)",
	operators.In + "/2": "among(%s, %s)", operators.Index + "/2": "index(%s, %s)",

	"size/1": "len(%s)", "string/1": "show(%s)", "number/1": "number(%s)", "abs/1": "abs(%s)",
	"round/1": "rounded(%s)", "round/2": "rounded(%s, %s)", "fixed/2": "fixed(%s, %s)",
	"floor/1": "exact(%s).__floor__()", "ceil/1": "exact(%s).__ceil__()",
	"sum/1": "sum(map(exact, %s))", "min/1": "min(map(exact, %s))", "max/1": "max(map(exact, %s))", "sort/1": "sorted(elements(%s))",
	"trim/1": "%s.strip()", "upperAscii/1": "upper_ascii(%s)", "lowerAscii/1": "lower_ascii(%s)",
	"startsWith/2": "%s.startswith(%s)", "endsWith/2": "%s.endswith(%s)", "contains/2": "contains(%s, %s)", "matches/2": "matches(%s, %s)",
	"replace/3": "%s.replace(%s, %s)", "split/2": "split(%s, %s)", "join/1": "join(%s)", "join/2": "join(%s, %s)",
	"substring/2": "substring(%s, %s)", "substring/3": "substring(%s, %s, %s)",
	"parseDate/1": "parse_date(%s)", "formatDate/2": "format_date(%s, %s)", "addDays/2": "add_days(%s, %s)", "addMonths/2": "add_months(%s, %s)",
}

// comprehensions take the list, the variable and the body.
var comprehensions = map[string]string{
	"filter": "[%[2]s for %[2]s in elements(%[1]s) if holds(%[3]s)]",
	"map":    "[%[3]s for %[2]s in elements(%[1]s)]",
	"exists": "any(holds(%[3]s) for %[2]s in elements(%[1]s))",
	"all":    "all(holds(%[3]s) for %[2]s in elements(%[1]s))",
}

// quote writes a Python string. Every escape of Go's means the same there.
func quote(text string) string { return strconv.Quote(text) }

func (w *writer) parse(source string) ast.Expr {
	env, err := parser()
	if err == nil {
		parsed, issues := env.Parse(source)
		if err = issues.Err(); err == nil {
			return parsed.NativeRep().Expr()
		}
	}
	w.refuse("%v", err)
	return ast.NewExprFactory().NewLiteral(0, types.NullValue)
}

func (w *writer) expression(source string) string { return w.translate(w.parse(source), nil) }

func (w *writer) condition(source string) string { return "holds(" + w.expression(source) + ")" }

// structure translates what must be a list or a map, and so notes an input that has to be given as JSON.
func (w *writer) structure(e ast.Expr, bound []string) string {
	if e.Kind() == ast.IdentKind && !slices.Contains(bound, e.AsIdent()) {
		w.structured[e.AsIdent()] = true
	}
	return w.translate(e, bound)
}

// translate writes an expression in Python. bound are the variables of the comprehensions around it.
func (w *writer) translate(e ast.Expr, bound []string) string {
	switch e.Kind() {
	case ast.LiteralKind:
		switch value := e.AsLiteral().(type) {
		case types.String:
			return quote(string(value))
		case types.Bool:
			return boolean(bool(value))
		case types.Int:
			return strconv.FormatInt(int64(value), 10)
		case types.Double:
			return "number(" + quote(strconv.FormatFloat(float64(value), 'f', -1, 64)) + ")"
		case types.Null:
			return "None"
		}
	case ast.IdentKind:
		switch name := e.AsIdent(); {
		case slices.Contains(bound, name):
			return name + "_"
		case name == script.PreviousName:
			w.refuse("it reads previous, and a test keeps no earlier output")
		case !w.names[name]:
			w.refuse("it reads %s, which is neither an input nor a saved value", name)
		}
		return "v[" + quote(e.AsIdent()) + "]"
	case ast.SelectKind:
		return w.structure(e.AsSelect().Operand(), bound) + "[" + quote(e.AsSelect().FieldName()) + "]"
	case ast.ListKind:
		if len(e.AsList().OptionalIndices()) == 0 {
			var items []string
			for _, item := range e.AsList().Elements() {
				items = append(items, w.translate(item, bound))
			}
			return "[" + strings.Join(items, ", ") + "]"
		}
	case ast.MapKind:
		var entries []string
		for _, entry := range e.AsMap().Entries() {
			pair := entry.AsMapEntry()
			if pair.IsOptional() {
				w.refuse("optional values have no translation to Python")
			}
			entries = append(entries, w.translate(pair.Key(), bound)+": "+w.translate(pair.Value(), bound))
		}
		return "{" + strings.Join(entries, ", ") + "}"
	case ast.CallKind:
		return w.translateCall(e.AsCall(), bound)
	}
	w.refuse("an expression holds a kind of value that has no translation to Python")
	return "None"
}

func (w *writer) translateCall(c ast.CallExpr, bound []string) string {
	name, args := c.FunctionName(), c.Args()
	if c.IsMemberFunction() {
		args = append([]ast.Expr{c.Target()}, args...)
	}
	if form, ok := comprehensions[name]; ok && len(args) == 3 && args[1].Kind() == ast.IdentKind {
		variable := args[1].AsIdent()
		return fmt.Sprintf(form, w.structure(args[0], bound), variable+"_", w.translate(args[2], append(slices.Clip(bound), variable)))
	}
	if name == "has" && len(args) == 1 && args[0].Kind() == ast.SelectKind {
		return fmt.Sprintf("(%s in %s.keys())", quote(args[0].AsSelect().FieldName()), w.structure(args[0].AsSelect().Operand(), bound))
	}
	form, ok := forms[fmt.Sprintf("%s/%d", name, len(args))]
	if !ok {
		w.refuse("%s has no translation to Python in this form", strings.Trim(name, "_"))
		return "None"
	}
	translated := make([]any, len(args))
	for i, arg := range args {
		if i == 0 && slices.Contains([]string{operators.Index, "join", "sum", "min", "max", "sort"}, name) || i == 1 && name == operators.In {
			translated[i] = w.structure(arg, bound)
		} else {
			translated[i] = w.translate(arg, bound)
		}
	}
	return fmt.Sprintf(form, translated...)
}

// template writes a template as a call of the Python function that escapes its values: text, address, css or regex.
// Each value goes through the guards first.
func (w *writer) template(function, template string, guards ...string) string {
	var format strings.Builder
	var values []string
	for text, isExpression := range script.Pieces(template) {
		if !isExpression {
			format.WriteString(strings.NewReplacer("{", "{{", "}", "}}").Replace(text))
			continue
		}
		value := w.expression(text)
		for _, guard := range guards {
			value = call(guard, value)
		}
		format.WriteString("{}")
		values = append(values, value)
	}
	switch {
	case len(values) == 0:
		return quote(template)
	case function == "text" && format.String() == "{}":
		return call("show", values[0])
	}
	return call(function, append([]string{quote(format.String())}, values...)...)
}

func boolean(value bool) string {
	if value {
		return "True"
	}
	return "False"
}

// call writes a Python call, without the arguments that are empty.
func call(function string, args ...string) string {
	return function + "(" + strings.Join(slices.DeleteFunc(args, func(arg string) bool { return arg == "" }), ", ") + ")"
}

// named writes a keyword argument if it is given, and otherwise nothing.
func named(given bool, name, value string) string {
	if !given {
		return ""
	}
	return name + "=" + value
}

// counted writes a keyword argument for a number that may be missing.
func counted(name string, number *int32) string {
	if number == nil {
		return ""
	}
	return fmt.Sprintf("%s=%d", name, *number)
}

func list(texts []string) string {
	quoted := make([]string, len(texts))
	for i, text := range texts {
		quoted[i] = quote(text)
	}
	return "[" + strings.Join(quoted, ", ") + "]"
}
