package perf

import (
	"cmp"
	"context"
	"time"

	"github.com/kgo-cli/kgo/internal/request/backoff"
	"github.com/kgo-cli/kgo/pkg/client"
	"github.com/kgo-cli/kgo/pkg/consume"
)

// catchUp reads on to where the partitions end. Unless acks=all, a record is acknowledged before it is below that end,
// so while some are missing it waits up to lag for the next to come.
func (r *receiver) catchUp(ctx context.Context, acknowledged int64, lag time.Duration) error {
	received := int64(-1)
	var deadline time.Time
	for {
		ends, err := r.ends(ctx)
		r.pause()
		if err != nil {
			return err
		}
		if err := r.readTo(ctx, ends); err != nil {
			return err
		}
		if now := r.received.Load(); now > received {
			received = now
			deadline = time.Now().Add(lag)
		}
		if received >= acknowledged || !time.Now().Before(deadline) {
			return nil
		}
		if !backoff.Sleep(ctx, r.Consumer.Client.RetryBackoff) {
			return ctx.Err()
		}
	}
}

func (r *receiver) readTo(ctx context.Context, ends map[client.TopicPartition]int64) (err error) {
	for _, c := range r.consumers {
		r.reading.Go(func() {
			for c.err == nil && behind(c.Consumer, ends) {
				var records []consume.Record
				records, c.err = pollExpected(ctx, c.Consumer, r.Consumer.Client.APITimeout, &r.quota)
				r.receive(&c.meters, records, time.Since(r.began))
			}
		})
	}
	r.reading.Wait()
	for _, c := range r.consumers {
		err = cmp.Or(err, c.err)
	}
	return err
}
