package perf

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"github.com/kgo-cli/kgo/pkg/client"
	"github.com/kgo-cli/kgo/pkg/consume"
)

// receiver reads a run's records back.
type receiver struct {
	Readback
	mark       uint32 // tells this run's records from others
	client     *client.Client
	partitions []client.TopicPartition
	consumers  []*reader
	quota      throttling
	began      time.Time
	paced      bool
	// counts is true if the meters are on a timeline of their own, where receipts are the throughput.
	counts bool

	stopReading context.CancelFunc
	reading     sync.WaitGroup
	returned    chan roundTrip
	received    atomic.Int64

	mu     sync.Mutex
	checks []deliveryCheck // by sender
}

type reader struct {
	*consume.Consumer
	meters meters
	err    error
}

func newReceiver(readback Readback, mark uint32) *receiver {
	readback.Consumer.Reset = consume.Beginning()
	readback.Consumer.Until = consume.Position{}
	return &receiver{Readback: readback, mark: mark, returned: make(chan roundTrip, 1)}
}

// open has the consumers stand at the topic's end. It lets the topic be created, as the producers would next.
func (r *receiver) open(ctx context.Context, topic string) (err error) {
	r.client, err = client.New(r.Consumer.Client)
	if err != nil {
		return err
	}
	var found client.TopicMetadata
	err = r.client.Retry(ctx, func(ctx context.Context) error {
		metadata, err := r.client.Metadata(ctx, client.MetadataQuery{Topics: []string{topic}, CreateTopics: true})
		if err != nil {
			return err
		}
		found = metadata.Topic(topic)
		return found.Err
	})
	if err != nil {
		return err
	}
	shares := make([][]client.TopicPartition, min(max(r.Consumers, 1), len(found.Partitions)))
	r.partitions = partitionsOf(found)
	for i, partition := range r.partitions {
		shares[i%len(shares)] = append(shares[i%len(shares)], partition)
	}
	ends, err := r.ends(ctx)
	if err != nil {
		return err
	}
	r.quota.watch(&r.Consumer.Client)
	for _, share := range shares {
		if err := r.addConsumer(share, ends); err != nil {
			return err
		}
	}
	return nil
}

func (r *receiver) addConsumer(partitions []client.TopicPartition, starts map[client.TopicPartition]int64) error {
	consumer, err := consume.New(r.Consumer)
	if err != nil {
		return err
	}
	r.consumers = append(r.consumers, &reader{Consumer: consumer})
	if err := consumer.Assign(partitions...); err != nil {
		return err
	}
	for _, partition := range partitions {
		if err := consumer.Seek(consume.AtOffset(starts[partition]), partition); err != nil {
			return err
		}
	}
	return nil
}

// ends waits for leaders, as of a new topic.
func (r *receiver) ends(ctx context.Context) (ends map[client.TopicPartition]int64, err error) {
	err = r.client.Retry(ctx, func(ctx context.Context) (err error) {
		ends, err = endOffsets(ctx, r.client, r.partitions, false)
		return err
	})
	return ends, err
}

// start has the senders stamp their records, and reads until catchUp. An interrupt does not end the reading, since
// records that are on their way have yet to be timed.
func (r *receiver) start(ctx context.Context, t *timeline, senders []*sender) {
	r.began = t.began
	r.paced = t.Rate > 0
	r.checks = make([]deliveryCheck, len(senders))
	for _, s := range senders {
		if s.receivers == nil {
			s.headers = append(s.headers, newStampHeader())
		}
		s.receivers = append(s.receivers, r)
	}
	for _, c := range r.consumers {
		t.meters = append(t.meters, &c.meters)
	}
	r.resume(ctx)
}

func (r *receiver) resume(ctx context.Context) {
	ctx, r.stopReading = context.WithCancel(context.WithoutCancel(ctx))
	for _, c := range r.consumers {
		r.reading.Go(func() { r.follow(ctx, c) })
	}
}

func (r *receiver) pause() {
	r.stopReading()
	r.reading.Wait()
}

func (r *receiver) follow(ctx context.Context, c *reader) {
	var err error
	for err == nil {
		var records []consume.Record
		records, err = c.Poll(ctx)
		r.receive(&c.meters, records, time.Since(r.began))
		if r.commitsEachPoll() && len(records) > 0 && err == nil {
			err = c.CommitAsync(ctx, c.Positions(), nil) // The group's last commit is the one that is checked.
		}
	}
	if ctx.Err() == nil {
		c.err = err
		r.tell(roundTrip{err: err})
	}
}

// commitsEachPoll is true for a group without automatic commits, whose application would do that.
func (r *receiver) commitsEachPoll() bool { return r.Consumer.Group != "" && !r.Consumer.AutoCommit }

func (r *receiver) close(ctx context.Context) {
	for _, c := range r.consumers {
		_ = c.Close(ctx) // A group has made its last commit.
	}
	if r.client != nil {
		r.client.Close()
	}
}
