package perf

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"sync"
	"time"

	"github.com/kgo-cli/kgo/pkg/client"
	"github.com/kgo-cli/kgo/pkg/consume"
	"github.com/kgo-cli/kgo/pkg/internal/offsets"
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
// read. A header of 30 bytes marks the run's own records, and any others are passed over.
func RunEndToEnd(ctx context.Context, config produce.Config, workload Workload, readback Readback) (*Result, error) {
	w := workload.settled()
	switch err := workload.Validate(); {
	case err != nil:
		return nil, err
	case readback.Consumers < 0 || readback.Consumers > maxClients:
		return nil, fmt.Errorf("there may be up to %d consumers", maxClients)
	case readback.OnRoundTrip != nil && (w.Producers > 1 || config.TransactionalID != ""):
		return nil, errors.New("round trips take one producer, without transactions")
	case readback.Verify && w.Records/int64(w.Producers*w.Shard.Count) >= 1<<32:
		return nil, errors.New("verification covers up to 2^32 records from each producer")
	}
	readback.Consumer.Group, readback.Consumer.Reset, readback.Consumer.Until = "", consume.Beginning(), consume.Position{}
	watcher := &watcher{Readback: readback, mark: rand.Uint32(), returned: make(chan roundTrip, 1)}
	defer watcher.close(ctx)
	if err := watcher.open(ctx, w.Topic); err != nil {
		return nil, err
	}
	return (&run{Workload: w, config: config, watcher: watcher}).execute(ctx)
}

// watcher reads a run's records back.
type watcher struct {
	Readback
	mark       uint32 // tells this run's records from others
	client     *client.Client
	partitions []client.TopicPartition
	consumers  []*reader
	began      time.Time
	paced      bool

	stopReading context.CancelFunc
	reading     sync.WaitGroup
	returned    chan roundTrip

	mu      sync.Mutex
	ledgers []ledger // by lane
}

type reader struct {
	*consume.Consumer
	meters meters
	err    error
}

// open has the consumers stand at the topic's end.
func (w *watcher) open(ctx context.Context, topic string) (err error) {
	if w.client, err = client.New(w.Consumer.Client); err != nil {
		return err
	}
	var found client.TopicMetadata
	if err := w.client.Retry(ctx, func(ctx context.Context) error {
		metadata, err := w.client.Metadata(ctx, client.MetadataQuery{Topics: []string{topic}, CreateTopics: true})
		found = metadata.Topic(topic)
		return cmp.Or(err, found.Err)
	}); err != nil {
		return err
	}
	shares := make([][]client.TopicPartition, min(max(w.Consumers, 1), len(found.Partitions)))
	for i, p := range found.Partitions {
		tp := client.TopicPartition{Topic: topic, Partition: p.ID}
		w.partitions, shares[i%len(shares)] = append(w.partitions, tp), append(shares[i%len(shares)], tp)
	}
	ends, err := w.ends(ctx)
	for i := 0; i < len(shares) && err == nil; i++ {
		var consumer *consume.Consumer
		if consumer, err = consume.New(w.Consumer); err != nil {
			return err
		}
		w.consumers, err = append(w.consumers, &reader{Consumer: consumer}), consumer.Assign(shares[i]...)
		for _, tp := range shares[i] {
			err = cmp.Or(err, consumer.Seek(consume.AtOffset(ends[tp]), tp))
		}
	}
	return err
}

// ends waits for leaders, as of a new topic.
func (w *watcher) ends(ctx context.Context) (map[client.TopicPartition]int64, error) {
	ends := map[client.TopicPartition]int64{}
	return ends, w.client.Retry(ctx, func(ctx context.Context) (err error) {
		for tp, found := range offsets.List(ctx, w.client, w.partitions, offsets.Query{Time: offsets.Latest}) {
			ends[tp], err = found.Value.Offset, cmp.Or(err, found.Err)
		}
		return err
	})
}

func (w *watcher) attach(ctx context.Context, t *timeline, lanes []*lane) {
	w.began, w.paced, w.ledgers = t.began, t.Rate > 0, make([]ledger, len(lanes))
	for _, l := range lanes {
		l.watcher, l.headers = w, append(l.headers, newStampHeader())
	}
	ctx, w.stopReading = context.WithCancel(context.WithoutCancel(ctx))
	for _, r := range w.consumers {
		t.meters = append(t.meters, &r.meters)
		w.reading.Go(func() {
			for r.err == nil {
				r.err = w.poll(ctx, r)
			}
			if ctx.Err() != nil {
				r.err = nil
			} else {
				w.tell(roundTrip{err: r.err})
			}
		})
	}
}

func (w *watcher) poll(ctx context.Context, r *reader) error {
	records, err := r.Poll(ctx)
	w.receive(&r.meters, records, time.Since(w.began))
	return err
}

// catchUp reads on to where the partitions end now.
func (w *watcher) catchUp(ctx context.Context) error {
	ends, err := w.ends(ctx)
	w.stopReading()
	w.reading.Wait()
	for _, r := range w.consumers {
		w.reading.Go(func() {
			for err == nil && r.err == nil && behind(r.Consumer, ends) {
				patient, cancel := context.WithTimeout(ctx, w.Consumer.Client.APITimeout)
				r.err = w.poll(patient, r)
				cancel()
			}
		})
	}
	w.reading.Wait()
	for _, r := range w.consumers {
		err = cmp.Or(err, r.err)
	}
	if err != nil {
		w.Verify = false // What was not read would count as lost.
		return fmt.Errorf("reading the records back: %w", err)
	}
	return nil
}

func behind(consumer *consume.Consumer, ends map[client.TopicPartition]int64) bool {
	positions := consumer.Positions()
	for _, tp := range consumer.Assignment() {
		if at, known := positions[tp]; !known || at.Offset < ends[tp] {
			return true
		}
	}
	return false
}

func (w *watcher) close(ctx context.Context) {
	for _, r := range w.consumers {
		_ = r.Close(ctx) // It has nothing to commit.
	}
	if w.client != nil {
		w.client.Close()
	}
}
