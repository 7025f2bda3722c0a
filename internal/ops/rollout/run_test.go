package rollout_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/segmentio/kafka-go"

	"github.com/kgo-cli/kgo/internal/ops/rollout"
	"github.com/kgo-cli/kgo/internal/testkit/kafkatest"
	"github.com/kgo-cli/kgo/pkg/admin"
	"github.com/kgo-cli/kgo/pkg/client"
)

func partition(id int32) client.TopicPartition {
	return client.TopicPartition{Topic: "t", Partition: id}
}

// staged returns a topic whose partitions are all on the brokers from, and the status of a plan that moves them.
func staged(t *testing.T, partitions int32, from, to []int32) (*kafkatest.Stage, *admin.Admin, *rollout.Status) {
	t.Helper()
	stage := kafkatest.NewStage(t)
	plan := rollout.Plan{Replicas: map[client.TopicPartition][]int32{}}
	stage.With(func(scene *kafkatest.Scene) {
		scene.Racks = map[int32]string{1: "a", 2: "b", 3: "a"}
		for id := range partitions {
			scene.Add("t", id, from...).Bytes = 100
			plan.Replicas[partition(id)] = to
		}
	})
	a := kafkatest.Admin(t, stage.Addresses)
	return stage, a, statusOf(t, a, plan)
}

func statusOf(t *testing.T, a *admin.Admin, plan rollout.Plan) *rollout.Status {
	t.Helper()
	status, err := rollout.ReadStatus(t.Context(), a, plan)
	kafkatest.Must(t, err)
	kafkatest.Must(t, status.ReadDisks(t.Context(), a))
	return status
}

func TestARunMovesInBatchesAndElectsThePreferredLeaders(t *testing.T) {
	stage, a, status := staged(t, 5, []int32{1, 2}, []int32{3, 1})
	var last rollout.Progress
	run := rollout.Run{Admin: a, BatchSize: 2, OnProgress: func(p rollout.Progress) { last = p }}
	_, err := run.Complete(kafkatest.Context(t), status)
	if err != nil || last.Done != 5 || last.CopiedBytes != 500 || last.TotalBytes != 500 {
		t.Errorf("%+v, %v", last, err)
	}
	elected, err := rollout.ElectPreferred(t.Context(), a, status.Plan)
	stage.With(func(scene *kafkatest.Scene) {
		if p := scene.Partitions[partition(4)]; err != nil || elected != 5 || scene.MostMoving != 2 || p.Leader != 3 {
			t.Errorf("elected %d, %v; %d moved at once; %+v", elected, err, scene.MostMoving, p)
		}
	})
}

func TestAnEmptyPlanElectsNobody(t *testing.T) {
	stage, a, _ := staged(t, 1, []int32{1, 2}, []int32{1, 2})
	stage.With(func(scene *kafkatest.Scene) { scene.Partitions[partition(0)].Leader = 2 })
	if elected, err := rollout.ElectPreferred(t.Context(), a, rollout.Plan{}); elected != 0 || err != nil {
		t.Errorf("elected %d, %v", elected, err)
	}
	if all, err := a.ElectAllLeaders(t.Context(), admin.PreferredElection); len(all) != 1 || err != nil {
		t.Errorf("the election was needed, but: %v, %v", all, err)
	}
}

func TestAnInterruptedRunIsResumedAndCanBeUndone(t *testing.T) {
	stage, a, status := staged(t, 2, []int32{1}, []int32{2})
	stage.With(func(scene *kafkatest.Scene) { scene.HoldMoves = true })
	ctx, interrupt := context.WithCancel(t.Context())
	var reports int
	run := rollout.Run{Admin: a, BatchSize: 1, OnProgress: func(rollout.Progress) {
		reports++
		if reports == 3 { // The first two come before the batch starts.
			interrupt()
		}
	}}
	if _, err := run.Complete(ctx, status); !errors.Is(err, context.Canceled) {
		t.Fatal(err)
	}

	status = statusOf(t, a, status.Plan)
	if status.Check(rollout.Allow{}) == nil || status.Check(rollout.Allow{Resuming: true}) != nil {
		t.Errorf("moving: %v", status.Moving)
	}
	if back := status.Rollback().Partitions[0].Replicas; !slices.Equal(back, []int32{1}) {
		t.Errorf("the rollback has %v", back)
	}
	stage.With(func(scene *kafkatest.Scene) { scene.HoldMoves = false })
	status, err := run.Complete(kafkatest.Context(t), status)
	if err != nil || !status.Done(partition(0)) || !status.Done(partition(1)) {
		t.Errorf("%v, %v", status.Current, err)
	}
}

func TestAPlanIsCheckedBeforeItStarts(t *testing.T) {
	_, a, _ := staged(t, 1, []int32{1, 2}, nil)
	for want, replicas := range map[string]map[client.TopicPartition][]int32{
		"Unable to find partition: t-7": {partition(7): {1, 2}},
		"Unknown broker id 9":           {partition(0): {1, 9}},
		"changed from 2 to 1":           {partition(0): {1}},
	} {
		err := statusOf(t, a, rollout.Plan{Replicas: replicas}).Check(rollout.Allow{})
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestAStaleBrokerCannotMakeAPlanLookDone(t *testing.T) {
	for name, epoch := range map[string]int32{"a later epoch": 1, "the same epoch": 0} {
		stage, a, status := staged(t, 1, []int32{1, 2}, []int32{1, 3})
		stage.With(func(scene *kafkatest.Scene) {
			old := &kafkatest.StagedPartition{Leader: 1, Replicas: []int32{1, 3}, ISR: []int32{1, 3}}
			scene.Stale = map[int32]map[client.TopicPartition]*kafkatest.StagedPartition{1: {partition(0): old}}
			scene.Partitions[partition(0)].Epoch = epoch
		})
		if statusOf(t, a, status.Plan).Done(partition(0)) {
			t.Errorf("%s was passed over", name)
		}
	}
}

func TestOnlyAPlanThatLosesARackIsWarnedOf(t *testing.T) {
	_, _, status := staged(t, 2, []int32{1, 2}, []int32{3, 2})
	status.Replicas[partition(1)] = []int32{1, 3}
	if got := fmt.Sprint(status.RackLosses()); got != "[t-1 (2 to 1)]" {
		t.Error(got)
	}
}

func TestADryRunStartsNothing(t *testing.T) {
	stage, a, status := staged(t, 2, []int32{1}, []int32{2})
	status.Replicas[partition(1)] = []int32{9}
	_, err := rollout.Throttles{InterBroker: 5, LogDir: -1}.Set(t.Context(), a.DryRun(), status)
	results := status.Reassign(t.Context(), a.DryRun(), status.Replicas, nil)
	if err != nil || results[0].Err != nil || !errors.Is(results[1].Err, kafka.InvalidReplicaAssignment) {
		t.Errorf("%v, %v", results, err)
	}
	stage.With(func(scene *kafkatest.Scene) {
		if p := scene.Partitions[partition(0)]; len(scene.Configs) > 0 || !slices.Equal(p.Replicas, []int32{1}) {
			t.Errorf("%v, %+v", scene.Configs, p)
		}
	})
}
