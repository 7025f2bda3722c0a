package perf

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/HdrHistogram/hdrhistogram-go"

	"github.com/kgo-cli/kgo/internal/textfile"
)

const maxResultMiB = 1024

// ReadResult reads a [Result] that was saved as JSON, of up to 1 GiB.
func ReadResult(file io.Reader) (*Result, error) {
	text, err := textfile.Read(file, maxResultMiB)
	if err != nil {
		return nil, err
	}
	var r Result
	switch err = json.Unmarshal(text, &r); {
	case r.Version > resultVersion:
		return nil, fmt.Errorf("the result has version %d, which needs a newer kgo", r.Version)
	case err != nil:
		return nil, fmt.Errorf("it is not a saved result: %w", err)
	case r.Version < 1 || r.Setup.Kind == "":
		return nil, errors.New("it is not a saved result, which --save writes; --output json prints only a summary")
	}
	return &r, r.validate()
}

func (r *Result) validate() error {
	const longestRun = 10 * 365 * 24 * time.Hour
	if s := r.Setup; s.Resolution <= 0 || s.Shard.Count < 1 || s.Shard.Count > maxShards || s.Shard.Index < -1 || s.Shard.Index >= s.Shard.Count {
		return errors.New("the result's resolution or shard is impossible")
	}
	for i, interval := range r.Intervals {
		work := interval.Throughput
		if interval.Index < 0 || interval.Index > int(longestRun/r.Setup.Resolution) || i > 0 && interval.Index <= r.Intervals[i-1].Index || min(work.Records, work.Bytes, int64(work.Elapsed)) < 0 {
			return fmt.Errorf("the result's interval %d is out of order, or impossible", i)
		}
	}
	for _, phase := range []Phase{r.Total, r.Measured()} {
		if a := phase.Accounts; a.Planned != a.Acknowledged+a.Failed+a.Unknown+a.Unsent {
			return errors.New("the result's counts of records do not add up")
		}
	}
	return nil
}

// WriteHistogramLog writes the intervals in HdrHistogram's log format, with values in microseconds. The leading span has
// no tag, and each other has its name as one.
func (r *Result) WriteHistogramLog(file io.Writer) error {
	out, start := bufio.NewWriter(file), float64(r.Setup.Start.UnixMilli())/1000
	_, _ = fmt.Fprintf(out, "#[Histogram log format version 1.3]\n#[StartTime: %.3f (seconds since epoch)]\n#[BaseTime: %.3[1]f (seconds since epoch)]\n", start)
	_, _ = out.WriteString(`"StartTimestamp","Interval_Length","Interval_Max","Interval_Compressed_Histogram"` + "\n")
	for _, interval := range r.Intervals {
		for _, span := range interval.Latency.Order() {
			latencies, snapshot := interval.Latency[span], newHistogram().Export()
			latencies.addTo(snapshot.Counts)
			encoded, err := hdrhistogram.Import(snapshot).Encode(hdrhistogram.V2CompressedEncodingCookieBase)
			if err != nil {
				return err
			}
			if span != r.Total.Latency.Leading() {
				_, _ = fmt.Fprintf(out, "Tag=%s,", span)
			}
			_, _ = fmt.Fprintf(out, "%.3f,%.3f,%.3f,%s\n", float64(interval.Index)*r.Setup.Resolution.Seconds(), interval.Throughput.Elapsed.Seconds(),
				1000*latencies.Max().Seconds(), encoded)
		}
	}
	return out.Flush()
}
