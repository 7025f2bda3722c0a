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
const markAt, laneAt, phaseAt, turnAt, sentAt, lateAt, stampSize = 0, 4, 6, 7, 11, 19, 27

func newStampHeader() kafka.Header { return kafka.Header{Key: "k", Value: make([]byte, stampSize)} }

func (w *watcher) stamp(l *lane, phase int, turn int64, late time.Duration) {
	stamp := l.headers[len(l.headers)-1].Value
	binary.BigEndian.PutUint32(stamp[markAt:], w.mark)
	binary.BigEndian.PutUint16(stamp[laneAt:], uint16(l.local))
	stamp[phaseAt] = byte(phase)
	binary.BigEndian.PutUint32(stamp[turnAt:], uint32(turn))
	binary.BigEndian.PutUint64(stamp[sentAt:], uint64(time.Since(w.began)))
	binary.BigEndian.PutUint64(stamp[lateAt:], uint64(late))
}

func (w *watcher) stampOf(record *consume.Record) []byte {
	if len(record.Headers) == 0 {
		return nil
	}
	stamp := record.Headers[len(record.Headers)-1].Value
	if len(stamp) != stampSize || binary.BigEndian.Uint32(stamp[markAt:]) != w.mark || stamp[phaseAt] > steady || int(binary.BigEndian.Uint16(stamp[laneAt:])) >= len(w.ledgers) {
		return nil
	}
	return stamp
}

// receive times the records of one poll, which ended that long after the start.
func (w *watcher) receive(m *meters, records []consume.Record, now time.Duration) {
	m[warmup].mu.Lock()
	defer m[warmup].mu.Unlock()
	m[steady].mu.Lock()
	defer m[steady].mu.Unlock()
	if w.Verify {
		w.mu.Lock()
		defer w.mu.Unlock()
	}
	for i := range records {
		stamp := w.stampOf(&records[i])
		if stamp == nil {
			continue
		}
		recorders, turn := &m[stamp[phaseAt]].recorders, int64(binary.BigEndian.Uint32(stamp[turnAt:]))
		if w.Verify && !w.ledgers[binary.BigEndian.Uint16(stamp[laneAt:])].receive(records[i].Partition, turn) {
			continue
		}
		latency := now - time.Duration(binary.BigEndian.Uint64(stamp[sentAt:]))
		if recorders[sendToReceipt].add(latency); w.paced {
			recorders[planToReceipt].add(latency + time.Duration(binary.BigEndian.Uint64(stamp[lateAt:])))
		}
		w.tell(roundTrip{latency: latency})
	}
}

// roundTrip is the return of the one record that is out, or why there will be none.
type roundTrip struct {
	latency time.Duration
	err     error
}

func (w *watcher) tell(trip roundTrip) {
	if w.OnRoundTrip != nil {
		select {
		case w.returned <- trip:
		default:
		}
	}
}

func (w *watcher) afterSend(ctx context.Context, turn int64) error {
	if w.OnRoundTrip == nil {
		return nil
	}
	select {
	case trip := <-w.returned:
		if trip.err == nil {
			w.OnRoundTrip(turn, trip.latency)
		}
		return trip.err
	case <-time.After(w.Consumer.Client.APITimeout):
		return fmt.Errorf("record %d did not come back within %v", turn, w.Consumer.Client.APITimeout)
	case <-ctx.Done():
		return ctx.Err()
	}
}

// excuse notes a record that was not acknowledged.
func (w *watcher) excuse(lane int, turn int64, result *produce.Result) {
	w.tell(roundTrip{err: result.Err})
	if w.mu.Lock(); result.Outcome == produce.NotWritten {
		w.ledgers[lane].failed.add(turn)
	} else {
		w.ledgers[lane].unknown.add(turn)
	}
	w.mu.Unlock()
}

func (w *watcher) delivery(lanes []*lane) *Delivery {
	var total Delivery
	for i, l := range lanes {
		promised := l.sent[warmup] + l.sent[steady]
		if l.transactional { // What follows the last commit was aborted, or is in doubt.
			promised = l.committed[warmup].Records + l.committed[steady].Records
		}
		total = total.plus(w.ledgers[i].close(promised))
	}
	return &total
}
