package admin_test

import (
	"errors"
	"maps"
	"strings"
	"testing"
	"time"

	"github.com/segmentio/kafka-go"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/kgo-cli/kgo/internal/testkit/kafkatest"
	"github.com/kgo-cli/kgo/pkg/admin"
	"github.com/kgo-cli/kgo/pkg/client"
)

// overQuota refuses that many deletions, and tells the client to wait.
func overQuota(times int, waitMillis int32) kafkatest.Fault {
	return kafkatest.Fault{Key: kmsg.DeleteTopics, Times: times, Do: func(e *kafkatest.Exchange) {
		e.Reply(&kmsg.DeleteTopicsResponse{
			Version: e.Request.GetVersion(), ThrottleMillis: waitMillis,
			Topics: []kmsg.DeleteTopicsResponseTopic{{Topic: new("t"), ErrorCode: int16(kafka.ThrottlingQuotaExceeded)}},
		})
	}}
}

func TestTheMutationQuotaIsWaitedOutOrNamed(t *testing.T) {
	a, proxy := behindProxy(t)
	kafkatest.Must(t, a.CreateTopics(t.Context(), admin.NewTopic{Name: "t"}).Err())
	proxy.Inject(overQuota(1, int32(time.Hour.Milliseconds())))
	err := a.DeleteTopics(t.Context(), "t").Err()
	if !errors.Is(err, kafka.ThrottlingQuotaExceeded) || !strings.Contains(err.Error(), "controller_mutation_rate") {
		t.Errorf("with an hour to wait: %v", err)
	}
	proxy.Inject(overQuota(3, 5))
	kafkatest.Must(t, kafkatest.Admin(t, proxy.Addresses).DeleteTopics(t.Context(), "t").Err())
}

func TestAServiceWithoutDescribeConfigsCostsOnlyTheSettings(t *testing.T) {
	a, proxy := behindProxy(t)
	proxy.Inject(kafkatest.Without(kmsg.DescribeConfigs))
	kafkatest.Must(t, a.CreateTopics(t.Context(), admin.NewTopic{Name: "t", Partitions: 2}).Err())
	topic := a.DescribeTopics(t.Context(), admin.TopicQuery{Names: []string{"t"}})[0]
	if topic.Err != nil || len(topic.Partitions) != 2 || !errors.Is(topic.ConfigsErr, kafka.UnsupportedVersion) {
		t.Errorf("%+v", topic)
	}
	kafkatest.Must(t, a.DryRun().DeleteTopics(t.Context(), "t").Err())
}

func TestADryRunForeseesElections(t *testing.T) {
	stage := kafkatest.NewStage(t)
	stage.With(func(scene *kafkatest.Scene) {
		scene.Down = []int32{3}
		scene.Add("t", 0, 1, 2)
		scene.Add("t", 1, 1, 2).Leader = 2
		scene.Add("t", 2, 3, 2).Leader = 2
		scene.Add("t", 3, 3).Leader = client.NoLeader
	})
	a := kafkatest.Admin(t, stage.Addresses).DryRun()
	for kind, want := range map[admin.Election]map[int32]kafka.Error{
		admin.PreferredElection: {1: 0, 2: kafka.PreferredLeaderNotAvailable, 3: kafka.PreferredLeaderNotAvailable},
		admin.UncleanElection:   {3: kafka.EligibleLeadersNotAvailable},
	} {
		results, err := a.ElectAllLeaders(t.Context(), kind)
		got := map[int32]kafka.Error{}
		for _, result := range results {
			got[result.Partition], _ = errors.AsType[kafka.Error](result.Err)
		}
		if err != nil || !maps.Equal(got, want) {
			t.Errorf("election %d: %v, %v", kind, got, err)
		}
	}
}
