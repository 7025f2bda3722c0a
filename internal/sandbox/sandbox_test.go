package sandbox_test

import (
	"errors"
	"io"
	"net"
	"testing"

	"github.com/segmentio/kafka-go"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/kgo-cli/kgo/internal/testkit/kafkatest"
	"github.com/kgo-cli/kgo/pkg/admin"
	"github.com/kgo-cli/kgo/pkg/assign"
)

func configured(key, value string) admin.NewTopic {
	return admin.NewTopic{Name: "t", Configs: map[string]string{key: value}}
}

func TestRefusesWhatKafkaRefusesAndWhatItDoesNotModel(t *testing.T) {
	a := kafkatest.Admin(t, kafkatest.Sandbox(t).Addresses())
	kafkatest.Must(t, a.CreateTopics(t.Context(), admin.NewTopic{Name: "a.b"}).Err())
	for _, c := range []struct {
		topic admin.NewTopic
		want  kafka.Error
	}{
		{admin.NewTopic{Name: "a/b"}, kafka.InvalidTopic},
		{admin.NewTopic{Name: "a_b"}, kafka.InvalidTopic},
		{admin.NewTopic{Name: "t", ReplicationFactor: 4}, kafka.InvalidReplicationFactor},
		{admin.NewTopic{Name: "t", Partitions: -2}, kafka.InvalidPartitionNumber},
		{admin.NewTopic{Name: "t", Partitions: 1 << 30}, kafka.PolicyViolation},
		{admin.NewTopic{Name: "t", Replicas: assign.Replicas{0: {0}}}, kafka.InvalidReplicaAssignment},
		{configured("retention.ms", "long"), kafka.InvalidConfiguration},
		{configured("message.timestamp.type", "LogAppendTime"), kafka.InvalidConfiguration},
	} {
		if err := a.CreateTopics(t.Context(), c.topic).Err(); !errors.Is(err, c.want) {
			t.Errorf("%+v: got %v", c.topic, err)
		}
	}
	if topics, _ := a.ListTopics(t.Context()); len(topics) != 1 {
		t.Errorf("it has %v", topics)
	}
}

func TestAReassignmentIsNotPretended(t *testing.T) {
	peer := kafkatest.Peer(t, kafkatest.Sandbox(t).Addresses())
	if _, err := peer.Request(t.Context(), kmsg.NewPtrAlterPartitionAssignmentsRequest()); err == nil {
		t.Error("it was accepted")
	}
}

func TestHangsUpOnWhatIsNotKafka(t *testing.T) {
	addresses := kafkatest.Sandbox(t).Addresses()
	for _, request := range []string{
		"GET / HTTP/1.1\r\n\r\n", "\x00\x00\x00\x0a\x7f\x00\x00\x00\x00\x00\x00\x01\x00\x00", "\x00\x00\x00\x00\x00\x03",
	} {
		conn, err := net.Dial("tcp", addresses[0])
		kafkatest.Must(t, err)
		_, err = io.WriteString(conn, request)
		kafkatest.Must(t, err)
		if reply, _ := io.ReadAll(conn); len(reply) > 0 {
			t.Errorf("%q was answered with %q", request, reply)
		}
		_ = conn.Close()
	}
	_, err := kafkatest.Admin(t, addresses[:1]).ListTopics(t.Context())
	kafkatest.Must(t, err)
}

func TestRetentionRuns(t *testing.T) {
	cluster := kafkatest.Sandbox(t)
	kafkatest.CreateTopic(t, cluster.Addresses(), configured("retention.ms", "1"))
	peer := kafkatest.Peer(t, cluster.Addresses())
	kafkatest.Must(t, peer.ProduceSync(t.Context(), kafkatest.Record("t", "old")).FirstErr())
	kafkatest.Eventually(t, "the record is gone", func() bool {
		return cluster.Fake.PartitionInfo("t", 0).LogStartOffset == 1
	})
}
