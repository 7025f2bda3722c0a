package perf

import (
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/kgo-cli/kgo/cmd/internal/cli"
	"github.com/kgo-cli/kgo/pkg/perf"
)

// figure is a number of a result's measured phase. A latency is in seconds, and that of the leading span.
type figure struct {
	name    string
	latency func(perf.Latencies) time.Duration
	rate    func(perf.Throughput) float64
}

func parseFigure(name string) (figure, error) {
	name = strings.ToLower(strings.TrimSpace(name))
	switch percent, err := strconv.ParseFloat(strings.TrimPrefix(name, "p"), 64); {
	case name == "records/s":
		return figure{name: name, rate: perf.Throughput.RecordsPerSecond}, nil
	case name == "mb/s" || name == "mib/s":
		return figure{name: name, rate: perf.Throughput.MiBPerSecond}, nil
	case name == "mean":
		return figure{name: name, latency: perf.Latencies.Mean}, nil
	case name == "max":
		return figure{name: name, latency: perf.Latencies.Max}, nil
	case err == nil && name[0] == 'p' && percent > 0 && percent <= 100:
		return figure{name: name, latency: func(l perf.Latencies) time.Duration { return l.Percentile(percent) }}, nil
	default:
		return figure{}, cli.Usage(fmt.Errorf("%q is not records/s, mb/s, mean, max or a percentile such as p99.9", name))
	}
}

func (f figure) of(result *perf.Result) (float64, error) {
	phase := result.Measured()
	if f.rate != nil {
		return f.rate(phase.Throughput), nil
	}
	span := phase.Latency.Leading()
	if span == "" {
		return 0, fmt.Errorf("the run has no %s, since no record was timed", f.name)
	}
	return f.latency(phase.Latency[span]).Seconds(), nil
}

func (f figure) text(value float64) string {
	if f.rate != nil {
		return fmt.Sprintf("%.1f", value)
	}
	return fmt.Sprintf("%.2fms", 1000*value)
}

type goal struct {
	cli.Assertion
	figure figure
}

func parseGoals(texts []string) (goals []goal, err error) {
	for _, text := range texts {
		var g goal
		if g.Assertion, err = cli.ParseAssertion(text); err != nil {
			return nil, err
		}
		if g.figure, err = parseFigure(g.Name); err != nil {
			return nil, err
		}
		if g.IsTime != (g.figure.latency != nil) {
			return nil, cli.Usage(fmt.Errorf("%s: a latency needs a unit, such as 20ms, and a rate takes none", text))
		}
		goals = append(goals, g)
	}
	return goals, nil
}

func missed(goals []goal, result *perf.Result) (misses []string, err error) {
	for _, g := range goals {
		value, err := g.figure.of(result)
		if err != nil {
			return nil, err
		}
		if !g.Holds(value) {
			misses = append(misses, fmt.Sprintf("%v, but %s=%s", g, g.Name, g.figure.text(value)))
		}
	}
	return misses, nil
}
