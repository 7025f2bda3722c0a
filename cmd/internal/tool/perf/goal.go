package perf

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/kgo-cli/kgo/cmd/internal/cli"
	"github.com/kgo-cli/kgo/cmd/internal/output"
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

// missed goes by the median of the runs. It fails if they lack a figure that a goal is about.
func missed(goals []goal, runs perf.Series) (misses []string, err error) {
	for _, g := range goals {
		spread, err := runs.Spread(g.figure)
		if err != nil {
			return nil, err
		}
		if !g.Holds(spread.Median) {
			misses = append(misses, fmt.Sprintf("%v, but %s=%s", g, g.Name, figureText(g.figure, spread.Median)))
		}
	}
	return misses, nil
}

func alone(result *perf.Result) perf.Series { return perf.Series{Runs: []*perf.Result{result}} }

// verdict makes the result that embeds it a [cli.Checked].
type verdict struct{ misses []string }

func (v verdict) Misses() []string { return v.misses }

// isShardOfParts is true for one worker's share of a mix or a sweep, whose goals are about all workers together.
func isShardOfParts(result *perf.Result) bool {
	return len(result.Parts) > 0 && result.Setup.Shard.Count > 1 && result.Setup.Shard.Index >= 0
}

func goalsToJudge(result *perf.Result) ([]goal, error) {
	if isShardOfParts(result) {
		return nil, nil
	}
	return parseGoals(result.Goals)
}

// judge holds a result to its goals, and to the delivery of every record if that was verified.
func judge(result *perf.Result) (v verdict, err error) {
	goals, err := goalsToJudge(result)
	switch {
	case err != nil:
	case result.Setup.Kind == perf.KindSweep:
		v.misses, err = missedBySweep(result)
	case result.Setup.Kind == perf.KindMix:
		v.misses, err = missedByMix(goals, result)
	default:
		v.misses, err = missed(goals, alone(result))
	}
	if d := result.Delivery; d != nil && !d.OK() {
		v.misses = append(v.misses, fmt.Sprintf("%d records were lost, %d duplicated, %d out of order and %d unexpected",
			d.Lost, d.Duplicated, d.OutOfOrder, d.Unexpected))
	}
	return v, err
}

func missedBySweep(result *perf.Result) ([]string, error) {
	r, err := rank(result)
	if err != nil || len(r.leaders()) > 0 {
		return nil, err
	}
	return []string{"no settings hold " + cmp.Or(strings.Join(result.Goals, " and "), "the load")}, nil
}

// missedByMix holds all loads together to the mix's rates, and each to its latencies, so that a large and quick load
// cannot hide a slow one.
func missedByMix(goals []goal, result *perf.Result) ([]string, error) {
	isLatency := func(g goal) bool { return g.IsTime }
	isRate := func(g goal) bool { return !g.IsTime }
	misses, err := missed(slices.DeleteFunc(slices.Clone(goals), isLatency), alone(result))
	if err != nil {
		return nil, err
	}
	latencyGoals := slices.DeleteFunc(goals, isRate)
	for _, part := range result.Parts {
		if c := part.CatchUp; c != nil && !c.CaughtUp {
			misses = append(misses, fmt.Sprintf("%s was %s behind, and did not catch up while the load went on",
				part.Name, output.Bytes(c.Backlog)))
		}
		if part.Setup.Kind != perf.KindLoad || isShardOfParts(result) {
			continue
		}
		own, err := parseGoals(part.Goals)
		if err != nil {
			return nil, err
		}
		some, err := missed(append(own, latencyGoals...), alone(part))
		if err != nil {
			return nil, fmt.Errorf("%s: %w", part.Name, err)
		}
		for _, miss := range some {
			misses = append(misses, miss+" for "+part.Name)
		}
	}
	return misses, nil
}
