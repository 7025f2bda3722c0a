package consume

import (
	"context"
	"slices"

	"github.com/kgo-cli/kgo/internal/protocol/wire"
	"github.com/kgo-cli/kgo/internal/request/backoff"
	"github.com/kgo-cli/kgo/internal/request/wake"
	"github.com/kgo-cli/kgo/pkg/client"
)

// fetchesPerLink lets one reply be read while the next is on its way.
const fetchesPerLink = 2

// link is the goroutine and the connection that fetch from one broker.
type link struct {
	*Consumer
	broker int32
	wake   wake.Signal
	free   chan *fetch

	// Guarded by the consumer's lock.
	sources []*partition // the least recently served first, since a reply may fill up before the last
	listed  map[*partition]bool
	trouble error // why the last fetch failed

	conn *client.Conn // the goroutine's own
}

func (c *Consumer) linkTo(broker int32) *link {
	l := c.links[broker]
	if l == nil {
		l = &link{Consumer: c, broker: broker, wake: wake.New(), free: make(chan *fetch, fetchesPerLink), listed: map[*partition]bool{}}
		for range fetchesPerLink {
			l.free <- &fetch{link: l}
		}
		if c.links[broker] = l; c.lifetime.Err() == nil {
			c.workers.Go(l.run)
		}
	}
	return l
}

// fetchFrom moves a partition to another link, or to none.
func (c *Consumer) fetchFrom(part *partition, source *link) {
	if part.source = source; source != nil && !source.listed[part] {
		source.listed[part], source.sources = true, append(source.sources, part)
	}
	c.rewind(part)
}

func (l *link) run() {
	defer l.disconnect()
	for failures := 0; ; {
		var f *fetch
		select {
		case f = <-l.free:
		case <-l.lifetime.Done():
			return
		}
		for !l.plan(f) {
			if !l.wake.Await(l.lifetime) {
				return
			}
		}

		err := l.exchange(l.lifetime, &f.request)
		pause := f.request.Throttle
		if failures++; l.land(f, err) {
			failures = 0
		} else {
			pause = max(pause, backoff.Delay(l.config.Client.RetryBackoff, l.config.Client.RetryBackoffMax, failures))
		}
		if pause > 0 {
			backoff.Sleep(l.lifetime, pause)
		}
	}
}

// plan fills in a request, and reports whether there is anything to ask for.
func (l *link) plan(f *fetch) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.sources = slices.DeleteFunc(l.sources, func(part *partition) bool {
		gone := part.removed || part.source != l
		if gone {
			delete(l.listed, part)
		}
		return gone
	})

	r, config := &f.request, &l.config
	r.Partitions, f.asked = r.Partitions[:0], f.asked[:0]
	for _, part := range l.sources {
		if part.fetchable() {
			f.asked = append(f.asked, chunk{partition: part, version: part.version})
			r.Partitions = append(r.Partitions, wire.FetchPartition{Topic: part.Topic, Partition: part.Partition, LeaderEpoch: part.leaderEpoch, Offset: part.fetchFrom})
		}
	}
	share := max(config.BufferMemory/(fetchesPerLink*len(l.links)), 1)
	r.MaxBytes = int32(min(config.FetchMaxBytes, share, maxFetchBytes))
	r.MinBytes, r.PartitionBytes = int32(min(config.FetchMinBytes, int(r.MaxBytes))), int32(min(config.PartitionFetchBytes, maxFetchBytes))
	r.MaxWait, r.ReadCommitted, r.Rack, r.Throttle = config.FetchMaxWait, config.ReadCommitted, config.Rack, 0
	return len(f.asked) > 0
}

func (l *link) exchange(ctx context.Context, request *wire.Fetch) (err error) {
	if l.conn == nil || l.conn.Err() != nil {
		l.disconnect()
		if l.conn, err = l.client.Connect(ctx, client.BrokerID(l.broker)); err != nil {
			return err
		}
	}
	if _, err = l.conn.RoundTrip(ctx, request); err != nil {
		l.disconnect() // which returns when the connection no longer uses the request
		return err
	}
	return client.ErrorFor(int16(request.Code), "")
}

func (l *link) disconnect() {
	if l.conn != nil {
		l.conn.Close()
		l.conn = nil
	}
}
