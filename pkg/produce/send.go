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

// Send copies r into a batch and returns, and later calls done with the outcome. It waits only for a new
// topic's metadata or for buffer memory, and then for no longer than ctx and MaxBlock allow.
//
// If Send returns an error, the record is not written and done is not called. Callbacks run one at a time,
// in order within a partition, and hold up the others while they block. With a nil done, a failure is
// reported by the next Flush or Close.
//
// A callback may call Send, but nothing that waits for outcomes. Memory is freed only as callbacks return, so a
// callback's Send does not wait for any: what it sends may exceed BufferMemory.
func (p *Producer) Send(ctx context.Context, r Record, done func(Result)) error {
	return p.send(ctx, &pendingRecord{Record: r, done: done})
}

// SendSync sends r without lingering, and waits for its outcome. The error is the Result's.
// If ctx ends first the outcome is [Unknown], because the record is still on its way.
func (p *Producer) SendSync(ctx context.Context, r Record) (Result, error) {
	outcome := make(chan Result, 1)
	err := p.send(ctx, &pendingRecord{Record: r, done: func(result Result) { outcome <- result }, urgent: true})
	if err != nil {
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
	return Result{
		Err: err, Topic: r.Topic, Partition: -1, Offset: -1, Tag: r.Tag, KeySize: len(r.Key), ValueSize: len(r.Value),
	}
}

// pendingRecord is a record on its way into a batch.
type pendingRecord struct {
	Record
	content record.Content
	size    int          // of content
	encoded record.Batch // in place of content, from SendBatch
	done    func(Result)
	sent    instant
	urgent  bool
}

func (p *Producer) send(ctx context.Context, r *pendingRecord) error {
	r.sent = p.now()
	for _, interceptor := range p.config.Interceptors {
		r.Record = interceptor.OnSend(r.Record)
	}
	// A struct literal would be built and then copied, and the copy would stall the processor.
	r.content.Key = r.Key
	r.content.Value = r.Value
	r.content.Headers = r.Headers
	r.size = r.content.Size()
	err := p.accept(ctx, r)
	if err != nil {
		for _, interceptor := range p.config.Interceptors {
			interceptor.OnAck(refused(&r.Record, err))
		}
	}
	return err
}

func (p *Producer) accept(ctx context.Context, r *pendingRecord) error {
	p.mu.Lock()
	defer p.mu.Unlock()
	if err := p.checkOpen(); err != nil {
		return err
	}
	err := p.accumulate(ctx, r)
	switch {
	case err == nil:
		return nil
	case p.transactional():
		return p.refuseInTransaction(err)
	case errors.Is(err, kafka.RequestTimedOut):
		return advise(ErrRetriable, err)
	default:
		return err
	}
}

// checkOpen says why the producer takes no records, if it does not. It is asked again after every wait.
func (p *Producer) checkOpen() error {
	if p.closed {
		return ErrClosed
	}
	if p.transactional() {
		return p.txn.checkOpen()
	}
	return nil
}

func (p *Producer) accumulate(ctx context.Context, r *pendingRecord) error {
	if err := checkRecord(&r.Record); err != nil {
		return err
	}
	if err := p.checkSize(r); err != nil {
		return err
	}
	t := p.lastTopic
	if t == nil || t.Name != r.Topic || !t.usable() {
		var err error
		t, err = p.awaitTopic(ctx, r)
		if err != nil {
			return err
		}
		p.lastTopic = t
	}
	part, err := p.choosePartition(ctx, t, r)
	if err != nil {
		return err
	}
	if r.encoded != nil {
		return p.appendEncoded(ctx, part, r)
	}
	appended := p.appendToOpenBatch(part, r, false)
	if appended {
		return nil
	}
	return p.appendToNewBatch(ctx, part, r)
}

func (p *Producer) choosePartition(ctx context.Context, t *topic, r *pendingRecord) (*partition, error) {
	var id int32
	switch {
	case r.Partition != nil:
		id = *r.Partition
		if id >= t.Partitions { // It may have been added a moment ago.
			if err := p.awaitFreshMetadata(ctx, r); err != nil {
				return nil, err
			}
		}
	case p.config.Partitioner != nil:
		id = p.config.Partitioner.Partition(t.Topic, r.Key, r.Value)
	case r.Key != nil && !p.config.IgnoreKeys:
		id = PartitionForKey(r.Key, t.Partitions)
	default:
		return p.stickyPartition(t, r), nil
	}
	if id < 0 || id >= t.Partitions {
		message := fmt.Sprintf("partition %d is out of range: topic %q has partitions 0 to %d",
			id, t.Name, t.Partitions-1)
		return nil, &client.Error{Code: kafka.UnknownTopicOrPartition, Message: message}
	}
	return t.partitions[id], nil
}

// errBlocked is the cause that block gives when MaxBlock has passed.
var errBlocked = errors.New("max.block.ms has passed")

// block lets go of the lock until event fires, and then checks that the record may still be sent.
func (p *Producer) block(ctx context.Context, r *pendingRecord, event <-chan struct{}) error {
	began := p.now()
	timer := time.NewTimer(r.sent + p.config.MaxBlock - began)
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
		err = p.checkOpen()
	}
	return err
}
