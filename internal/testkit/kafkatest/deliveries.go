package kafkatest

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"testing"

	"github.com/kgo-cli/kgo/pkg/client"
	"github.com/kgo-cli/kgo/pkg/consume"
)

// Deliveries watches the members of one group, on a topic without gaps, for breaches of the consumer's guarantees.
type Deliveries struct {
	t testing.TB

	mu                 sync.Mutex
	holders            map[client.TopicPartition]*Reader
	reached, committed map[client.TopicPartition]int64
	repeats            int
	breaches           []error
}

// NewDeliveries fails the test at its end if there was a breach.
func NewDeliveries(t testing.TB) *Deliveries {
	d := &Deliveries{
		t:         t,
		holders:   map[client.TopicPartition]*Reader{},
		reached:   map[client.TopicPartition]int64{},
		committed: map[client.TopicPartition]int64{},
	}
	t.Cleanup(func() {
		if len(d.breaches) > 0 {
			t.Error(errors.Join(d.breaches[:min(len(d.breaches), 5)]...))
		}
	})
	return d
}

// Counts returns how many different records were delivered, and how many repeats.
func (d *Deliveries) Counts() (distinct, repeats int) {
	d.mu.Lock()
	defer d.mu.Unlock()
	for _, reached := range d.reached {
		distinct += int(reached)
	}
	return distinct, d.repeats
}

// breach notes one. The caller holds d.mu.
func (d *Deliveries) breach(format string, args ...any) {
	d.breaches = append(d.breaches, fmt.Errorf(format, args...))
}

// Await returns when that many different records have been delivered.
func (d *Deliveries) Await(records int) {
	d.t.Helper()
	Eventually(d.t, fmt.Sprint(records, " records are delivered"), func() bool {
		distinct, _ := d.Counts()
		return distinct >= records
	})
}

// Reader is a member that polls until it is stopped.
type Reader struct {
	*Deliveries
	held map[client.TopicPartition]bool
	lost int
	// Stop closes the consumer, and returns what ended its polls, if anything had.
	Stop func() error
	// Ended is true once it has stopped by itself.
	Ended func() bool
}

// Join starts a member.
func (d *Deliveries) Join(config consume.Config, topics ...string) *Reader {
	d.t.Helper()
	r := &Reader{Deliveries: d, held: map[client.TopicPartition]bool{}}
	config.OnAssigned = r.take
	config.OnRevoked = r.release
	config.Interceptors = []consume.Interceptor{r}
	config.OnLost = func(ctx context.Context, lost []client.TopicPartition) {
		r.release(ctx, lost)
		r.mu.Lock()
		defer r.mu.Unlock()
		r.lost += len(lost)
	}
	consumer, err := consume.New(config)
	Must(d.t, err)
	Must(d.t, consumer.Subscribe(topics...))

	ctx, cancel := context.WithCancel(context.Background())
	ended := make(chan error, 1)
	go func() {
		var err error
		for err == nil {
			_, err = consumer.Poll(ctx)
		}
		if errors.Is(err, context.Canceled) {
			err = nil
		}
		closing, cancel := context.WithTimeout(context.Background(), patience)
		defer cancel()
		ended <- errors.Join(err, consumer.Close(closing))
	}()
	r.Ended = func() bool { return len(ended) > 0 }
	r.Stop = sync.OnceValue(func() error {
		cancel()
		return <-ended
	})
	d.t.Cleanup(func() { _ = r.Stop() })
	return r
}

// Holds returns how many partitions the member has, and how many it has ever lost.
func (r *Reader) Holds() (partitions, lost int) {
	r.mu.Lock()
	defer r.mu.Unlock()
	return len(r.held), r.lost
}

// AwaitShare returns when the member has that many partitions.
func (r *Reader) AwaitShare(partitions int) {
	r.t.Helper()
	Eventually(r.t, fmt.Sprint("a member has ", partitions, " partitions"), func() bool {
		held, _ := r.Holds()
		return held == partitions
	})
}

func (r *Reader) take(_ context.Context, partitions []client.TopicPartition) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, tp := range partitions {
		r.held[tp] = true
		r.holders[tp] = r
	}
}

func (r *Reader) release(_ context.Context, partitions []client.TopicPartition) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, tp := range partitions {
		delete(r.held, tp)
	}
}

// OnConsume implements consume.Interceptor.
func (r *Reader) OnConsume(records []consume.Record) []consume.Record {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, record := range records {
		switch tp := record.TopicPartition; {
		case !r.held[tp] || r.holders[tp] != r:
			r.breach("%v was delivered to a member that does not have it", tp)
		case record.Offset > r.reached[tp]:
			r.breach("%v skips from %d to %d", tp, r.reached[tp], record.Offset)
		case record.Offset < r.committed[tp]:
			r.breach("%v repeats %d after a commit of %d", tp, record.Offset, r.committed[tp])
		case record.Offset < r.reached[tp]:
			r.repeats++
		}
		r.reached[record.TopicPartition] = max(r.reached[record.TopicPartition], record.Offset+1)
	}
	return records
}

// OnCommit implements consume.Interceptor.
func (r *Reader) OnCommit(commits map[client.TopicPartition]client.Offset) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for tp, at := range commits {
		r.committed[tp] = at.Offset
		if at.Offset > r.reached[tp] {
			r.breach("%v is committed at %d, but delivered only to %d", tp, at.Offset, r.reached[tp])
		}
	}
}

// Close implements consume.Interceptor.
func (*Reader) Close() {}
