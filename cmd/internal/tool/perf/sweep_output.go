package perf

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/kgo-cli/kgo/cmd/internal/output"
	"github.com/kgo-cli/kgo/pkg/perf"
)

// The outcomes of a variant.
const (
	outcomeBest   = "best"
	outcomeTie    = "tie"
	outcomeWorse  = "worse"
	outcomeMissed = "missed"
	outcomeFailed = "failed"
)

// ranking is a sweep's variants from the best to the worst, and then those that are out of the running.
type ranking struct {
	Figure   string          `json:"figure"`
	Unit     string          `json:"unit"`
	Variants []rankedVariant `json:"variants"`

	figure perf.Figure
}

type rankedVariant struct {
	Name    string `json:"name"`
	Outcome string `json:"outcome"`
	// Reason says why it missed or failed.
	Reason string `json:"reason,omitempty"`
	perf.Spread
	RecordsPerSecond float64 `json:"median_records_per_second"`
	P99Seconds       float64 `json:"median_p99_seconds"`
}

// rank goes by the figure and the goals that the result has.
func rank(result *perf.Result) (ranking, error) {
	figure, err := perf.ParseFigure(result.Setup.Settings["figure"])
	if err != nil {
		return ranking{}, err
	}
	goals, err := goalsToJudge(result)
	if err != nil {
		return ranking{}, err
	}
	var running []perf.Series
	var out []rankedVariant
	for _, series := range result.Series() {
		misses, err := missed(goals, series)
		switch failure := cmp.Or(series.Err(), err); {
		case failure != nil:
			out = append(out, rankedFrom(series, figure, outcomeFailed, failure.Error()))
		case len(misses) > 0:
			out = append(out, rankedFrom(series, figure, outcomeMissed, strings.Join(misses, "; ")))
		default:
			running = append(running, series)
		}
	}
	standings, err := perf.Rank(running, figure)
	r := ranking{Figure: figure.String(), Unit: unitOf(figure), figure: figure}
	for _, standing := range standings {
		r.Variants = append(r.Variants, rankedFrom(standing.Series, figure, outcomeIn(standings, standing), ""))
	}
	r.Variants = append(r.Variants, out...)
	return r, err
}

func outcomeIn(all []perf.Standing, standing perf.Standing) string {
	switch {
	case !standing.Leads:
		return outcomeWorse
	case slices.ContainsFunc(all[1:], func(other perf.Standing) bool { return other.Leads }):
		return outcomeTie
	default:
		return outcomeBest
	}
}

// rankedFrom has zeros for the figures that a failed run lacks.
func rankedFrom(series perf.Series, figure perf.Figure, outcome, reason string) rankedVariant {
	median := func(name string) float64 {
		other, _ := perf.ParseFigure(name)
		spread, _ := series.Spread(other)
		return spread.Median
	}
	spread, _ := series.Spread(figure)
	return rankedVariant{
		Name: series.Name, Outcome: outcome, Reason: reason, Spread: spread,
		RecordsPerSecond: median("records/s"), P99Seconds: median("p99"),
	}
}

func (r ranking) leaders() (names []string) {
	for _, v := range r.Variants {
		if v.Outcome == outcomeBest || v.Outcome == outcomeTie {
			names = append(names, v.Name)
		}
	}
	return names
}

// answer is a sentence on the leaders, of which there must be one.
func (r ranking) answer() string {
	const mostNamed = 3
	first := r.Variants[0]
	at := fmt.Sprintf("%s=%s", r.Figure, figureText(r.figure, first.Median))
	switch leaders := r.leaders(); {
	case len(leaders) == 1:
		return fmt.Sprintf("%s is best, at %s.", first.Name, at)
	case first.Runs < 2:
		return fmt.Sprintf("%s came first, at %s, but one run of each cannot tell that from noise.", first.Name, at)
	case len(leaders) == len(r.Variants):
		return fmt.Sprintf("All settings tie, within the spread of their runs. %s came first, at %s.", first.Name, at)
	case len(leaders) > mostNamed:
		return fmt.Sprintf("%s, at %s, ties with %d others.", first.Name, at, len(leaders)-1)
	default:
		return fmt.Sprintf("%s, at %s, ties with %s.", first.Name, at, strings.Join(leaders[1:], "; "))
	}
}

// table has the other of a rate and a latency beside the figure that ranks.
func (r ranking) table() *table {
	other := "p99, ms"
	if r.figure.IsLatency() {
		other = "Records/s"
	}
	t := newTable("Settings", "Outcome", "Median "+r.Figure, "Spread", "To the first", other)
	for _, v := range r.Variants {
		otherCell := twoPlaces(1000 * v.P99Seconds)
		if r.figure.IsLatency() {
			otherCell = whole(v.RecordsPerSecond)
		}
		t.add(v.Name, v.Outcome, figureText(r.figure, v.Median),
			figureText(r.figure, v.Min)+" to "+figureText(r.figure, v.Max),
			changeText(r.Variants[0].Median, v.Median), otherCell)
	}
	return t
}

func (r ranking) reasons() (lines []string) {
	for _, v := range r.Variants {
		if v.Reason != "" {
			lines = append(lines, fmt.Sprintf("%s %s: %s", v.Name, v.Outcome, v.Reason))
		}
	}
	return lines
}

// longest is the value that fills a chart's width.
func (r ranking) longest() float64 {
	longest := 1e-9
	for _, v := range r.Variants {
		longest = max(longest, v.Max)
	}
	return longest
}

// printChart draws a bar to each variant's least run, and a lighter one on to its greatest.
func (r ranking) printChart(p *output.Printer) {
	const barWidth = 30
	cells := func(value float64) int { return min(max(int(value/r.longest()*barWidth+0.5), 0), barWidth) }
	for _, v := range r.Variants {
		bar := strings.Repeat("█", cells(v.Min)) + strings.Repeat("▒", cells(v.Max)-cells(v.Min))
		p.Printf("%-*s  %s\n", barWidth, bar, output.Harmless(v.Name))
	}
}

type sweepSummary struct {
	Version int  `json:"version"`
	Sandbox bool `json:"sandbox"`
	brief
	ranking
	verdict
}

func summarizeSweep(result *perf.Result, judged verdict) sweepSummary {
	r, _ := rank(result) // The brief has any error.
	r.Variants = output.List(r.Variants)
	return sweepSummary{
		Version: documentVersion, Sandbox: onSandbox(result), brief: briefOf(result), ranking: r, verdict: judged,
	}
}

func (s sweepSummary) Java(p *output.Printer) { s.Table(p) }

func (s sweepSummary) Table(p *output.Printer) {
	s.table().print(p)
	s.printChart(p)
	for _, line := range s.reasons() {
		p.Println(output.Harmless(line))
	}
	s.print(p)
}
