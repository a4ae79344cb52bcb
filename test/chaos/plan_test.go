//go:build e2e

package chaos

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"sync"
)

// point is a place in a Run at which the shop or the proxy can hold it.
type point int

const (
	claimed    point = iota // the gateway has granted the claim, and the runner has not heard
	signIn                  // the shop has the password
	checkout                // the shop has been asked for the page with the button
	committing              // the order's commit is on its way to the gateway
	committed               // the ledger has the entry, and the runner has not heard
	ordered                 // the shop has counted the order, and not answered
	confirming              // the shop has been asked for the confirmation
	reporting               // the verdict is on its way to the gateway
	reported                // the Run has the verdict, and the runner has not heard
	remembered              // the ledger says Done, and the runner has not heard
	finished                // the Run has the Result, and the runner has not heard
)

func (p point) String() string {
	return [...]string{
		"claimed", "sign-in", "checkout", "committing", "committed", "ordered", "confirming", "reporting", "reported", "remembered", "finished",
	}[p]
}

var (
	anywhere = []point{claimed, signIn, checkout, committing, committed, ordered, confirming, reporting, reported}
	atShop   = []point{signIn, checkout, ordered, confirming}
	replies  = []point{claimed, committed, reported, remembered, finished}
	// dangerous is where the order is placed or about to be, and the Run does not say so yet.
	dangerous = []point{committed, ordered, confirming, reporting}
)

type fault string

const (
	killRunner       fault = "kill runner"
	evictRunner      fault = "evict runner"
	cancelRun        fault = "cancel Run"
	deleteRun        fault = "re-create Run"
	deleteAutomation fault = "re-create Automation"
	dropReply        fault = "drop reply"
	killManager      fault = "kill manager"
	killS3           fault = "kill S3"
)

var faults = []fault{killRunner, evictRunner, cancelRun, deleteRun, deleteAutomation, dropReply, killManager, killS3}

// shared faults strike several Runs at once, since the cluster takes a while to get over them.
func (f fault) shared() bool { return f == killManager || f == killS3 }

// harmless faults leave the runner alive, so they must cost the Run nothing but time.
func (f fault) harmless() bool { return f.shared() || f == dropReply }

func (f fault) deletes() bool { return f == deleteRun || f == deleteAutomation }

func (f fault) points() []point {
	if f == dropReply {
		return replies
	}
	return anywhere
}

// The Scripts differ in where they have a once key.
const (
	noKey    = "no-key"
	stepKey  = "step-key"
	blockKey = "block-key"
)

// purchase is one thing to buy. It is asked for twice: by a Run that the fault strikes, and then by another.
type purchase struct {
	name, script string
	fault        fault
	point        point
	// lingers keeps the shop silent until the browser hangs up. Otherwise the runner races the fault.
	lingers bool

	arrival         sync.Once
	reached, struck chan struct{}
	requests        [2]request
}

// pass holds the Run if it has come to its point, until the fault has struck. It reports whether to drop the reply.
func (p *purchase) pass(ctx context.Context, at point) (drop bool) {
	if p == nil || at != p.point {
		return false
	}
	first := false
	p.arrival.Do(func() {
		first = true
		close(p.reached)
	})
	<-p.struck
	if first && p.lingers {
		<-ctx.Done()
	}
	return first && p.fault == dropReply
}

func (p *purchase) String() string {
	return fmt.Sprintf("%s (%s at %s, %s)", p.name, p.fault, p.point, p.script)
}

const (
	fullPurchases = 100
	waveSize      = 5
)

// draw makes the plan for a seed. The full one has every fault at every point, and spends the rest on the
// dangerous points. The short one has each fault at a dangerous point, and a killed runner that must be retried.
func draw(seed uint64, short bool) (plan []*purchase) {
	random := rand.New(rand.NewPCG(seed, 0))
	pick := func(points []point) point { return points[random.IntN(len(points))] }
	add := func(f fault, points ...point) {
		for _, at := range points {
			lingers := !f.harmless() && slices.Contains(atShop, at) && random.IntN(2) == 0
			plan = append(plan, &purchase{fault: f, point: at, lingers: lingers, reached: make(chan struct{}), struck: make(chan struct{})})
		}
	}
	for _, f := range faults {
		switch {
		case !short:
			add(f, f.points()...)
		case f == dropReply:
			add(f, committed)
		case f == killRunner:
			add(f, pick([]point{signIn, checkout}), pick([]point{ordered, confirming, reporting}))
		default:
			add(f, pick(dangerous))
		}
	}
	for !short && len(plan) < fullPurchases {
		if f, at := faults[random.IntN(len(faults))], pick(dangerous); !f.shared() && slices.Contains(f.points(), at) {
			add(f, at)
		}
	}
	random.Shuffle(len(plan), func(i, j int) { plan[i], plan[j] = plan[j], plan[i] })
	for i, p := range plan {
		p.name, p.script = fmt.Sprint("p", i), []string{noKey, stepKey, noKey, blockKey}[i%4]
	}
	return plan
}

// group parts a plan into the purchases that are struck alone, and the waves that share one kill.
func group(plan []*purchase) (alone, waves [][]*purchase) {
	filling := map[fault]int{}
	for _, p := range plan {
		switch i, ok := filling[p.fault]; {
		case !p.fault.shared():
			alone = append(alone, []*purchase{p})
		case ok && len(waves[i]) < waveSize:
			waves[i] = append(waves[i], p)
		default:
			filling[p.fault], waves = len(waves), append(waves, []*purchase{p})
		}
	}
	return alone, waves
}
