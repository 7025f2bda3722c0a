package perf

import (
	"fmt"
	"strconv"
	"strings"
	"time"
)

// Figure is a number that a result can be judged by: a rate, or a latency of the leading span. [ParseFigure] makes one.
type Figure struct {
	name    string
	percent float64 // of a percentile
}

// ParseFigure takes records/s, mb/s (or mib/s), mean, max or a percentile such as p99.9, in any letter case.
func ParseFigure(name string) (Figure, error) {
	name = strings.ToLower(strings.TrimSpace(name))
	switch name {
	case "records/s", "mb/s", "mib/s", "mean", "max":
		return Figure{name: name}, nil
	}
	number, isPercentile := strings.CutPrefix(name, "p")
	percent, err := strconv.ParseFloat(number, 64)
	if isPercentile && err == nil && percent > 0 && percent <= 100 {
		return Figure{name: name, percent: percent}, nil
	}
	return Figure{}, fmt.Errorf("%q is not records/s, mb/s, mean, max or a percentile such as p99.9", name)
}

func (f Figure) String() string { return f.name }

// IsLatency is false for a rate.
func (f Figure) IsLatency() bool { return !strings.HasSuffix(f.name, "/s") }

// Of returns the figure of the result's measured phase. A latency is in seconds, and an error if nothing was timed.
func (f Figure) Of(result *Result) (float64, error) {
	phase := result.Measured()
	latencies := phase.Latency[phase.Latency.Leading()]
	var latency time.Duration
	switch {
	case f.name == "records/s":
		return phase.Throughput.RecordsPerSecond(), nil
	case !f.IsLatency():
		return phase.Throughput.MiBPerSecond(), nil
	case latencies.Count() == 0:
		return 0, fmt.Errorf("the run has no %s, since no record was timed", f.name)
	case f.name == "mean":
		latency = latencies.Mean()
	case f.name == "max":
		latency = latencies.Max()
	default:
		latency = latencies.Percentile(f.percent)
	}
	return latency.Seconds(), nil
}
