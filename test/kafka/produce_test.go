//go:build kafka

package kafka_test

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/segmentio/kafka-go"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/kgo-cli/kgo/internal/testkit/kafkatest"
	"github.com/kgo-cli/kgo/pkg/admin"
	"github.com/kgo-cli/kgo/pkg/client"
	"github.com/kgo-cli/kgo/pkg/produce"
)

func newProducer(t *testing.T, config produce.Config) *produce.Producer {
	t.Helper()
	p, err := produce.New(config)
	kafkatest.Must(t, err)
	t.Cleanup(func() { _ = p.Close(t.Context()) })
	return p
}

func TestTheMainJob(t *testing.T) {
	records := "5000000"
	if testing.Short() {
		records = "200000"
	}
	t.Cleanup(func() { topics.kgo(t, "--delete --topic test02").output() })
	topics.kgo(t, "--create --topic test02 --partitions 6 --replication-factor 1").output()
	load := perfProducer.kgo(t, "--topic test02 --num-records "+records+
		" --throughput -1 --record-size 1000 --producer-props acks=1").output()
	if !strings.Contains("\n"+load, "\n"+records+" records sent") {
		t.Errorf("got %s", load)
	}
	topics.kgo(t, "--alter --topic test02 --partitions 8").output()
	awaitTopic(t, "test02", func(p admin.Partition) bool { return p.Leader >= 0 })
	if _, kgo := topics.same(t, "--describe --topic test02"); !strings.Contains(kgo.stdout.String(), "PartitionCount: 8") {
		t.Errorf("got %s", &kgo.stdout)
	}

	read := consumer.java(t, "--topic test02 --group test02 --from-beginning --max-messages "+records+
		" --formatter org.apache.kafka.tools.consumer.NoOpMessageFormatter")
	read.output()
	if !strings.Contains(read.stderr.String(), "Processed a total of "+records+" messages") {
		t.Errorf("got %s", &read.stderr)
	}
	_, kgo := groups.same(t, "--describe --group test02")
	caughtUp := regexp.MustCompile(`(?m)^test02 +test02 +\d +\d+ +\d+ +0 `).FindAllString(kgo.stdout.String(), -1)
	if len(caughtUp) != 8 {
		t.Errorf("got %s", &kgo.stdout)
	}
}

func TestJavaReadsEveryCodec(t *testing.T) {
	t.Parallel()
	createTopic(t, admin.NewTopic{Name: "codecs", ReplicationFactor: 3})
	var want strings.Builder
	for codec := range kafka.Zstd + 1 {
		config := produce.DefaultConfig(cluster.Addresses...)
		config.Compression = codec
		config.BatchSize = 1 << 18
		p := newProducer(t, config)
		for i := range 2000 {
			record := produce.Record{Topic: "codecs", Key: fmt.Append(nil, i), Value: fmt.Appendf(nil, "%v %0100d", codec, i),
				Headers: []kafka.Header{{Key: "h", Value: []byte("é")}}}
			kafkatest.Must(t, p.Send(t.Context(), record, nil))
			fmt.Fprintf(&want, "h:é\t%s\t%s\n", record.Key, record.Value)
		}
		kafkatest.Must(t, p.Close(t.Context()))
		if codec != 0 && p.Stats().WireBytes > p.Stats().PlainBytes/2 {
			t.Errorf("%v: %+v", codec, p.Stats())
		}
	}
	got := consumer.java(t, "--topic codecs --from-beginning --max-messages 10000 --formatter-property print.key=true "+
		"--formatter-property print.headers=true").output()
	if got != want.String() {
		t.Errorf("Java reads %.300q", got)
	}
}

func TestJavaSeesCommittedTransactionsOnly(t *testing.T) {
	t.Parallel()
	createTopic(t, admin.NewTopic{Name: "txn", Partitions: 3, ReplicationFactor: 3})
	config := produce.DefaultConfig(cluster.Addresses...)
	config.TransactionalID = "txn"
	config.Partitioner = produce.RoundRobin()
	p := newProducer(t, config)
	ctx := kafkatest.Context(t)
	var want strings.Builder
	for n := range 21 { // The last commits, so that every abort lies before what Java reads.
		kafkatest.Must(t, p.Begin(ctx))
		for i := range 6 {
			kafkatest.Must(t, p.Send(ctx, produce.Record{Topic: "txn", Value: fmt.Append(nil, n, i)}, nil))
			if n%2 == 0 {
				fmt.Fprintln(&want, n, i)
			}
		}
		kafkatest.Must(t, p.SendOffsets(ctx, client.GroupMember{Group: "txn"},
			map[client.TopicPartition]int64{{Topic: "txn"}: int64(n)}))
		kafkatest.Must(t, p.Flush(ctx))
		if n%2 == 0 {
			kafkatest.Must(t, p.Commit(ctx))
		} else {
			kafkatest.Must(t, p.Abort(ctx))
		}
	}
	got := consumer.java(t, "--topic txn --from-beginning --max-messages 66 --isolation-level read_committed").output()
	if sortedLines(got) != sortedLines(want.String()) {
		t.Errorf("Java reads %q", got)
	}
	if stored := len(kafkatest.ReadLog(t, cluster.Addresses, "txn")); stored != 66 {
		t.Errorf("%d records are committed", stored)
	}
	if out := groups.kgo(t, "--describe --group txn").output(); !regexp.MustCompile(`txn +0 +20 `).MatchString(out) {
		t.Errorf("got %s", out)
	}
}

func TestPerfProducerMatchesJava(t *testing.T) {
	t.Parallel()
	for _, name := range []string{"keysJVM", "keysKGO"} {
		createTopic(t, admin.NewTopic{Name: name, Partitions: 7})
	}
	perfProducer.same(t, "--topic keys{} --num-records 500 --warmup-records 100 --throughput -1 --payload-monotonic "+
		"--key-distribution range --record-key-range 300 --reporting-interval 600000",
		func(text string) string {
			return masking(`\d+ ms \d`)(masking(`\d+\.\d{2} `)(masking(`\d+\.\d{6} `)(text)))
		})
	placed := func(topic string) string {
		var lines strings.Builder
		for _, record := range kafkatest.ReadLog(t, cluster.Addresses, topic) {
			fmt.Fprintf(&lines, "%s=%s in %d at %d\n", record.Key, record.Value, record.Partition, record.Offset)
		}
		return sortedLines(lines.String())
	}
	got := placed("keysKGO")
	want := placed("keysJVM")
	if got != want || got == "" {
		t.Errorf("kgo stores %.200q, and Java %.200q", got, want)
	}
}

func TestLostRepliesAndOversizedBatchesOnRealBrokers(t *testing.T) {
	t.Parallel()
	createTopic(t, admin.NewTopic{Name: "faults", Partitions: 3, ReplicationFactor: 3,
		Configs: map[string]string{"max.message.bytes": "5000"}})
	proxy := kafkatest.NewProxy(t, cluster.Addresses)
	config := produce.DefaultConfig()
	config.Client = kafkatest.Config(proxy.Addresses)
	config.BufferMemory = 1 << 17
	p := newProducer(t, config)
	ctx := kafkatest.Context(t)
	history := kafkatest.NewHistory()
	for i := range 20_000 {
		size := 50
		switch i {
		case 2000: // The batches have found their size. An oversized one that is in doubt could not be split.
			kafkatest.Must(t, p.Flush(ctx))
			for _, do := range []func(*kafkatest.Exchange){
				kafkatest.LoseReply, (*kafkatest.Exchange).CutInside, kafkatest.LoseReply,
			} {
				proxy.Inject(kafkatest.Fault{Key: kmsg.Produce, After: 10, Times: 2, Do: do})
			}
		case 19_000:
			size = 6000
		}
		history.Send(ctx, p, produce.Record{Topic: "faults", Value: make([]byte, size)})
	}
	kafkatest.Must(t, p.Close(ctx))
	kafkatest.Must(t, history.Check(kafkatest.Log(t, cluster.Addresses, "faults")))
	if acknowledged := len(history.Results(produce.Acknowledged)); acknowledged != 19_999 || p.Stats().SplitBatches == 0 {
		t.Errorf("%d acknowledged, with %+v", acknowledged, p.Stats())
	}
}
