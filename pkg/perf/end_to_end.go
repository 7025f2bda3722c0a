package perf

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"time"

	"github.com/kgo-cli/kgo/pkg/consume"
	"github.com/kgo-cli/kgo/pkg/produce"
)

// Readback says how an end-to-end run reads its records.
type Readback struct {
	// Consumer joins no group, whatever its settings: the partitions are dealt out.
	Consumer consume.Config
	// Consumers is 1 if it is 0.
	Consumers int
	// Verify accounts for every record in [Result.Delivery], at a bit each, for up to 2^32 from each producer.
	Verify bool
	// OnRoundTrip, if set, makes the one producer wait for each record to come back, and gets its time.
	OnRoundTrip func(number int64, latency time.Duration)
}

// RunEndToEnd is [RunProducer] with consumers in the same process, so that one clock times each record until it is
// read. A header of 30 bytes marks the run's own records, and any others are passed over. The run fails if
// acknowledged records do not come back, unless [Readback.Verify] is there to count them.
func RunEndToEnd(ctx context.Context, config produce.Config, workload Workload, readback Readback) (*Result, error) {
	if err := workload.Validate(); err != nil {
		return nil, err
	}
	w := workload.withDefaults()
	switch {
	case readback.Consumers < 0 || readback.Consumers > maxClients:
		return nil, fmt.Errorf("there may be up to %d consumers", maxClients)
	case readback.OnRoundTrip != nil && (w.Producers > 1 || config.TransactionalID != ""):
		return nil, errors.New("round trips take one producer, without transactions")
	case readback.Verify && w.Records/int64(w.Producers*w.Shard.Count) >= 1<<32:
		return nil, errors.New("verification covers up to 2^32 records from each producer")
	}
	readback.Consumer.Group = ""
	r := newReceiver(readback, rand.Uint32())
	defer r.close(ctx)
	r.quota.watch(&config.Client)
	if err := r.open(ctx, w.Topic); err != nil {
		return nil, err
	}
	return (&run{Workload: w, config: config, receiver: r}).execute(ctx)
}

// finishReading is called once every record has its outcome. A run that verifies reports missing records as lost, and
// any other fails.
func (r *run) finishReading(ctx context.Context, receiver *receiver) error {
	var acknowledged int64
	for _, s := range r.senders {
		for phase := range s.meters {
			accounts, _ := s.outcome(phase)
			acknowledged += accounts.Acknowledged
		}
	}
	var lag time.Duration
	if r.config.Acks != produce.AcksAll {
		lag = receiver.Consumer.Client.RequestTimeout
	}
	if err := receiver.catchUp(ctx, acknowledged, lag); err != nil {
		receiver.Verify = false // What was not read would count as lost.
		return fmt.Errorf("reading the records back: %w", err)
	}
	if received := receiver.received.Load(); received < acknowledged && !receiver.Verify {
		return fmt.Errorf("only %d of the %d acknowledged records came back", received, acknowledged)
	}
	return nil
}
