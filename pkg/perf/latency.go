package perf

import (
	"encoding/json"
	"errors"
	"math"
	"time"

	"github.com/HdrHistogram/hdrhistogram-go"
)

const (
	longestLatency    = time.Hour
	significantDigits = 3
)

// Latencies is an HDR histogram in microseconds, to three significant digits. Its mean and maximum are exact.
// The zero value is empty.
type Latencies struct{ stored storedLatencies }

type storedLatencies struct {
	Count       int64  `json:"count"`
	TotalMicros int64  `json:"total_us"`
	MaxMicros   int64  `json:"max_us"`
	Overflows   int64  `json:"overflows"`
	Buckets     []byte `json:"buckets"`
}

// recorder gathers latencies. Only a running interval has one, since it takes 190 KB.
type recorder struct {
	histogram *hdrhistogram.Histogram
	sums      storedLatencies
}

func (r *recorder) add(latency time.Duration) {
	micros := max(latency.Microseconds(), 0)
	r.sums.Count++
	r.sums.TotalMicros += micros
	r.sums.MaxMicros = max(r.sums.MaxMicros, micros)
	if latency > longestLatency {
		r.sums.Overflows++
		micros = longestLatency.Microseconds()
	}
	if r.histogram == nil {
		r.histogram = newHistogram(longestLatency.Microseconds())
	}
	_ = r.histogram.RecordValue(micros) // It cannot fail within the range.
}

// take empties the recorder.
func (r *recorder) take() Latencies {
	taken := r.sums
	r.sums = storedLatencies{}
	if taken.Count > 0 {
		taken.Buckets = encodeBuckets(r.histogram)
		r.histogram.Reset()
	}
	return Latencies{stored: taken}
}

// sum adds buckets, so the result is the histogram of all the records.
func sum(parts ...Latencies) Latencies {
	var total storedLatencies
	for _, part := range parts {
		total.Count += part.stored.Count
		total.TotalMicros += part.stored.TotalMicros
		total.MaxMicros = max(total.MaxMicros, part.stored.MaxMicros)
		total.Overflows += part.stored.Overflows
	}
	all := newHistogram(total.MaxMicros)
	for _, part := range parts {
		all.Merge(part.histogram(part.stored.MaxMicros))
	}
	total.Buckets = encodeBuckets(all)
	return Latencies{stored: total}
}

// Count is the number of records timed.
func (l Latencies) Count() int64 { return l.stored.Count }

// Overflows counts the latencies above an hour. In percentiles they stand as an hour.
func (l Latencies) Overflows() int64 { return l.stored.Overflows }

// Max is the longest latency.
func (l Latencies) Max() time.Duration { return time.Duration(l.stored.MaxMicros) * time.Microsecond }

// Mean is 0 if nothing was timed.
func (l Latencies) Mean() time.Duration { return mean(l.stored.TotalMicros, l.Count()) }

// Percentile takes a number from 0 to 100. It errs upward, by at most a thousandth.
func (l Latencies) Percentile(percent float64) time.Duration {
	if l.Count() == 0 {
		return 0
	}
	// The library rounds to the nearest record, which could err downward. So it is asked for a whole one.
	count := float64(l.Count())
	rank := max(math.Ceil(percent/100*count-1e-6), 1)
	micros := l.histogram(l.stored.MaxMicros).ValueAtPercentile(100 * rank / count)
	return min(time.Duration(micros)*time.Microsecond, l.Max())
}

// MarshalJSON implements json.Marshaler.
func (l Latencies) MarshalJSON() ([]byte, error) { return json.Marshal(l.stored) }

// UnmarshalJSON implements json.Unmarshaler.
func (l *Latencies) UnmarshalJSON(text []byte) error {
	if err := json.Unmarshal(text, &l.stored); err != nil {
		return err
	}
	left := l.Count()
	for _, count := range decodeBuckets(l.stored.Buckets) {
		left = max(left-count, -1)
	}
	s := l.stored
	if left != 0 || min(s.TotalMicros, s.MaxMicros, s.Overflows) < 0 || s.MaxMicros > math.MaxInt64/1000 {
		return errors.New("a histogram's buckets do not fit its count")
	}
	return nil
}

func mean(totalMicros, count int64) time.Duration {
	return time.Duration(float64(totalMicros) / float64(max(count, 1)) * float64(time.Microsecond))
}
