package perf

import (
	"strings"
	"testing"
	"time"

	"github.com/kgo-cli/kgo/pkg/perf"
)

// tenSeconds is a run that got that many records through, at a target of 100 a second.
func tenSeconds(records int64, edit func(*perf.Result)) *perf.Result {
	result := &perf.Result{
		Setup: perf.Setup{Kind: perf.KindProducer, Shard: perf.Shard{Count: 1}, Settings: map[string]string{"rate": "100"}},
		Total: perf.Phase{
			Accounts:   perf.Accounts{Planned: records, Acknowledged: records},
			Throughput: perf.Throughput{Records: records, Elapsed: 10 * time.Second},
		},
	}
	edit(result)
	return result
}

func TestABriefHasTheVerdictAndTheLimit(t *testing.T) {
	for _, c := range []struct {
		records        int64
		edit           func(*perf.Result)
		verdict, limit string
	}{
		{1000, func(*perf.Result) {}, "Met, at 100 records", "None reached"},
		{800, func(*perf.Result) {}, "Met, but at 80 records", "The cluster: it took 80%"},
		{500, func(r *perf.Result) { r.Setup.Shard.Count = 2 }, "Met, at 50 records", "None reached"},
		{1000, func(r *perf.Result) { r.Setup.Settings["rate"] = "0" }, "Met", "The cluster"},
		{800, func(r *perf.Result) { r.Generator.QuotaLimit = true }, "Met, but", "A quota"},
		{800, func(r *perf.Result) { r.Generator.Limit = "it was busy" }, "Met, but", "The load generator: it was busy"},
		{1000, func(r *perf.Result) { r.Goals = []string{"records/s>200"} }, "Missed: records/s>200", "The cluster"},
		{1000, func(r *perf.Result) { r.Goals = []string{"p99<1s"} }, "Failed: the run has no p99", ""},
		{1000, func(r *perf.Result) { r.Delivery = &perf.Delivery{Lost: 1} }, "Missed: 1 records were lost", ""},
		{1000, func(r *perf.Result) { r.Failure = "interrupted" }, "Failed: interrupted", "Not known"},
	} {
		b := briefOf(tenSeconds(c.records, c.edit))
		passes := strings.HasPrefix(c.verdict, "Met")
		if !strings.HasPrefix(b.Verdict, c.verdict) || !strings.HasPrefix(b.Limit, c.limit) || b.Passed != passes {
			t.Errorf("got %+v, want %q and %q", b, c.verdict, c.limit)
		}
	}
}

func TestALimitListsItsLoadsAsASentenceDoes(t *testing.T) {
	for _, want := range []struct{ names, text string }{
		{"a", "a"}, {"a b", "a and b"}, {"a b c", "a, b and c"}, {"a b c d e", "a, b, c and 2 more"},
	} {
		if got := fewOf(strings.Fields(want.names)); got != want.text {
			t.Errorf("got %q, want %q", got, want.text)
		}
	}
}
