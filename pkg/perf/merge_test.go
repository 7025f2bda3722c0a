package perf

import (
	"bytes"
	"encoding/json"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"
)

// worker is a shard that had those latencies in each second, from that second on.
func worker(shard Shard, from int, seconds ...[]time.Duration) *Result {
	r := &Result{Version: resultVersion, Setup: Setup{Kind: "producer", Shard: shard, Resolution: time.Second, Settings: map[string]string{"topic": "t"}}}
	for i, latencies := range seconds {
		count := int64(len(latencies))
		r.Intervals = append(r.Intervals, Interval{Index: from + i, Throughput: Throughput{count, count, time.Second}, Latency: spansOf(latencies)})
		r.Total.Accounts = r.Total.Accounts.plus(Accounts{Planned: count, Acknowledged: count})
	}
	r.Total.Latency = spansOf(slices.Concat(seconds...))
	return r
}

func spansOf(latencies []time.Duration) Spans {
	var r recorder
	for _, latency := range latencies {
		r.add(latency)
	}
	return Spans{PlanToAck: r.take()}
}

func saveAndRead(r *Result) (*Result, error) {
	text, err := json.Marshal(r)
	if err != nil {
		return nil, err
	}
	return ReadResult(bytes.NewReader(text))
}

func TestAMergedRunIsTheHistogramOfAllItsRecords(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		second := rapid.SliceOfN(rapid.Map(rapid.Int64Range(0, int64(2*time.Hour)), func(n int64) time.Duration { return time.Duration(n) }), 1, 40)
		count := rapid.IntRange(1, 5).Draw(t, "workers")
		var workers []*Result
		var all []time.Duration
		for i := range count {
			seconds := rapid.SliceOfN(second, 1, 3).Draw(t, "seconds")
			read, err := saveAndRead(worker(Shard{i, count}, 0, seconds...))
			if err != nil {
				t.Fatal(err)
			}
			workers, all = append(workers, read), append(all, slices.Concat(seconds...)...)
		}
		merged, err := Merge(rapid.Permutation(workers).Draw(t, "order")...)
		if err != nil || !reflect.DeepEqual(merged.Total.Latency, spansOf(all)) || merged.Total.Accounts.Acknowledged != int64(len(all)) {
			t.Fatalf("%+v, %v; want %+v", merged, err, spansOf(all))
		}
	})
}

func TestMergedThroughputCountsOnlyTheOverlap(t *testing.T) {
	n := func(records int) []time.Duration { return make([]time.Duration, records) }
	merged, err := Merge(worker(Shard{0, 2}, 0, n(100), n(1), n(2)), worker(Shard{1, 2}, 1, n(10), n(20), n(100)))
	if err != nil || merged.Total.Throughput != (Throughput{33, 33, 2 * time.Second}) || merged.Total.Accounts.Acknowledged != 233 {
		t.Errorf("%+v, %v", merged, err)
	}
}

func TestMergeRefusesWhatIsNotOneWholeRun(t *testing.T) {
	for want, spoil := range map[string]func(second *Result) []*Result{
		"worker 1 of 2 is missing": func(*Result) []*Result { return nil },
		"worker 1 is there twice":  func(r *Result) []*Result { return []*Result{r, r} },
		"another run":              func(r *Result) []*Result { r.Setup.Start = time.Unix(1, 0); return []*Result{r} },
		"other settings: [topic]":  func(r *Result) []*Result { r.Setup.Settings["topic"] = "u"; return []*Result{r} },
		"merged already":           func(r *Result) []*Result { r.Setup.Shard.Index = -1; return []*Result{r} },
		"one whole interval":       func(r *Result) []*Result { r.Intervals[0].Index = 1; return []*Result{r} },
	} {
		one := []time.Duration{1}
		if _, err := Merge(append(spoil(worker(Shard{1, 2}, 0, one)), worker(Shard{0, 2}, 0, one))...); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}
