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
	merged := &Result{Version: resultVersion, Setup: first.Setup, Intervals: mergeIntervals(workers)}
	merged.Setup.Shard.Index = -1
	var totals, steadies []Phase
	for _, w := range workers {
		totals = append(totals, w.Total)
		steadies = append(steadies, w.Measured())
		merged.PlainBytes += w.PlainBytes
		merged.WireBytes += w.WireBytes
		if merged.Failure == "" && w.Failure != "" {
			merged.Failure = fmt.Sprintf("on worker %d, %s", w.Setup.Shard.Index, w.Failure)
		}
		merged.Generator = merged.Generator.plus(w.Generator, w.Setup.Shard.Index)
		if w.Delivery != nil {
			merged.Delivery = new(cmp.Or(merged.Delivery, new(Delivery)).plus(*w.Delivery))
		}
	}
	merged.Total = mergePhases(totals, merged.Intervals, true)
	if first.Steady != nil {
		merged.Steady = new(mergePhases(steadies, merged.Intervals, false))
	}
	if merged.Measured().Throughput.Elapsed == 0 {
		return nil, fmt.Errorf("the workers did not all run through one whole interval of %v after their warm-up; "+
			"run longer, or set a later start", first.Setup.Resolution)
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

func mergeIntervals(workers []*Result) (merged []Interval) {
	byIndex := map[int][]Interval{}
	for _, w := range workers {
		for _, interval := range w.Intervals {
			byIndex[interval.Index] = append(byIndex[interval.Index], interval)
		}
	}
	for _, index := range slices.Sorted(maps.Keys(byIndex)) {
		total := Interval{Index: index, Partial: len(byIndex[index]) < len(workers)}
		var spans []Spans
		for _, part := range byIndex[index] {
			total.Partial = total.Partial || part.Partial
			total.Warmup = total.Warmup || part.Warmup
			spans = append(spans, part.Latency)
			total.Throughput = total.Throughput.plus(part.Throughput)
		}
		total.Latency = sumSpans(spans...)
		merged = append(merged, total)
	}
	return merged
}

func mergePhases(phases []Phase, intervals []Interval, withWarmup bool) (total Phase) {
	var spans []Spans
	for _, phase := range phases {
		total.Accounts = total.Accounts.plus(phase.Accounts)
		spans = append(spans, phase.Latency)
	}
	total.Latency = sumSpans(spans...)
	for _, interval := range intervals {
		if !interval.Partial && (withWarmup || !interval.Warmup) {
			total.Throughput.Records += interval.Throughput.Records
			total.Throughput.Bytes += interval.Throughput.Bytes
			total.Throughput.Elapsed += interval.Throughput.Elapsed
		}
	}
	return total
}

// plus keeps the worst worker's lag.
func (g Generator) plus(worker Generator, index int) Generator {
	if worker.Limit != "" && g.Limit == "" {
		g.Limit = fmt.Sprintf("on worker %d, %s", index, worker.Limit)
	}
	g.CPU += worker.CPU
	g.Blocked += worker.Blocked
	g.Throttled += worker.Throttled
	g.MeanLag = max(g.MeanLag, worker.MeanLag)
	g.MaxLag = max(g.MaxLag, worker.MaxLag)
	g.QuotaLimit = g.QuotaLimit || worker.QuotaLimit
	return g
}
