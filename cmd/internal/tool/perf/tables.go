package perf

import (
	"slices"
	"time"

	"github.com/kgo-cli/kgo/cmd/internal/output"
	"github.com/kgo-cli/kgo/pkg/perf"
)

// table is shown on the terminal and on the report's page. One without rows is left out of both.
type table struct {
	Header []string
	Rows   [][]string
}

func newTable(header ...string) *table { return &table{Header: header} }

func (t *table) add(cells ...string) { t.Rows = append(t.Rows, cells) }

func (t *table) print(p *output.Printer) {
	drawn := output.NewTable(t.Header...)
	for _, row := range t.Rows {
		drawn.Add(row...)
	}
	if !drawn.Empty() {
		p.Table(drawn)
	}
}

func spanTitle(span perf.Span) string {
	return map[perf.Span]string{
		perf.PlanToReceipt: "planned send to receipt",
		perf.SendToReceipt: "actual send to receipt",
		perf.PlanToAck:     "planned send to ack",
		perf.SendToAck:     "actual send to ack",
	}[span]
}

func latencyTitles() []string { return []string{"Mean", "p50", "p95", "p99", "p99.9", "Max"} }

func latencyCells(l perf.Latencies) []string {
	figures := []time.Duration{
		l.Mean(), l.Percentile(50), l.Percentile(95), l.Percentile(99), l.Percentile(99.9), l.Max(),
	}
	return output.Map(figures, inMillis)
}

func counts(numbers ...int64) []string { return output.Map(numbers, output.Number[int64]) }

func rateCells(t perf.Throughput) []string {
	return []string{inSeconds(t.Elapsed), whole(t.RecordsPerSecond()), twoPlaces(t.MiBPerSecond())}
}

func tablesOf(result *perf.Result) []*table {
	latency := newTable(append([]string{"Latency, ms", "From"}, latencyTitles()...)...)
	work := newTable("Records", "Acknowledged", "Failed", "Unknown", "Unsent", "Seconds", "Records/s", "MiB/s")
	addPhase := func(name string, phase perf.Phase) {
		for _, span := range phase.Latency.Order() {
			latency.add(append([]string{name, spanTitle(span)}, latencyCells(phase.Latency[span])...)...)
		}
		a := phase.Accounts
		outcomes := counts(a.Acknowledged, a.Failed, a.Unknown, a.Unsent)
		work.add(slices.Concat([]string{name}, outcomes, rateCells(phase.Throughput))...)
	}
	if result.Steady != nil {
		addPhase("steady state", *result.Steady)
	}
	addPhase("whole run", result.Total)
	return []*table{latency, work, generatorTable(result), deliveryTable(result.Delivery)}
}

func generatorTable(result *perf.Result) *table {
	g := result.Generator
	t := newTable("Values", "In batches", "On the wire", "Own CPU, s", "Blocked, s", "Mean lag, ms", "Max lag, ms")
	t.add(output.Bytes(result.ValueBytes()), output.Bytes(result.PlainBytes), output.Bytes(result.WireBytes),
		inSeconds(g.CPU), inSeconds(g.Blocked), inMillis(g.MeanLag), inMillis(g.MaxLag))
	return t
}

func deliveryTable(d *perf.Delivery) *table {
	t := newTable("Received", "Lost", "Duplicated", "Out of order", "Unexpected")
	if d != nil {
		t.add(counts(d.Received, d.Lost, d.Duplicated, d.OutOfOrder, d.Unexpected)...)
	}
	return t
}
