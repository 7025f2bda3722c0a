package reassign

import (
	"os"
	"slices"
	"testing"

	"github.com/kgo-cli/kgo/cmd/internal/cli"
	"github.com/kgo-cli/kgo/internal/testkit/kafkatest"
)

func storedPlan(t testing.TB) []byte {
	text, err := os.ReadFile("../../../../testdata/formats/plan-v1.json")
	kafkatest.Must(t, err)
	return text
}

func TestAStoredPlanOpensWhole(t *testing.T) {
	document, err := cli.DecodeJSON[planDocument](storedPlan(t))
	kafkatest.Must(t, err)
	if plan, err := document.plan(); err != nil || len(plan.Replicas) != 2 || len(plan.Dirs) != 1 || cli.CompactJSON(document)+"\n" != string(storedPlan(t)) {
		t.Errorf("%+v, %v", plan, err)
	}
}

func FuzzPlan(f *testing.F) {
	f.Add(storedPlan(f))
	f.Fuzz(func(t *testing.T, text []byte) {
		document, err := cli.DecodeJSON[planDocument](text)
		if err != nil {
			return
		}
		plan, err := document.plan()
		for replica := range plan.Dirs {
			if err == nil && !slices.Contains(plan.Replicas[replica.TopicPartition], replica.Broker) {
				t.Errorf("%v has a directory, and is no replica", replica)
			}
		}
		if err == nil && len(plan.Replicas) != len(document.Partitions) {
			t.Errorf("%d of %d entries are left", len(plan.Replicas), len(document.Partitions))
		}
	})
}
