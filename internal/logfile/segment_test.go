package logfile_test

import (
	"bytes"
	"errors"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/kgo-cli/kgo/internal/logfile"
	"github.com/kgo-cli/kgo/internal/protocol/record"
	"github.com/kgo-cli/kgo/internal/testkit/kafkatest"
)

// The sizes are such that batches straddle, and exceed, what is read at once.
func TestASegmentCutAnywhereGivesItsWholeBatches(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		sizes := rapid.SliceOfN(rapid.SampledFrom([]int{0, 100, 30_000, 300_000}), 1, 8).Draw(t, "sizes")
		var file []byte
		ends := []int{0}
		for i, size := range sizes {
			content := record.Content{Value: bytes.Repeat([]byte{byte(i)}, size)}
			file = append(file, kafkatest.StoredBatch(int64(10*i), 0, content)...)
			ends = append(ends, len(file))
		}
		cut := min(len(file), rapid.SampledFrom(ends).Draw(t, "end")+rapid.IntRange(0, 70).Draw(t, "more"))
		whole, isClean := slices.BinarySearch(ends, cut)
		if !isClean {
			whole--
		}

		segment := logfile.NewSegment(bytes.NewReader(file), int64(cut))
		var batch logfile.Batch
		for i := range whole {
			headerErr := segment.Header(int64(ends[i]), &batch)
			verifyErr := segment.Verify(&batch)
			var count int
			recordsErr := segment.Records(&batch, func(r *logfile.Record) { count = bytes.Count(r.Value, []byte{byte(i)}) })
			if err := errors.Join(headerErr, verifyErr, recordsErr); err != nil || !batch.Valid || count != sizes[i] {
				t.Fatalf("batch %d: %+v with %d bytes, %v", i, batch, count, err)
			}
		}
		if err := segment.Header(int64(ends[whole]), &batch); errors.Is(err, logfile.ErrTorn) == isClean {
			t.Fatalf("after the last: %v", err)
		}
		for _, offset := range rapid.SliceOf(rapid.Int64Range(0, 90)).Draw(t, "offsets") {
			want := (offset + 9) / 10
			found, err := segment.Find(t.Context(), offset, &batch)
			if err != nil || found != (want < int64(whole)) || found && batch.LastOffset != 10*want {
				t.Fatalf("offset %d: %v, %+v, %v", offset, found, batch, err)
			}
		}
	})
}

func TestSequencesWrapAround(t *testing.T) {
	batch := logfile.Batch{BaseOffset: 10, BaseSequence: 1<<31 - 2}
	producer := logfile.ProducerState{LastSequence: 1, OffsetDelta: 3}
	if batch.Sequence(13) != 1 || producer.FirstSequence() != batch.BaseSequence {
		t.Error(batch.Sequence(13), producer.FirstSequence())
	}
}
