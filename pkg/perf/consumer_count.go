package perf

import (
	"cmp"
	"math"
	"time"

	"github.com/kgo-cli/kgo/pkg/consume"
)

// count returns how many records are still wanted.
func (r *readRun) count(records []consume.Record) (left int64) {
	r.mu.Lock()
	defer r.mu.Unlock()
	left = cmp.Or(r.Records, math.MaxInt64) - r.total.Throughput.Records
	got := Throughput{Records: min(int64(len(records)), left)}
	if got.Records == 0 {
		return left
	}
	for i := range got.Records {
		got.Bytes += int64(len(records[i].Key) + len(records[i].Value))
	}
	r.lastActive = time.Now()
	for _, phase := range []*ReadPhase{&r.total, &r.interval} {
		got.Elapsed = r.lastActive.Sub(phase.Began)
		phase.Throughput = phase.Throughput.plus(got)
		phase.Rebalancing += r.waited
	}
	r.waited = 0
	r.addToIntervals(got)
	r.report(r.lastActive)
	return left - got.Records
}

func (r *readRun) addToIntervals(got Throughput) {
	elapsed := r.total.Throughput.Elapsed
	for len(r.intervals) <= int(elapsed/time.Second) {
		if last := len(r.intervals) - 1; last >= 0 {
			r.intervals[last].Partial = false
			r.intervals[last].Throughput.Elapsed = time.Second
		}
		r.intervals = append(r.intervals, Interval{Index: len(r.intervals), Partial: true})
	}
	got.Elapsed = elapsed % time.Second
	last := &r.intervals[len(r.intervals)-1]
	last.Throughput = last.Throughput.plus(got)
}

func (r *readRun) report(now time.Time) {
	if r.OnInterval != nil && r.interval.Throughput.Elapsed >= r.Interval {
		r.OnInterval(r.interval)
		r.interval = ReadPhase{Began: now}
	}
	if r.OnProgress == nil || now.Sub(r.lastProgress) < progressEvery {
		return
	}
	r.lastProgress = now
	soFar := r.total.Throughput
	if r.Records > 0 {
		r.OnProgress(float64(soFar.Records)/float64(r.Records), soFar)
	} else {
		r.OnProgress(float64(soFar.Elapsed)/float64(r.Duration), soFar)
	}
}
