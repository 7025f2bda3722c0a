package perf

import (
	"slices"
	"testing"
	"time"

	"pgregory.net/rapid"
)

// The cluster is a queue that serves a fixed rate. The goal is so lax that only the backlog can fail a step.
func TestASearchFindsTheCapacityOfAQueue(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		capacity := rapid.Float64Range(1000, 1e6).Draw(t, "capacity")
		search := Search{Least: 1000, Precision: 0.05, Miss: func(*Result) string { return "" }}
		search.Try = func(rate float64) (*Result, error) { return queue(rate, capacity), nil }
		curve, best, err := search.Run()
		found := highestHeld(curve)
		if err != nil || found < capacity/1.05 || found > capacity*1.011 || len(best.Curve) != len(curve) {
			t.Fatalf("found %v, %v, by %+v", found, err, curve)
		}
	})
}

// queue is a run at a rate on a cluster that serves a fixed number of records a second.
func queue(rate, capacity float64) *Result {
	result := &Result{Setup: Setup{Resolution: time.Second}}
	for second := range 3 {
		micros := 1000 + int64(max(rate-capacity, 0)*float64(second)/capacity*1e6)
		histogram := newHistogram(micros)
		_ = histogram.RecordValue(micros) // It is in range.
		one := storedLatencies{Count: 1, TotalMicros: micros, MaxMicros: micros, Buckets: encodeBuckets(histogram)}
		result.Total.Latency = Spans{PlanToAck: {stored: one}}
		result.Intervals = append(result.Intervals, Interval{Index: second, Latency: result.Total.Latency})
	}
	return result
}

func highestHeld(curve []Step) (rate float64) {
	for _, step := range curve {
		if step.Failure == "" {
			rate = step.Rate
		}
	}
	return rate
}

// Each of a search's runs in turn gets the opposite of its true outcome.
func TestCalibrationOneNoisyRunDoesNotMoveASearch(t *testing.T) {
	for _, capacity := range []float64{900, 1000, 5300, 64_000, 777_777} {
		answer := func(repeats, noisy int) (rate float64, runs int) {
			search := Search{Least: 1000, Precision: 0.05, Repeats: repeats}
			search.Miss = func(result *Result) string { return result.Failure }
			search.Try = func(rate float64) (*Result, error) {
				runs++
				if (rate <= capacity) == (runs == noisy) {
					return &Result{Failure: "too slow"}, nil
				}
				return &Result{}, nil
			}
			curve, _, err := search.Run()
			if err != nil {
				t.Fatal(err)
			}
			return highestHeld(curve), runs
		}
		want, runs := answer(3, 0)
		for noisy := 1; noisy <= runs; noisy++ {
			if got, _ := answer(3, noisy); got != want {
				t.Errorf("at a capacity of %v, noise in run %d moves the answer from %v to %v", capacity, noisy, want, got)
			}
		}
		if got, _ := answer(1, 1); got == want {
			t.Errorf("at a capacity of %v, the noise does not even mislead a search without repeats", capacity)
		}
	}
}

func TestTheRepeatsOfASearchTakeTurns(t *testing.T) {
	var rates []float64
	search := Search{Least: 1000, Precision: 1, Repeats: 3, Miss: func(*Result) string { return "" }}
	search.Try = func(rate float64) (*Result, error) {
		rates = append(rates, rate)
		return queue(rate, 2500), nil
	}
	curve, _, err := search.Run()
	if want := []float64{1000, 2000, 4000, 4000, 2000, 4000, 2000}; err != nil || !slices.Equal(rates, want) {
		t.Fatal(rates, err)
	}
	held := curve[1]
	failed := curve[2]
	if held.Held != 3 || failed.Runs != 3 || failed.Held != 0 || held.P99Max == 0 {
		t.Errorf("%+v", curve)
	}
}

func TestTheGeneratorSaysWhenItWasTheLimit(t *testing.T) {
	const s, ms = time.Second, time.Millisecond
	for _, c := range []struct {
		g              Generator
		paced, limited bool
	}{
		{g: Generator{CPU: 19 * s, Blocked: 5 * s}, paced: false, limited: true},
		{g: Generator{CPU: 5 * s, Blocked: 5 * s}, paced: false, limited: false},
		{g: Generator{CPU: 9 * s}, paced: false, limited: true},
		{g: Generator{CPU: s, MeanLag: ms, MaxLag: 3 * ms}, paced: true, limited: false},
		{g: Generator{CPU: s, MeanLag: 50 * ms, MaxLag: s, Blocked: s}, paced: true, limited: false},
		{g: Generator{CPU: 9 * s, MeanLag: 50 * ms, MaxLag: s}, paced: true, limited: true},
	} {
		if got := c.g.limit(c.paced, 10*s, 1, 2); (got != "") != c.limited {
			t.Errorf("%+v: %q", c, got)
		}
	}
}
