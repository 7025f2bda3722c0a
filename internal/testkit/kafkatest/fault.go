package kafkatest

import (
	"slices"
	"sync/atomic"

	"github.com/twmb/franz-go/pkg/kmsg"
)

// AnyKey stands for all kinds of requests.
const AnyKey kmsg.Key = -1

// Fault takes over some requests of one kind.
type Fault struct {
	// Key may be AnyKey.
	Key kmsg.Key
	// When, if set, narrows the requests that count.
	When func(kmsg.Request) bool
	// After lets that many pass first. Times is how many are then taken over, or all if it is 0.
	After, Times int
	// Do decides the request's fate. If it sends no reply, the client gets none.
	Do func(*Exchange)
}

// Injected is a fault in force.
type Injected struct {
	Fault
	seen   int
	fired  atomic.Int64
	lifted atomic.Bool
}

// Fired is how many requests the fault has taken over.
func (f *Injected) Fired() int { return int(f.fired.Load()) }

// Lift ends the fault.
func (f *Injected) Lift() { f.lifted.Store(true) }

// Inject puts a fault in force. The test fails if it never fires.
func (p *Proxy) Inject(fault Fault) *Injected {
	injected := &Injected{Fault: fault}
	p.t.Cleanup(func() {
		if want := max(fault.Times, 1); injected.Fired() < want {
			p.t.Errorf("the fault on %s fired %d times, want %d", fault.Key.Name(), injected.Fired(), want)
		}
	})
	p.mu.Lock()
	defer p.mu.Unlock()
	p.faults = append(p.faults, injected)
	return injected
}

func (p *Proxy) faultFor(request kmsg.Request) *Injected {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, f := range p.faults {
		if f.Key != AnyKey && f.Key.Int16() != request.Key() || f.lifted.Load() || f.When != nil && !f.When(request) {
			continue
		}
		f.seen++
		if f.seen > f.After && (f.Times == 0 || f.Fired() < f.Times) {
			f.fired.Add(1)
			return f
		}
	}
	return nil
}

// Edit is a Do that lets the broker act, and changes its reply.
func Edit[Reply kmsg.Response](change func(Reply)) func(*Exchange) {
	return func(e *Exchange) {
		if reply, ok := e.Forward().(Reply); ok {
			change(reply)
			e.Reply(reply)
		}
	}
}

// LoseReply is a Do that lets the broker act, and then hangs up.
func LoseReply(e *Exchange) {
	e.Forward()
	e.Cut()
}

// Without makes the brokers seem too old for some requests, on new connections.
func Without(keys ...kmsg.Key) Fault {
	return Fault{Key: kmsg.ApiVersions, Do: Edit(func(reply *kmsg.ApiVersionsResponse) {
		reply.ApiKeys = slices.DeleteFunc(reply.ApiKeys, func(api kmsg.ApiVersionsResponseApiKey) bool {
			return slices.Contains(keys, kmsg.Key(api.ApiKey))
		})
	})}
}
