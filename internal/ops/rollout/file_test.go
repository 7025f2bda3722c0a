package rollout_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/kgo-cli/kgo/internal/ops/rollout"
	"github.com/kgo-cli/kgo/internal/ops/snapshot"
	"github.com/kgo-cli/kgo/internal/testkit/kafkatest"
	"github.com/kgo-cli/kgo/pkg/admin"
)

const storedPlan = "../../../testdata/formats/plan-v1.json"

func TestAStoredPlanOpensWholeAndIsWrittenAsItWas(t *testing.T) {
	plan, err := rollout.ReadPlan(storedPlan)
	if err != nil || len(plan.Replicas) != 2 || len(plan.Dirs) != 1 {
		t.Fatalf("%+v, %v", plan, err)
	}
	status := rollout.Status{Plan: plan, Current: plan.Replicas}
	status.Logs = map[admin.Replica]snapshot.Log{}
	for replica, dir := range plan.Dirs {
		status.Logs[replica] = snapshot.Log{Dir: dir}
	}
	written, err := json.Marshal(status.Rollback())
	kafkatest.Must(t, err)
	stored, err := os.ReadFile(storedPlan)
	kafkatest.Must(t, err)
	if string(written)+"\n" != string(stored) {
		t.Errorf("wrote %s", written)
	}
}

func FuzzPlan(f *testing.F) {
	stored, err := os.ReadFile(storedPlan)
	kafkatest.Must(f, err)
	f.Add(stored)
	f.Fuzz(func(t *testing.T, text []byte) {
		path := filepath.Join(t.TempDir(), "plan.json")
		kafkatest.Must(t, os.WriteFile(path, text, 0o600))
		plan, err := rollout.ReadPlan(path)
		if err != nil {
			return
		}
		if len(plan.Replicas) == 0 {
			t.Error("an empty plan was taken")
		}
		for replica := range plan.Dirs {
			if !slices.Contains(plan.Replicas[replica.TopicPartition], replica.Broker) {
				t.Errorf("%v has a directory, and is no replica", replica)
			}
		}
	})
}
