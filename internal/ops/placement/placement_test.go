package placement_test

import (
	"errors"
	"slices"
	"testing"

	"github.com/segmentio/kafka-go"

	"github.com/kgo-cli/kgo/internal/ops/placement"
	"github.com/kgo-cli/kgo/internal/testkit/kafkatest"
	"github.com/kgo-cli/kgo/pkg/admin"
	"github.com/kgo-cli/kgo/pkg/assign"
)

func TestEachTopicSeesTheLoadOfThoseBefore(t *testing.T) {
	a := kafkatest.Admin(t, kafkatest.Sandbox(t).Addresses())
	kafkatest.Must(t, a.CreateTopics(t.Context(), admin.NewTopic{Name: "old", Replicas: assign.Replicas{0: {2}}}).Err())
	placer, err := placement.New(t.Context(), a, placement.Options{Balanced: true, IgnoreRacks: true})
	kafkatest.Must(t, err)

	created, err := placer.Create(t.Context(), admin.NewTopic{Name: "new", Partitions: 1, ReplicationFactor: 1})
	kafkatest.Must(t, err)
	grown, err := placer.Grow("old", admin.Growth{Partitions: 2})
	kafkatest.Must(t, err)
	brokers := slices.Concat(grown.Replicas[0], grown.Replicas[1], created.Replicas[0])
	if brokers[0] != 2 || !slices.Equal(slices.Sorted(slices.Values(brokers)), []int32{1, 2, 3}) {
		t.Errorf("placed on %v", brokers)
	}

	if _, err := placer.Create(t.Context(), admin.NewTopic{Name: "old"}); !errors.Is(err, kafka.TopicAlreadyExists) {
		t.Error(err)
	}
	if _, err := placer.Grow("old", admin.Growth{Partitions: 2}); !errors.Is(err, kafka.InvalidPartitionNumber) {
		t.Error(err)
	}
}
