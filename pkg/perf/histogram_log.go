package perf

import (
	"bufio"
	"fmt"
	"io"

	"github.com/HdrHistogram/hdrhistogram-go"
)

// WriteHistogramLog writes the intervals in HdrHistogram's log format, with values in microseconds. The leading span
// has no tag, and each other has its name as one.
func (r *Result) WriteHistogramLog(file io.Writer) error {
	// The library's log writer would cut the start to whole seconds, and take the maximums for nanoseconds.
	const header = `#[Histogram log format version 1.3]
#[StartTime: %.3f (seconds since epoch)]
#[BaseTime: %.3[1]f (seconds since epoch)]
"StartTimestamp","Interval_Length","Interval_Max","Interval_Compressed_Histogram"
`
	out := bufio.NewWriter(file) // It keeps its first error for Flush.
	_, _ = fmt.Fprintf(out, header, float64(r.Setup.Start.UnixMilli())/1000)
	for _, interval := range r.Intervals {
		for _, span := range interval.Latency.Order() {
			latencies := interval.Latency[span]
			histogram := latencies.histogram(longestLatency.Microseconds())
			encoded, err := histogram.Encode(hdrhistogram.V2CompressedEncodingCookieBase)
			if err != nil {
				return err
			}
			if span != r.Total.Latency.Leading() {
				_, _ = fmt.Fprintf(out, "Tag=%s,", span)
			}
			start := float64(interval.Index) * r.Setup.Resolution.Seconds()
			_, _ = fmt.Fprintf(out, "%.3f,%.3f,%.3f,%s\n",
				start, interval.Throughput.Elapsed.Seconds(), 1000*latencies.Max().Seconds(), encoded)
		}
	}
	return out.Flush()
}
