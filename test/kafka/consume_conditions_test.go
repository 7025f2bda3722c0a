//go:build kafka

package kafka_test

import (
	"errors"
	"io"
	"slices"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/segmentio/kafka-go"
	franz "github.com/twmb/franz-go/pkg/kgo"

	"github.com/kgo-cli/kgo/internal/testkit/kafkatest"
	"github.com/kgo-cli/kgo/pkg/admin"
	"github.com/kgo-cli/kgo/pkg/assign"
	"github.com/kgo-cli/kgo/pkg/client"
	"github.com/kgo-cli/kgo/pkg/consume"
)

func subscriber(t *testing.T, config consume.Config, topic string) *consume.Consumer {
	t.Helper()
	c, err := consume.New(config)
	kafkatest.Must(t, err)
	ctx := kafkatest.Context(t)
	t.Cleanup(func() { _ = c.Close(ctx) })
	kafkatest.Must(t, c.Subscribe(topic))
	return c
}

func pollOffsets(t *testing.T, c *consume.Consumer, count int) (offsets []int64, err error) {
	for ctx := kafkatest.Context(t); len(offsets) < count && err == nil; {
		var records []consume.Record
		records, err = c.PollAtMost(ctx, count-len(offsets))
		for _, record := range records {
			offsets = append(offsets, record.Offset)
		}
	}
	return offsets, err
}

// readWhileHeldBack reads a topic to its end, and calls lift once the consumer has been throttled for a while.
func readWhileHeldBack(t *testing.T, config consume.Config, topic string, want int, lift func()) {
	t.Helper()
	config.Until = consume.End()
	c := subscriber(t, config, topic)
	read := make(chan []int64, 1)
	go func() {
		offsets, err := pollOffsets(t, c, want+1)
		if !errors.Is(err, io.EOF) {
			t.Error(err)
		}
		read <- offsets
	}()
	sightings := 0
	kafkatest.Eventually(t, "the consumer is held back", func() bool {
		if c.Status().Throttled {
			sightings++
		}
		return sightings == 20 || len(read) > 0
	})
	lift()
	if offsets := <-read; len(offsets) != want || sightings == 0 {
		t.Errorf("got %d of %d records, and was seen held back %d times", len(offsets), want, sightings)
	}
	kafkatest.Must(t, c.Close(t.Context()))
}

func TestAThrottledRemoteStoreIsReadWhole(t *testing.T) {
	t.Parallel()
	topic := tieredTopic(t, 1, 5000)
	group := unique("tiered")
	readWhileHeldBack(t, memberConfig(group), topic, 5000, throttleRemoteStore(t, 200_000))
	groups.kgo(t, "--describe --assert lag==0 --group "+group).output()
}

func TestAFetchQuotaOnlySlowsARead(t *testing.T) {
	t.Parallel()
	topic := uniqueTopic(t, admin.NewTopic{Name: "quota", Partitions: 1, ReplicationFactor: 1})
	kafkatest.Fill(t, cluster.Addresses, topic, 1, 30_000, franz.ProducerBatchMaxBytes(8<<10))
	config := memberConfig("")
	config.Client.ClientID = unique("quota")
	config.Client.RequestTimeout = time.Second
	config.PartitionFetchBytes = 16 << 10
	lift := setQuota(t, "client-id", config.Client.ClientID, map[string]float64{"consumer_byte_rate": 10_000})
	readWhileHeldBack(t, config, topic, 30_000, lift)
}

func TestARequestQuotaCostsNoMembership(t *testing.T) {
	t.Parallel()
	topic := uniqueTopic(t, admin.NewTopic{Name: "requests", Partitions: 2, ReplicationFactor: 1})
	kafkatest.Fill(t, cluster.Addresses, topic, 2, 100)
	config := memberConfig(unique("requests"))
	config.Client.ClientID = unique("requests")
	config.Client.RequestTimeout = 900 * time.Millisecond // A broker holds such a client back for up to a second.
	config.OnWarning = func(err error) { t.Error(err) }
	lift := setQuota(t, "client-id", config.Client.ClientID, map[string]float64{"request_percentage": 0.001})
	readWhileHeldBack(t, config, topic, 200, lift)
}

func TestAKilledMembersPartitionsAreWaitedFor(t *testing.T) {
	t.Parallel()
	needs(t, "4")
	if testing.Short() {
		t.Skip("waits 45 s for the killed member's session to end")
	}
	topic := uniqueTopic(t, admin.NewTopic{Name: "killed", Partitions: 4, ReplicationFactor: 1})
	line := "--from-beginning --command-property group.protocol=consumer --topic " + topic + " --group " + topic
	killed := consumer.kgo(t, line)
	killed.start()
	kafkatest.Eventually(t, "the member has all partitions", func() bool {
		group := kafkatest.Admin(t, cluster.Addresses).DescribeGroups(t.Context(), topic)[0]
		return len(group.Members) == 1 && len(group.Members[0].Assignment) == 4
	})
	killed.signal(syscall.SIGKILL)
	kafkatest.Fill(t, cluster.Addresses, topic, 4, 10_000)
	if read := strings.Count(consumer.kgo(t, line+" --until-end").output(), "\n"); read != 40_000 {
		t.Errorf("%d records were read", read)
	}
}

func TestARealTopicThatIsMadeAgainIsReadFromItsStart(t *testing.T) {
	t.Parallel()
	needs(t, "3.1")
	spec := admin.NewTopic{Name: "again", Partitions: 1, ReplicationFactor: 1}
	spec.Name = uniqueTopic(t, spec)
	kafkatest.Fill(t, cluster.Addresses, spec.Name, 1, 2)
	config := memberConfig("")
	config.CreateTopics = false
	var warnings []error
	config.OnWarning = func(err error) { warnings = append(warnings, err) }
	c := subscriber(t, config, spec.Name)
	_, err := pollOffsets(t, c, 2)
	kafkatest.Must(t, err)

	a := kafkatest.Admin(t, cluster.Addresses)
	kafkatest.Must(t, a.DeleteTopics(t.Context(), spec.Name).Err())
	createTopic(t, spec)
	kafkatest.Fill(t, cluster.Addresses, spec.Name, 1, 3)
	offsets, err := pollOffsets(t, c, 3)
	if !slices.Equal(offsets, []int64{0, 1, 2}) || !errors.Is(errors.Join(warnings...), consume.ErrTopicRecreated) {
		t.Error(offsets, err, warnings)
	}
}

func TestARackIsServedByItsFollower(t *testing.T) {
	t.Parallel()
	topic := uniqueTopic(t, admin.NewTopic{Name: "follower", Replicas: assign.Replicas{0: {1, 2}}})
	kafkatest.Fill(t, cluster.Addresses, topic, 1, 100)
	config := memberConfig("")
	config.Rack = "b"
	config.Until = consume.End()
	var atFollower atomic.Bool
	config.Client.Hooks.OnRequest = func(event client.RequestEvent) {
		if event.API == "Fetch" && event.Address == cluster.Addresses[1] {
			atFollower.Store(true)
		}
	}
	kafkatest.Eventually(t, "the follower serves", func() bool {
		offsets, err := pollOffsets(t, subscriber(t, config, topic), 101)
		if len(offsets) != 100 || !errors.Is(err, io.EOF) {
			t.Fatal(len(offsets), err)
		}
		return atFollower.Load()
	})
}

func TestAUserWhoSeesNoTopicHasNotReadThemAll(t *testing.T) {
	t.Parallel()
	config := memberConfig("")
	config.Client = newRestrictedUser(t).config
	config.Until = consume.End()
	c := subscriber(t, config, "any")
	kafkatest.Must(t, c.SubscribeMatching(func(string) bool { return true }))
	if _, err := pollOffsets(t, c, 1); !errors.Is(err, kafka.TopicAuthorizationFailed) {
		t.Error(err)
	}
}
