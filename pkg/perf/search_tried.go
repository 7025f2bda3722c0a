package perf

import (
	"cmp"
	"maps"
	"math"
	"slices"
)

// triedRates has a search's runs at each rate, in the order in which they were made.
type triedRates map[float64][]searchRun

type searchRun struct {
	step   Step
	result *Result
}

func (r searchRun) held() bool { return r.step.Failure == "" }

// bounds returns the lowest rate that failed, or else infinity, and the highest below it that held, or else 0.
func (t triedRates) bounds(repeats int) (held, failed float64) {
	for _, rate := range slices.Sorted(maps.Keys(t)) {
		if !t.outcome(rate, repeats).held() {
			return held, rate
		}
		held = rate
	}
	return held, math.Inf(1)
}

// outcome is the run that speaks for a rate. Its first run decides until most of the repeats contradict it, and a
// draw of all the repeats is a failure.
func (t triedRates) outcome(rate float64, repeats int) searchRun {
	runs := slices.Clone(t[rate])
	holds := runs[0].held()
	held := 0
	for _, run := range runs {
		if run.held() {
			held++
		}
	}
	switch of := max(repeats, len(runs)); {
	case 2*held > of:
		holds = true
	case 2*(len(runs)-held) >= of:
		holds = false
	}

	slices.SortFunc(runs, func(a, b searchRun) int { return cmp.Compare(a.step.P99, b.step.P99) })
	agreeing := slices.DeleteFunc(slices.Clone(runs), func(run searchRun) bool { return run.held() != holds })
	median := agreeing[len(agreeing)/2]
	median.step.Runs = len(runs)
	median.step.Held = held
	median.step.P99Min = runs[0].step.P99
	median.step.P99Max = runs[len(runs)-1].step.P99
	return median
}
