package client_test

import (
	"fmt"
	"slices"
	"sync"
	"testing"

	"github.com/segmentio/kafka-go"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/kgo-cli/kgo/internal/testkit/kafkatest"
	"github.com/kgo-cli/kgo/pkg/admin"
	"github.com/kgo-cli/kgo/pkg/client"
)

func kafkaGo(t *testing.T, addresses []string) *kafka.Client {
	return &kafka.Client{Addr: client.AnyBroker(), Transport: kafkatest.Client(t, kafkatest.Config(addresses[:1]))}
}

func produceOne(t *testing.T, k *kafka.Client, partition int) error {
	reply, err := k.Produce(t.Context(), &kafka.ProduceRequest{
		Topic: "t", Partition: partition, RequiredAcks: kafka.RequireAll,
		Records: kafka.NewRecordReader(kafka.Record{Value: kafka.NewBytes([]byte("v"))}),
	})
	kafkatest.Must(t, err)
	return reply.Error
}

func TestKafkaGoReachesEachLeader(t *testing.T) {
	cluster := kafkatest.Sandbox(t)
	kafkatest.CreateTopic(t, cluster.Addresses(), admin.NewTopic{Name: "t", Partitions: 6, ReplicationFactor: 3})
	k := kafkaGo(t, cluster.Addresses())
	var ends []kafka.OffsetRequest
	for partition := range 6 {
		kafkatest.Must(t, produceOne(t, k, partition))
		fetched, err := k.Fetch(t.Context(), &kafka.FetchRequest{Topic: "t", Partition: partition, MaxBytes: 1000})
		if err != nil || fetched.Error != nil || fetched.HighWatermark != 1 {
			t.Errorf("partition %d: %+v, %v", partition, fetched, err)
		}
		ends = append(ends, kafka.LastOffsetOf(partition))
	}
	listed, err := k.ListOffsets(t.Context(), &kafka.ListOffsetsRequest{
		Topics: map[string][]kafka.OffsetRequest{"t": ends},
	})
	kafkatest.Must(t, err)
	wrong := func(p kafka.PartitionOffsets) bool { return p.Error != nil || p.LastOffset != 1 }
	if len(listed.Topics["t"]) != 6 || slices.ContainsFunc(listed.Topics["t"], wrong) {
		t.Errorf("got %+v", listed.Topics)
	}

	kafkatest.Must(t, cluster.Fake.MoveTopicPartition("t", 0, cluster.Fake.LeaderFor("t", 1)))
	if produceOne(t, k, 0) == nil {
		t.Error("the old leader took a record")
	}
	kafkatest.Must(t, produceOne(t, k, 0))
}

func TestKafkaGoReachesEachCoordinator(t *testing.T) {
	addresses := kafkatest.Sandbox(t).Addresses()
	kafkatest.CreateTopic(t, addresses, admin.NewTopic{Name: "t", Partitions: 1, ReplicationFactor: 1})
	k := kafkaGo(t, addresses)
	var groups []string
	for i := range 9 {
		groups = append(groups, fmt.Sprint("g", i))
		committed, err := k.OffsetCommit(t.Context(), &kafka.OffsetCommitRequest{
			GroupID: groups[i], GenerationID: -1, Topics: map[string][]kafka.OffsetCommit{"t": {{}}},
		})
		kafkatest.Must(t, err)
		kafkatest.Must(t, committed.Topics["t"][0].Error)
	}

	listed, err := k.ListGroups(t.Context(), &kafka.ListGroupsRequest{})
	if err != nil || len(listed.Groups) != 9 {
		t.Errorf("listed %+v, %v", listed, err)
	}
	described, err := k.DescribeGroups(t.Context(), &kafka.DescribeGroupsRequest{GroupIDs: groups})
	kafkatest.Must(t, err)
	deleted, err := k.DeleteGroups(t.Context(), &kafka.DeleteGroupsRequest{GroupIDs: groups})
	kafkatest.Must(t, err)
	for i, group := range groups {
		if found := described.Groups[i]; found.GroupID != group || found.Error != nil {
			t.Errorf("%s: described %+v", group, found)
		}
		if err, answered := deleted.Errors[group]; !answered || err != nil {
			t.Errorf("%s: deleted %v, %v", group, answered, err)
		}
	}
}

func TestKafkaGoAsksEachBrokerForItsOwnConfigs(t *testing.T) {
	proxy := proxyByID(t)
	var reached sync.Map
	proxy.Inject(kafkatest.Fault{Key: kmsg.DescribeConfigs, Do: func(e *kafkatest.Exchange) {
		request := e.Request.(*kmsg.DescribeConfigsRequest)
		for _, resource := range request.Resources {
			reached.Store(resource.ResourceName, e.Address())
		}
		if !request.IncludeSynonyms {
			t.Error("a part of the request lost IncludeSynonyms")
		}
		e.Pass()
	}})
	request := &kafka.DescribeConfigsRequest{IncludeSynonyms: true}
	for _, name := range []string{"1", "2", "3", ""} {
		request.Resources = append(request.Resources,
			kafka.DescribeConfigRequestResource{ResourceType: kafka.ResourceTypeBroker, ResourceName: name})
	}
	reply, err := kafkaGo(t, proxy.Addresses).DescribeConfigs(t.Context(), request)
	if err != nil || len(reply.Resources) != 4 {
		t.Fatalf("%+v, %v", reply, err)
	}
	for i, want := range proxy.Addresses {
		if got, _ := reached.Load(fmt.Sprint(i + 1)); got != want {
			t.Errorf("the configs of broker %d were asked of %v, not %s", i+1, got, want)
		}
	}
}
