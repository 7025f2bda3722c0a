//go:build kafka

package kafka_test

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/kgo-cli/kgo/internal/testkit/kafkatest"
	"github.com/kgo-cli/kgo/pkg/client"
	"github.com/kgo-cli/kgo/pkg/consume"
	"github.com/kgo-cli/kgo/pkg/produce"
)

const (
	transactionsTopic = "chaos-transactions"
	// transactionSize is the number of records in each. Their values count on from one transaction to the next.
	transactionSize = 30
)

// transactionEnd is what the producer said of a transaction.
type transactionEnd string

const (
	endedCommitted transactionEnd = "committed"
	endedAborted   transactionEnd = "aborted"
	endedInDoubt   transactionEnd = "in doubt"
)

// startTransactions runs a producer that commits three transactions in four, and a read_committed group of two.
func (c *chaos) startTransactions() (verdict func()) {
	c.createTopic(transactionsTopic, 3, nil)
	c.user.allow("transactional-id", transactionsTopic, "Write")
	delivered := newCommittedRecords()
	for _, rack := range []string{"a", "b"} {
		c.readCommitted(rack, delivered)
	}
	var endings []transactionEnd
	c.busy.Go(func() { endings = c.transact() })

	return func() {
		stored := newCommittedRecords()
		for record := range kafkatest.Log(c, cluster.Addresses, transactionsTopic) {
			stored.add(record.Partition, record.Offset, record.Value)
		}
		if err := stored.check(endings); err != nil {
			c.Error("in the log:", err)
		}
		kafkatest.Eventually(c, "the read_committed group has it all", func() bool {
			return delivered.total() >= stored.total()
		})
		if err := delivered.check(endings); err != nil {
			c.Error("in the read_committed group:", err)
		}
		counts := map[transactionEnd]int{}
		for _, ending := range endings {
			counts[ending]++
		}
		if counts[endedCommitted] == 0 || counts[endedAborted] == 0 {
			c.Error("too few transactions")
		}
		c.Log("transactions:", counts)
	}
}

// transact replaces a producer that can go on no more, as an application would. It leaves no transaction open.
func (c *chaos) transact() (endings []transactionEnd) {
	config := c.producerConfig()
	config.TransactionalID = transactionsTopic
	config.Partitioner = produce.RoundRobin()
	producer := newProducer(c.T, config)
	for ticks := time.Tick(50 * time.Millisecond); !c.Failed(); <-ticks {
		last := c.isCalm()
		ended, err := runTransaction(c.Context(), producer, len(endings))
		endings = append(endings, ended)
		switch {
		case errors.Is(err, produce.ErrFenced): // A long fault outlasts transaction.timeout.ms.
			c.Log("the transactional producer is replaced:", err)
			_ = producer.Close(c.Context())
			producer = newProducer(c.T, config)
		case err != nil:
			c.Error("transaction", len(endings)-1, err)
		case last:
			return endings
		}
	}
	return endings
}

// runTransaction does what the producer's errors say to do next.
func runTransaction(ctx context.Context, producer *produce.Producer, number int) (transactionEnd, error) {
	if err := callWhile(ctx, producer.Begin, produce.ErrRetriable); err != nil {
		return endedAborted, err
	}
	commits := number%4 != 3
	for i := range transactionSize {
		record := produce.Record{Topic: transactionsTopic, Value: fmt.Append(nil, number*transactionSize+i)}
		if err := producer.Send(ctx, record, nil); err != nil {
			commits = false
			break
		}
	}
	if commits {
		switch err := callWhile(ctx, producer.Commit, produce.ErrCommitAgain); {
		case err == nil:
			return endedCommitted, nil
		case !errors.Is(err, produce.ErrAbortRequired):
			return endedInDoubt, err
		}
	}
	_ = producer.Flush(ctx) // The log is to have records that consumers must pass over.
	return endedAborted, callWhile(ctx, producer.Abort, produce.ErrRetriable)
}

func callWhile(ctx context.Context, call func(context.Context) error, while error) error {
	for {
		err := call(ctx)
		if !errors.Is(err, while) || ctx.Err() != nil {
			return err
		}
	}
}

func (c *chaos) readCommitted(rack string, delivered *committedRecords) {
	config := c.memberConfig(transactionsTopic, rack)
	config.ReadCommitted = true
	config.Interceptors = []consume.Interceptor{delivered}
	member, err := consume.New(config)
	kafkatest.Must(c, err)
	kafkatest.Must(c, member.Subscribe(transactionsTopic))
	var polling sync.WaitGroup
	c.Cleanup(polling.Wait)
	polling.Go(func() {
		var err error
		for err == nil {
			_, err = member.Poll(c.Context())
		}
		if c.Context().Err() == nil {
			c.Error("a read_committed member gave up:", err)
		}
		_ = member.Close(c.Context())
	})
}

// committedRecords is what a read_committed reader of the transactions has seen.
type committedRecords struct {
	mu                 sync.Mutex
	byTransaction      map[int]int
	reached, committed map[int32]int64 // offsets, by partition
	next               map[int32]int   // the least value that may follow
	breach             error
}

func newCommittedRecords() *committedRecords {
	return &committedRecords{
		byTransaction: map[int]int{}, reached: map[int32]int64{}, committed: map[int32]int64{}, next: map[int32]int{},
	}
}

func (r *committedRecords) add(partition int32, offset int64, value []byte) {
	r.mu.Lock()
	defer r.mu.Unlock()
	var number int
	_, _ = fmt.Sscan(string(value), &number)
	switch {
	case offset < r.committed[partition]:
		r.breach = fmt.Errorf("partition %d repeats %d after a commit of %d", partition, offset, r.committed[partition])
	case offset < r.reached[partition]: // A group may repeat what it has not committed.
	case number < r.next[partition]:
		r.breach = fmt.Errorf("record %d is repeated or out of order at %d of partition %d", number, offset, partition)
	default:
		r.byTransaction[number/transactionSize]++
		r.reached[partition] = offset + 1
		r.next[partition] = number + 1
	}
}

func (r *committedRecords) total() (records int) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, count := range r.byTransaction {
		records += count
	}
	return records
}

// check wants all of each committed transaction, none of an aborted one, and all or none of one in doubt.
func (r *committedRecords) check(endings []transactionEnd) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	for number, ended := range endings {
		count := r.byTransaction[number]
		whole := count == transactionSize && ended != endedAborted
		absent := count == 0 && ended != endedCommitted
		if !whole && !absent {
			return fmt.Errorf("transaction %d is %s, and has %d of %d records", number, ended, count, transactionSize)
		}
	}
	return r.breach
}

func (r *committedRecords) OnConsume(records []consume.Record) []consume.Record {
	for _, record := range records {
		r.add(record.Partition, record.Offset, record.Value)
	}
	return records
}

func (r *committedRecords) OnCommit(commits map[client.TopicPartition]client.Offset) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for partition, at := range commits {
		r.committed[partition.Partition] = at.Offset
	}
}

func (*committedRecords) Close() {}
