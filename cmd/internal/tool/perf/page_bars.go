package perf

import (
	"math"

	"github.com/kgo-cli/kgo/pkg/perf"
)

// sweepSection is a sweep's chart and table.
type sweepSection struct {
	Title, Caption string
	Bars           []bar
	Table          *table
	Reasons        []string
}

// bar is a variant's median and spread, in percent of the chart's width.
type bar struct {
	Name, Outcome, Text string
	Median, Min, Range  float64
}

func (all runs) sweeps() (sections []sweepSection) {
	for _, run := range all {
		if run.Setup.Kind != perf.KindSweep {
			continue
		}
		r, _ := rank(run.Result) // The brief has any error.
		better := "Longer"
		if r.figure.IsLatency() {
			better = "Shorter"
		}
		section := sweepSection{
			Title:   run.name + ": " + r.Figure,
			Caption: better + " is better. A bar is the median, and its whisker goes from the least run to the greatest.",
			Table:   r.table(),
			Reasons: r.reasons(),
		}
		percent := func(value float64) float64 { return math.Round(value/r.longest()*1e4) / 100 }
		for _, v := range r.Variants {
			section.Bars = append(section.Bars, bar{
				Name: v.Name, Outcome: v.Outcome, Text: figureText(r.figure, v.Median),
				Median: percent(v.Median), Min: percent(v.Min), Range: percent(v.Max - v.Min),
			})
		}
		sections = append(sections, section)
	}
	return sections
}
