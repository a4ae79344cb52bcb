package script

import (
	"math"
	"math/big"
	"regexp"
	"strconv"
	"strings"

	"github.com/google/cel-go/cel"
	"github.com/google/cel-go/common/ast"
	"github.com/google/cel-go/common/operators"
	"github.com/google/cel-go/common/overloads"
	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"
	"github.com/google/cel-go/common/types/traits"
)

// operatorPrefix starts the names of the functions that stand in for CEL's operators. No expression can spell it.
const operatorPrefix = "@rote"

const maxDecimalPlaces = 20

// CEL's own arithmetic neither mixes whole numbers with decimals nor gives 0.3 for 0.1 + 0.2, and it cannot be
// overloaded. So these replace it in the parsed expression.
var replacedOperators = map[string]func(a, b ref.Val) ref.Val{
	operators.Add:       add,
	operators.Subtract:  subtract,
	operators.Multiply:  func(a, b ref.Val) ref.Val { return calculate("multiply", a, b, (*big.Rat).Mul) },
	operators.Divide:    func(a, b ref.Val) ref.Val { return divide(a, b, (*big.Rat).Quo) },
	operators.Modulo:    func(a, b ref.Val) ref.Val { return divide(a, b, remainder) },
	operators.Equals:    func(a, b ref.Val) ref.Val { return compare(a, b, true) },
	operators.NotEquals: func(a, b ref.Val) ref.Val { return compare(a, b, false) },
	operators.In:        contains,
}

func replaceOperators(root ast.Expr) {
	factory := ast.NewExprFactory()
	ast.PostOrderVisit(root, ast.NewExprVisitor(func(e ast.Expr) {
		if e.Kind() != ast.CallKind {
			return
		}
		call := e.AsCall()
		toString := call.FunctionName() == overloads.TypeConvertString && !call.IsMemberFunction() && len(call.Args()) == 1
		if toString || replacedOperators[call.FunctionName()] != nil {
			e.SetKindCase(factory.NewCall(e.ID(), operatorPrefix+call.FunctionName(), call.Args()...))
		}
	}))
}

func numberFunctions() []cel.EnvOption {
	dyn := cel.DynType
	options := []cel.EnvOption{
		function(operatorPrefix+overloads.TypeConvertString, cel.StringType, cel.UnaryBinding(stringOf), dyn),
		function("number", dyn, cel.UnaryBinding(parseNumber), dyn),
		function("abs", dyn, onNumber("abs", func(x *big.Rat) *big.Rat { return x.Abs(x) }), dyn),
		function("floor", dyn, onNumber("floor", floor), dyn),
		function("ceil", dyn, onNumber("ceil", func(x *big.Rat) *big.Rat { return x.Neg(floor(x.Neg(x))) }), dyn),
		function("round", dyn, cel.UnaryBinding(func(x ref.Val) ref.Val { return round(x, types.IntZero) }), dyn),
		function("round", dyn, cel.BinaryBinding(round), dyn, cel.IntType),
		function("fixed", cel.StringType, cel.BinaryBinding(fixed), dyn, cel.IntType),
		function("sum", dyn, cel.UnaryBinding(sum), cel.ListType(dyn)),
		function("min", dyn, extreme("min", types.IntNegOne), cel.ListType(dyn)),
		function("max", dyn, extreme("max", types.IntOne), cel.ListType(dyn)),
	}
	for operator, binding := range replacedOperators {
		options = append(options, cel.Function(operatorPrefix+operator,
			cel.Overload(operatorPrefix+operator, []*cel.Type{dyn, dyn}, dyn, cel.BinaryBinding(binding))))
	}
	return options
}

// function declares a function that can be called both as f(x, y) and as x.f(y).
func function(name string, result *cel.Type, binding cel.OverloadOpt, parameters ...*cel.Type) cel.EnvOption {
	id := name + strconv.Itoa(len(parameters))
	return cel.Function(name,
		cel.Overload(id, parameters, result, binding),
		cel.MemberOverload(id+"_member", parameters, result, binding))
}

// toDecimal reads a number as it is written, so that 0.1 is exactly a tenth.
func toDecimal(value ref.Val) (*big.Rat, bool) {
	switch v := value.(type) {
	case types.Int:
		return new(big.Rat).SetInt64(int64(v)), true
	case types.Uint:
		return new(big.Rat).SetUint64(uint64(v)), true
	case types.Double:
		return new(big.Rat).SetString(strconv.FormatFloat(float64(v), 'g', -1, 64))
	}
	return nil, false
}

func fromDecimal(exact *big.Rat) ref.Val {
	if exact.IsInt() && exact.Num().IsInt64() {
		return types.Int(exact.Num().Int64())
	}
	nearest, _ := exact.Float64()
	return types.Double(nearest)
}

// result refuses a number whose last digits would be lost without a word.
func result(exact *big.Rat) ref.Val {
	value := fromDecimal(exact)
	if v, ok := value.(types.Double); ok && math.Abs(float64(v)) >= 1<<53 {
		return types.NewErr("the number is too large to keep exactly; keep long identifiers as text")
	}
	return value
}

func kindOf(value ref.Val) string {
	switch value.(type) {
	case types.String:
		return "text"
	case types.Int, types.Uint, types.Double:
		return "a number"
	case types.Timestamp:
		return "a date"
	case types.Duration:
		return "a duration"
	case types.Null:
		return "null"
	}
	return "a " + value.Type().TypeName()
}

func mismatch(verb string, a, b ref.Val) ref.Val {
	return types.NewErr("cannot %s %s and %s; convert one with number(…) or string(…)", verb, kindOf(a), kindOf(b))
}

func calculate(verb string, a, b ref.Val, operation func(z, x, y *big.Rat) *big.Rat) ref.Val {
	x, xOK := toDecimal(a)
	y, yOK := toDecimal(b)
	if !xOK || !yOK {
		return mismatch(verb, a, b)
	}
	return result(operation(new(big.Rat), x, y))
}

func isNumber(value ref.Val) bool {
	return value.Type() == types.IntType || value.Type() == types.DoubleType || value.Type() == types.UintType
}

func add(a, b ref.Val) ref.Val {
	adder, ok := a.(traits.Adder)
	if !ok || isNumber(a) || isNumber(b) {
		return calculate("add", a, b, (*big.Rat).Add)
	}
	total := adder.Add(b)
	if list, ok := total.(traits.Lister); ok && list.Size().(types.Int) > maxValues {
		return types.WrapErr(errTooManyValues)
	}
	return total
}

func subtract(a, b ref.Val) ref.Val {
	if subtractor, ok := a.(traits.Subtractor); ok && !isNumber(a) {
		return subtractor.Subtract(b)
	}
	return calculate("subtract", a, b, (*big.Rat).Sub)
}

func divide(a, b ref.Val, operation func(z, x, y *big.Rat) *big.Rat) ref.Val {
	if divisor, ok := toDecimal(b); ok && divisor.Sign() == 0 {
		return types.NewErr("division by zero")
	}
	return calculate("divide", a, b, operation)
}

func remainder(z, x, y *big.Rat) *big.Rat {
	z.Quo(x, y)
	z.SetInt(new(big.Int).Quo(z.Num(), z.Denom()))
	return z.Sub(x, z.Mul(z, y))
}

// compare refuses text beside a number: an input is text, so `quantity != 2` would always hold.
func compare(a, b ref.Val, equal types.Bool) ref.Val {
	if a.Type() == types.StringType && isNumber(b) || isNumber(a) && b.Type() == types.StringType {
		return mismatch("compare", a, b)
	}
	return types.Bool((types.Equal(a, b) == types.True) == bool(equal))
}

func contains(element, container ref.Val) ref.Val {
	list, ok := container.(traits.Lister)
	if !ok {
		if keys, ok := container.(traits.Container); ok {
			return keys.Contains(element)
		}
		return types.NewErr("in needs a list or a map, not %s; for a part of a text, use contains(…)", kindOf(container))
	}
	for it := list.Iterator(); it.HasNext() == types.True; {
		if found := compare(element, it.Next(), true); found != types.False {
			return found
		}
	}
	return types.False
}

// stringOf differs from CEL's string() in writing no exponent.
func stringOf(value ref.Val) ref.Val {
	if number, ok := value.(types.Double); ok {
		return types.String(strconv.FormatFloat(float64(number), 'f', -1, 64))
	}
	return value.ConvertToType(types.StringType)
}

var plainNumber = regexp.MustCompile(`^[-+]?([0-9]{1,40}(\.[0-9]{0,40})?|\.[0-9]{1,40})$`)

func parseNumber(value ref.Val) ref.Val {
	text, ok := value.(types.String)
	if !ok {
		return applyToNumber("number", value, func(x *big.Rat) *big.Rat { return x })
	}
	digits := strings.TrimSpace(string(text))
	if !plainNumber.MatchString(digits) {
		return types.NewErr("%q is not a number such as 1250.5; take out signs and separators with replace(…)", clip(digits))
	}
	exact, _ := new(big.Rat).SetString(digits)
	return result(exact)
}

func notANumber(name string, value ref.Val) ref.Val {
	return types.NewErr("%s needs a number, not %s; convert text with number(…)", name, kindOf(value))
}

func applyToNumber(name string, value ref.Val, operation func(*big.Rat) *big.Rat) ref.Val {
	x, ok := toDecimal(value)
	if !ok {
		return notANumber(name, value)
	}
	return result(operation(x))
}

func onNumber(name string, operation func(*big.Rat) *big.Rat) cel.OverloadOpt {
	return cel.UnaryBinding(func(value ref.Val) ref.Val { return applyToNumber(name, value, operation) })
}

func floor(x *big.Rat) *big.Rat {
	return x.SetInt(new(big.Int).Div(x.Num(), x.Denom()))
}

// fixed writes a number with that many decimal places. Halves go away from zero.
func fixed(value, places ref.Val) ref.Val {
	x, ok := toDecimal(value)
	if !ok {
		return notANumber("rounding", value)
	}
	count := places.(types.Int)
	if count < 0 || count > maxDecimalPlaces {
		return types.NewErr("cannot round to %d places; give 0 to %d", count, maxDecimalPlaces)
	}
	text := x.FloatString(int(count))
	if strings.Trim(text, "-0.") == "" {
		text = strings.TrimPrefix(text, "-")
	}
	return types.String(text)
}

func round(value, places ref.Val) ref.Val {
	text := fixed(value, places)
	if types.IsError(text) {
		return text
	}
	return parseNumber(text)
}

func sum(list ref.Val) ref.Val {
	total := new(big.Rat)
	for it := list.(traits.Lister).Iterator(); it.HasNext() == types.True; {
		element := it.Next()
		x, ok := toDecimal(element)
		if !ok {
			return notANumber("sum", element)
		}
		total.Add(total, x)
	}
	return result(total)
}

// extreme picks the element that compares to each other one as sign says.
func extreme(name string, sign types.Int) cel.OverloadOpt {
	return cel.UnaryBinding(func(list ref.Val) ref.Val {
		it := list.(traits.Lister).Iterator()
		if it.HasNext() != types.True {
			return types.NewErr("%s of an empty list; check size(…) first", name)
		}
		best := it.Next()
		for it.HasNext() == types.True {
			element := it.Next()
			comparer, ok := element.(traits.Comparer)
			if !ok || types.IsError(comparer.Compare(best)) {
				return mismatch("compare", best, element)
			}
			if comparer.Compare(best) == sign {
				best = element
			}
		}
		return best
	})
}
