package perf

import (
	"fmt"

	"github.com/kgo-cli/kgo/cmd/internal/cli"
	"github.com/kgo-cli/kgo/pkg/perf"
)

// goal is a limit on one of a result's figures.
type goal struct {
	cli.Assertion
	figure perf.Figure
}

func parseGoals(texts []string) (goals []goal, err error) {
	for _, text := range texts {
		assertion, err := cli.ParseAssertion(text)
		if err != nil {
			return nil, err
		}
		figure, err := perf.ParseFigure(assertion.Name)
		if err != nil {
			return nil, err
		}
		if assertion.IsTime != figure.IsLatency() {
			return nil, fmt.Errorf("%s: a latency needs a unit, such as 20ms, and a rate takes none", text)
		}
		goals = append(goals, goal{Assertion: assertion, figure: figure})
	}
	return goals, nil
}

// missed fails if the result lacks a figure that a goal is about.
func missed(goals []goal, result *perf.Result) (misses []string, err error) {
	for _, g := range goals {
		value, err := g.figure.Of(result)
		if err != nil {
			return nil, err
		}
		if !g.Holds(value) {
			misses = append(misses, fmt.Sprintf("%v, but %s=%s", g, g.Name, figureText(g.figure, value)))
		}
	}
	return misses, nil
}

// verdict makes the result that embeds it a [cli.Checked].
type verdict struct{ misses []string }

func (v verdict) Misses() []string { return v.misses }

// judge holds a result to the goals, and to the delivery of every record if that was verified.
func judge(goals []goal, result *perf.Result) (verdict, error) {
	misses, err := missed(goals, result)
	if d := result.Delivery; d != nil && !d.OK() {
		misses = append(misses, fmt.Sprintf("%d records were lost, %d duplicated, %d out of order and %d unexpected",
			d.Lost, d.Duplicated, d.OutOfOrder, d.Unexpected))
	}
	return verdict{misses: misses}, err
}
