package protocol

import (
	"math/big"
	"regexp"
	"strings"

	"rote.dev/rote/api/v1alpha1"
)

var (
	pricePattern = regexp.MustCompile(`^[0-9]{1,9}(\.[0-9]{1,6})?$`)
	costPattern  = regexp.MustCompile(`^[0-9]{1,30}(\.[0-9]{1,12})?$`)
)

// PriceCure says what makes prices valid.
const PriceCure = `give both prices or neither, each a plain number per million tokens such as "2.50"`

// ValidPrices reports whether both prices are decimal numbers, or both are absent.
func ValidPrices(p v1alpha1.Prices) bool {
	return p == v1alpha1.Prices{} || pricePattern.MatchString(p.InputPrice) && pricePattern.MatchString(p.OutputPrice)
}

// Priced returns usage with its cost, which is exact. Without prices or calls it has none.
func Priced(usage v1alpha1.Usage, p v1alpha1.Prices) v1alpha1.Usage {
	if input, output := Amount(p.InputPrice), Amount(p.OutputPrice); input != nil && output != nil && usage.ModelCalls > 0 {
		const million = 1_000_000
		input.Mul(input, big.NewRat(usage.InputTokens, million))
		output.Mul(output, big.NewRat(usage.OutputTokens, million))
		usage.Cost = Decimal(input.Add(input, output))
	}
	return usage
}

// AddUsage returns the sum of two usages. A cost that is no decimal number counts as none.
func AddUsage(a, b v1alpha1.Usage) v1alpha1.Usage {
	sum := v1alpha1.Usage{ModelCalls: a.ModelCalls + b.ModelCalls, InputTokens: a.InputTokens + b.InputTokens, OutputTokens: a.OutputTokens + b.OutputTokens}
	total := new(big.Rat)
	for _, cost := range []*big.Rat{Amount(a.Cost), Amount(b.Cost)} {
		if cost != nil {
			sum.Cost = Decimal(total.Add(total, cost))
		}
	}
	return sum
}

// Amount reads a cost or a price, or returns nil.
func Amount(text string) *big.Rat {
	if !costPattern.MatchString(text) {
		return nil
	}
	amount, _ := new(big.Rat).SetString(text)
	return amount
}

// Decimal writes an amount with no trailing zeros.
func Decimal(amount *big.Rat) string {
	return strings.TrimSuffix(strings.TrimRight(amount.FloatString(12), "0"), ".")
}
