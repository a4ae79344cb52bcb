package heal

import (
	"flag"
	"math/rand/v2"
	"testing"

	"rote.dev/rote/internal/browser"
)

var (
	mutationSeed = flag.Uint64("seed", 1, "the seed of TestMutations")
	originals    = flag.Int("originals", 210, "how many pages TestMutations fingerprints")
)

const mutantsOfEach = 5

func TestMutations(t *testing.T) {
	s := newStage(t)
	s.show("/", easel)
	survivors, removed := map[verdict]int{}, map[verdict]int{}
	for i := range *originals {
		m := mutator{rand.New(rand.NewPCG(*mutationSeed, uint64(i)))}
		original, action, target, key := m.original(i)
		s.paint(original.html())
		printed := s.printed(action, target, key)
		for range mutantsOfEach {
			mutant := original.clone()
			changes, survives := m.mutate(mutant)
			s.paint(mutant.html())
			result, picked := s.judge(s.lost(action, printed, key))
			if survives {
				survivors[result]++
			} else {
				removed[result]++
			}
			if result == wrong {
				t.Errorf("page %d after %v: %s, once %q, led to %s\n%s\n%s", i, changes, browser.Describe(printed), printed.Fingerprint.Name, browser.Describe(picked), original.html(), mutant.html())
			} else if result == stopped && survives && *explain {
				t.Logf("page %d after %v: %q is not found: %s", i, changes, printed.Fingerprint.Name, mutant.marked())
			}
		}
	}
	t.Logf("%d pages; surviving elements %v; removed ones %v", *originals*mutantsOfEach, survivors, removed)
	// Those whose target still held are left out, since they needed no repair.
	if found := survivors[repaired]; found*10 < (found+survivors[stopped])*9 {
		t.Errorf("%d surviving elements were found again and %d were not; want at least 90%%", found, survivors[stopped])
	}
}

func (s *sheet) marked() (markup string) {
	s.each(func(_ *group, p *part) {
		if p.right {
			markup = s.markup(p)
		}
	})
	return markup
}
