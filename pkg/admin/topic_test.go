package admin_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/segmentio/kafka-go"
	"github.com/twmb/franz-go/pkg/kmsg"
	"go.uber.org/goleak"

	"github.com/kgo-cli/kgo/internal/testkit/kafkatest"
	"github.com/kgo-cli/kgo/pkg/admin"
	"github.com/kgo-cli/kgo/pkg/assign"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func behindProxy(t *testing.T) (*admin.Admin, *kafkatest.Proxy) {
	t.Helper()
	proxy := kafkatest.NewProxy(t, kafkatest.Sandbox(t).Addresses())
	return kafkatest.Admin(t, proxy.Addresses), proxy
}

func TestEachTopicHasItsOwnOutcome(t *testing.T) {
	a, _ := behindProxy(t)
	bad := admin.NewTopic{Name: "bad", Replicas: assign.Replicas{0: {1, 1}}}
	created := a.CreateTopics(t.Context(), admin.NewTopic{Name: "good"}, bad)
	if !errors.Is(created[0].Err, kafka.InvalidReplicaAssignment) || created[1] != (admin.Result{Name: "good"}) {
		t.Errorf("created %+v", created)
	}
	topics := a.DescribeTopics(t.Context(), admin.TopicQuery{Names: []string{"good", "bad", "good"}})
	if len(topics) != 2 || !errors.Is(topics[0].Err, kafka.UnknownTopicOrPartition) || topics[1].Err != nil {
		t.Errorf("described %+v", topics)
	}
	grown := a.GrowTopics(t.Context(), admin.Growth{Partitions: 2}, "good", "bad")
	deleted := a.DeleteTopics(t.Context(), "good", "bad")
	for _, results := range []admin.Results{grown, deleted} {
		if !errors.Is(results[0].Err, kafka.UnknownTopicOrPartition) || results[1].Err != nil {
			t.Errorf("%+v", results)
		}
	}
}

func TestARefusedAssignmentNamesThePartition(t *testing.T) {
	a, proxy := behindProxy(t)
	proxy.Inject(kafkatest.Fault{Key: kmsg.CreateTopics, Do: kafkatest.Edit(func(reply *kmsg.CreateTopicsResponse) {
		reply.Topics[0].ErrorMessage = new("No such broker.")
	})})
	err := a.CreateTopics(t.Context(), admin.NewTopic{Name: "t", Replicas: assign.Replicas{0: {1}, 1: {9}}}).Err()
	if err == nil || !strings.Contains(err.Error(), "No such broker. (partition 1 lists broker 9") {
		t.Errorf("got %v", err)
	}
}

func TestCreateFollowsTheControllerAndWaitsForEveryBroker(t *testing.T) {
	a, proxy := behindProxy(t)
	proxy.Inject(kafkatest.Fault{Key: kmsg.CreateTopics, Times: 2, Do: func(e *kafkatest.Exchange) {
		e.Reply(&kmsg.CreateTopicsResponse{Version: e.Request.GetVersion(),
			Topics: []kmsg.CreateTopicsResponseTopic{{Topic: "t", ErrorCode: int16(kafka.NotController)}}})
	}})
	proxy.Inject(kafkatest.Fault{Key: kmsg.Metadata, Times: 6,
		When: func(request kmsg.Request) bool { return len(request.(*kmsg.MetadataRequest).Topics) > 0 },
		Do: kafkatest.Edit(func(reply *kmsg.MetadataResponse) {
			reply.Topics[0].ErrorCode = int16(kafka.UnknownTopicOrPartition)
		})})
	kafkatest.Must(t, a.CreateTopics(t.Context(), admin.NewTopic{Name: "t"}).Err())
}

func TestARefusalAfterALostReplySaysSo(t *testing.T) {
	a, proxy := behindProxy(t)
	for _, c := range []struct {
		key    kmsg.Key
		echo   kafka.Error
		change func() admin.Results
	}{
		{kmsg.CreateTopics, kafka.TopicAlreadyExists, func() admin.Results {
			return a.CreateTopics(t.Context(), admin.NewTopic{Name: "t", Partitions: 1})
		}},
		{kmsg.CreatePartitions, kafka.InvalidPartitionNumber, func() admin.Results {
			return a.GrowTopics(t.Context(), admin.Growth{Partitions: 2}, "t")
		}},
		{kmsg.DeleteTopics, kafka.UnknownTopicOrPartition, func() admin.Results { return a.DeleteTopics(t.Context(), "t") }},
	} {
		proxy.Inject(kafkatest.Fault{Key: c.key, Times: 1, Do: kafkatest.LoseReply})
		for _, lost := range []bool{true, false} {
			err := c.change().Err()
			if !errors.Is(err, c.echo) || strings.Contains(err.Error(), "may have made the change") != lost {
				t.Errorf("%s, with a lost reply %v: %v", c.key.Name(), lost, err)
			}
		}
	}
}

func TestDescriptionsAreTheSameAtAnyPageSize(t *testing.T) {
	a, proxy := behindProxy(t)
	var names []string
	for i := range int32(6) {
		names = append(names, fmt.Sprint("t", i))
		topic := admin.NewTopic{Name: names[i], Partitions: 1 + i%3*3, ReplicationFactor: 2}
		kafkatest.Must(t, a.CreateTopics(t.Context(), topic).Err())
	}
	layout := func(a *admin.Admin, pageSize int32) (lines []string) {
		for _, topic := range a.DescribeTopics(t.Context(), admin.TopicQuery{Names: names, PartitionsPerReply: pageSize}) {
			kafkatest.Must(t, topic.Err)
			for _, p := range topic.Partitions {
				lines = append(lines, fmt.Sprint(topic.TopicListing, p.PartitionMetadata))
			}
		}
		return lines
	}
	want := layout(a, 0)
	for pageSize := range int32(9) {
		if got := layout(a, pageSize); len(got) != 24 || !slices.Equal(got, want) {
			t.Errorf("pages of %d give %q", pageSize, got)
		}
	}
	proxy.Inject(kafkatest.Without(kmsg.DescribeTopicPartitions))
	if got := layout(kafkatest.Admin(t, proxy.Addresses), 0); !slices.Equal(got, want) {
		t.Errorf("an old broker gives %q", got)
	}
}

func TestAReassignmentIsNotUnderReplication(t *testing.T) {
	a, proxy := behindProxy(t)
	topic := admin.NewTopic{Name: "t", Replicas: assign.Replicas{0: {1, 2}, 1: {1, 2}}}
	kafkatest.Must(t, a.CreateTopics(t.Context(), topic).Err())
	shrink := kafkatest.Edit(func(reply *kmsg.DescribeTopicPartitionsResponse) {
		reply.Topics[0].Partitions[0].ISR = []int32{1}
		reply.Topics[0].Partitions[1].ISR = []int32{1}
	})
	move := kafkatest.Edit(func(reply *kmsg.ListPartitionReassignmentsResponse) {
		reply.Topics = []kmsg.ListPartitionReassignmentsResponseTopic{{
			Topic: "t", Partitions: []kmsg.ListPartitionReassignmentsResponseTopicPartition{
				{Partition: 0, AddingReplicas: []int32{2}, RemovingReplicas: []int32{1}},
			},
		}}
	})
	proxy.Inject(kafkatest.Fault{Key: kmsg.DescribeTopicPartitions, Do: shrink})
	proxy.Inject(kafkatest.Fault{Key: kmsg.ListPartitionReassignments, Do: move})
	partitions := a.DescribeTopics(t.Context(), admin.TopicQuery{Names: []string{"t"}})[0].Partitions
	if partitions[0].UnderReplicated() || partitions[0].ReplicationFactor() != 1 || !partitions[1].UnderReplicated() {
		t.Errorf("%+v", partitions)
	}
}
