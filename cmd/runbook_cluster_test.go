package cmd_test

import (
	"strings"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/kgo-cli/kgo/internal/testkit/kafkatest"
	"github.com/kgo-cli/kgo/internal/testkit/runbook"
	"github.com/kgo-cli/kgo/pkg/admin"
	"github.com/kgo-cli/kgo/pkg/assign"
)

// withStuckGroup has the group billing stand before a broken record, with an open transaction after that.
func withStuckGroup(t *testing.T, page, heading string) runbook.Runbook {
	book := onSandbox(t, page, heading)
	addresses := strings.Split(strings.TrimPrefix(book.Env[0], "KGO_BOOTSTRAP_SERVER="), ",")
	kafkatest.CreateTopic(t, addresses, admin.NewTopic{
		Name: "orders", Replicas: assign.Replicas{0: {1, 2, 3}, 1: {2, 3, 1}, 2: {3, 1, 2}},
		Configs: map[string]string{"min.insync.replicas": "2"},
	})
	kafkatest.Fill(t, addresses, "orders", 1, 2)
	kafkatest.JoinAndCommit(t, addresses, "billing", "orders", false, 2).Close()

	toFirst := kgo.RecordPartitioner(kgo.ManualPartitioner())
	broken := kafkatest.Record("orders", `{"order": broken`)
	kafkatest.Must(t, kafkatest.Peer(t, addresses, toFirst).ProduceSync(t.Context(), broken).FirstErr())
	stalled := kafkatest.Peer(t, addresses, toFirst,
		kgo.TransactionalID("checkout-7"), kgo.TransactionTimeout(10*time.Minute))
	kafkatest.Must(t, stalled.BeginTransaction())
	kafkatest.Must(t, stalled.ProduceSync(t.Context(), kafkatest.Record("orders", "{}")).FirstErr())
	return book
}

func TestRunbookOfAStuckConsumer(t *testing.T) {
	t.Parallel()
	withStuckGroup(t, "../docs/runbooks.md", "A stuck consumer").Run(t)
}

func TestClusterPage(t *testing.T) {
	t.Parallel()
	for _, heading := range []string{"Is it healthy?", "May I stop these brokers?", "Plans", "Offsets and records"} {
		withStuckGroup(t, "../docs/cluster.md", heading).Run(t)
	}
}
