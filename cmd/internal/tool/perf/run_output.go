package perf

import (
	"maps"

	"github.com/kgo-cli/kgo/cmd/internal/output"
	"github.com/kgo-cli/kgo/pkg/perf"
)

// mixSummary has the figures of all loads together, and of each load and group.
type mixSummary struct {
	summary
	Name string `json:"name,omitempty"`
	brief
	Parts []partSummary `json:"parts"`
	Notes []string      `json:"notes"`
}

type partSummary struct {
	Name    string        `json:"name"`
	Kind    string        `json:"kind"`
	CatchUp *perf.CatchUp `json:"catch_up,omitempty"`
	summary
}

func summarizeMix(result *perf.Result, judged verdict) mixSummary {
	s := mixSummary{summary: summarize(result), Name: result.Name, brief: briefOf(result)}
	s.verdict = judged
	s.Notes = output.List(result.Notes)
	s.Parts = output.Map(result.Parts, func(part *perf.Result) partSummary {
		return partSummary{Name: part.Name, Kind: part.Setup.Kind, CatchUp: part.CatchUp, summary: summarize(part)}
	})
	return s
}

func (s mixSummary) Java(p *output.Printer) { s.Table(p) }

func (s mixSummary) Table(p *output.Printer) {
	for _, t := range mixTables(s.result) {
		t.print(p)
	}
	s.print(p)
}

// mixTables have the run after its warm-up. A load is timed to its acknowledgements, and a group to its receipts.
func mixTables(result *perf.Result) []*table {
	parts := newTable("Load or group", "Records", "Records/s", "MiB/s", "Latency to", "p50, ms", "p99", "p99.9", "Max")
	backlogs := newTable("Group", "Backlog", "Caught up", "Seconds", "Records/s", "MiB/s")
	for _, part := range result.Parts {
		phase := part.Measured()
		work := phase.Throughput
		end, l := ownLatency(part)
		parts.add(part.Name, output.Number(phase.Accounts.Acknowledged),
			whole(work.RecordsPerSecond()), twoPlaces(work.MiBPerSecond()), end,
			inMillis(l.Percentile(50)), inMillis(l.Percentile(99)), inMillis(l.Percentile(99.9)), inMillis(l.Max()))
		if c := part.CatchUp; c != nil {
			caughtUp := map[bool]string{true: "yes", false: "no"}[c.CaughtUp]
			backlogs.add(append([]string{part.Name, output.Bytes(c.Backlog), caughtUp}, rateCells(c.Read)...)...)
		}
	}
	return []*table{parts, backlogs, deliveryTable(result.Delivery)}
}

// ownLatency passes over the latencies that a load has from its groups.
func ownLatency(part *perf.Result) (end string, latency perf.Latencies) {
	spans := maps.Clone(part.Measured().Latency)
	if part.Setup.Kind == perf.KindGroup {
		return "receipt", spans[spans.Leading()]
	}
	delete(spans, perf.PlanToReceipt)
	delete(spans, perf.SendToReceipt)
	return "ack", spans[spans.Leading()]
}
