package perf

import (
	"encoding/binary"
	"iter"

	"github.com/HdrHistogram/hdrhistogram-go"
)

// The library does the arithmetic. Only the form in which histograms are kept is kgo's own: it is part of the saved
// format, and takes a few hundred bytes for each interval where a histogram takes 190 KB.

// lastBucket is the highest index into the counts of a histogram that holds an hour.
const lastBucket = 23*1024 - 1

func newHistogram(highestMicros int64) *hdrhistogram.Histogram {
	return hdrhistogram.New(1, min(highestMicros, longestLatency.Microseconds()), significantDigits)
}

// encodeBuckets has two varints for each that is not empty: how far it is from the last, and its count.
func encodeBuckets(histogram *hdrhistogram.Histogram) (encoded []byte) {
	last := 0
	for bucket, count := range histogram.Export().Counts {
		if count > 0 {
			encoded = binary.AppendUvarint(encoded, uint64(bucket-last))
			encoded = binary.AppendUvarint(encoded, uint64(count))
			last = bucket
		}
	}
	return encoded
}

// decodeBuckets yields indexes with their counts. It stops at anything malformed.
func decodeBuckets(encoded []byte) iter.Seq2[int, int64] {
	return func(yield func(int, int64) bool) {
		bucket := 0
		for rest := encoded; len(rest) > 0; {
			step, n := binary.Uvarint(rest)
			count, m := binary.Uvarint(rest[max(n, 0):])
			if n <= 0 || m <= 0 || step > uint64(lastBucket-bucket) || count > 1<<48 {
				return
			}
			rest = rest[n+m:]
			bucket += int(step)
			if !yield(bucket, int64(count)) {
				return
			}
		}
	}
}

// histogram takes the range that it is to cover. A smaller one costs less, and has the same buckets as far as it goes.
func (l Latencies) histogram(highestMicros int64) *hdrhistogram.Histogram {
	snapshot := newHistogram(highestMicros).Export()
	for bucket, count := range decodeBuckets(l.stored.Buckets) {
		snapshot.Counts[min(bucket, len(snapshot.Counts)-1)] += count
	}
	return hdrhistogram.Import(snapshot)
}
