package perf

import (
	"testing"
	"time"

	"pgregory.net/rapid"
)

// The cluster is a queue that serves a fixed rate. The goal is so lax that only the backlog can fail a step.
func TestASearchFindsTheCapacityOfAQueue(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		capacity := rapid.Float64Range(1000, 1e6).Draw(t, "capacity")
		search := Search{Least: 1000, Precision: 0.05, Miss: func(*Result) string { return "" }}
		search.Try = func(rate float64) (*Result, error) {
			var seconds [][]time.Duration
			for second := range 3 {
				backlog := max(rate-capacity, 0) * float64(second)
				latency := time.Millisecond + time.Duration(backlog/capacity*float64(time.Second))
				seconds = append(seconds, []time.Duration{latency})
			}
			return worker(Shard{Index: 0, Count: 1}, 0, seconds...), nil
		}
		curve, best, err := search.Run()
		found := 0.0
		for _, step := range curve {
			if step.Failure == "" {
				found = step.Rate
			}
		}
		if err != nil || found < capacity/1.05 || found > capacity*1.011 || len(best.Curve) != len(curve) {
			t.Fatalf("found %v, %v, by %+v", found, err, curve)
		}
	})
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
