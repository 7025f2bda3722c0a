package cmd_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/kgo-cli/kgo/internal/testkit/kafkatest"
	"github.com/kgo-cli/kgo/internal/testkit/runbook"
	"github.com/kgo-cli/kgo/pkg/admin"
	"github.com/kgo-cli/kgo/pkg/sandbox"
)

// withOrders returns a section of docs/moving.md, and the addresses of a cluster that has the topics which it expects.
func withOrders(t *testing.T, heading string) (runbook.Runbook, string) {
	t.Parallel()
	book := onSandbox(t, "../docs/moving.md", heading)
	bootstrap := strings.TrimPrefix(book.Env[0], "KGO_BOOTSTRAP_SERVER=")
	brokers := strings.Split(bootstrap, ",")
	kafkatest.CreateTopic(t, brokers, admin.NewTopic{
		Name: "orders", Partitions: 3, Configs: map[string]string{"retention.ms": "2592000000"},
	})
	kafkatest.CreateTopic(t, brokers, admin.NewTopic{Name: "orders.dlq", Partitions: 1})
	var records []*kgo.Record
	for i := range 1000 {
		records = append(records, &kgo.Record{Topic: "orders", Key: fmt.Append(nil, "k", i), Value: fmt.Append(nil, "v", i)})
	}
	for i, cause := range []string{"timeout", "invalid", "timeout"} {
		records = append(records, &kgo.Record{
			Topic: "orders.dlq", Key: fmt.Append(nil, "k", i), Headers: []kgo.RecordHeader{{Key: "error", Value: []byte(cause)}},
		})
	}
	kafkatest.Must(t, kafkatest.Peer(t, brokers).ProduceSync(t.Context(), records...).FirstErr())
	kafkatest.JoinAndCommit(t, brokers, "billing", "orders", false, 1000).Close()
	return book, bootstrap
}

func TestRunbookMoveToANewCluster(t *testing.T) {
	book, old := withOrders(t, "Move to a new cluster")
	target, err := sandbox.Start(sandbox.Config{ClusterID: "new"})
	kafkatest.Must(t, err)
	t.Cleanup(func() { _ = target.Close() })
	book.Env = append(book.Env, "KGO_BOOTSTRAP_SERVER=")
	addresses := strings.NewReplacer("old-kafka:9092", old, "new-kafka:9092", target.Addresses()[0])
	book.Before = func(command string) string {
		job, follows := strings.CutSuffix(command, " --follow --yes")
		if !follows {
			return addresses.Replace(command)
		}
		// The signal stands for Ctrl-C, once the records have arrived.
		job = strings.Replace(job, " --groups billing", "", 1)
		return fmt.Sprintf("%s & until %s --verify >/dev/null 2>&1; do kill -0 $! || exit; done; kill $!; wait $!",
			command, job)
	}
	book.Run(t)
}

func TestRunbookBackUpAndRestore(t *testing.T) {
	book, _ := withOrders(t, "Back up and restore")
	book.Run(t)
}

func TestRunbookReplayADeadLetterTopic(t *testing.T) {
	book, bootstrap := withOrders(t, "Replay a dead-letter topic")
	book.Run(t)
	if log := kafkatest.ReadLog(t, strings.Split(bootstrap, ","), "orders"); len(log) != 1002 {
		t.Errorf("orders has %d records", len(log))
	}
}
