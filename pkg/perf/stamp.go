package perf

import (
	"context"
	"encoding/binary"
	"fmt"
	"time"

	"github.com/segmentio/kafka-go"

	"github.com/kgo-cli/kgo/pkg/consume"
	"github.com/kgo-cli/kgo/pkg/produce"
)

// A stamp is a record's last header. These are where its fields begin.
const (
	markAt    = 0
	senderAt  = 4
	phaseAt   = 6
	turnAt    = 7
	sentAt    = 11
	lateAt    = 19
	stampSize = 27
)

func newStampHeader() kafka.Header { return kafka.Header{Key: "k", Value: make([]byte, stampSize)} }

func (r *receiver) stamp(s *sender, phase int, turn int64, late time.Duration) {
	stamp := s.headers[len(s.headers)-1].Value
	binary.BigEndian.PutUint32(stamp[markAt:], r.mark)
	binary.BigEndian.PutUint16(stamp[senderAt:], uint16(s.local))
	stamp[phaseAt] = byte(phase)
	binary.BigEndian.PutUint32(stamp[turnAt:], uint32(turn))
	binary.BigEndian.PutUint64(stamp[sentAt:], uint64(time.Since(r.began)))
	binary.BigEndian.PutUint64(stamp[lateAt:], uint64(late))
}

func (r *receiver) stampOf(record *consume.Record) []byte {
	if len(record.Headers) == 0 {
		return nil
	}
	stamp := record.Headers[len(record.Headers)-1].Value
	if len(stamp) != stampSize || binary.BigEndian.Uint32(stamp[markAt:]) != r.mark {
		return nil
	}
	if stamp[phaseAt] > steady || int(binary.BigEndian.Uint16(stamp[senderAt:])) >= len(r.checks) {
		return nil
	}
	return stamp
}

// receive times the records of one poll, which ended that long after the start.
func (r *receiver) receive(m *meters, records []consume.Record, now time.Duration) {
	m[warmup].mu.Lock()
	defer m[warmup].mu.Unlock()
	m[steady].mu.Lock()
	defer m[steady].mu.Unlock()
	if r.Verify {
		r.mu.Lock()
		defer r.mu.Unlock()
	}
	var received int64
	for i := range records {
		stamp := r.stampOf(&records[i])
		if stamp == nil {
			continue
		}
		phase := &m[stamp[phaseAt]]
		recorders := &phase.recorders
		turn := int64(binary.BigEndian.Uint32(stamp[turnAt:]))
		if r.Verify {
			isNew := r.checks[binary.BigEndian.Uint16(stamp[senderAt:])].receive(records[i].Partition, turn)
			if !isNew {
				continue
			}
		}
		received++
		if r.counts {
			phase.soFar.Records++
			phase.soFar.Bytes += int64(len(records[i].Value))
		}
		latency := now - time.Duration(binary.BigEndian.Uint64(stamp[sentAt:]))
		recorders[sendToReceipt].add(latency)
		if r.paced {
			recorders[planToReceipt].add(latency + time.Duration(binary.BigEndian.Uint64(stamp[lateAt:])))
		}
		r.tell(roundTrip{latency: latency})
	}
	r.received.Add(received)
}

// roundTrip is the return of the one record that is out, or why there will be none.
type roundTrip struct {
	latency time.Duration
	err     error
}

func (r *receiver) tell(trip roundTrip) {
	if r.OnRoundTrip != nil {
		select {
		case r.returned <- trip:
		default:
		}
	}
}

func (r *receiver) afterSend(ctx context.Context, turn int64) error {
	if r.OnRoundTrip == nil {
		return nil
	}
	timeout := r.Consumer.Client.APITimeout
	for {
		select {
		case trip := <-r.returned:
			if trip.err == nil {
				r.OnRoundTrip(turn, trip.latency)
			}
			return trip.err
		case <-time.After(timeout):
			if !r.quota.within(timeout) {
				return fmt.Errorf("record %d did not come back within %v", turn, timeout)
			}
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

// noteFailure takes a record that was not acknowledged.
func (r *receiver) noteFailure(sender int, turn int64, result *produce.Result) {
	r.tell(roundTrip{err: result.Err})
	if !r.Verify {
		return
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if result.Outcome == produce.NotWritten {
		r.checks[sender].failed.add(turn)
	} else {
		r.checks[sender].unknown.add(turn)
	}
}

func (r *receiver) delivery(senders []*sender) *Delivery {
	var total Delivery
	for i, s := range senders {
		promised := s.sent[warmup] + s.sent[steady]
		if s.transactional { // What follows the last commit was aborted, or is in doubt.
			promised = s.committed[warmup].Records + s.committed[steady].Records
		}
		total = total.plus(r.checks[i].judge(promised))
	}
	return &total
}
