package perf

import (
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
		phase := withOwnLatencies(part).Measured()
		work := phase.Throughput
		l := phase.Latency[phase.Latency.Leading()]
		end := map[string]string{perf.KindLoad: "ack", perf.KindGroup: "receipt"}[part.Setup.Kind]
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

// withOwnLatencies returns a load without the latencies that it has from its groups, and a group as it is.
func withOwnLatencies(part *perf.Result) *perf.Result {
	if part.Setup.Kind != perf.KindLoad {
		return part
	}
	toAck := func(spans perf.Spans) perf.Spans {
		return perf.Spans{perf.PlanToAck: spans[perf.PlanToAck], perf.SendToAck: spans[perf.SendToAck]}
	}
	own := *part
	own.Total.Latency = toAck(part.Total.Latency)
	if part.Steady != nil {
		own.Steady = new(*part.Steady)
		own.Steady.Latency = toAck(part.Steady.Latency)
	}
	return &own
}
