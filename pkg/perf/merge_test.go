package perf

import (
	"bytes"
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"
)

// worker is a shard that had those latencies in each second, from that second on.
func worker(shard Shard, from int, seconds ...[]time.Duration) *Result {
	r := &Result{Version: resultVersion, Setup: Setup{
		Kind: "producer", Shard: shard, Resolution: time.Second, Settings: map[string]string{"topic": "t"},
	}}
	for i, latencies := range seconds {
		count := int64(len(latencies))
		work := Throughput{Records: count, Bytes: count, Elapsed: time.Second}
		r.Intervals = append(r.Intervals, Interval{Index: from + i, Throughput: work, Latency: spansOf(latencies)})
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
		toDuration := func(n int64) time.Duration { return time.Duration(n) }
		second := rapid.SliceOfN(rapid.Map(rapid.Int64Range(0, int64(2*time.Hour)), toDuration), 1, 40)
		count := rapid.IntRange(1, 5).Draw(t, "workers")
		var workers []*Result
		var all []time.Duration
		for i := range count {
			seconds := rapid.SliceOfN(second, 1, 3).Draw(t, "seconds")
			read, err := saveAndRead(worker(Shard{Index: i, Count: count}, 0, seconds...))
			if err != nil {
				t.Fatal(err)
			}
			workers = append(workers, read)
			all = append(all, slices.Concat(seconds...)...)
		}
		merged, err := Merge(rapid.Permutation(workers).Draw(t, "order")...)
		if err != nil || !reflect.DeepEqual(merged.Total.Latency, spansOf(all)) ||
			merged.Total.Accounts.Acknowledged != int64(len(all)) {
			t.Fatalf("%+v, %v; want %+v", merged, err, spansOf(all))
		}
	})
}

func TestMergedThroughputCountsOnlyTheOverlap(t *testing.T) {
	n := func(records int) []time.Duration { return make([]time.Duration, records) }
	merged, err := Merge(
		worker(Shard{Index: 0, Count: 2}, 0, n(100), n(1), n(2)),
		worker(Shard{Index: 1, Count: 2}, 1, n(10), n(20), n(100)))
	want := Throughput{Records: 33, Bytes: 33, Elapsed: 2 * time.Second}
	if err != nil || merged.Total.Throughput != want || merged.Total.Accounts.Acknowledged != 233 {
		t.Errorf("%+v, %v", merged, err)
	}
}

func TestMergeRefusesWhatIsNotOneWholeRun(t *testing.T) {
	for want, spoil := range map[string]func(second *Result){
		"worker 0 is there twice":  func(r *Result) { r.Setup.Shard.Index = 0 },
		"worker 1 of 2 is missing": func(r *Result) { r.Setup.Shard.Index = 2 },
		"another run":              func(r *Result) { r.Setup.Start = time.Unix(1, 0) },
		"other settings: [topic]":  func(r *Result) { r.Setup.Settings["topic"] = "u" },
		"merged already":           func(r *Result) { r.Setup.Shard.Index = -1 },
		"one whole interval":       func(r *Result) { r.Intervals[0].Index = 1 },
	} {
		first, second := twoWorkers()
		spoil(second)
		if _, err := Merge(second, first); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func twoWorkers() (first, second *Result) {
	one := []time.Duration{time.Millisecond}
	return worker(Shard{Index: 0, Count: 2}, 0, one), worker(Shard{Index: 1, Count: 2}, 0, one)
}

func TestAWorkersFailureAndQuotaAreThoseOfTheMergedRun(t *testing.T) {
	first, second := twoWorkers()
	second.Failure = "context canceled"
	second.Generator.noteThrottling(time.Second, time.Second)
	merged, err := Merge(first, second)
	if err != nil || fmt.Sprint(merged.Err()) != "on worker 1, context canceled" || !merged.Generator.QuotaLimit {
		t.Fatalf("%+v, %v", merged, err)
	}
	if _, err := Compare(first, merged, Tolerance{}); err == nil {
		t.Error("a failed run was compared")
	}
}
