package perf

import (
	"cmp"
	_ "embed"
	"fmt"
	"html"
	"maps"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/kgo-cli/kgo/cmd/internal/cli"
	"github.com/kgo-cli/kgo/cmd/internal/tool/perf/chart"
	"github.com/kgo-cli/kgo/pkg/perf"
)

//go:embed report.css
var pageStyle string

type namedRun struct {
	name string
	*perf.Result
}

// page is runs side by side. All text reaches it through element or chart.SVG, which escape it.
type page []namedRun

func element(name, class, text string) string {
	return fmt.Sprintf("<%s class=%q>%s</%[1]s>\n", name, class, html.EscapeString(text))
}

func (t table) html() string {
	row := func(cell string, texts []string) (out string) {
		for _, text := range texts {
			out += element(cell, "", text)
		}
		return "<tr>" + out + "</tr>"
	}
	rows := []string{row("th", t.Header)}
	for _, cells := range t.Rows {
		rows = append(rows, row("td", cells))
	}
	return `<div class="scroll"><table>` + strings.Join(rows, "") + "</table></div>\n"
}

func (p page) html() string {
	out := `<!doctype html><html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width"><title>Kafka benchmark</title>` +
		`<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'"><style>` + pageStyle + "</style>\n" +
		element("h1", "", "Kafka benchmark") + p.notes() + p.overview().html()

	seconds, latency := chart.Axis{Title: "Seconds"}, chart.Axis{Title: "Latency, ms", Logarithmic: true}
	out += p.section("Throughput", "Warm-ups are included.", seconds, chart.Axis{Title: "Records a second"}, throughputLine, nil)
	out += p.section("Latency over time", "Solid is p99, and dashed p50, of each interval.", seconds, latency, percentileOverTime(99), percentileOverTime(50))
	nines := chart.Axis{Title: "Percentile", Logarithmic: true, Label: func(oneIn float64) string { return fmt.Sprintf("%.10g%%", 100-100/oneIn) }}
	out += p.section("Percentiles", "Solid is timed as in the table. Dashed is the same from the actual send, which hides stalls.", nines, latency,
		percentileCurve(perf.Spans.Leading), percentileCurve(fromActualSend))
	out += p.section("Search", "Solid is p99, and dashed p50, at each rate.", chart.Axis{Title: "Target, records a second"}, latency,
		searchCurve(func(s perf.Step) time.Duration { return s.P99 }), searchCurve(func(s perf.Step) time.Duration { return s.P50 }))

	for _, run := range p {
		out += element("h2", "", run.name)
		for _, t := range tablesOf(run.Result) {
			out += t.html()
		}
		if len(run.Curve) > 0 {
			out += curveTable(run.Curve).html()
		}
	}
	return out + element("h2", "", "Settings") + p.settings().html() + "</html>\n"
}

func (p page) notes() (out string) {
	if slices.ContainsFunc(p, func(run namedRun) bool { return onSandbox(run.Result) }) {
		out = element("p", "note", sandboxNote)
	}
	for _, run := range p {
		if a := run.Total.Accounts; a.Acknowledged < a.Planned {
			out += element("p", "note", fmt.Sprintf("%s: only %d of %d records got through.", run.name, a.Acknowledged, a.Planned))
		}
		if run.Generator.Limit != "" {
			out += element("p", "note", run.name+": "+limitNote(run.Result))
		}
		if run.Delivery != nil && !run.Delivery.OK() {
			out += element("p", "note", run.name+": records were lost, repeated or reordered.")
		}
	}
	return out
}

func (p page) overview() table {
	t := table{Header: []string{"Run", "Records/s", "MiB/s", "Latency, ms", "Mean", "p50", "p95", "p99", "p99.9", "Max"}}
	for _, run := range p {
		phase := run.Measured()
		row := []string{run.name, fmt.Sprintf("%.0f", phase.Throughput.RecordsPerSecond()), fmt.Sprintf("%.2f", phase.Throughput.MiBPerSecond())}
		if span := phase.Latency.Leading(); span != "" {
			row = slices.Concat(row, []string{spanTitle(span)}, latencyCells(phase.Latency[span]))
		}
		t.Rows = append(t.Rows, row)
	}
	return t
}

// settings has the rows in which the runs differ first.
func (p page) settings() table {
	t, values := table{Header: []string{"Setting"}}, map[string][]string{}
	for i, run := range p {
		s := run.Setup
		t.Header = append(t.Header, run.name)
		for _, group := range []map[string]string{s.Settings, s.Environment, {"kind": s.Kind, "start": s.Start.Format(time.RFC3339), "shards": cli.Number(s.Shard.Count), "cluster": s.ClusterID}} {
			for name, value := range group {
				if values[name] == nil {
					values[name] = make([]string, len(p))
				}
				values[name][i] = value
			}
		}
	}
	variety := func(name string) int { return min(len(slices.Compact(slices.Clone(values[name]))), 2) }
	for _, name := range slices.SortedFunc(maps.Keys(values), func(a, b string) int { return cmp.Or(variety(b)-variety(a), cmp.Compare(a, b)) }) {
		t.Rows = append(t.Rows, append([]string{name}, values[name]...))
	}
	return t
}

type plot func(*perf.Result) []chart.Point

// section is empty if no run has anything to draw.
func (p page) section(title, caption string, x, y chart.Axis, first, second plot) string {
	var lines []chart.Line
	var keys string
	for i, run := range p {
		class, points := fmt.Sprint("run", i), first(run.Result)
		if len(points) == 0 {
			continue
		}
		if lines, keys = append(lines, chart.Line{Title: run.name, Class: class, Points: points}), keys+element("span", "key "+class, run.name); second != nil {
			lines = append(lines, chart.Line{Title: run.name, Class: class + " second", Points: second(run.Result)})
		}
	}
	if len(lines) == 0 {
		return ""
	}
	return element("h2", "", title) + "<p>" + keys + "</p>" + chart.SVG(x, y, lines) + element("p", "", caption)
}

func endOf(r *perf.Result, interval perf.Interval) float64 {
	return (time.Duration(interval.Index-r.Intervals[0].Index)*r.Setup.Resolution + interval.Throughput.Elapsed).Seconds()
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
	return map[perf.Span]perf.Span{perf.PlanToReceipt: perf.SendToReceipt, perf.PlanToAck: perf.SendToAck}[s.Leading()]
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
