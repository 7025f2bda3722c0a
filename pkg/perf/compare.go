package perf

import (
	"cmp"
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
	Figure    Figure
	Base, New float64
	// Worse is true if the change is beyond the tolerance.
	Worse bool
}

// Compare returns how each figure changed. Without figures it takes records/s and, if the runs were timed, p50 and p99.
// It refuses runs that failed, and runs that do not time the same span.
func Compare(base, next *Result, tolerance Tolerance, figures ...Figure) ([]Change, error) {
	if err := base.Err(); err != nil {
		return nil, fmt.Errorf("the base run failed: %w", err)
	}
	if err := next.Err(); err != nil {
		return nil, fmt.Errorf("the new run failed: %w", err)
	}
	span := base.Measured().Latency.Leading()
	if other := next.Measured().Latency.Leading(); other != span {
		return nil, fmt.Errorf("the runs do not time the same thing: one has %s, and the other %s",
			cmp.Or(span, "no latency"), cmp.Or(other, "none"))
	}
	if len(figures) == 0 {
		figures = []Figure{{name: "records/s"}}
		if span != "" {
			figures = append(figures, Figure{name: "p50", percent: 50}, Figure{name: "p99", percent: 99})
		}
	}

	var changes []Change
	for _, figure := range figures {
		was, err := figure.Of(base)
		if err != nil {
			return nil, err
		}
		is, err := figure.Of(next)
		if err != nil {
			return nil, err
		}
		worse := tolerance.exceeded(figure, was, is)
		changes = append(changes, Change{Figure: figure, Base: was, New: is, Worse: worse})
	}
	return changes, nil
}

func (t Tolerance) exceeded(figure Figure, was, is float64) bool {
	if figure.IsLatency() {
		return is > max(was*(1+t.Share), was+t.Slack.Seconds())
	}
	return is < was*(1-t.Share)
}
