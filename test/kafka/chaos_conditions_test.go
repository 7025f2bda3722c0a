//go:build kafka

package kafka_test

import (
	"slices"
	"sync/atomic"

	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/kgo-cli/kgo/internal/testkit/kafkatest"
	"github.com/kgo-cli/kgo/internal/testkit/realkafka"
	"github.com/kgo-cli/kgo/pkg/admin"
	"github.com/kgo-cli/kgo/pkg/client"
	"github.com/kgo-cli/kgo/pkg/consume"
	"github.com/kgo-cli/kgo/pkg/produce"
)

// condition is a state of a production cluster. It returns once there is evidence of that state, which lift ends.
type condition func() (lift func())

func unchanged() (lift func()) { return func() {} }

// signIn makes a user who may read and write the run's topics, and may not create, configure or see anything else.
func (c *chaos) signIn() {
	c.user = newRestrictedUser(c.T)
	c.user.allow("group", "*", "Read")
}

func (c *chaos) conditions() []condition {
	bytesPerBroker := recordsPerSecond() * chaosRecordBytes / realkafka.Brokers
	return []condition{
		c.remoteStore("throttled", func() func() { return throttleRemoteStore(c.T, 10_000) }),
		c.remoteStore("slow", func() func() { return slowRemoteStore(c.T) }),
		c.quota("producer_byte_rate", bytesPerBroker/2, &c.throttles.produce),
		c.quota("consumer_byte_rate", bytesPerBroker, &c.throttles.fetch),
		c.quota("request_percentage", 0.5, &c.throttles.other),
		c.topicMadeAgain(),
	}
}

// throttleCounts counts the responses that had a throttle time. Only a request quota gives one to other requests.
type throttleCounts struct{ produce, fetch, other atomic.Int64 }

func (t *throttleCounts) add(event client.ThrottleEvent) {
	switch event.API {
	case kmsg.Produce.Name():
		t.produce.Add(1)
	case kmsg.Fetch.Name():
		t.fetch.Add(1)
	default:
		t.other.Add(1)
	}
}

func (c *chaos) quota(key string, limit float64, throttled *atomic.Int64) condition {
	if limit > 1 {
		limit = float64(int64(limit)) // Brokers take whole bytes.
	}
	return func() func() {
		c.Log(key, limit)
		before := throttled.Load()
		lift := setQuota(c.T, "user", c.user.name, map[string]float64{key: limit})
		kafkatest.Eventually(c, key+" throttles a client", func() bool { return throttled.Load() > before })
		return lift
	}
}

func (c *chaos) remoteStore(state string, hinder condition) condition {
	return func() func() {
		c.Log("the remote store is", state)
		awaitRemote(c.T, 1, client.TopicPartition{Topic: chaosTopic})
		lift := hinder()
		peer := kafkatest.Peer(c, cluster.Addresses)
		defer peer.Close()
		kafkatest.Eventually(c, "a fetch from the remote store is empty", func() bool {
			partition := fetchFromStart(c.T, peer, chaosTopic).Topics[0].Partitions[0]
			return partition.ErrorCode == 0 && len(partition.RecordBatches) == 0
		})
		return lift
	}
}

// topicMadeAgain keeps one producer and one consumer through all the lives of a topic. Each life outgrows the last
// before the consumer polls again, so that its old position is a valid offset.
func (c *chaos) topicMadeAgain() condition {
	const growth = 500
	topic := c.createTopic("chaos-again", 1, nil)
	a := kafkatest.Admin(c, cluster.Addresses)
	s := &sender{Producer: newProducer(c.T, c.producerConfig()), t: c.T, topic: topic.Name}
	reader := assignedTo(c.T, topic.Name, c.memberConfig("", "b"))
	records := growth
	s.History = kafkatest.NewHistory()
	s.settle(records, nil)
	c.wantWholeLog(reader, topic.Name)

	return func() func() {
		c.Log("a topic is made again")
		c.makeAgain(a, topic)
		s.History = kafkatest.NewHistory()
		s.settle(1, nil) // It may be refused, since the broker has lost what came before.
		first := len(s.Results(produce.Acknowledged))
		records += growth
		s.send(records, nil)
		return func() {
			s.settle(1, nil)
			s.want(first + records + 1)
			c.wantWholeLog(reader, topic.Name)
		}
	}
}

func (c *chaos) makeAgain(a *admin.Admin, topic admin.NewTopic) {
	kafkatest.Must(c, a.DeleteTopics(kafkatest.Context(c), topic.Name).Err())
	kafkatest.Eventually(c, "the name is free", func() bool { return a.CreateTopics(c.Context(), topic).Err() == nil })
	awaitTopic(c.T, topic.Name, func(p admin.Partition) bool { return len(p.ISR) == len(p.Replicas) })
}

// wantWholeLog fails unless the consumer's next records are all that the topic has.
func (c *chaos) wantWholeLog(reader *consume.Consumer, topic string) {
	var want, got []string
	for record := range kafkatest.Log(c, cluster.Addresses, topic) {
		want = append(want, string(record.Value))
	}
	for ctx := kafkatest.Context(c); len(got) < len(want); {
		records, err := reader.Poll(ctx)
		if err != nil {
			c.Fatalf("after %d of the %d records of %s: %v", len(got), len(want), topic, err)
		}
		for _, record := range records {
			got = append(got, string(record.Value))
		}
	}
	if !slices.Equal(got, want) {
		c.Errorf("%s has %d records from %s on, and %d came from %s on", topic, len(want), want[0], len(got), got[0])
	}
}
