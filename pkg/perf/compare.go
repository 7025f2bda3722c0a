package perf

import (
	"cmp"
	"errors"
	"fmt"
	"time"
)

// Tolerance is by how much a run may be worse than another.
type Tolerance struct {
	// Share is of the base run's figure: 0.1 allows 10%.
	Share float64
	// Slack is a time by which a latency may be worse in any case.
	Slack time.Duration
}

// Change is one figure of two runs. Latencies are in seconds.
type Change struct {
	// Part names a load or group of a mix, or a variant of a sweep. It is empty for the whole run.
	Part      string
	Figure    Figure
	Base, New float64
	// Worse is true if the change is beyond the tolerance, and no Tie.
	Worse bool
	// Tie is true if repeated runs, whose medians Base and New then are, differ by no more than their spread.
	Tie bool
}

// Compare returns how each figure changed. Without figures it takes records/s and, if the runs were timed, p50 and p99.
// Mixes and sweeps are compared part by part. It refuses runs that failed, and runs that do not time the same span.
func Compare(base, next *Result, tolerance Tolerance, figures ...Figure) ([]Change, error) {
	if err := base.Err(); err != nil {
		return nil, fmt.Errorf("the base run failed: %w", err)
	}
	if err := next.Err(); err != nil {
		return nil, fmt.Errorf("the new run failed: %w", err)
	}
	baseSeries := base.Series()
	nextSeries := map[string]Series{}
	for _, series := range next.Series() {
		nextSeries[series.Name] = series
	}
	if len(baseSeries) != len(nextSeries) {
		return nil, errors.New("the runs do not have the same loads, groups or variants")
	}
	var changes []Change
	for _, was := range baseSeries {
		is, found := nextSeries[was.Name]
		if !found {
			return nil, fmt.Errorf("only the base run has %s", cmp.Or(was.Name, "figures of its own"))
		}
		some, err := compareSeries(was, is, tolerance, figures)
		if err != nil {
			return nil, err
		}
		changes = append(changes, some...)
	}
	return changes, nil
}

func compareSeries(base, next Series, tolerance Tolerance, figures []Figure) (changes []Change, err error) {
	span := base.Runs[0].Measured().Latency.Leading()
	if other := next.Runs[0].Measured().Latency.Leading(); other != span {
		return nil, fmt.Errorf("the runs do not time the same thing: one has %s, and the other %s",
			cmp.Or(span, "no latency"), cmp.Or(other, "none"))
	}
	if len(figures) == 0 {
		figures = []Figure{{name: "records/s"}}
		if span != "" {
			figures = append(figures, Figure{name: "p50", percent: 50}, Figure{name: "p99", percent: 99})
		}
	}
	for _, figure := range figures {
		was, err := base.Spread(figure)
		if err != nil {
			return nil, err
		}
		is, err := next.Spread(figure)
		if err != nil {
			return nil, err
		}
		change := Change{Part: base.Name, Figure: figure, Base: was.Median, New: is.Median}
		change.Tie = min(was.Runs, is.Runs) > 1 && was.ties(is)
		change.Worse = !change.Tie && tolerance.exceeded(figure, was.Median, is.Median)
		changes = append(changes, change)
	}
	return changes, nil
}

func (t Tolerance) exceeded(figure Figure, was, is float64) bool {
	if figure.IsLatency() {
		return is > max(was*(1+t.Share), was+t.Slack.Seconds())
	}
	return is < was*(1-t.Share)
}
