package perf

import (
	"bytes"
	"encoding/json"
	"os"
	"testing"

	"github.com/kgo-cli/kgo/internal/kafkatest"
	"github.com/kgo-cli/kgo/pkg/perf"
)

// wantWhole fails if a stored document has a field that T has lost.
func wantWhole[T any](t *testing.T, sample string) {
	t.Helper()
	stored, err := os.ReadFile("../../testdata/formats/" + sample)
	kafkatest.Must(t, err)
	decoder := json.NewDecoder(bytes.NewReader(stored))
	decoder.DisallowUnknownFields()
	kafkatest.Must(t, decoder.Decode(new(T)))
}

func TestStoredResultsKeepTheirFields(t *testing.T) {
	wantWhole[summaryDocument](t, "perf-producer-v1.json")
	wantWhole[perf.Result](t, "perf-result-v1-shard0.json")
}
