package perf

import (
	"sync/atomic"
	"time"
)

// window gathers the current interval. A timer marks it as over, which spares each record a look at the clock.
type window struct {
	length time.Duration
	report func(Interval)
	timer  *time.Timer
	over   atomic.Bool

	began       time.Time
	interval    Interval
	totalMicros int64
}

// openWindow returns a window that never ends if there is nobody to report to.
func openWindow(length time.Duration, report func(Interval)) *window {
	w := &window{length: length, report: report, began: time.Now()}
	if report != nil {
		w.timer = time.AfterFunc(length, func() { w.over.Store(true) })
	}
	return w
}

func (w *window) add(bytes int, latency time.Duration, steady bool) {
	w.interval.Records++
	w.interval.Bytes += int64(bytes)
	w.interval.MaxLatency = max(w.interval.MaxLatency, latency)
	w.totalMicros += latency.Microseconds()
	if w.over.Load() {
		w.turn(steady)
	}
}

func (w *window) turn(steady bool) {
	now, finished := time.Now(), w.interval
	finished.Elapsed, finished.MeanLatency, finished.Steady = now.Sub(w.began), mean(w.totalMicros, finished.Records), steady
	w.began, w.interval, w.totalMicros = now, Interval{}, 0
	w.over.Store(false)
	w.timer.Reset(w.length)
	w.report(finished)
}

func (w *window) close() {
	if w.timer != nil {
		w.timer.Stop()
	}
}
