package controllers

import (
	"sync"

	"sigs.k8s.io/controller-runtime/pkg/client"
)

// The most deliveries that are under way at once.
const (
	perReceiver  = 4
	perNamespace = 64
)

// receiverKey names a lane. A namespace has lanes of its own, so it cannot fill another's by naming the same address.
type receiverKey struct{ namespace, url string }

// lanes gives each receiver a queue and a few workers, so that a slow one delays only its own events.
type lanes struct {
	work func(run client.ObjectKey)
	// freed is called once a Run can be added again, with no lock held.
	freed func(run client.ObjectKey)

	mutex  sync.Mutex
	taken  map[client.ObjectKey]bool
	byKey  map[receiverKey]*lane
	shares map[string]*share
}

type lane struct {
	waiting []client.ObjectKey
	workers int
}

// share is a namespace's part of the manager's connections.
type share struct {
	slots   chan struct{}
	workers int
}

func newLanes(work, freed func(client.ObjectKey)) *lanes {
	return &lanes{work: work, freed: freed, taken: map[client.ObjectKey]bool{}, byKey: map[receiverKey]*lane{}, shares: map[string]*share{}}
}

// add queues a Run, unless it is queued or being worked on. It never blocks.
func (l *lanes) add(url string, run client.ObjectKey) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	if l.taken[run] {
		return
	}
	key := receiverKey{run.Namespace, url}
	if l.byKey[key] == nil {
		l.byKey[key] = &lane{}
	}
	if l.shares[key.namespace] == nil {
		l.shares[key.namespace] = &share{slots: make(chan struct{}, perNamespace)}
	}
	queue, share := l.byKey[key], l.shares[key.namespace]
	l.taken[run], queue.waiting = true, append(queue.waiting, run)
	if queue.workers < perReceiver {
		queue.workers++
		share.workers++
		go l.drain(key, share.slots)
	}
}

func (l *lanes) drain(key receiverKey, slots chan struct{}) {
	for run, ok := l.next(key); ok; run, ok = l.next(key) {
		slots <- struct{}{}
		l.work(run)
		<-slots
		l.mutex.Lock()
		delete(l.taken, run)
		l.mutex.Unlock()
		l.freed(run)
	}
}

// next gives a worker its next Run, or retires it.
func (l *lanes) next(key receiverKey) (run client.ObjectKey, ok bool) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	queue, share := l.byKey[key], l.shares[key.namespace]
	if len(queue.waiting) > 0 {
		run, queue.waiting = queue.waiting[0], queue.waiting[1:]
		return run, true
	}
	if queue.workers--; queue.workers == 0 {
		delete(l.byKey, key)
	}
	if share.workers--; share.workers == 0 {
		delete(l.shares, key.namespace)
	}
	return run, false
}
