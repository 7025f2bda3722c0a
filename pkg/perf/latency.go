package perf

import (
	"time"

	"github.com/HdrHistogram/hdrhistogram-go"
)

const (
	longestLatency    = time.Hour
	significantDigits = 3
)

// Latencies is a histogram in microseconds, to three significant digits. Its mean and maximum are exact.
type Latencies struct {
	histogram   *hdrhistogram.Histogram
	totalMicros int64
	longest     time.Duration
	overflows   int64
}

func newLatencies() *Latencies {
	return &Latencies{histogram: hdrhistogram.New(1, longestLatency.Microseconds(), significantDigits)}
}

func (l *Latencies) add(latency time.Duration) {
	l.totalMicros += latency.Microseconds()
	l.longest = max(l.longest, latency)
	if latency > longestLatency {
		l.overflows++
	}
	_ = l.histogram.RecordValue(min(max(latency, 0), longestLatency).Microseconds()) // cannot fail within the range
}

func (l *Latencies) merge(other *Latencies) {
	l.histogram.Merge(other.histogram)
	l.totalMicros += other.totalMicros
	l.longest = max(l.longest, other.longest)
	l.overflows += other.overflows
}

// Count is the number of records timed.
func (l *Latencies) Count() int64 { return l.histogram.TotalCount() }

// Overflows counts the latencies above an hour. In percentiles they stand as an hour.
func (l *Latencies) Overflows() int64 { return l.overflows }

// Max is the longest latency.
func (l *Latencies) Max() time.Duration { return l.longest }

// Mean is 0 if nothing was timed.
func (l *Latencies) Mean() time.Duration { return mean(l.totalMicros, l.Count()) }

// Percentile takes a number from 0 to 100.
func (l *Latencies) Percentile(percent float64) time.Duration {
	return min(time.Duration(l.histogram.ValueAtPercentile(percent))*time.Microsecond, l.longest)
}

func mean(totalMicros, count int64) time.Duration {
	return time.Duration(float64(totalMicros) / float64(max(count, 1)) * float64(time.Microsecond))
}
