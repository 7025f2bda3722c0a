package perf

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/kgo-cli/kgo/pkg/admin"
	"github.com/kgo-cli/kgo/pkg/produce"
)

// Sweep runs several settings, each several times, so that [Rank] can say which is best.
type Sweep struct {
	Variants []Variant
	// Repeats is the number of rounds, in each of which every variant runs once.
	Repeats int
	// Figure is the one that the variants are meant to be ranked by. It is saved as the setting "figure".
	Figure Figure
	// Prefix begins the names of the topics. All shards need the same one, and no other run may have it.
	Prefix string
	// Pause is the time between two runs. Shards keep to one timetable, and need it to finish a run and change topics.
	Pause time.Duration
	// Shard and StartAt are as in a [Workload], and replace those of the variants.
	Shard   Shard
	StartAt time.Time
	// OnRun, if set, is called before each run, with the number of those before it and of all.
	OnRun func(done, all int, variant string)
}

// Variant is one of a sweep's settings. Each of its runs has a new topic, which is removed afterwards.
type Variant struct {
	// Name must differ from the others'.
	Name string
	// Layout is the topic, but for its name.
	Layout   admin.NewTopic
	Producer produce.Config
	Workload Workload
	// Readback has the records timed from end to end, if it has Consumers.
	Readback Readback
}

// Validate returns what [RunSweep] would refuse.
func (s Sweep) Validate() error {
	switch {
	case len(s.Variants) == 0 || s.Repeats < 1 || s.Prefix == "" || s.Figure.name == "" || s.Pause < 0:
		return errors.New("a sweep needs variants, repeats, a figure and a prefix, and no negative pause")
	case s.Repeats > maxParts/len(s.Variants):
		return fmt.Errorf("a sweep may have up to %d runs", maxParts)
	}
	names := map[string]bool{}
	for _, v := range s.Variants {
		v.Workload.Shard = s.Shard
		v.Workload.StartAt = s.StartAt
		switch err := v.Workload.Validate(); {
		case err != nil:
			return fmt.Errorf("%s: %w", v.Name, err)
		case v.Name == "" || names[v.Name]:
			return fmt.Errorf("each variant needs a name of its own, which %q is not", v.Name)
		case !s.StartAt.IsZero() && (v.Workload.Duration == 0 || s.Pause == 0):
			return errors.New("a sweep with a start time keeps to a timetable, and so needs a duration and a pause")
		}
		names[v.Name] = true
	}
	return nil
}

// RunSweep returns a result whose parts are all the runs. The variants take turns, each round starting with the next
// one, so that a drift of the cluster falls on all alike. One run before them warms the brokers up, and is not kept.
//
// A run that gets no record through ends the sweep. After any other failure it goes on, and returns the error at the
// end. The result is nil only if no run was kept.
func RunSweep(ctx context.Context, sweep Sweep) (*Result, error) {
	if err := sweep.Validate(); err != nil {
		return nil, err
	}
	runner, err := newSweepRunner(sweep)
	if err != nil {
		return nil, err
	}
	defer runner.cluster.Close()
	return sweep.run(func(turn int, v Variant) (*Result, error) { return runner.run(ctx, turn, v) })
}

// turns has the index of the variant for each run, the unmeasured one first.
func (s Sweep) turns() []int {
	turns := []int{0}
	for round := range s.Repeats {
		for place := range s.Variants {
			turns = append(turns, (round+place)%len(s.Variants))
		}
	}
	return turns
}

// run ends if try returns no result.
func (s Sweep) run(try func(turn int, v Variant) (*Result, error)) (*Result, error) {
	turns := s.turns()
	byVariant := make([][]*Result, len(s.Variants))
	var failures []error
	for turn, index := range turns {
		v := s.Variants[index]
		if s.OnRun != nil {
			s.OnRun(turn, len(turns), v.Name)
		}
		result, err := try(turn, v)
		hasFailed := Series{Runs: byVariant[index]}.Err() != nil
		if err != nil && (result == nil || turn > 0 && !hasFailed) {
			failures = append(failures, fmt.Errorf("%s: %w", v.Name, err))
		}
		if result == nil {
			break
		}
		if turn > 0 {
			result.Name = v.Name
			byVariant[index] = append(byVariant[index], result)
		}
	}
	err := errors.Join(failures...)
	runs := slices.Concat(byVariant...)
	if len(runs) == 0 {
		return nil, err
	}
	result := s.result(runs)
	result.noteFailure(err)
	return result, err
}

// result has the settings that all runs share.
func (s Sweep) result(runs []*Result) *Result {
	result := &Result{Version: resultVersion, Setup: runs[0].Setup, Total: oneAfterAnother(runs), Parts: runs}
	setup := &result.Setup
	setup.Kind = KindSweep
	setup.Settings = maps.Clone(setup.Settings)
	setup.Environment = maps.Clone(setup.Environment)
	for _, run := range runs {
		keepEqual(setup.Settings, run.Setup.Settings)
		keepEqual(setup.Environment, run.Setup.Environment)
		result.PlainBytes += run.PlainBytes
		result.WireBytes += run.WireBytes
		result.Generator = result.Generator.plus(run.Generator)
	}
	delete(setup.Settings, "topic")
	setup.Settings["figure"] = s.Figure.String()
	setup.Settings["repeats"] = decimalText(s.Repeats)
	return result
}

func keepEqual(settings, others map[string]string) {
	maps.DeleteFunc(settings, func(key, value string) bool { return others[key] != value })
}
