package perf

import (
	"context"
	"sync"
	"time"
)

const progressEvery = 200 * time.Millisecond

// timeline cuts a run into intervals, and reports on it while it goes.
type timeline struct {
	*Workload
	meters    []*meters
	zero      time.Time // of the intervals
	began     time.Time // of this process's load, at the start of an interval
	planned   int64     // by this process; 0 if that is open
	next      int       // the index of the running interval
	intervals []Interval
	latency   [2]Spans // by phase

	lastWindow   time.Time
	windowed     Throughput
	windowMicros int64
}

// newTimeline begins now, at the workload's start, or else at the next interval after that.
func newTimeline(w *Workload, now time.Time) *timeline {
	t := &timeline{Workload: w, zero: now}
	if !w.StartAt.IsZero() {
		t.zero = now.Add(w.StartAt.Sub(now)) // on the monotonic clock
		t.next = int((max(now.Sub(t.zero), 0) + w.Resolution - 1) / w.Resolution)
	}
	t.began = t.boundary(t.next)
	t.lastWindow = t.began
	return t
}

func (t *timeline) boundary(index int) time.Time {
	return t.zero.Add(time.Duration(index) * t.Resolution)
}

// start cuts intervals until stop is called, whatever becomes of ctx.
func (t *timeline) start(ctx context.Context) (stop func()) {
	var ticking sync.WaitGroup
	ctx, cancel := context.WithCancel(context.WithoutCancel(ctx))
	ticking.Go(func() { t.run(ctx) })
	return func() {
		cancel()
		ticking.Wait()
	}
}

func (t *timeline) run(ctx context.Context) {
	var windows, progress <-chan time.Time
	if t.OnWindow != nil {
		windows = time.Tick(t.Window)
	}
	if t.OnProgress != nil {
		progress = time.Tick(progressEvery)
	}
	for turn := time.NewTimer(time.Until(t.boundary(t.next + 1))); ; {
		select {
		case <-turn.C:
			t.endInterval(t.Resolution)
			turn.Reset(time.Until(t.boundary(t.next + 1)))
		case <-windows:
			t.endWindow()
		case <-progress:
			t.reportProgress()
		case <-ctx.Done():
			return
		}
	}
}

func (t *timeline) endInterval(length time.Duration) {
	interval := Interval{Index: t.next, Throughput: Throughput{Elapsed: length}}
	var byPhase [2][]Spans
	for _, client := range t.meters {
		for phase := range client {
			work, spans := client[phase].takeInterval()
			interval.Throughput = interval.Throughput.plus(work)
			byPhase[phase] = append(byPhase[phase], spans)
			interval.Warmup = interval.Warmup || phase == warmup && len(spans) > 0
		}
	}
	early := sumSpans(byPhase[warmup]...)
	late := sumSpans(byPhase[steady]...)
	t.latency = [2]Spans{sumSpans(t.latency[warmup], early), sumSpans(t.latency[steady], late)}
	interval.Latency = sumSpans(early, late)
	t.intervals = append(t.intervals, interval)
	t.next++
}

// finish may be called once run has returned, and nothing more is metered.
func (t *timeline) finish(sendingEnded time.Time) {
	t.endInterval(max(time.Since(t.boundary(t.next)), 0))
	for i := len(t.intervals) - 1; i >= 0; i-- {
		interval := &t.intervals[i]
		nearlyOver := t.boundary(interval.Index + 1).Add(-t.Resolution / 100)
		interval.Partial = i == len(t.intervals)-1 || sendingEnded.Before(nearlyOver)
		interval.Warmup = interval.Warmup || i+1 < len(t.intervals) && t.intervals[i+1].Warmup
	}
}

func (t *timeline) endWindow() {
	var soFar Throughput
	var micros int64
	var window Window
	now := time.Now()
	for _, client := range t.meters {
		for phase := range client {
			m := &client[phase]
			m.mu.Lock()
			soFar = soFar.plus(m.soFar)
			micros += m.sendMicros
			window.MaxLatency = max(window.MaxLatency, m.windowLongest)
			m.windowLongest = 0
			window.Steady = window.Steady || phase == steady && m.soFar.Records > 0 && t.hasWarmup()
			m.mu.Unlock()
		}
	}
	window.Throughput = soFar.minus(t.windowed)
	if window.Records > 0 {
		window.Elapsed = now.Sub(t.lastWindow)
		window.MeanLatency = mean(micros-t.windowMicros, window.Records)
		t.lastWindow = now
		t.windowed = soFar
		t.windowMicros = micros
		t.OnWindow(window)
	}
}

func (t *timeline) reportProgress() {
	soFar := Throughput{Elapsed: time.Since(t.began)}
	for _, client := range t.meters {
		for phase := range client {
			work, _ := client[phase].read()
			soFar = soFar.plus(work)
		}
	}
	if t.planned > 0 {
		t.OnProgress(float64(soFar.Records)/float64(t.planned), soFar)
	} else {
		t.OnProgress(min(float64(soFar.Elapsed)/float64(max(t.WarmupTime+t.Duration, 1)), 1), soFar)
	}
}
