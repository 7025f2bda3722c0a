package sandbox_test

import (
	"net"
	"os"
	"testing"

	"github.com/kgo-cli/kgo/internal/testkit/kafkatest"
	"github.com/kgo-cli/kgo/pkg/admin"
	"github.com/kgo-cli/kgo/pkg/sandbox"
)

func TestItLeavesNothingBehindWhenClosedUnderLoad(t *testing.T) {
	dir := t.TempDir()
	t.Setenv("TMPDIR", dir)
	cluster, err := sandbox.Start(sandbox.Config{})
	kafkatest.Must(t, err)
	kafkatest.CreateTopic(t, cluster.Addresses(), admin.NewTopic{Name: "t", Partitions: 30})
	peer := kafkatest.Peer(t, cluster.Addresses())
	for range 1000 {
		peer.Produce(t.Context(), kafkatest.Record("t", string(make([]byte, 10_000))), nil)
	}
	kafkatest.Must(t, cluster.Close())
	kafkatest.Must(t, cluster.Close())
	if left, err := os.ReadDir(dir); err != nil || len(left) > 0 || len(cluster.Addresses()) != 3 {
		t.Errorf("%v is left at %v: %v", left, cluster.Addresses(), err)
	}
}

func TestAPortThatCannotBeHadIsAnError(t *testing.T) {
	taken, err := net.Listen("tcp", "127.0.0.1:0")
	kafkatest.Must(t, err)
	defer func() { _ = taken.Close() }()
	for _, port := range []int{-1, 65534, taken.Addr().(*net.TCPAddr).Port} {
		if cluster, err := sandbox.Start(sandbox.Config{Port: port}); err == nil {
			t.Errorf("port %d gave a cluster at %v", port, cluster.Addresses())
		}
	}
}
