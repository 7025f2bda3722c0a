package perf

import (
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/kgo-cli/kgo/cmd/internal/cli"
	"github.com/kgo-cli/kgo/pkg/perf"
)

// documentVersion changes only if a field is removed or changes its meaning.
const documentVersion = 1

type summaryDocument struct {
	Version    int     `json:"version"`
	Topic      string  `json:"topic"`
	Sandbox    bool    `json:"sandbox"`
	TargetRate float64 `json:"target_records_per_second,omitempty"`
	phaseDocument
	Steady     *phaseDocument     `json:"steady_state,omitempty"`
	BatchBytes int64              `json:"uncompressed_batch_bytes"`
	WireBytes  int64              `json:"wire_batch_bytes"`
	Generator  perf.Generator     `json:"generator"`
	Delivery   *perf.Delivery     `json:"delivery,omitempty"`
	Metrics    map[string]float64 `json:"metrics,omitempty"`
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

func phaseFrom(phase perf.Phase) phaseDocument {
	work := phase.Throughput
	of := func(span perf.Span) *latencyDocument {
		l := phase.Latency[span]
		if l.Count() == 0 {
			return nil
		}
		at := func(percent float64) int64 { return l.Percentile(percent).Microseconds() }
		return &latencyDocument{l.Mean().Microseconds(), at(50), at(95), at(99), at(99.9), l.Max().Microseconds(), l.Overflows()}
	}
	return phaseDocument{phase.Accounts, work.Elapsed.Seconds(), work.Bytes, work.RecordsPerSecond(), work.MiBPerSecond(),
		of(perf.PlanToReceipt), of(perf.SendToReceipt), of(perf.PlanToAck), of(perf.SendToAck)}
}

// printSummary prints JSON, or else tables.
func (s *session) printSummary(result *perf.Result, counters map[string]float64) {
	if s.output != cli.JSON {
		for _, t := range tablesOf(result) {
			s.env.PrintTable(t.Header, t.Rows)
		}
		if printMetricsTable(s.env, counters); result.Generator.Limit != "" {
			s.env.Println(limitNote(result))
		}
		return
	}
	rate, _ := strconv.ParseFloat(result.Setup.Settings["rate"], 64)
	document := summaryDocument{documentVersion, result.Setup.Settings["topic"], onSandbox(result), rate, phaseFrom(result.Total), nil,
		result.PlainBytes, result.WireBytes, result.Generator, result.Delivery, counters}
	if result.Steady != nil {
		document.Steady = new(phaseFrom(*result.Steady))
	}
	cli.PrintJSON(s.env, document)
}

func limitNote(result *perf.Result) string {
	return "The load generator, not the cluster, was the limit: " + result.Generator.Limit + "."
}

type table struct {
	Header []string
	Rows   [][]string
}

func spanTitle(span perf.Span) string {
	from := strings.ReplaceAll(strings.TrimPrefix(strings.TrimPrefix(string(span), "end_to_end_"), "from_"), "_", " ")
	if strings.HasPrefix(string(span), "end_to_end") {
		return from + " to receipt"
	}
	return from + " to ack"
}

func inMillis(d time.Duration) string { return fmt.Sprintf("%.2f", millis(d)) }

func latencyCells(l perf.Latencies) (cells []string) {
	for _, d := range []time.Duration{l.Mean(), l.Percentile(50), l.Percentile(95), l.Percentile(99), l.Percentile(99.9), l.Max()} {
		cells = append(cells, inMillis(d))
	}
	return cells
}

func tablesOf(result *perf.Result) (tables []table) {
	work := table{Header: []string{"Records", "Acknowledged", "Failed", "Unknown", "Unsent", "Seconds", "Records/s", "MiB/s"}}
	latency := table{Header: []string{"Latency, ms", "From", "Mean", "p50", "p95", "p99", "p99.9", "Max"}}
	add := func(name string, phase perf.Phase) {
		a, t := phase.Accounts, phase.Throughput
		work.Rows = append(work.Rows, []string{name, cli.Number(a.Acknowledged), cli.Number(a.Failed), cli.Number(a.Unknown), cli.Number(a.Unsent),
			fmt.Sprintf("%.2f", t.Elapsed.Seconds()), fmt.Sprintf("%.0f", t.RecordsPerSecond()), fmt.Sprintf("%.2f", t.MiBPerSecond())})
		for _, span := range phase.Latency.Order() {
			latency.Rows = append(latency.Rows, append([]string{name, spanTitle(span)}, latencyCells(phase.Latency[span])...))
		}
	}
	if result.Steady != nil {
		add("steady state", *result.Steady)
	}
	if add("whole run", result.Total); len(latency.Rows) > 0 {
		tables = append(tables, latency)
	}

	g := result.Generator
	tables = append(tables, work, table{
		[]string{"Values", "In batches", "On the wire", "Own CPU, s", "Blocked, s", "Mean lag, ms", "Max lag, ms"},
		[][]string{{cli.Bytes(result.ValueBytes()), cli.Bytes(result.PlainBytes), cli.Bytes(result.WireBytes),
			fmt.Sprintf("%.2f", g.CPU.Seconds()), fmt.Sprintf("%.2f", g.Blocked.Seconds()), inMillis(g.MeanLag), inMillis(g.MaxLag)}},
	})
	if d := result.Delivery; d != nil {
		tables = append(tables, table{[]string{"Received", "Lost", "Duplicated", "Out of order", "Unexpected"},
			[][]string{{cli.Number(d.Received), cli.Number(d.Lost), cli.Number(d.Duplicated), cli.Number(d.OutOfOrder), cli.Number(d.Unexpected)}}})
	}
	return tables
}
