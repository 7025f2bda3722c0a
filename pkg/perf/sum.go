package perf

import (
	"cmp"
	"maps"
	"slices"
)

// sideBySide adds up results that share their intervals. It takes its labels from the first. where begins a sentence
// about one of them.
func sideBySide(results []*Result, where func(*Result) string) *Result {
	first := results[0]
	total := &Result{
		Version: resultVersion, Name: first.Name, Setup: first.Setup, Notes: first.Notes,
		Intervals: sumIntervals(results),
	}
	var totals, steadies []Phase
	for _, r := range results {
		totals = append(totals, r.Total)
		steadies = append(steadies, r.Measured())
		total.PlainBytes += r.PlainBytes
		total.WireBytes += r.WireBytes
		if total.Failure == "" && r.Failure != "" {
			total.Failure = where(r) + r.Failure
		}
		if total.Generator.Limit == "" && r.Generator.Limit != "" {
			total.Generator.Limit = where(r) + r.Generator.Limit
		}
		total.Generator = total.Generator.plus(r.Generator)
		if r.Delivery != nil {
			total.Delivery = new(cmp.Or(total.Delivery, &Delivery{}).plus(*r.Delivery))
		}
		if r.CatchUp != nil {
			total.CatchUp = new(cmp.Or(total.CatchUp, &CatchUp{CaughtUp: true}).plus(*r.CatchUp))
		}
	}
	total.Total = sumPhases(totals)
	if first.Steady != nil {
		total.Steady = new(sumPhases(steadies))
	}
	return total
}

func sumIntervals(results []*Result) (merged []Interval) {
	byIndex := map[int][]Interval{}
	for _, r := range results {
		for _, interval := range r.Intervals {
			byIndex[interval.Index] = append(byIndex[interval.Index], interval)
		}
	}
	for _, index := range slices.Sorted(maps.Keys(byIndex)) {
		total := Interval{Index: index, Partial: len(byIndex[index]) < len(results)}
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

func sumPhases(phases []Phase) (total Phase) {
	var spans []Spans
	for _, phase := range phases {
		total.Accounts = total.Accounts.plus(phase.Accounts)
		total.Throughput = total.Throughput.plus(phase.Throughput)
		spans = append(spans, phase.Latency)
	}
	total.Latency = sumSpans(spans...)
	return total
}

// oneAfterAnother has no latencies, since those of different settings do not add up to anything.
func oneAfterAnother(runs []*Result) Phase {
	total := Phase{Latency: Spans{}}
	for _, r := range runs {
		total.Accounts = total.Accounts.plus(r.Total.Accounts)
		total.Throughput = total.Throughput.then(r.Total.Throughput)
	}
	return total
}

// plus keeps the worst lag, and its own Limit.
func (g Generator) plus(other Generator) Generator {
	g.CPU += other.CPU
	g.Blocked += other.Blocked
	g.Throttled += other.Throttled
	g.MeanLag = max(g.MeanLag, other.MeanLag)
	g.MaxLag = max(g.MaxLag, other.MaxLag)
	g.QuotaLimit = g.QuotaLimit || other.QuotaLimit
	return g
}
