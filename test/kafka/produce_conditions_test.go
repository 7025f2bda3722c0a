//go:build kafka

package kafka_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/segmentio/kafka-go"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/kgo-cli/kgo/internal/testkit/kafkatest"
	"github.com/kgo-cli/kgo/pkg/admin"
	"github.com/kgo-cli/kgo/pkg/client"
	"github.com/kgo-cli/kgo/pkg/produce"
)

// Without idempotence, a request that is given up while the broker has muted the connection is stored twice.
func TestAProduceQuotaCausesNoDuplicates(t *testing.T) {
	t.Parallel()
	topic := uniqueTopic(t, admin.NewTopic{Name: "quota", Partitions: 1, ReplicationFactor: 1})
	config := produce.DefaultConfig(cluster.Addresses...)
	config.Client.ClientID = unique("quota")
	config.Client.RequestTimeout = 2 * time.Second
	config.Acks = produce.AcksLeader
	config.BatchSize = 300_000
	setQuota(t, "client-id", config.Client.ClientID, map[string]float64{"producer_byte_rate": 100_000})

	p, ctx, history := newProducer(t, config), kafkatest.Context(t), kafkatest.NewHistory()
	for range 1800 {
		history.Send(ctx, p, produce.Record{Topic: topic, Value: make([]byte, 1000)})
	}
	kafkatest.Must(t, p.Close(ctx))
	kafkatest.Must(t, history.Check(kafkatest.Log(t, cluster.Addresses, topic)))
	if stats := p.Stats(); stats.AcknowledgedRecords != 1800 || stats.Throttled < config.Client.RequestTimeout {
		t.Errorf("%+v", stats)
	}
}

func TestAKeylessRecordFailsAloneOnACompactedTopic(t *testing.T) {
	t.Parallel()
	needs(t, "2.5") // Before it, a broker names only the first invalid record, and not always its index.
	for _, acks := range []produce.Acks{produce.AcksAll, produce.AcksLeader} {
		topic := uniqueTopic(t, admin.NewTopic{
			Name: "keyless", Partitions: 1, Configs: map[string]string{"cleanup.policy": "compact"},
		})
		for _, codec := range []kafka.Compression{0, kafka.Lz4} {
			config := produce.DefaultConfig(cluster.Addresses...)
			config.Acks = acks
			config.Compression = codec
			config.BatchSize = 1000
			p, ctx, history := newProducer(t, config), kafkatest.Context(t), kafkatest.NewHistory()
			for i := range 505 {
				record := produce.Record{Topic: topic, Key: fmt.Append(nil, codec, i)}
				if i%101 == 50 {
					record.Key = nil
				}
				history.Send(ctx, p, record)
			}
			kafkatest.Must(t, p.Close(ctx))
			kafkatest.Must(t, history.Check(kafkatest.Log(t, cluster.Addresses, topic)))
			failed := history.Results(produce.NotWritten)
			if p.Stats().AcknowledgedRecords != 500 || len(failed) != 5 || failed[0].Tag != 50 ||
				!strings.Contains(failed[0].Err.Error(), "without key") {
				t.Errorf("acks=%v, %v: %d failed, with %+v", acks, codec, len(failed), p.Stats())
			}
		}
	}
}

func TestAProducerFollowsATopicThatIsMadeAgain(t *testing.T) {
	t.Parallel()
	needs(t, "2.8") // Without topic ids, the new topic looks like one that has lost records, and the producer says so.
	topic := admin.NewTopic{Name: "remade", Partitions: 3, ReplicationFactor: 3}
	topic.Name = uniqueTopic(t, topic)
	config := produce.DefaultConfig(cluster.Addresses...)
	config.Partitioner = produce.RoundRobin()
	p, ctx := newProducer(t, config), kafkatest.Context(t)
	for round := range 2 {
		if round > 0 {
			a := kafkatest.Admin(t, cluster.Addresses)
			kafkatest.Must(t, a.DeleteTopics(ctx, topic.Name).Err())
			kafkatest.Eventually(t, "the name is free", func() bool { return a.CreateTopics(ctx, topic).Err() == nil })
			awaitTopic(t, topic.Name, func(p admin.Partition) bool { return p.Leader >= 0 })
		}
		history := kafkatest.NewHistory()
		for range 300 {
			history.Send(ctx, p, produce.Record{Topic: topic.Name})
		}
		kafkatest.Must(t, p.Flush(ctx))
		kafkatest.Must(t, history.Check(kafkatest.Log(t, cluster.Addresses, topic.Name)))
		if acknowledged := len(history.Results(produce.Acknowledged)); acknowledged != 300 {
			t.Fatalf("round %d: %d are acknowledged, with %+v", round, acknowledged, p.Stats())
		}
	}
}

// The first EndTxn of a commit is held up until the next transaction has records. It must not commit those.
func TestALateEndTxnCommitsNothingElse(t *testing.T) {
	t.Parallel()
	for _, version := range []int{1, 2} {
		t.Run(fmt.Sprint("version ", version), func(t *testing.T) {
			t.Parallel()
			proxy := kafkatest.NewProxy(t, cluster.Addresses)
			if version == 1 {
				proxy.Offer(kafkatest.Versions{kmsg.EndTxn: 4})
			} else {
				needs(t, "4.0")
			}
			topic := uniqueTopic(t, admin.NewTopic{Name: "late", Partitions: 1})
			var requests sync.Map
			config := produce.DefaultConfig()
			config.Client = kafkatest.Config(proxy.Addresses)
			config.Client.RequestTimeout = 3 * time.Second
			config.Client.Hooks.OnRequest = func(e client.RequestEvent) { requests.Store(e.API, e.Version) }
			config.TransactionalID = topic
			p, ctx := newProducer(t, config), kafkatest.Context(t)
			write := func(value string) {
				kafkatest.Must(t, p.Begin(ctx))
				_, err := p.SendSync(ctx, produce.Record{Topic: topic, Value: []byte(value)})
				kafkatest.Must(t, err)
			}

			impatient, giveUp := context.WithCancel(ctx)
			arrive, arrived := make(chan struct{}), make(chan struct{})
			proxy.Inject(kafkatest.Fault{Key: kmsg.EndTxn, Times: 1, Do: func(e *kafkatest.Exchange) {
				giveUp()
				e.Await(arrive)
				e.Forward()
				close(arrived)
			}})
			write("committed")
			if err := p.Commit(impatient); !errors.Is(err, produce.ErrCommitAgain) {
				t.Fatalf("the first commit: %v", err)
			}
			if err := p.Abort(ctx); !errors.Is(err, produce.ErrCommitAgain) {
				t.Fatalf("an abort after it: %v", err)
			}
			kafkatest.Must(t, p.Commit(ctx))
			write("aborted")
			close(arrive)
			<-arrived
			kafkatest.Must(t, p.Abort(ctx))
			write("last")
			kafkatest.Must(t, p.Commit(ctx))

			log := kafkatest.ReadLog(t, cluster.Addresses, topic)
			_, added := requests.Load("AddPartitionsToTxn")
			if len(log) != 2 || string(log[1].Value) != "last" || added != (version == 1) {
				t.Errorf("%d records are committed; AddPartitionsToTxn was sent: %v", len(log), added)
			}
		})
	}
}
