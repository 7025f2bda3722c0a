package perf

import (
	"bufio"
	"bytes"
	"encoding/json"
	"io"
	"os"
	"strings"
	"testing"

	"github.com/kgo-cli/kgo/cmd/internal/output"
	"github.com/kgo-cli/kgo/internal/testkit/kafkatest"
	"github.com/kgo-cli/kgo/pkg/perf"
)

// wantWhole fails if a stored document has a field that T has lost.
func wantWhole[T any](t *testing.T, sample string) {
	t.Helper()
	stored, err := os.ReadFile("../../../../testdata/formats/" + sample)
	kafkatest.Must(t, err)
	decoder := json.NewDecoder(bytes.NewReader(stored))
	decoder.DisallowUnknownFields()
	kafkatest.Must(t, decoder.Decode(new(T)))
}

func TestStoredResultsKeepTheirFields(t *testing.T) {
	wantWhole[summary](t, "perf-producer-v1.json")
	wantWhole[perf.Result](t, "perf-result-v1-shard0.json")
	wantWhole[perf.Result](t, "perf-result-v1-mix-shard0.json")
	wantWhole[perf.Result](t, "perf-result-v1-sweep-shard0.json")
}

func FuzzResult(f *testing.F) {
	const spans = `{"from_actual_send":{"count":1,"total_us":5,"max_us":5,"buckets":"BQE="}}`
	f.Add([]byte(`{"version":1,"setup":{"kind":"<x","shard":{"count":1},"resolution_ns":9},` +
		`"total":{"latency":` + spans + `},"curve":[{"p99_ns":7}],` +
		`"intervals":[{"index":1,"throughput":{"records":1,"elapsed_ns":9},"latency":` + spans + `}]}`))
	for _, kind := range []string{"mix", "sweep"} {
		const setup = `"shard":{"count":1},"resolution_ns":9,"settings":{"figure":"p99"}}`
		f.Add([]byte(`{"version":1,"name":"<x","goals":["p99<1s"],"notes":["<x"],"setup":{"kind":"` + kind + `",` + setup +
			`,"parts":[{"version":1,"name":"<x","catch_up":{},"setup":{"kind":"load",` + setup +
			`,"total":{"records":{"planned":1,"acknowledged":1},"latency":` + spans + `}}]}`))
	}
	f.Add([]byte(`{"version":1,"setup":{"kind":"sweep","shard":{"count":1},"resolution_ns":9}}`))
	f.Fuzz(func(t *testing.T, text []byte) {
		result, err := perf.ReadResult(bytes.NewReader(text))
		if err != nil {
			return
		}
		_, _ = perf.Merge(result)
		_, _ = perf.Compare(result, result, perf.Tolerance{})
		present(result, verdict{}).Table(&output.Printer{Out: bufio.NewWriter(io.Discard)})
		kafkatest.Must(t, result.WriteHistogramLog(io.Discard))
		html, err := runs{{name: "run", Result: result}}.page().html()
		kafkatest.Must(t, err)
		if strings.Contains(html, "<x") || len(html) > 1<<20+1000*len(text) {
			t.Errorf("the page has markup of the file's, or %d bytes", len(html))
		}
	})
}
