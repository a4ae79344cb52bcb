package controllers

import (
	"cmp"
	"fmt"
	"slices"
	"sync"

	"k8s.io/apimachinery/pkg/util/resourceversion"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"rote.dev/rote/api/v1alpha1"
)

// Caps bound the Runs that have an attempt under way. 0 is no bound.
type Caps struct{ Overall, PerNamespace int }

// capacity hands out the slots that the caps allow. A Run holds one from its admission until it ends or its
// attempt is revoked. The Runs are the record, so a new leader rebuilds this from them.
type capacity struct {
	caps Caps
	// wake has a queued Run reconciled, now that a slot is kept for it.
	wake func(client.ObjectKey)

	mutex       sync.Mutex
	places      map[client.ObjectKey]*place
	tenants     map[client.ObjectKey]*tenant
	inNamespace map[string]int
	held        int
	turns       int64
}

// place is a Run's slot, or its place in the queue.
type place struct {
	run    client.ObjectKey
	tenant *tenant
	holds  bool
	// version is the newest that has been seen of the Run. An older one says nothing.
	version string
	created int64
}

// tenant is what one Automation holds, and its queue, oldest first.
type tenant struct {
	automation client.ObjectKey
	held       int
	queue      []*place
	// turn is when it began to wait, or was last served.
	turn int64
}

func newCapacity(caps Caps) *capacity {
	return &capacity{caps: caps, places: map[client.ObjectKey]*place{}, tenants: map[client.ObjectKey]*tenant{}, inNamespace: map[string]int{}}
}

func holdsSlot(status *v1alpha1.RunStatus) bool {
	return !status.Phase.Finished() && !awaitsAdmission(status)
}

func queued(status *v1alpha1.RunStatus) bool {
	return status.Reason == v1alpha1.ReasonWaitingForCapacity && !status.Phase.Finished()
}

func newer(version, than string) bool {
	order, err := resourceversion.CompareResourceVersion(version, than)
	return order > 0 || err != nil && version != than
}

// observe takes in what Runs show. A slot that was taken at one version of a Run is freed only by a later one,
// which is either the admission or what beat it. So a stale cache can hold a slot too long, but never frees one early.
func (c *capacity) observe(runs ...*v1alpha1.Run) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	for _, run := range runs {
		p := c.places[client.ObjectKeyFromObject(run)]
		switch {
		case p != nil && !newer(run.ResourceVersion, p.version):
		case run.DeletionTimestamp != nil:
			c.drop(p)
		case holdsSlot(&run.Status):
			c.hold(c.enter(run))
		case queued(&run.Status):
			c.enter(run)
		default:
			c.drop(p)
		}
	}
	c.serve()
}

// forget frees what a deleted Run had.
func (c *capacity) forget(run client.ObjectKey) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	c.drop(c.places[run])
	c.serve()
}

// take gives the Run a slot, or else queues it and says why.
func (c *capacity) take(run *v1alpha1.Run) (obstacle string) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	p := c.enter(run)
	// Whoever could use a free slot has been given one, so this passes nobody.
	if c.hasRoom(run.Namespace) {
		c.hold(p)
	}
	switch {
	case p.holds:
		return ""
	case full(c.inNamespace[run.Namespace], c.caps.PerNamespace):
		return fmt.Sprintf("waiting for a slot: the namespace is at its cap of %d active Runs, which is the manager's --max-active-runs-per-namespace", c.caps.PerNamespace)
	}
	return fmt.Sprintf("waiting for a slot: the cluster is at its cap of %d active Runs, which is the manager's --max-active-runs", c.caps.Overall)
}

// waits reports whether a Run is in the queue, with no slot kept for it.
func (c *capacity) waits(run *v1alpha1.Run) bool {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	p := c.places[client.ObjectKeyFromObject(run)]
	return p != nil && !p.holds
}

func full(held, limit int) bool { return limit > 0 && held >= limit }

func (c *capacity) hasRoom(namespace string) bool {
	return !full(c.held, c.caps.Overall) && !full(c.inNamespace[namespace], c.caps.PerNamespace)
}

// serve gives each free slot to the Automation that holds the fewest, and among equals to the one that has waited longest.
func (c *capacity) serve() {
	for !full(c.held, c.caps.Overall) {
		var next *tenant
		for _, s := range c.tenants {
			if len(s.queue) > 0 && c.hasRoom(s.automation.Namespace) && (next == nil || cmp.Or(cmp.Compare(s.held, next.held), cmp.Compare(s.turn, next.turn)) < 0) {
				next = s
			}
		}
		if next == nil {
			return
		}
		p := next.queue[0]
		c.hold(p)
		c.wake(p.run)
	}
}

func byPlace(a, b *place) int {
	return cmp.Or(cmp.Compare(a.created, b.created), cmp.Compare(a.run.Name, b.run.Name))
}

// enter returns the Run's place, which is in the queue if it is new.
func (c *capacity) enter(run *v1alpha1.Run) *place {
	key, automation := client.ObjectKeyFromObject(run), client.ObjectKey{Namespace: run.Namespace, Name: run.Spec.AutomationRef.Name}
	p := c.places[key]
	if p != nil && p.tenant.automation == automation {
		if newer(run.ResourceVersion, p.version) {
			p.version = run.ResourceVersion
		}
		return p
	}
	c.drop(p) // It was that of an earlier Run of this name.
	s := c.tenants[automation]
	if s == nil {
		c.turns++
		s = &tenant{automation: automation, turn: c.turns}
		c.tenants[automation] = s
	}
	p = &place{run: key, tenant: s, version: run.ResourceVersion, created: run.CreationTimestamp.Unix()}
	at, _ := slices.BinarySearchFunc(s.queue, p, byPlace)
	c.places[key], s.queue = p, slices.Insert(s.queue, at, p)
	return p
}

func (c *capacity) hold(p *place) {
	if !p.holds {
		p.leaveQueue()
		c.turns++
		p.holds, p.tenant.turn = true, c.turns
		c.count(p, 1)
	}
}

func (c *capacity) drop(p *place) {
	if p == nil {
		return
	}
	if delete(c.places, p.run); p.holds {
		c.count(p, -1)
	} else {
		p.leaveQueue()
	}
	if p.tenant.held == 0 && len(p.tenant.queue) == 0 {
		delete(c.tenants, p.tenant.automation)
	}
}

func (c *capacity) count(p *place, change int) {
	c.held += change
	p.tenant.held += change
	if c.inNamespace[p.run.Namespace] += change; c.inNamespace[p.run.Namespace] == 0 {
		delete(c.inNamespace, p.run.Namespace)
	}
}

func (p *place) leaveQueue() {
	at, _ := slices.BinarySearchFunc(p.tenant.queue, p, byPlace)
	p.tenant.queue = slices.Delete(p.tenant.queue, at, at+1)
}
