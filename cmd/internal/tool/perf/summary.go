package perf

import (
	"github.com/kgo-cli/kgo/cmd/internal/output"
	"github.com/kgo-cli/kgo/pkg/perf"
)

// documentVersion changes only if a field is removed or changes its meaning.
const documentVersion = 1

// summary is a run's main figures. It has tables where no Java tool has a text.
type summary struct {
	Version    int     `json:"version"`
	Topic      string  `json:"topic"`
	Sandbox    bool    `json:"sandbox"`
	TargetRate float64 `json:"target_records_per_second,omitempty"`
	phaseDocument
	Steady     *phaseDocument `json:"steady_state,omitempty"`
	BatchBytes int64          `json:"uncompressed_batch_bytes"`
	WireBytes  int64          `json:"wire_batch_bytes"`
	Generator  perf.Generator `json:"generator"`
	Delivery   *perf.Delivery `json:"delivery,omitempty"`
	Metrics    metrics        `json:"metrics,omitempty"`

	verdict
	result *perf.Result
}

type phaseDocument struct {
	Records          perf.Accounts    `json:"records"`
	ElapsedSeconds   float64          `json:"elapsed_seconds"`
	ValueBytes       int64            `json:"value_bytes"`
	RecordsPerSecond float64          `json:"records_per_second"`
	MiBPerSecond     float64          `json:"mib_per_second"`
	PlanToReceipt    *latencyDocument `json:"end_to_end_latency_from_planned_send,omitempty"`
	SendToReceipt    *latencyDocument `json:"end_to_end_latency_from_actual_send,omitempty"`
	PlanToAck        *latencyDocument `json:"latency_from_planned_send,omitempty"`
	SendToAck        *latencyDocument `json:"latency_from_actual_send"`
}

type latencyDocument struct {
	Mean      int64 `json:"mean_us"`
	P50       int64 `json:"p50_us"`
	P95       int64 `json:"p95_us"`
	P99       int64 `json:"p99_us"`
	P999      int64 `json:"p99_9_us"`
	Max       int64 `json:"max_us"`
	Overflows int64 `json:"overflow_records"`
}

func summarize(result *perf.Result) summary {

	s := summary{
		Version:       documentVersion,
		Topic:         result.Setup.Settings["topic"],
		Sandbox:       onSandbox(result),
		TargetRate:    targetRate(result),
		phaseDocument: phaseFrom(result.Total),
		BatchBytes:    result.PlainBytes,
		WireBytes:     result.WireBytes,
		Generator:     result.Generator,
		Delivery:      result.Delivery,
		result:        result,
	}
	if result.Steady != nil {
		s.Steady = new(phaseFrom(*result.Steady))
	}
	return s
}

func phaseFrom(phase perf.Phase) phaseDocument {
	work := phase.Throughput
	return phaseDocument{
		Records:          phase.Accounts,
		ElapsedSeconds:   work.Elapsed.Seconds(),
		ValueBytes:       work.Bytes,
		RecordsPerSecond: work.RecordsPerSecond(),
		MiBPerSecond:     work.MiBPerSecond(),
		PlanToReceipt:    latencyFrom(phase.Latency[perf.PlanToReceipt]),
		SendToReceipt:    latencyFrom(phase.Latency[perf.SendToReceipt]),
		PlanToAck:        latencyFrom(phase.Latency[perf.PlanToAck]),
		SendToAck:        latencyFrom(phase.Latency[perf.SendToAck]),
	}
}

func latencyFrom(l perf.Latencies) *latencyDocument {
	if l.Count() == 0 {
		return nil
	}
	return &latencyDocument{
		Mean:      l.Mean().Microseconds(),
		P50:       l.Percentile(50).Microseconds(),
		P95:       l.Percentile(95).Microseconds(),
		P99:       l.Percentile(99).Microseconds(),
		P999:      l.Percentile(99.9).Microseconds(),
		Max:       l.Max().Microseconds(),
		Overflows: l.Overflows(),
	}
}

func (s summary) Java(p *output.Printer) { s.Table(p) }

func (s summary) Table(p *output.Printer) {
	for _, t := range tablesOf(s.result) {
		t.print(p)
	}
	s.Metrics.printTable(p)
	if note := limitNote(s.result); note != "" {
		p.Println(note)
	}
}
