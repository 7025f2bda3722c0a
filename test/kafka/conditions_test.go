//go:build kafka

package kafka_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/segmentio/kafka-go"
	franz "github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/kgo-cli/kgo/internal/testkit/kafkatest"
	"github.com/kgo-cli/kgo/pkg/admin"
)

// These tests prove the conditions that other tests rely on: one that did not hold would let them pass for nothing.

func TestARestrictedUserMayDoOnlyWhatIsAllowed(t *testing.T) {
	t.Parallel()
	u := newRestrictedUser(t)
	topic := uniqueTopic(t, admin.NewTopic{Name: "allowed", Partitions: 1, ReplicationFactor: 1})
	a := admin.New(kafkatest.Client(t, u.config))
	described := a.DescribeTopics(t.Context(), admin.TopicQuery{Names: []string{topic}})
	if !errors.Is(described[0].Err, kafka.TopicAuthorizationFailed) {
		t.Errorf("without an ACL: %+v", described)
	}
	u.allow("topic", topic, "Describe")
	if listed := topics.kgo(t, "--list"+u.flags).output(); listed != topic+"\n" {
		t.Errorf("with an ACL, the user sees %q", listed)
	}
}

func TestAQuotaThrottlesItsClient(t *testing.T) {
	t.Parallel()
	id := unique("limited")
	setQuota(t, "client-id", id, map[string]float64{"consumer_byte_rate": 100})
	topic := uniqueTopic(t, admin.NewTopic{Name: "limited", Partitions: 1, ReplicationFactor: 1})
	producer.kgo(t, "--topic "+topic).input(strings.Repeat("x", 2000)).output()
	peer := peerClient(t, franz.SeedBrokers(cluster.Addresses...), franz.ClientID(id))
	if reply := fetchFromStart(t, peer, topic); reply.ThrottleMillis == 0 {
		t.Errorf("%+v", reply)
	}
}

func TestAThrottledRemoteStoreAnswersWithNothing(t *testing.T) {
	t.Parallel()
	topic := tieredTopic(t, 1, 500)
	throttleRemoteStore(t, 100_000)
	peer := peerClient(t, franz.SeedBrokers(cluster.Addresses...))
	for _, wantRecords := range []bool{true, false} {
		kafkatest.Eventually(t, "a fetch has records, and a later one none", func() bool {
			partition := fetchFromStart(t, peer, topic).Topics[0].Partitions[0]
			return partition.ErrorCode == 0 && (len(partition.RecordBatches) > 0) == wantRecords
		})
	}
}

// fetchFromStart sends one fetch to the leader of a topic's first partition.
func fetchFromStart(t *testing.T, peer *franz.Client, topic string) *kmsg.FetchResponse {
	t.Helper()
	query := kmsg.MetadataRequest{Topics: []kmsg.MetadataRequestTopic{{Topic: &topic}}}
	metadata, err := query.RequestWith(kafkatest.Context(t), peer)
	kafkatest.Must(t, err)
	partition := kmsg.NewFetchRequestTopicPartition()
	partition.PartitionMaxBytes = 1 << 20
	request := kmsg.NewPtrFetchRequest()
	request.Topics = []kmsg.FetchRequestTopic{{
		Topic: topic, TopicID: metadata.Topics[0].TopicID, Partitions: []kmsg.FetchRequestTopicPartition{partition},
	}}
	request.MinBytes = 1
	request.MaxWaitMillis = 100
	reply, err := request.RequestWith(kafkatest.Context(t), peer.Broker(int(metadata.Topics[0].Partitions[0].Leader)))
	kafkatest.Must(t, err)
	return reply
}
