package perf

import (
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/kgo-cli/kgo/cmd/internal/tool/perf/chart"
	"github.com/kgo-cli/kgo/pkg/perf"
)

type chartSection struct {
	Title, Caption string
	chart.Layout
}

// plot gives a run's line in a chart, which may have no points.
type plot func(*perf.Result) []chart.Point

// charts leaves out those in which no run has anything to draw.
func (all runs) charts() []chartSection {
	seconds := chart.Axis{Title: "Seconds"}
	latency := chart.Axis{Title: "Latency, ms", Logarithmic: true}
	nines := chart.Axis{Title: "Percentile", Logarithmic: true}
	nines.Label = func(oneIn float64) string { return fmt.Sprintf("%.10g%%", 100-100/oneIn) }
	sections := []chartSection{{
		Title: "Search",
		Caption: "Solid is p99, and dashed p50, at each rate. The dotted line is the highest rate that held. " +
			"The figures above and the charts below are from that rate.",
		Layout: all.draw(chart.Axis{Title: "Target, records a second", Marks: all.bestRates()}, latency,
			searchCurve(func(s perf.Step) time.Duration { return s.P99 }),
			searchCurve(func(s perf.Step) time.Duration { return s.P50 })),
	}, {
		Title:   "Throughput",
		Caption: "Warm-ups are included.",
		Layout:  all.draw(seconds, chart.Axis{Title: "Records a second"}, throughputLine, nil),
	}, {
		Title:   "Latency over time",
		Caption: "Solid is p99, and dashed p50, of each interval.",
		Layout:  all.draw(seconds, latency, percentileOverTime(99), percentileOverTime(50)),
	}, {
		Title:   "Percentiles",
		Caption: "Solid is timed as in the table. Dashed is the same from the actual send, which hides stalls.",
		Layout:  all.draw(nines, latency, percentileCurve(perf.Spans.Leading), percentileCurve(fromActualSend)),
	}}
	return slices.DeleteFunc(sections, func(section chartSection) bool { return len(section.Lines) == 0 })
}

// bestRates marks the answer of each search.
func (all runs) bestRates() (marks []chart.Mark) {
	for i, run := range all {
		if best := summarizeSearch(run.Curve, nil).Best; best != nil {
			marks = append(marks, chart.Mark{At: *best, Colour: i % maxReportedRuns})
		}
	}
	return marks
}

// draw gives each run a solid line and, unless that plot is nil, a dashed one.
func (all runs) draw(x, y chart.Axis, solid, dashed plot) chart.Layout {
	var lines []chart.Line
	for i, run := range all {
		colour := i % maxReportedRuns
		lines = append(lines, chart.Line{Title: run.name, Colour: colour, Points: solid(run.Result)})
		if dashed != nil {
			lines = append(lines, chart.Line{Title: run.name, Colour: colour, Dashed: true, Points: dashed(run.Result)})
		}
	}
	return chart.LayOut(x, y, lines)
}

func endOf(r *perf.Result, interval perf.Interval) float64 {
	start := time.Duration(interval.Index-r.Intervals[0].Index) * r.Setup.Resolution
	return start.Seconds() + interval.Throughput.Elapsed.Seconds()
}

// isSliver is true of a last interval so short that its rate means little.
func isSliver(r *perf.Result, interval perf.Interval) bool {
	return interval.Throughput.Elapsed < r.Setup.Resolution/2 && len(r.Intervals) > 1
}

func throughputLine(r *perf.Result) (points []chart.Point) {
	for _, interval := range r.Intervals {
		if !isSliver(r, interval) {
			points = append(points, chart.Point{X: endOf(r, interval), Y: interval.Throughput.RecordsPerSecond()})
		}
	}
	return points
}

func percentileOverTime(percent float64) plot {
	return func(r *perf.Result) (points []chart.Point) {
		for _, interval := range r.Intervals {
			if l := interval.Latency[r.Total.Latency.Leading()]; l.Count() > 0 {
				points = append(points, chart.Point{X: endOf(r, interval), Y: millis(l.Percentile(percent))})
			}
		}
		return points
	}
}

func fromActualSend(s perf.Spans) perf.Span {
	actual := map[perf.Span]perf.Span{perf.PlanToReceipt: perf.SendToReceipt, perf.PlanToAck: perf.SendToAck}
	return actual[s.Leading()]
}

// percentileCurve has, for each x, the latency that one record in x exceeds. It ends where the records do.
func percentileCurve(choose func(perf.Spans) perf.Span) plot {
	return func(r *perf.Result) (points []chart.Point) {
		spans := r.Measured().Latency
		l := spans[choose(spans)]
		for oneIn := 1.0; oneIn <= float64(l.Count()); oneIn *= math.Pow(10, 0.025) {
			points = append(points, chart.Point{X: oneIn, Y: millis(l.Percentile(100 - 100/oneIn))})
		}
		return points
	}
}

func searchCurve(latency func(perf.Step) time.Duration) plot {
	return func(r *perf.Result) (points []chart.Point) {
		for _, step := range r.Curve {
			points = append(points, chart.Point{X: step.Rate, Y: millis(latency(step))})
		}
		return points
	}
}
