package copyjob

import (
	"bytes"
	"encoding/json"
	"os"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/kgo-cli/kgo/internal/testkit/kafkatest"
)

// The sample is what `kgo consume --format '%p\t%k\t%s\n'` printed of a progress topic.
func TestTheSampleOfVersion1IsReadAndWrittenAlike(t *testing.T) {
	t.Parallel()
	sample, err := os.ReadFile("../../../testdata/formats/copy-progress-v1.tsv")
	kafkatest.Must(t, err)
	for line := range bytes.Lines(sample) {
		fields := bytes.Split(bytes.TrimSpace(line), []byte("\t"))
		switch string(fields[0]) {
		case "0":
			roundTrip[progressKey, progressValue](t, fields[1], fields[2])
		case "1":
			roundTrip[claimKey, claimValue](t, fields[1], fields[2])
		default:
			chunk := roundTrip[chunkKey, chunkValue](t, fields[1], fields[2])
			runs, err := unpack(chunk.Runs)
			if target, _ := runs.translate(21); err != nil || target != 10 {
				t.Errorf("offset 21 is at %d; %v", target, err)
			}
		}
	}
}

func roundTrip[K, V any](t *testing.T, rawKey, rawValue []byte) V {
	t.Helper()
	var key K
	kafkatest.Must(t, json.Unmarshal(rawKey, &key))
	value, err := decodeValue[V](rawValue)
	kafkatest.Must(t, err)
	if again := stateRecord("", 0, key, &value); !bytes.Equal(again.Key, rawKey) || !bytes.Equal(again.Value, rawValue) {
		t.Errorf("%s %s\nis written as\n%s %s", rawKey, rawValue, again.Key, again.Value)
	}
	return value
}

func TestALaterVersionIsRefused(t *testing.T) {
	t.Parallel()
	_, err := decodeValue[progressValue]([]byte(`{"version":2,"next":"far"}`))
	if err == nil || !strings.Contains(err.Error(), "version 2") {
		t.Error(err)
	}
}

func TestProgressOutlivesAnUpgradeToTopicIDs(t *testing.T) {
	t.Parallel()
	old := progressKey{Topic: "t", TargetID: "b"}
	progress := saved{old: {Map: "m"}}
	if value, key, found := progress.find(progressKey{Topic: "t", TopicID: "a", TargetID: "b"}); !found ||
		key != old || value.Map != "m" {
		t.Errorf("%+v under %+v", value, key)
	}
	if _, _, found := progress.find(progressKey{Topic: "t", TargetID: "c"}); found {
		t.Error("another target's progress was taken")
	}
}

func TestAMapTranslatesLikeAListOfRecords(t *testing.T) {
	t.Parallel()
	rapid.Check(t, func(t *rapid.T) {
		var m offsetMap
		var sources, targets []int64
		source, target := int64(-1), int64(-1)
		for range rapid.IntRange(0, 40).Draw(t, "records") {
			source += rapid.SampledFrom([]int64{1, 1, 1, 2, 9}).Draw(t, "source step")
			target += rapid.SampledFrom([]int64{1, 1, 1, 2, 1 << 40}).Draw(t, "target step")
			sources = append(sources, source)
			targets = append(targets, target)
			m = m.add(run{Source: source, Target: target, Count: 1})
		}
		m, err := unpack(m.pack())
		for offset := range source + 2 {
			i, _ := slices.BinarySearch(sources, offset)
			got, found := m.translate(offset)
			if err != nil || found != (i < len(sources)) || found && got != targets[i] {
				t.Fatalf("offset %d: %d, %v, %v", offset, got, found, err)
			}
		}
	})
}
