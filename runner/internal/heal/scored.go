package heal

import (
	"cmp"
	"context"
	"math"
	"slices"

	"rote.dev/rote/internal/trace"
)

// maxScored is how many candidates a trace shows.
const maxScored = 5

// scored describes the best candidates for a trace, the best first.
func (l *lineup) scored(ctx context.Context) (all []trace.Element) {
	best := slices.SortedStableFunc(slices.Values(l.candidates), func(a, b *evidence) int { return cmp.Compare(standard.score(b), standard.score(a)) })
	for _, e := range best[:min(len(best), maxScored)] {
		element := l.survey.Traced(ctx, e.traits)
		element.Score, element.Why = math.Round(100*standard.score(e))/100, e.String()
		all = append(all, element)
	}
	return all
}
