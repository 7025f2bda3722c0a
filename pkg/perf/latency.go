package perf

import (
	"encoding/binary"
	"encoding/json"
	"errors"
	"iter"
	"math"
	"time"

	"github.com/HdrHistogram/hdrhistogram-go"
)

const (
	longestLatency    = time.Hour
	significantDigits = 3
	// A histogram of three digits has this many buckets for each doubling, and lastBucket holds an hour.
	bucketsPerDoubling = 1024
	lastBucket         = 23*bucketsPerDoubling - 1
)

// Latencies is an HDR histogram in microseconds, to three significant digits. Its mean and maximum are exact.
// The zero value is empty.
type Latencies struct{ stored storedLatencies }

type storedLatencies struct {
	Count       int64 `json:"count"`
	TotalMicros int64 `json:"total_us"`
	MaxMicros   int64 `json:"max_us"`
	Overflows   int64 `json:"overflows"`
	// Buckets has two varints for each that is not empty: how far it is from the last, and its count.
	Buckets []byte `json:"buckets"`
}

// recorder gathers latencies. Only a running interval has one, since it takes 190 KB.
type recorder struct {
	histogram *hdrhistogram.Histogram
	sums      storedLatencies
}

func newHistogram() *hdrhistogram.Histogram {
	return hdrhistogram.New(1, longestLatency.Microseconds(), significantDigits)
}

func (r *recorder) add(latency time.Duration) {
	micros := max(latency.Microseconds(), 0)
	r.sums.Count, r.sums.TotalMicros, r.sums.MaxMicros = r.sums.Count+1, r.sums.TotalMicros+micros, max(r.sums.MaxMicros, micros)
	if latency > longestLatency {
		r.sums.Overflows, micros = r.sums.Overflows+1, longestLatency.Microseconds()
	}
	if r.histogram == nil {
		r.histogram = newHistogram()
	}
	_ = r.histogram.RecordValue(micros) // cannot fail within the range
}

// take empties the recorder.
func (r *recorder) take() (l Latencies) {
	if l.stored, r.sums = r.sums, (storedLatencies{}); l.stored.Count > 0 {
		l.stored.Buckets = pack(r.histogram.Export().Counts)
		r.histogram.Reset()
	}
	return l
}

func pack(counts []int64) (packed []byte) {
	last := 0
	for bucket, count := range counts {
		if count > 0 {
			packed, last = binary.AppendUvarint(binary.AppendUvarint(packed, uint64(bucket-last)), uint64(count)), bucket
		}
	}
	return packed
}

// buckets yields those that are not empty, with their counts. It stops at anything malformed.
func (l Latencies) buckets() iter.Seq2[int, int64] {
	return func(yield func(int, int64) bool) {
		for rest, bucket := l.stored.Buckets, 0; len(rest) > 0; {
			step, n := binary.Uvarint(rest)
			count, m := binary.Uvarint(rest[max(n, 0):])
			if n <= 0 || m <= 0 || step > uint64(lastBucket-bucket) || count > 1<<48 {
				return
			}
			if rest, bucket = rest[n+m:], bucket+int(step); !yield(bucket, int64(count)) {
				return
			}
		}
	}
}

func (l Latencies) addTo(counts []int64) {
	for bucket, count := range l.buckets() {
		counts[bucket] += count
	}
}

// sum adds buckets, so the result is the histogram of all the records.
func sum(parts ...Latencies) (total Latencies) {
	counts, t := make([]int64, lastBucket+1), &total.stored
	for _, part := range parts {
		s := part.stored
		t.Count, t.TotalMicros, t.MaxMicros, t.Overflows = t.Count+s.Count, t.TotalMicros+s.TotalMicros, max(t.MaxMicros, s.MaxMicros), t.Overflows+s.Overflows
		part.addTo(counts)
	}
	t.Buckets = pack(counts)
	return total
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
	left := int64(math.Ceil(percent/100*float64(l.Count()) - 1e-6))
	for bucket, count := range l.buckets() {
		if left -= count; left <= 0 {
			doublings := max(bucket/bucketsPerDoubling-1, 0)
			top := int64(bucket-doublings*bucketsPerDoubling+1)<<doublings - 1
			return min(time.Duration(top)*time.Microsecond, l.Max())
		}
	}
	return 0
}

// MarshalJSON implements json.Marshaler.
func (l Latencies) MarshalJSON() ([]byte, error) { return json.Marshal(l.stored) }

// UnmarshalJSON implements json.Unmarshaler.
func (l *Latencies) UnmarshalJSON(text []byte) error {
	if err := json.Unmarshal(text, &l.stored); err != nil {
		return err
	}
	left := l.Count()
	for _, count := range l.buckets() {
		left = max(left-count, -1)
	}
	if s := l.stored; left != 0 || min(s.TotalMicros, s.MaxMicros, s.Overflows) < 0 || s.MaxMicros > math.MaxInt64/1000 {
		return errors.New("a histogram's buckets do not fit its count")
	}
	return nil
}

func mean(totalMicros, count int64) time.Duration {
	return time.Duration(float64(totalMicros) / float64(max(count, 1)) * float64(time.Microsecond))
}
