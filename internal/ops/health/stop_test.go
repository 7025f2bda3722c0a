package health_test

import (
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/kgo-cli/kgo/internal/ops/health"
	"github.com/kgo-cli/kgo/internal/testkit/kafkatest"
	"github.com/kgo-cli/kgo/pkg/admin"
)

type (
	scene     = *kafkatest.Scene
	partition = *kafkatest.StagedPartition
)

// stagedCluster has a topic on all three brokers with min.insync.replicas=2, and three voters.
func stagedCluster(t *testing.T, change func(scene, partition)) (*kafkatest.Stage, *admin.Admin) {
	stage := kafkatest.NewStage(t)
	stage.With(func(scene *kafkatest.Scene) {
		scene.Voters = []int32{1, 2, 3}
		scene.Configs[admin.Resource{Type: admin.TopicResource, Name: "t"}] = map[string]string{"min.insync.replicas": "2"}
		change(scene, scene.Add("t", 0, 1, 2, 3))
	})
	return stage, kafkatest.Admin(t, stage.ByID[:1])
}

func TestCanStop(t *testing.T) {
	healthy := func(scene, partition) {}
	stop := func(nodes ...int32) health.Stop { return health.Stop{Nodes: nodes} }
	lagging := func(_ scene, p partition) { p.ISR = []int32{1, 2} }
	single := func(s scene, _ partition) { s.Add("one", 0, 2) }
	for name, c := range map[string]struct {
		change func(scene, partition)
		stop   health.Stop
		want   string
	}{
		"one of three":               {healthy, stop(2), "^$"},
		"two of three":               {healthy, stop(2, 3), "t-0 would fall under.*majority"},
		"all":                        {healthy, stop(1, 2, 3), "t-0 would have no leader"},
		"beside a replica that lags": {lagging, stop(2), "^t-0 would fall under min.insync.replicas$"},
		"the replica that lags":      {lagging, stop(3), "^$"},
		"a single replica":           {single, stop(2), "^one-0 would have no leader"},
		"a single replica, waived":   {single, health.Stop{Nodes: []int32{2}, AllowSingleReplica: true}, "^$"},
		"the last in sync, not waived": {
			func(_ scene, p partition) { p.ISR = []int32{1} },
			health.Stop{Nodes: []int32{1}, AllowSingleReplica: true}, "^t-0 would have no leader$",
		},
		"beside a node that has just died": {
			func(s scene, _ partition) { s.Dead = []int32{3} }, stop(2), "t-0 would fall under.*majority",
		},
		"with hidden topics": {func(s scene, _ partition) { s.HideTopics = true }, stop(2), "may not see"},
		"with hidden settings": {
			func(s scene, _ partition) { s.DenyConfigs = true }, stop(2), "^error: min.insync.replicas cannot",
		},
		"a mistyped id":    {healthy, stop(22), "^error: no broker or controller has"},
		"without a quorum": {func(s scene, _ partition) { s.Voters = nil }, stop(2), "^$"},
		"a controller that is no broker": {
			func(s scene, _ partition) { s.Voters = []int32{7} }, stop(7), "^the controllers' quorum",
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			_, a := stagedCluster(t, c.change)
			verdict, err := health.CanStop(t.Context(), a, c.stop)
			got := strings.Join(verdict.Reasons, "; ")
			if err != nil {
				got = "error: " + err.Error()
			}
			if !regexp.MustCompile(c.want).MatchString(got) || verdict.CanStop != (got == "") {
				t.Errorf("got %q, want %s", got, c.want)
			}
		})
	}
}

func TestAWatchedReplicaGetsAForecastOrIsStuck(t *testing.T) {
	var watched *kafkatest.StagedPartition
	stage, a := stagedCluster(t, func(_ *kafkatest.Scene, p *kafkatest.StagedPartition) {
		watched = p
		p.ISR = []int32{1, 2}
		p.Bytes = 1000
	})
	var tracker health.Tracker
	now := time.Unix(1000, 0)
	after := func(passed time.Duration, copied int64) health.LaggingReplica {
		now = now.Add(passed)
		stage.With(func(*kafkatest.Scene) { watched.Copied = copied })
		sample, err := tracker.Sample(t.Context(), a, func() time.Time { return now })
		kafkatest.Must(t, err)
		return sample.Lagging[0]
	}
	if r := after(0, 0); r.Broker != 3 || *r.BytesBehind != 1000 || r.SecondsToCatchUp != nil || r.Stuck {
		t.Errorf("at first: %+v", r)
	}
	if r := after(2*time.Second, 200); *r.SecondsToCatchUp != 8 || r.Stuck {
		t.Errorf("at 100 B/s: %+v", r)
	}
	if r := after(time.Minute, 200); !r.Stuck {
		t.Errorf("a minute later: %+v", r)
	}
}
