package perf

import (
	"cmp"
	"fmt"

	"github.com/kgo-cli/kgo/cmd/internal/output"
	"github.com/kgo-cli/kgo/pkg/perf"
)

type searchSummary struct {
	Version int         `json:"version"`
	Best    *float64    `json:"highest_records_per_second"`
	Curve   []perf.Step `json:"curve"`

	verdict
	goals []goal
}

func summarizeSearch(curve []perf.Step, goals []goal) searchSummary {
	s := searchSummary{Version: documentVersion, Curve: output.List(curve), goals: goals}
	for _, step := range curve {
		if step.Failure == "" {
			s.Best = &step.Rate
		}
	}
	return s
}

func (s searchSummary) Java(p *output.Printer) { s.Table(p) }

func (s searchSummary) Table(p *output.Printer) {
	curveTable(s.Curve).print(p)
	if s.Best != nil {
		p.Printf("The highest rate that held %s is %.0f records a second.\n", output.Join(s.goals, " and "), *s.Best)
	}
}

func curveTable(curve []perf.Step) *table {
	t := newTable("Target, records/s", "Achieved", "p50, ms", "p99, ms", "Max, ms", "Held", "Spread of p99", "Outcome")
	for _, step := range curve {
		held := output.Missing // The first release did not count runs.
		if step.Runs > 0 {
			held = fmt.Sprintf("%d of %d", step.Held, step.Runs)
		}
		spread := output.Missing
		if step.Runs > 1 {
			spread = inMillis(step.P99Min) + " to " + inMillis(step.P99Max)
		}
		t.add(whole(step.Rate), whole(step.Achieved), inMillis(step.P50), inMillis(step.P99), inMillis(step.Max),
			held, spread, outcomeOf(step))
	}
	return t
}

func outcomeOf(step perf.Step) string {
	outcome := cmp.Or(step.Failure, "held")
	switch {
	case step.QuotaLimit:
		return outcome + " (a quota was the limit)"
	case step.GeneratorLimit != "":
		return outcome + " (the generator was the limit)"
	default:
		return outcome
	}
}
