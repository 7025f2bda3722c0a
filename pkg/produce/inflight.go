package produce

import (
	"cmp"
	"context"
	"slices"

	"github.com/segmentio/kafka-go"
	"github.com/segmentio/kafka-go/protocol"

	"github.com/kgo-cli/kgo/internal/protocol/wire"
	"github.com/kgo-cli/kgo/pkg/client"
	"github.com/kgo-cli/kgo/pkg/internal/notify"
)

// inFlightRequest is one produce request, from the drain to its response. A sender reuses its in-flight requests.
type inFlightRequest struct {
	sender  *sender
	produce wire.Produce
	batches []*batch // in the order of produce.Batches, once that is built
	call    client.Call
}

func (s *sender) newRequest() *inFlightRequest {
	var r *inFlightRequest
	if last := len(s.spare) - 1; last >= 0 {
		r = s.spare[last]
		s.spare = s.spare[:last]
	} else {
		r = &inFlightRequest{sender: s, produce: wire.Produce{
			TransactionalID: s.config.TransactionalID,
			Acks:            s.config.Acks.onWire(),
			Timeout:         s.config.Client.RequestTimeout,
			Zstd:            s.config.Compression == kafka.Zstd,
		}}
		r.call = client.Call{Request: &r.produce, Done: r.onResponse}
	}
	r.produce.TransactionV2 = s.txn.v2
	s.inFlight++
	s.drained = append(s.drained, r)
	return r
}

func (r *inFlightRequest) add(b *batch) {
	s, part := r.sender, b.partition
	if part.open == b {
		part.lastSize = b.builder.Len()
		part.open = nil
	}
	if s.idempotent && !b.hasSequence {
		s.assignSequence(b)
	}
	if b.sent {
		s.stats.RetriedBatches++
	}
	b.sent = true
	b.topicID = part.topic.id
	b.leaderEpoch = part.leaderEpoch
	b.inFlight = true
	part.inFlight++
	r.batches = append(r.batches, b)
}

// sendDrained compresses, checksums and writes the drained requests, without the lock.
func (s *sender) sendDrained() {
	s.finishBatches()
	for _, r := range s.drained {
		r.build()
		s.calls = append(s.calls, r.call)
	}
	// The producer's end closes the connection, which is cheaper than watching for it at each write.
	if err := s.conn.Send(context.Background(), s.calls...); err != nil {
		s.onNotSent(err)
	}
	s.drained = s.drained[:0]
	s.calls = s.calls[:0]
}

func (r *inFlightRequest) build() {
	slices.SortFunc(r.batches, func(a, b *batch) int {
		x, y := a.partition, b.partition
		return cmp.Or(cmp.Compare(x.topic.Name, y.topic.Name), cmp.Compare(x.id, y.id))
	})
	for _, b := range r.batches {
		b.wire.Stamp(b.origin)
		r.produce.Batches = append(r.produce.Batches, wire.ProduceBatch{
			Topic: b.partition.topic.Name, TopicID: b.topicID, Partition: b.partition.id, Records: b.wire,
		})
	}
}

// onNotSent takes back requests of which nothing was written, so there is no doubt and no failure to count.
func (s *sender) onNotSent(err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, r := range s.drained {
		r.finish(func(b *batch, _ *wire.ProduceAck) {
			b.partition.mayPipeline = false
			if !client.Retriable(err) && s.lifetime.Err() == nil {
				s.fail(b, err)
			}
		})
	}
}

func (r *inFlightRequest) onResponse(_ protocol.Message, err error) {
	s := r.sender
	s.mu.Lock()
	r.handle(err)
	retries := s.retries
	s.retries = nil
	s.mu.Unlock()
	for _, retry := range retries {
		notify.Retry(&s.config.Client, retry)
	}
}

func (r *inFlightRequest) handle(err error) {
	s := r.sender
	r.count()
	switch {
	case err != nil:
		if s.lifetime.Err() != nil {
			err = ErrClosed
		}
		r.finish(func(b *batch, _ *wire.ProduceAck) {
			b.inDoubt = true
			s.wantMetadata.Raise()
			s.retry(b, err)
		})
	case s.config.Acks == AcksNone:
		r.finish(func(b *batch, _ *wire.ProduceAck) { s.acknowledge(b, -1, -1) })
	default:
		s.noteThrottle(&r.produce)
		r.finish(s.handleResponse)
	}
}

func (r *inFlightRequest) count() {
	stats := &r.sender.stats
	stats.Requests++
	for _, b := range r.batches {
		stats.Batches++
		stats.PlainBytes += int64(b.size())
		stats.WireBytes += int64(len(b.wire))
		// Small batches compress worse than full ones will.
		if b.wire.Codec() != 0 && b.encoded == 0 && b.builder.Len() > b.limit/2 {
			b.partition.topic.learnCompression(b.builder.Len(), len(b.wire))
		}
	}
}

// finish ends the request, and calls handle for each batch that has not expired meanwhile.
func (r *inFlightRequest) finish(handle func(*batch, *wire.ProduceAck)) {
	s := r.sender
	s.inFlight--
	for i, b := range r.batches {
		part := b.partition
		b.inFlight = false
		part.inFlight--
		if b.completed {
			part.mayPipeline = false
		} else {
			handle(b, &r.produce.Batches[i].Ack)
		}
		if s.txn.err != nil {
			s.failWaiting(part, s.txn.err)
		}
		s.recycle(b)
		s.schedule(part)
	}
	if len(s.waiting) > 0 {
		s.wake.Raise()
	}
	clear(r.batches)
	clear(r.produce.Batches)
	r.batches = r.batches[:0]
	r.produce.Batches = r.produce.Batches[:0]
	s.spare = append(s.spare, r)
}
