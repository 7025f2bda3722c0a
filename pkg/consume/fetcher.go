package consume

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/kgo-cli/kgo/internal/protocol/wire"
	"github.com/kgo-cli/kgo/internal/request/backoff"
	"github.com/kgo-cli/kgo/internal/request/wake"
	"github.com/kgo-cli/kgo/pkg/client"
	"github.com/kgo-cli/kgo/pkg/internal/notify"
)

const (
	// fetchesPerBroker lets one response be read while the next is on its way.
	fetchesPerBroker = 2
	// fetchSlack is how much longer than fetch.max.wait.ms a fetch may take before it counts as overdue.
	fetchSlack = time.Second
	// closeSessionTimeout is short because a broker evicts a session by itself in the end.
	closeSessionTimeout = 200 * time.Millisecond
)

// fetcher is the goroutine and the connection that fetch from one broker.
type fetcher struct {
	*Consumer
	broker int32
	wake   wake.Signal
	free   chan *fetch

	// Guarded by the consumer's lock.
	session   fetchSession
	dueBy     time.Time // zero unless a fetch is in flight
	trouble   error     // why the last fetch failed
	throttled bool      // by the last response
	// quiet is true while nothing has happened to its partitions since a request was made from them. The session then
	// stands as it is, and repeats is true of a request that relies on that. So idle partitions cost nothing.
	quiet, repeats bool

	conn *client.Conn // the goroutine's own
}

func (c *Consumer) fetcherFor(broker int32) *fetcher {
	if f := c.fetchers[broker]; f != nil {
		return f
	}
	f := &fetcher{
		Consumer: c, broker: broker, wake: wake.New(),
		free: make(chan *fetch, fetchesPerBroker), session: newFetchSession(),
	}
	for range fetchesPerBroker {
		f.free <- &fetch{free: f.free}
	}
	c.fetchers[broker] = f
	if c.lifetime.Err() == nil {
		c.workers.Go(f.run)
	}
	return f
}

// setSource moves a partition to another fetcher, or to none. What was fetched ahead stays good, so unless the
// caller is the fetcher that it leaves, the partition must also be restarted.
func (part *partition) setSource(source *fetcher) {
	if part.source != nil {
		part.source.stir()
	}
	part.source = source
	if source != nil {
		source.stir()
		source.session.add(part)
		source.wake.Raise()
	}
}

// stir notes that one of the fetcher's partitions has changed.
func (f *fetcher) stir() {
	f.quiet = false
	f.calm = false
}

func (f *fetcher) run() {
	defer f.closeSession()
	failures := 0
	for {
		next := f.awaitFetch()
		if next == nil {
			return
		}
		err := f.send(&next.request)
		result := f.complete(next, err)

		pause := result.throttle
		if result.failure == nil {
			failures = 0
		} else {
			failures++
			operation := fmt.Sprint("fetch from broker ", f.broker)
			pause = max(pause, retryDelay(&f.config.Client, operation, failures, result.failure))
		}
		if len(result.withheld) > 0 && !f.passGaps(result.withheld) {
			pause = max(pause, f.config.Client.RetryBackoff)
		}
		if pause > 0 {
			backoff.Sleep(f.lifetime, pause)
		}
	}
}

// awaitFetch returns a request that is ready to send, or nil when the consumer closes.
func (f *fetcher) awaitFetch() *fetch {
	select {
	case next := <-f.free:
		for !f.plan(&next.request) {
			if !f.wake.Await(f.lifetime) {
				return nil
			}
		}
		if f.lifetime.Err() != nil {
			return nil
		}
		return next
	case <-f.lifetime.Done():
		return nil
	}
}

// plan fills in a request, and reports whether there is anything to ask for.
func (f *fetcher) plan(r *wire.Fetch) bool {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.repeats = f.quiet && !f.session.full()
	unheardOf := false
	if f.repeats {
		f.session.repeat(r)
	} else {
		var wanted bool
		wanted, unheardOf = f.session.choose(f)
		f.quiet = wanted
		if !wanted {
			return false
		}
		f.session.fill(r)
	}

	config := &f.config
	share := max(config.BufferMemory/(fetchesPerBroker*len(f.fetchers)), 1)
	r.MaxBytes = int32(min(config.FetchMaxBytes, share, maxFetchBytes))
	r.MinBytes = int32(min(config.FetchMinBytes, int(r.MaxBytes)))
	r.PartitionBytes = int32(min(config.PartitionFetchBytes, maxFetchBytes))
	r.ReadCommitted = config.ReadCommitted
	r.Rack = config.Rack
	r.MaxWait = config.FetchMaxWait
	if unheardOf {
		r.MaxWait = 0 // It then takes one round trip to learn that there is nothing to read.
	}
	f.dueBy = time.Now().Add(r.MaxWait + fetchSlack)
	return true
}

func (f *fetcher) send(request *wire.Fetch) error {
	if f.conn == nil || f.conn.Err() != nil {
		f.disconnect()
		conn, err := f.client.Connect(f.lifetime, client.BrokerID(f.broker))
		if err != nil {
			return err
		}
		f.conn = conn
	}
	if _, err := f.conn.RoundTrip(f.lifetime, request); err != nil {
		f.disconnect() // This returns when the connection no longer uses the request.
		return err
	}
	return client.ErrorFor(int16(request.Response.Code), "")
}

func (f *fetcher) disconnect() {
	if f.conn != nil {
		f.conn.Close()
		f.conn = nil
	}
}

// closeSession frees the session's slot, of which a broker has only a thousand by default.
func (f *fetcher) closeSession() {
	defer f.disconnect()
	f.mu.Lock()
	request := &wire.Fetch{Session: wire.FetchSession{ID: f.session.next.ID, Epoch: wire.FinalEpoch}}
	reachable := f.trouble == nil && !f.throttled
	f.mu.Unlock()
	if request.Session.ID == 0 || !reachable {
		return
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(f.lifetime), closeSessionTimeout)
	defer cancel()
	if f.conn != nil {
		_, _ = f.conn.RoundTrip(ctx, request)
	} else {
		_, _ = f.client.RoundTrip(ctx, client.BrokerID(f.broker), request)
	}
}

// retryDelay tells the client's hooks of a failure, and returns how long to wait. The caller holds no lock.
func retryDelay(settings *client.Config, operation string, failures int, err error) time.Duration {
	delay := backoff.Delay(settings.RetryBackoff, settings.RetryBackoffMax, failures)
	if !errors.Is(err, context.Canceled) {
		notify.Retry(settings, client.RetryEvent{Operation: operation, Failures: failures, Backoff: delay, Err: err})
	}
	return delay
}
