//go:build kafka

package kafka_test

import (
	"hash/crc32"
	"regexp"
	"strings"
	"testing"
	"time"

	franz "github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"
	"github.com/twmb/franz-go/pkg/kversion"

	"github.com/kgo-cli/kgo/internal/testkit/kafkatest"
	"github.com/kgo-cli/kgo/pkg/admin"
	"github.com/kgo-cli/kgo/pkg/assign"
	"github.com/kgo-cli/kgo/pkg/client"
)

// openTransaction has a peer write one record into a topic's partition 0, and leave its transaction open.
func openTransaction(t *testing.T, topic, id string) *franz.Client {
	t.Helper()
	peer := kafkatest.Peer(t, cluster.Addresses, franz.TransactionalID(id), franz.TransactionTimeout(10*time.Minute),
		franz.RecordPartitioner(franz.ManualPartitioner()))
	kafkatest.Must(t, peer.BeginTransaction())
	kafkatest.Must(t, peer.ProduceSync(kafkatest.Context(t), kafkatest.Record(topic, "uncommitted")).FirstErr())
	return peer
}

// runAdvice runs the command that kgo cluster gives for the transaction in a topic's partition 0.
func runAdvice(t *testing.T, topic, title string) {
	t.Helper()
	run := overview.kgo(t, "--output table")
	run.exit() // Other tests' topics come and go.
	advice := regexp.MustCompile(title + `, .* old\.\n.* of ` + topic + `-0\.\n.*\n +kgo (.*)`)
	found := advice.FindStringSubmatch(run.stdout.String())
	if found == nil {
		t.Fatalf("%s%s", &run.stdout, &run.stderr)
	}
	newProcess(t, cluster.Kgo, found[1]+" --dry-run").output()
	if stable := lastStableOffset(t, topic); stable != 0 {
		t.Fatalf("after the dry run the last stable offset is %d", stable)
	}
	newProcess(t, cluster.Kgo, found[1]).output()
	kafkatest.Eventually(t, "the partition is free", func() bool { return lastStableOffset(t, topic) > 0 })
}

func lastStableOffset(t *testing.T, topic string) int64 {
	t.Helper()
	found := kafkatest.Admin(t, cluster.Addresses).ListStableOffsets(t.Context(), client.TopicPartition{Topic: topic})[0]
	kafkatest.Must(t, found.Err)
	return found.LastStable
}

func TestAnOpenTransactionIsDescribedAsByJavaAndEnded(t *testing.T) {
	t.Parallel()
	needs(t, "3.0")
	topic := uniqueTopic(t, admin.NewTopic{Name: "held", Replicas: assign.Replicas{0: {1, 2}}})
	id := unique("open")
	peer := openTransaction(t, topic, id)

	transactionsTool.same(t, onBrokers()+"describe --transactional-id "+id, masking(`\d+ *\t`+topic))
	transactionsTool.same(t, onBrokers()+"describe-producers --partition 0 --broker-id 2 --topic "+topic)
	transactionsTool.same(t, onBrokers()+"list --transactional-id-pattern "+id)
	if !testing.Short() {
		transactionsTool.same(t, onBrokers()+"find-hanging --max-transaction-timeout 0 --topic "+topic)
		transactionsTool.same(t, onBrokers()+"describe --transactional-id absent")
		transactionsTool.same(t, onBrokers()+"describe-producers --partition 0 --broker-id 3 --topic "+topic)
		transactionsTool.same(t, onBrokers()+"abort --partition 0 --start-offset 9 --topic "+topic)
	}

	runAdvice(t, topic, "Open transaction "+id)
	if peer.EndTransaction(kafkatest.Context(t), franz.TryCommit) == nil {
		t.Error("the producer was not fenced")
	}
}

// hangTransaction writes a transactional record that its coordinator is not told of, as a late write does.
func hangTransaction(t *testing.T, topic string) {
	t.Helper()
	const lastWithoutImplicitAdd, transactional = 11, 0x10
	versions := kversion.Stable()
	versions.SetMaxKeyVersion(kmsg.Produce.Int16(), lastWithoutImplicitAdd)
	id := unique("late")
	peer := kafkatest.Peer(t, cluster.Addresses, franz.TransactionalID(id), franz.MaxVersions(versions))
	producerID, epoch, err := peer.ProducerID(kafkatest.Context(t))
	kafkatest.Must(t, err)

	record := kmsg.Record{Value: []byte("hanging")}
	record.Length = int32(len(record.AppendTo(nil)) - 1)
	now := time.Now().UnixMilli()
	batch := kmsg.RecordBatch{
		Magic: 2, Attributes: transactional, FirstTimestamp: now, MaxTimestamp: now,
		ProducerID: producerID, ProducerEpoch: epoch, NumRecords: 1, Records: record.AppendTo(nil),
	}
	const afterLength, afterCRC = 12, 21
	whole := batch.AppendTo(nil)
	batch.Length = int32(len(whole) - afterLength)
	batch.CRC = int32(crc32.Checksum(whole[afterCRC:], crc32.MakeTable(crc32.Castagnoli)))
	request := kmsg.ProduceRequest{TransactionID: &id, Acks: -1, TimeoutMillis: 30000, Topics: []kmsg.ProduceRequestTopic{
		{Topic: topic, Partitions: []kmsg.ProduceRequestTopicPartition{{Records: batch.AppendTo(nil)}}},
	}}
	reply, err := request.RequestWith(kafkatest.Context(t), peer.Broker(1))
	kafkatest.Must(t, err)
	kafkatest.Must(t, client.ErrorFor(reply.Topics[0].Partitions[0].ErrorCode, ""))
}

func clearHangingTransactions(t *testing.T) {
	for _, topic := range []string{"hung", "hungJVM", "hungKGO"} {
		createTopic(t, admin.NewTopic{Name: topic, Replicas: assign.Replicas{0: {1}}})
		hangTransaction(t, topic)
	}
	search := onBrokers() + "find-hanging --broker-id 1 --max-transaction-timeout 0"
	anyAge := masking(`\d+ *\t\n`)
	if _, kgo := transactionsTool.same(t, search, sortedLines, anyAge); strings.Count(kgo.stdout.String(), "\nhung") != 3 {
		t.Errorf("%s", &kgo.stdout)
	}
	if young := transactionsTool.kgo(t, "find-hanging --broker-id 1").output(); strings.Contains(young, "hung") {
		t.Error(young)
	}

	transactionsTool.same(t, onBrokers()+"abort --topic hung{} --partition 0 --start-offset 0")
	runAdvice(t, "hung", `Hanging transaction late-\w+`)
	if left := transactionsTool.java(t, search).output(); strings.Contains(left, "hung") {
		t.Error(left)
	}
	if records := kafkatest.ReadLog(t, cluster.Addresses, "hungKGO"); len(records) > 0 {
		t.Errorf("%d records were committed", len(records))
	}
}
