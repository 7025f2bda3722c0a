package rollout_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/kgo-cli/kgo/internal/ops/rollout"
	"github.com/kgo-cli/kgo/internal/testkit/kafkatest"
	"github.com/kgo-cli/kgo/pkg/admin"
)

func throttledReplicas(stage *kafkatest.Stage) (leaders, followers string) {
	stage.With(func(scene *kafkatest.Scene) {
		configs := scene.Configs[admin.Resource{Type: admin.TopicResource, Name: "t"}]
		leaders = configs["leader.replication.throttled.replicas"]
		followers = configs["follower.replication.throttled.replicas"]
	})
	return leaders, followers
}

func TestThrottlesAreSetAsKafkaDoesAndOnlyOursAreCleared(t *testing.T) {
	stage, a, status := staged(t, 2, []int32{1}, []int32{2})
	foreign := admin.Resource{Type: admin.BrokerResource, Name: "3"}
	stage.With(func(scene *kafkatest.Scene) {
		scene.Configs[foreign] = map[string]string{"leader.replication.throttled.rate": "7"}
	})
	remaining := func() (resources int) {
		stage.With(func(scene *kafkatest.Scene) { resources = len(scene.Configs) })
		return resources
	}
	throttles := rollout.Throttles{InterBroker: 1000, LogDir: -1}
	whole, err := throttles.Set(t.Context(), a, status)
	leaders, followers := throttledReplicas(stage)
	if err != nil || whole != nil || leaders != "0:1,1:1" || followers != "0:2,1:2" || remaining() != 4 {
		t.Errorf("%q, %q, %v, %v, on %d resources", leaders, followers, whole, err, remaining())
	}
	kafkatest.Must(t, throttles.Clear(t.Context(), a, status))
	if remaining() != 1 {
		t.Errorf("%d resources are left with throttles", remaining())
	}
	kafkatest.Must(t, rollout.ClearAll(t.Context(), a, status))
	if remaining() != 0 {
		t.Error("a throttle is left")
	}
}

func TestALargePlanCanBeThrottled(t *testing.T) {
	stage, a, status := staged(t, 3000, []int32{1, 2}, []int32{1, 3})
	throttles := rollout.Throttles{InterBroker: 1000, LogDir: -1}
	whole, err := throttles.Set(t.Context(), a, status)
	leaders, followers := throttledReplicas(stage)
	if err != nil || !slices.Equal(whole, []string{"t"}) || leaders != "*" || strings.Count(followers, ":3") != 3000 {
		t.Errorf("%.40q, %.40q, %v, %v", leaders, followers, whole, err)
	}

	for id := range int32(2999) {
		status.Replicas[partition(id)] = []int32{2, 1}
	}
	whole, err = throttles.Set(t.Context(), a, status)
	leaders, followers = throttledReplicas(stage)
	if err != nil || whole != nil || leaders != "2999:1,2999:2" || followers != "2999:3" {
		t.Errorf("with one move: %.40q, %.40q, %v, %v", leaders, followers, whole, err)
	}
}
