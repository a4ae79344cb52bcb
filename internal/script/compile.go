package script

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/google/cel-go/cel"
	"github.com/google/cel-go/common/ast"
	"github.com/google/cel-go/common/operators"
	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"
	"github.com/google/cel-go/common/types/traits"
	"github.com/google/cel-go/ext"
	"github.com/google/cel-go/interpreter"
	"k8s.io/utils/lru"
)

const (
	maxExpressionLength = 8192
	maxExpressionDepth  = 100
	// maxCost is in CEL's units: about one for each operation, and one for ten bytes of text made.
	maxCost = 2_000_000
	// The manager validates every Script of a cluster, so what it keeps of them is bounded.
	cachedPrograms = 256
)

// environment is built on first use, since most Scripts hold only bare names.
var environment = sync.OnceValues(func() (*cel.Env, error) {
	return cel.NewEnv(slices.Concat([]cel.EnvOption{
		cel.ParserExpressionSizeLimit(maxExpressionLength),
		cel.ParserRecursionLimit(maxExpressionDepth),
		cel.CrossTypeNumericComparisons(true),
		cel.ASTValidators(cel.ValidateRegexLiterals(), cel.ValidateDurationLiterals(), cel.ValidateTimestampLiterals()),
		cel.OptionalTypes(),
		ext.Strings(),
		ext.Lists(ext.ListsMaxRangeSize(maxValues)),
		ext.Regex(),
	}, numberFunctions(), dateFunctions())...)
})

var programs = lru.New(cachedPrograms)

// program is a compiled expression. It does not depend on a scope, since every name is of dynamic type.
type program struct {
	source string
	// names are the inputs and saved values that it reads.
	names []string
	cel   cel.Program
}

func compile(source string) (*program, error) {
	if cached, ok := programs.Get(source); ok {
		return cached.(*program), nil
	}
	env, err := environment()
	if err != nil {
		return nil, err
	}
	parsed, issues := env.Parse(source)
	if issues.Err() != nil {
		return nil, describeIssue(source, issues)
	}
	root := parsed.NativeRep().Expr()
	compiled := &program{source: source, names: freeNames(env, ast.NavigateAST(parsed.NativeRep()))}
	replaceOperators(root)

	variables := make([]cel.EnvOption, len(compiled.names))
	for i, name := range compiled.names {
		variables[i] = cel.Variable(name, cel.DynType)
	}
	if env, err = env.Extend(variables...); err != nil {
		return nil, err
	}
	checked, issues := env.Check(parsed)
	if issues.Err() != nil {
		return nil, describeIssue(source, issues)
	}
	if compiled.cel, err = env.Program(checked, cel.CostTracking(ownCosts{}), cel.CostLimit(maxCost)); err != nil {
		return nil, fmt.Errorf("in `%s`: %w", clip(source), err)
	}
	programs.Add(source, compiled)
	return compiled, nil
}

func describeIssue(source string, issues *cel.Issues) error {
	first := issues.Errors()[0]
	message := strings.TrimSuffix(first.Message, " (in container '')")
	message, _, _ = strings.Cut(message, " expecting {")
	message = strings.Replace(message, "undeclared reference to", "there is no function", 1)
	message = strings.Replace(message, "mismatched input '<EOF>'", "the expression ends too early", 1)
	place := ""
	switch line, column := first.Location.Line(), first.Location.Column()+1; {
	case line > 1:
		place = fmt.Sprintf(", at line %d, column %d", line, column)
	case line == 1:
		place = fmt.Sprintf(", at column %d", column)
	}
	return fmt.Errorf("in `%s`%s: %s; docs/expressions.md lists what an expression can hold", clip(source), place, message)
}

// freeNames lists the names that an expression takes from outside itself.
func freeNames(env *cel.Env, root ast.NavigableExpr) []string {
	var free []string
	for _, e := range ast.MatchDescendants(root, ast.KindMatcher(ast.IdentKind)) {
		name := strings.TrimPrefix(e.AsIdent(), ".")
		if !celTypes.Has(name) && !slices.Contains(free, name) && !isLoopVariable(e) && !isNamespace(env, e) {
			free = append(free, name)
		}
	}
	return free
}

func isLoopVariable(ident ast.NavigableExpr) bool {
	name := ident.AsIdent()
	for child := ident; ; {
		parent, ok := child.Parent()
		if !ok {
			return false
		}
		if parent.Kind() == ast.ComprehensionKind {
			loop := parent.AsComprehension()
			inside := child.ID() != loop.IterRange().ID() && child.ID() != loop.AccuInit().ID()
			if inside && (name == loop.IterVar() || name == loop.AccuVar()) {
				return true
			}
		}
		child = parent
	}
}

// isNamespace reports the regex of regex.extract(…).
func isNamespace(env *cel.Env, ident ast.NavigableExpr) bool {
	parent, ok := ident.Parent()
	if !ok || parent.Kind() != ast.CallKind {
		return false
	}
	call := parent.AsCall()
	return call.IsMemberFunction() && call.Target().ID() == ident.ID() && env.HasFunction(ident.AsIdent()+"."+call.FunctionName())
}

// ownCosts charges Rote's functions for the text that they make and the lists that they go through.
type ownCosts struct{}

func (ownCosts) CallCost(function, _ string, args []ref.Val, result ref.Val) *uint64 {
	switch function {
	case operatorPrefix + operators.Add:
		if text, ok := result.(types.String); ok {
			return new(uint64(1 + len(text)/10))
		}
	case "sum", "min", "max", operatorPrefix + operators.In, operatorPrefix + operators.Equals, operatorPrefix + operators.NotEquals:
		if list, ok := args[len(args)-1].(traits.Lister); ok {
			return new(uint64(1 + list.Size().(types.Int)))
		}
	}
	return nil
}

func (p *program) eval(values map[string]any) (any, error) {
	result, _, err := p.cel.Eval(values)
	if cancelled, ok := errors.AsType[interpreter.EvalCancelledError](err); ok && cancelled.Cause == interpreter.CostLimitExceeded {
		err = fmt.Errorf("it takes more than %d operations; simplify it, or give it less data", maxCost)
	}
	var value any
	if err == nil {
		value, err = toJSON(result)
	}
	if err != nil {
		message := err.Error()
		if strings.HasPrefix(message, "no such overload") {
			message = "a value is of the wrong type (" + message + "); an input is text until number(…) or parseDate(…) converts it"
		}
		return nil, fmt.Errorf("in `%s`: %s", clip(p.source), message)
	}
	return value, nil
}
