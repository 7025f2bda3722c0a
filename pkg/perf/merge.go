package perf

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
)

// Merge adds up the results of all the shards of one run. Counts and histograms are exact sums. Throughput counts
// only the intervals in which every worker offered load. [Result.Err] says whether any of them failed.
func Merge(workers ...*Result) (*Result, error) {
	if err := checkWorkers(workers); err != nil {
		return nil, err
	}
	first := workers[0]
	parts, err := mergeParts(workers)
	if err != nil {
		return nil, err
	}
	merged := sideBySide(workers, func(w *Result) string { return fmt.Sprintf("on worker %d, ", w.Setup.Shard.Index) })
	merged.Setup.Shard.Index = -1
	if parts != nil { // Its workers have left their goals to be judged on the whole.
		merged.Parts = parts
		merged.Goals = first.Goals
	}
	if first.Setup.Kind == KindSweep {
		merged.Total = oneAfterAnother(parts)
		return merged, nil
	}
	merged.Total.Throughput = overlap(merged.Intervals, true)
	if merged.Steady != nil {
		merged.Steady.Throughput = overlap(merged.Intervals, false)
	}
	if merged.Measured().Throughput.Elapsed == 0 && first.Setup.Kind != KindGroup {
		return nil, fmt.Errorf("the workers did not all run through one whole interval of %v after their warm-up; "+
			"run longer, or set a later start", first.Setup.Resolution)
	}
	return merged, nil
}

// mergeParts adds up the first parts of all workers, then their second ones, and so on.
func mergeParts(workers []*Result) (merged []*Result, err error) {
	first := workers[0]
	sameName := func(a, b *Result) bool { return a.Name == b.Name }
	for _, w := range workers {
		if !slices.EqualFunc(w.Parts, first.Parts, sameName) {
			return nil, fmt.Errorf("workers %d and %d did not do the same runs: %s",
				first.Setup.Shard.Index, w.Setup.Shard.Index, cmp.Or(w.Failure, first.Failure, "their files differ"))
		}
	}
	for i, part := range first.Parts {
		var shards []*Result
		for _, w := range workers {
			shards = append(shards, w.Parts[i])
		}
		whole, err := Merge(shards...)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", part.Name, err)
		}
		whole.Goals = part.Goals
		merged = append(merged, whole)
	}
	return merged, nil
}

func checkWorkers(workers []*Result) error {
	if len(workers) == 0 {
		return errors.New("there is no result to merge")
	}
	first := workers[0].Setup
	seen := map[int]bool{}
	for _, w := range workers {
		s := w.Setup
		sameRun := s.Start.Equal(first.Start) && s.Shard.Count == first.Shard.Count &&
			s.Resolution == first.Resolution && s.Kind == first.Kind
		switch differences := first.Differences(s); {
		case s.Shard.Index < 0:
			return errors.New("one of the results is merged already")
		case !sameRun:
			return fmt.Errorf("worker %d belongs to another run: its start, kind or number of shards differs",
				s.Shard.Index)
		case len(differences) > 0:
			return fmt.Errorf("worker %d ran with other settings: %v", s.Shard.Index, differences)
		case seen[s.Shard.Index]:
			return fmt.Errorf("worker %d is there twice", s.Shard.Index)
		case (w.Delivery == nil) != (workers[0].Delivery == nil):
			return errors.New("only some of the workers verified their records")
		}
		seen[s.Shard.Index] = true
	}
	for index := range first.Shard.Count {
		if !seen[index] {
			return fmt.Errorf("worker %d of %d is missing", index, first.Shard.Count)
		}
	}
	return nil
}

// Differences returns the names of the settings that differ, sorted.
func (s Setup) Differences(other Setup) []string {
	all := map[string]string{}
	maps.Copy(all, s.Settings)
	maps.Copy(all, other.Settings)
	same := func(name string) bool { return s.Settings[name] == other.Settings[name] }
	return slices.DeleteFunc(slices.Sorted(maps.Keys(all)), same)
}

// overlap is the work of the intervals in which every worker offered load.
func overlap(intervals []Interval, withWarmup bool) (total Throughput) {
	for _, interval := range intervals {
		if !interval.Partial && (withWarmup || !interval.Warmup) {
			total = total.then(interval.Throughput)
		}
	}
	return total
}
