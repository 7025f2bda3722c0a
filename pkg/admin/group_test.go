package admin_test

import (
	"errors"
	"fmt"
	"testing"

	"github.com/segmentio/kafka-go"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/kgo-cli/kgo/internal/testkit/kafkatest"
	"github.com/kgo-cli/kgo/pkg/admin"
)

// withGroups has a topic of five records, of which the groups classic, modern and idle have read 1, 2 and 3.
func withGroups(t *testing.T) (*admin.Admin, *kafkatest.Proxy) {
	t.Helper()
	addresses := kafkatest.Sandbox(t).Addresses()
	kafkatest.CreateTopic(t, addresses, admin.NewTopic{Name: "t"})
	producer := kafkatest.Peer(t, addresses)
	for range 5 {
		kafkatest.Must(t, producer.ProduceSync(t.Context(), kafkatest.Record("t", "v")).FirstErr())
	}
	kafkatest.JoinAndCommit(t, addresses, "classic", "t", false, 1)
	kafkatest.JoinAndCommit(t, addresses, "modern", "t", true, 2)
	kafkatest.JoinAndCommit(t, addresses, "idle", "t", false, 3).Close()
	proxy := kafkatest.NewProxy(t, addresses)
	return kafkatest.Admin(t, proxy.Addresses), proxy
}

func TestProgressOfEveryKindOfGroup(t *testing.T) {
	a, _ := withGroups(t)
	groups := a.DescribeProgress(t.Context(), "modern", "missing", "idle", "classic")
	for i, want := range map[int]string{
		0: "{classic Stable Classic} 4 true", 1: "{idle Empty Classic} 2 false", 3: "{modern Stable Consumer} 3 true",
	} {
		kafkatest.Must(t, groups[i].Err)
		lag, _ := groups[i].Partitions[0].Lag()
		if got := fmt.Sprint(groups[i].GroupListing, lag, groups[i].Partitions[0].Owner != nil); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
	if !errors.Is(groups[2].Err, kafka.GroupIdNotFound) {
		t.Errorf("%+v", groups[2])
	}
}

func TestListGroups(t *testing.T) {
	a, proxy := withGroups(t)
	groups, err := a.ListGroups(t.Context(), admin.GroupFilter{
		States: []admin.GroupState{admin.GroupStable}, Types: []admin.GroupType{admin.ClassicGroup},
	})
	if fmt.Sprint(groups, err) != "[{classic Stable Classic}] <nil>" {
		t.Errorf("%v, %v", groups, err)
	}
	proxy.Inject(kafkatest.Fault{Key: kmsg.ListGroups, Times: 1, Do: kafkatest.Edit(func(reply *kmsg.ListGroupsResponse) {
		reply.ErrorCode = int16(kafka.ClusterAuthorizationFailed)
	})})
	if _, err := a.ListGroups(t.Context(), admin.GroupFilter{}); !errors.Is(err, kafka.ClusterAuthorizationFailed) {
		t.Errorf("one broker's failure gave %v", err)
	}
}

func TestAFailedOffsetFetchIsNotAMissingCommit(t *testing.T) {
	a, proxy := withGroups(t)
	for _, code := range []kafka.Error{kafka.GroupLoadInProgress, kafka.TopicAuthorizationFailed} {
		fail := kafkatest.Edit(func(reply *kmsg.OffsetFetchResponse) {
			partition := &reply.Groups[0].Topics[0].Partitions[0]
			partition.Offset = -1
			partition.ErrorCode = int16(code)
		})
		proxy.Inject(kafkatest.Fault{Key: kmsg.OffsetFetch, Times: 1, Do: fail})
	}
	if group := a.DescribeProgress(t.Context(), "idle")[0]; !errors.Is(group.Err, kafka.TopicAuthorizationFailed) {
		t.Errorf("%+v", group)
	}
}

func TestAPartitionWithoutALeaderHasNoLag(t *testing.T) {
	a, proxy := withGroups(t)
	proxy.Inject(kafkatest.Fault{Key: kmsg.Metadata, Do: kafkatest.Edit(func(reply *kmsg.MetadataResponse) {
		for _, topic := range reply.Topics {
			topic.Partitions[0].Leader = -1
		}
	})})
	partition := a.DescribeProgress(t.Context(), "idle")[0].Partitions[0]
	_, known := partition.Lag()
	if known || partition.Committed.Offset != 3 || !errors.Is(partition.Err, kafka.LeaderNotAvailable) {
		t.Errorf("%+v", partition)
	}
}
