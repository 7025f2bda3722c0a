package perf

import (
	"cmp"
	"errors"
	"maps"
	"math"
	"slices"
	"time"
)

// Search looks for the highest rate that a cluster holds. It doubles the rate until a step fails, and then
// halves the gap.
type Search struct {
	// Least is the first rate, and Most the highest that is tried. At 0 there is no such limit.
	Least, Most float64
	// Precision is the share by which the answer may fall short.
	Precision float64
	// Repeats is how many runs, by their majority, settle each of the two rates that the answer lies between. Those
	// runs take turns. Other rates get one. It is 1 if it is 0.
	Repeats int
	// Try runs one step. It returns no result only if the search is to end with the error.
	Try func(rate float64) (*Result, error)
	// Miss says which goal a step missed, and is empty if none.
	Miss func(*Result) string
	// OnStep, if set, is called after each run, with what is then known of its rate.
	OnStep func(Step)
}

// Step is one point of a search's curve. Its figures are those of its median run among those that had its
// outcome, and its latencies are those of the leading span.
type Step struct {
	Rate     float64       `json:"target_records_per_second"`
	Achieved float64       `json:"records_per_second"`
	P50      time.Duration `json:"p50_ns"`
	P99      time.Duration `json:"p99_ns"`
	Max      time.Duration `json:"max_ns"`
	// Runs is how often the rate was tried, and Held how many of those held. P99Min and P99Max are of all of them.
	Runs   int           `json:"runs,omitempty"`
	Held   int           `json:"held_runs,omitempty"`
	P99Min time.Duration `json:"p99_min_ns,omitempty"`
	P99Max time.Duration `json:"p99_max_ns,omitempty"`
	// Failure is empty if the rate was held.
	Failure string `json:"failure,omitempty"`
	// GeneratorLimit is [Generator.Limit].
	GeneratorLimit string `json:"generator_limit,omitempty"`
	// QuotaLimit is [Generator.QuotaLimit].
	QuotaLimit bool `json:"quota_limit,omitempty"`
}

// Run returns the curve by rate, and the result of the best step, which is nil if none held. Both also come
// with an error.
func (s Search) Run() (curve []Step, best *Result, err error) {
	if !(s.Least > 0 && s.Precision > 0 && (s.Most == 0 || s.Most >= s.Least)) {
		return nil, nil, errors.New("a search needs a least rate and a precision above 0, and a most that is no lower")
	}
	tried := triedRates{}
	for rate := s.Least; rate > 0; rate = s.next(tried) {
		result, stepErr := s.Try(rate)
		if result == nil {
			err = stepErr
			break
		}
		tried[rate] = append(tried[rate], searchRun{step: s.judge(rate, result, stepErr), result: result})
		if s.OnStep != nil {
			s.OnStep(tried.outcome(rate, s.Repeats).step)
		}
	}
	for _, rate := range slices.Sorted(maps.Keys(tried)) {
		curve = append(curve, tried.outcome(rate, s.Repeats).step)
	}
	if held, _ := tried.bounds(s.Repeats); held > 0 {
		best = tried.outcome(held, s.Repeats).result
		best.Curve = curve
	}
	return curve, best, err
}

// next returns the rate to try, or 0 when the answer is settled. A repeat that overturns a bound sends the search on
// from where it would have been without the run that misled it.
func (s Search) next(tried triedRates) float64 {
	held, failed := tried.bounds(s.Repeats)
	rate := held
	if math.IsInf(failed, 1) {
		rate = min(2*held, cmp.Or(s.Most, 1e12))
	} else if held > 0 && failed > held*(1+s.Precision) {
		rate = math.Round((held + failed) / 2)
	}
	if rate > held && rate < failed {
		return rate
	}
	unsettled := slices.DeleteFunc([]float64{failed, held}, func(bound float64) bool {
		return tried[bound] == nil || len(tried[bound]) >= s.Repeats
	})
	if len(unsettled) == 0 {
		return 0
	}
	return slices.MinFunc(unsettled, func(a, b float64) int { return len(tried[a]) - len(tried[b]) })
}

func (s Search) judge(rate float64, result *Result, err error) Step {
	phase := result.Measured()
	latency := phase.Latency[phase.Latency.Leading()]
	step := Step{
		Rate:           rate,
		Achieved:       phase.Throughput.RecordsPerSecond(),
		P50:            latency.Percentile(50),
		P99:            latency.Percentile(99),
		Max:            latency.Max(),
		GeneratorLimit: result.Generator.Limit,
		QuotaLimit:     result.Generator.QuotaLimit,
	}
	if err != nil {
		step.Failure = err.Error()
		return step
	}
	step.Failure = s.Miss(result)
	if step.Failure == "" && result.BacklogGrows() {
		step.Failure = "the backlog grows"
	}
	return step
}

// BacklogGrows looks for latency that climbs with time, as it does when less is served than offered: by 1% of the
// time that passes, for 1% less. Medians keep one hiccup from counting.
func (r *Result) BacklogGrows() bool {
	span := r.Measured().Latency.Leading()
	unmeasured := func(i Interval) bool { return i.Warmup || i.Latency[span].Count() == 0 }
	intervals := slices.DeleteFunc(slices.Clone(r.Intervals), unmeasured)
	third := len(intervals) / 3
	if third == 0 {
		return false
	}
	median := func(some []Interval) time.Duration {
		var parts []Latencies
		for _, interval := range some {
			parts = append(parts, interval.Latency[span])
		}
		return sum(parts...).Percentile(50)
	}
	early := intervals[:third]
	late := intervals[len(intervals)-third:]
	between := time.Duration(late[0].Index-early[0].Index) * r.Setup.Resolution
	return median(late)-median(early) > between/100
}
