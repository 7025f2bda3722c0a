//go:build kafka

package kafka_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/segmentio/kafka-go"

	"github.com/kgo-cli/kgo/internal/testkit/kafkatest"
	"github.com/kgo-cli/kgo/pkg/admin"
	"github.com/kgo-cli/kgo/pkg/assign"
	"github.com/kgo-cli/kgo/pkg/client"
	"github.com/kgo-cli/kgo/pkg/consume"
	"github.com/kgo-cli/kgo/pkg/produce"
)

// sender is a producer to one topic, whose history is checked at the end.
type sender struct {
	*produce.Producer
	*kafkatest.History
	t     *testing.T
	topic string
}

func newSender(t *testing.T, topic admin.NewTopic, config produce.Config) *sender {
	t.Helper()
	createTopic(t, topic)
	return &sender{newProducer(t, config), kafkatest.NewHistory(), t, topic.Name}
}

func (s *sender) send(records int, key []byte) {
	for range records {
		s.History.Send(s.t.Context(), s.Producer, produce.Record{Topic: s.topic, Key: key})
	}
}

func (s *sender) settle(records int, key []byte) {
	s.t.Helper()
	s.send(records, key)
	kafkatest.Must(s.t, s.Flush(kafkatest.Context(s.t)))
}

func (s *sender) want(acknowledged int) {
	s.t.Helper()
	kafkatest.Must(s.t, s.Check(kafkatest.Log(s.t, cluster.Addresses, s.topic)))
	if got := len(s.Results(produce.Acknowledged)); got != acknowledged {
		s.t.Errorf("%d records are acknowledged, want %d", got, acknowledged)
	}
}

func TestADeadlinePassesOnAPausedBroker(t *testing.T) {
	config := produce.DefaultConfig(cluster.Addresses...)
	s := newSender(t, admin.NewTopic{Name: "deadline", Replicas: assign.Replicas{0: {2}}}, config)
	s.settle(1, nil) // so that the broker is warm
	config.DeliveryTimeout = 3 * time.Second
	config.Client.RequestTimeout = 2 * time.Second
	s.Producer = newProducer(t, config)
	s.History = kafkatest.NewHistory()
	s.settle(10, nil)
	resume := pauseBroker(t, 2)
	s.settle(10, nil)
	resume()
	s.settle(10, nil)
	s.want(20)
	if len(s.Results(produce.Unknown)) == 0 {
		t.Error("no record is in doubt")
	}
}

func TestAnInvalidBatchMidStream(t *testing.T) {
	t.Parallel()
	topic := admin.NewTopic{Name: "invalid", ReplicationFactor: 3, Configs: map[string]string{"cleanup.policy": "compact"}}
	s := newSender(t, topic, produce.DefaultConfig(cluster.Addresses...))
	s.settle(10, []byte("k"))
	s.settle(1, nil)
	s.settle(10, []byte("k"))
	s.want(20)
	if !errors.Is(s.Results(produce.NotWritten)[0].Err, kafka.InvalidRecord) {
		t.Error(s.Results(produce.NotWritten))
	}
}

func TestATopicIsDeletedAndCreatedAgain(t *testing.T) {
	t.Parallel()
	config := produce.DefaultConfig(cluster.Addresses...)
	topic := admin.NewTopic{Name: "again", Replicas: assign.Replicas{0: {1, 2, 3}}}
	s := newSender(t, topic, config)
	s.settle(10, nil)
	s.want(10)
	topics.kgo(t, "--delete --topic again").output()
	kafkatest.Eventually(t, "the name is free", func() bool {
		return kafkatest.Admin(t, cluster.Addresses).CreateTopics(t.Context(), topic).Err() == nil
	})
	awaitTopic(t, "again", func(p admin.Partition) bool { return len(p.ISR) == 3 })

	s.History = kafkatest.NewHistory()
	s.settle(1, nil) // It may be refused, since the broker has lost what came before.
	first := len(s.Results(produce.Acknowledged))
	s.settle(10, nil)
	s.want(first + 10)
}

func assignedTo(t *testing.T, topic string, config consume.Config) *consume.Consumer {
	t.Helper()
	consumer, err := consume.New(config)
	kafkatest.Must(t, err)
	t.Cleanup(func() { _ = consumer.Close(t.Context()) })
	kafkatest.Must(t, consumer.Assign(client.TopicPartition{Topic: topic}))
	return consumer
}

func offsetsRead(t *testing.T, consumer *consume.Consumer, count int) (offsets []int64) {
	t.Helper()
	for ctx := kafkatest.Context(t); len(offsets) < count; {
		records, err := consumer.PollAtMost(ctx, count-len(offsets))
		kafkatest.Must(t, err)
		for _, record := range records {
			offsets = append(offsets, record.Offset)
		}
	}
	return offsets
}

func TestRetentionRemovesACommittedPosition(t *testing.T) {
	t.Parallel()
	createTopic(t, admin.NewTopic{Name: "retained"})
	kafkatest.Fill(t, cluster.Addresses, "retained", 1, 10)
	const reading = "--topic retained --group retained --max-messages 1 --formatter-property print.offset=true " +
		"--command-property auto.offset.reset="
	consumer.kgo(t, reading+"earliest").output()
	configs.kgo(t, "--alter --topic retained --add-config retention.ms=1").output()
	kafkatest.Eventually(t, "the records are gone", func() bool {
		return getOffsets.kgo(t, "--topic retained --time -2").output() == "retained:0:10\n"
	})

	strict := consumer.kgo(t, reading+"none")
	if strict.exit() != 1 || !strings.Contains(strict.stderr.String(), "OffsetOutOfRange") {
		t.Error(&strict.stderr)
	}
	// A time in the near future keeps the record.
	record := fmt.Sprintf(`{"value":"new","timestamp_ms":%d}`, time.Now().Add(30*time.Minute).UnixMilli())
	producer.kgo(t, "--topic retained --input json").input(record).output()
	if got := consumer.kgo(t, reading+"earliest").output(); got != "Offset:10\tnew\n" {
		t.Error(got)
	}
}

// Broker 3 goes away. One topic then lacks its minimum ISR; the other goes on, and loses that to an unclean election.
func TestTooFewReplicasAndATruncatedLog(t *testing.T) {
	if testing.Short() {
		t.Skip("restarts two brokers")
	}
	config := produce.DefaultConfig(cluster.Addresses...)
	strict := newSender(t, admin.NewTopic{Name: "strict", Replicas: assign.Replicas{0: {1, 3}},
		Configs: map[string]string{"min.insync.replicas": "2"}}, config)
	lax := newSender(t, admin.NewTopic{Name: "lax", Replicas: assign.Replicas{0: {2, 3}},
		Configs: map[string]string{"unclean.leader.election.enable": "true"}}, config)
	reader := assignedTo(t, "lax", memberConfig(""))
	strict.settle(5, nil)
	lax.settle(5, nil)

	endBroker(t, 3, syscall.SIGTERM)
	strict.send(5, nil)
	kafkatest.Eventually(t, "a batch is refused", func() bool { return strict.Stats().RetriedBatches > 0 })
	lax.settle(5, nil)
	offsetsRead(t, reader, 10)

	stopBroker(t, 2, syscall.SIGTERM)
	kafkatest.Must(t, cluster.Restart(t.Context(), 3))
	strict.settle(5, nil)
	strict.want(15)
	kafkatest.Eventually(t, "broker 3 leads", func() bool {
		election.kgo(t, "--election-type unclean --topic lax --partition 0").exit()
		return getOffsets.kgo(t, "--topic lax").exit() == 0
	})
	kafkatest.Fill(t, cluster.Addresses[:1], "lax", 1, 7)
	if got := offsetsRead(t, reader, 7); !slices.Equal(got, []int64{5, 6, 7, 8, 9, 10, 11}) {
		t.Error(got)
	}
}
