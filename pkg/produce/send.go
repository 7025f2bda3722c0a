package produce

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/segmentio/kafka-go"

	"github.com/kgo-cli/kgo/internal/protocol/record"
	"github.com/kgo-cli/kgo/pkg/client"
)

// maxTopicName is Kafka's limit.
const maxTopicName = 249

// Send copies r into a batch and returns, and later calls done with the outcome. It waits only for a new
// topic's metadata or for buffer memory, and then for no longer than ctx and MaxBlock allow.
//
// If Send returns an error, the record is not written and done is not called. Callbacks run one at a time,
// in order within a partition, and hold up the others while they block. They may call Send, but nothing that
// waits for outcomes. With a nil done, a failure is reported by the next Flush or Close.
func (p *Producer) Send(ctx context.Context, r Record, done func(Result)) error {
	return p.send(ctx, &arrival{Record: r, done: done})
}

// SendSync sends r without lingering, and waits for its outcome. The error is the Result's.
// If ctx ends first the outcome is [Unknown], because the record is still on its way.
func (p *Producer) SendSync(ctx context.Context, r Record) (Result, error) {
	outcome := make(chan Result, 1)
	if err := p.send(ctx, &arrival{Record: r, done: func(result Result) { outcome <- result }, urgent: true}); err != nil {
		return refused(&r, err), err
	}
	select {
	case result := <-outcome:
		return result, result.Err
	case <-ctx.Done():
		result := refused(&r, ctx.Err())
		result.Outcome = Unknown
		return result, result.Err
	}
}

func refused(r *Record, err error) Result {
	return Result{Err: err, Topic: r.Topic, Partition: -1, Offset: -1, Tag: r.Tag, KeySize: len(r.Key), ValueSize: len(r.Value)}
}

// arrival is a record on its way into a batch.
type arrival struct {
	Record
	content record.Content
	size    int // of content
	done    func(Result)
	sent    instant
	urgent  bool
}

func (p *Producer) send(ctx context.Context, a *arrival) error {
	a.sent = p.now()
	for _, interceptor := range p.config.Interceptors {
		a.Record = interceptor.OnSend(a.Record)
	}
	a.content = record.Content{Key: a.Key, Value: a.Value, Headers: a.Headers}
	a.size = a.content.Size()
	err := p.accept(ctx, a)
	if err != nil {
		for _, interceptor := range p.config.Interceptors {
			interceptor.OnAck(refused(&a.Record, err))
		}
	}
	return err
}

func (p *Producer) accept(ctx context.Context, a *arrival) error {
	p.mu.Lock()
	defer p.mu.Unlock()
	if err := p.admits(); err != nil {
		return err
	}
	err := p.accumulate(ctx, a)
	if err != nil && p.transactional() {
		p.doomTransaction(err) // or it could commit without this record
	}
	return err
}

// admits is asked again after every wait.
func (p *Producer) admits() error {
	if p.closed {
		return ErrClosed
	}
	if p.transactional() {
		return p.txn.admits()
	}
	return nil
}

func (p *Producer) accumulate(ctx context.Context, a *arrival) (err error) {
	if !a.Timestamp.IsZero() && a.Timestamp.Unix() < 0 {
		return errors.New("a record's timestamp cannot be before 1970")
	}
	t := p.lastTopic
	if t == nil || t.Name != a.Topic || !t.usable() {
		if t, err = p.awaitTopic(ctx, a); err != nil {
			return err
		}
		p.lastTopic = t
	}
	part, err := p.choosePartition(ctx, t, a)
	if err != nil {
		return err
	}
	if p.appendToOpenBatch(part, a, false) {
		return nil
	}
	if err := p.checkSize(a); err != nil {
		return err
	}
	return p.appendToNewBatch(ctx, part, a)
}

func (p *Producer) choosePartition(ctx context.Context, t *topic, a *arrival) (*partition, error) {
	var id int32
	switch {
	case a.Partition != nil:
		if id = *a.Partition; id >= t.Partitions { // It may have been added a moment ago.
			if err := p.awaitFreshMetadata(ctx, a); err != nil {
				return nil, err
			}
		}
	case p.config.Partitioner != nil:
		id = p.config.Partitioner.Partition(t.Topic, a.Key, a.Value)
	case a.Key != nil && !p.config.IgnoreKeys:
		id = PartitionForKey(a.Key, t.Partitions)
	default:
		return p.stickyPartition(t, a), nil
	}
	if id < 0 || id >= t.Partitions {
		message := fmt.Sprintf("partition %d is out of range: topic %q has partitions 0 to %d", id, t.Name, t.Partitions-1)
		return nil, &client.Error{Code: kafka.UnknownTopicOrPartition, Message: message}
	}
	return t.partitions[id], nil
}

func (p *Producer) checkSize(a *arrival) error {
	size := record.SizeAlone(a.size)
	name, limit := "max.request.size", p.config.MaxRequestSize
	if size <= limit {
		name, limit, size = "buffer.memory", p.config.BufferMemory, size+entrySize
	}
	if size <= limit {
		return nil
	}
	return &client.Error{Code: kafka.MessageSizeTooLarge, Message: fmt.Sprintf("the record takes %d bytes, and %s is %d", size, name, limit)}
}

// errBlocked is the cause that block gives when MaxBlock has passed.
var errBlocked = errors.New("max.block.ms has passed")

// block lets go of the lock until event fires, and then checks that the record may still be sent.
func (p *Producer) block(ctx context.Context, a *arrival, event <-chan struct{}) error {
	began := p.now()
	timer := time.NewTimer(a.sent + p.config.MaxBlock - began)
	defer timer.Stop()
	p.mu.Unlock()
	var err error
	select {
	case <-event:
	case <-p.closing:
	case <-timer.C:
		err = errBlocked
	case <-ctx.Done():
		err = ctx.Err()
	}
	p.mu.Lock()
	p.stats.Blocked += p.now() - began
	if err == nil {
		err = p.admits()
	}
	return err
}

// timeout is an error that scripts know as TimeoutException, with what lay behind it if that is known.
func timeout(message string, cause error) error {
	err := &client.Error{Code: kafka.RequestTimedOut, Message: message}
	if cause == nil {
		return err
	}
	return fmt.Errorf("%w: %w", err, cause)
}
