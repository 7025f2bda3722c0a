package perf

import (
	"sync"
	"time"

	"github.com/kgo-cli/kgo/pkg/produce"
)

// The indexes of spanOrder.
const (
	planToReceipt = iota
	sendToReceipt
	planToAck
	sendToAck
)

// meter gathers one phase of one producer or consumer. The timeline empties it at the end of each interval.
type meter struct {
	mu        sync.Mutex
	recorders [4]recorder
	soFar     Throughput // acknowledged since the start
	taken     Throughput // of that, what is in earlier intervals

	sendMicros    int64         // since the start
	windowLongest time.Duration // since the last window

	failed, unknown int64
	firstFailure    error
}

// add takes the result of a record that was sent that long after it was due, or with no plan if that is negative.
func (m *meter) add(result *produce.Result, late time.Duration) {
	m.mu.Lock()
	switch result.Outcome {
	case produce.Acknowledged:
		m.soFar.Records++
		m.soFar.Bytes += int64(result.ValueSize)
		m.sendMicros += result.Latency.Microseconds()
		m.windowLongest = max(m.windowLongest, result.Latency)
		m.recorders[sendToAck].add(result.Latency)
		if late >= 0 {
			m.recorders[planToAck].add(result.Latency + late)
		}
	case produce.Unknown:
		m.unknown++
	case produce.NotWritten:
		m.failed++
	}
	if m.firstFailure == nil {
		m.firstFailure = result.Err
	}
	m.mu.Unlock()
}

func (m *meter) takeInterval() (work Throughput, spans Spans) {
	m.mu.Lock()
	defer m.mu.Unlock()
	work = m.soFar.minus(m.taken)
	m.taken = m.soFar
	spans = Spans{}
	for i, span := range spanOrder() {
		latencies := m.recorders[i].take()
		if latencies.Count() > 0 {
			spans[span] = latencies
		}
	}
	return work, spans
}

// read may be called while results come.
func (m *meter) read() (soFar Throughput, firstFailure error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.soFar, m.firstFailure
}

// The phases of a run. Without a warm-up, all of it is steady.
const (
	warmup = iota
	steady
)

type meters [2]meter
