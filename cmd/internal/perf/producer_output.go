package perf

import (
	"fmt"
	"time"

	"github.com/kgo-cli/kgo/cmd/internal/cli"
	"github.com/kgo-cli/kgo/internal/sandbox"
	"github.com/kgo-cli/kgo/pkg/perf"
	"github.com/kgo-cli/kgo/pkg/produce"
)

// documentVersion changes only if a field is removed or changes its meaning.
const documentVersion = 1

type producerDocument struct {
	Version    int     `json:"version"`
	Topic      string  `json:"topic"`
	Sandbox    bool    `json:"sandbox"`
	TargetRate float64 `json:"target_records_per_second,omitempty"`
	phaseDocument
	Steady     *phaseDocument     `json:"steady_state,omitempty"`
	BatchBytes int64              `json:"uncompressed_batch_bytes"`
	WireBytes  int64              `json:"wire_batch_bytes"`
	Metrics    map[string]float64 `json:"metrics,omitempty"`
}

type phaseDocument struct {
	Records          accountsDocument `json:"records"`
	ElapsedSeconds   float64          `json:"elapsed_seconds"`
	ValueBytes       int64            `json:"value_bytes"`
	RecordsPerSecond float64          `json:"records_per_second"`
	MiBPerSecond     float64          `json:"mib_per_second"`
	FromPlan         *latencyDocument `json:"latency_from_planned_send,omitempty"`
	FromSend         *latencyDocument `json:"latency_from_actual_send"`
}

type accountsDocument struct {
	Planned      int64 `json:"planned"`
	Acknowledged int64 `json:"acknowledged"`
	Failed       int64 `json:"failed"`
	Unknown      int64 `json:"unknown"`
	Unsent       int64 `json:"unsent"`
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
	return phaseDocument{accountsDocument(phase.Accounts), work.Elapsed.Seconds(), work.Bytes, work.RecordsPerSecond(), work.MiBPerSecond(),
		latencyFrom(phase.FromPlan), latencyFrom(phase.FromSend)}
}

func latencyFrom(l *perf.Latencies) *latencyDocument {
	if l == nil {
		return nil
	}
	at := func(percent float64) int64 { return l.Percentile(percent).Microseconds() }
	return &latencyDocument{l.Mean().Microseconds(), at(50), at(95), at(99), at(99.9), l.Max().Microseconds(), l.Overflows()}
}

func (o *producerOptions) print(result *perf.ProducerResult, config produce.Config, w perf.Workload) {
	document := producerDocument{
		Version: documentVersion, Topic: w.Topic, Sandbox: result.ClusterID == sandbox.ClusterID, TargetRate: w.Rate,
		phaseDocument: phaseFrom(result.Total), BatchBytes: result.Producer.PlainBytes, WireBytes: result.Producer.WireBytes,
	}
	if result.Steady != nil {
		document.Steady = new(phaseFrom(*result.Steady))
	}
	if o.printMetrics {
		document.Metrics = metrics(result, config)
	}
	switch o.output {
	case cli.Java:
		o.printAsJava(result, config)
	case cli.Table:
		o.printAsTables(document)
	case cli.JSON:
		cli.PrintJSON(o.env, document)
	}
}

func (o *producerOptions) printAsTables(document producerDocument) {
	var work, latencies [][]string
	add := func(name string, phase phaseDocument) {
		a := phase.Records
		work = append(work, []string{name, cli.Number(a.Acknowledged), cli.Number(a.Failed), cli.Number(a.Unknown), cli.Number(a.Unsent),
			fmt.Sprintf("%.2f", phase.ElapsedSeconds), fmt.Sprintf("%.0f", phase.RecordsPerSecond), fmt.Sprintf("%.2f", phase.MiBPerSecond)})
		if phase.FromPlan != nil {
			latencies = append(latencies, latencyRow(name, "planned send", phase.FromPlan))
		}
		latencies = append(latencies, latencyRow(name, "actual send", phase.FromSend))
	}
	if add("whole run", document.phaseDocument); document.Steady != nil {
		add("steady state", *document.Steady)
	}
	o.env.PrintTable([]string{"Records", "Acknowledged", "Failed", "Unknown", "Unsent", "Seconds", "Records/s", "MiB/s"}, work)
	o.env.PrintTable([]string{"Latency, ms", "From", "Mean", "p50", "p95", "p99", "p99.9", "Max"}, latencies)
	o.env.PrintTable([]string{"Bytes of values", "In batches", "On the wire"},
		[][]string{{cli.Number(document.ValueBytes), cli.Number(document.BatchBytes), cli.Number(document.WireBytes)}})
	printMetricsTable(o.env, document.Metrics)
}

func latencyRow(phase, from string, l *latencyDocument) []string {
	row := []string{phase, from}
	for _, micros := range []int64{l.Mean, l.P50, l.P95, l.P99, l.P999, l.Max} {
		row = append(row, fmt.Sprintf("%.2f", millis(time.Duration(micros)*time.Microsecond)))
	}
	return row
}
