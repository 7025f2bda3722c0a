//go:build kafka

package kafka_test

import (
	"context"
	"net"
	"slices"
	"syscall"
	"testing"

	"github.com/kgo-cli/kgo/internal/protocol/zookeeper"
	"github.com/kgo-cli/kgo/internal/testkit/kafkatest"
)

// endBroker returns when the broker's process has ended.
func endBroker(t *testing.T, id int, signal syscall.Signal) {
	t.Helper()
	needsOwnCluster(t)
	kafkatest.Must(t, cluster.Signal(id, signal))
	if cluster.Version < "3" { // On Java 17 its process can hang after it has handed everything over.
		kafkatest.Eventually(t, "the broker no longer listens", func() bool {
			conn, err := net.Dial("tcp", cluster.Addresses[id-1])
			return err != nil || conn.Close() != nil
		})
		_ = cluster.Signal(id, syscall.SIGKILL)
	}
	kafkatest.Eventually(t, "the broker has ended", func() bool { return !cluster.Running(id) })
}

// stopBroker ends a broker's process, and brings it back when the test ends.
func stopBroker(t *testing.T, id int, signal syscall.Signal) {
	t.Helper()
	endBroker(t, id, signal)
	t.Cleanup(func() { restartBroker(t, id) })
}

func pauseBroker(t *testing.T, id int) (resume func()) {
	t.Helper()
	needsOwnCluster(t)
	kafkatest.Must(t, cluster.Signal(id, syscall.SIGSTOP))
	resume = func() { kafkatest.Must(t, cluster.Signal(id, syscall.SIGCONT)) }
	t.Cleanup(resume)
	return resume
}

// restartBroker returns when all of the broker's replicas are in sync again.
func restartBroker(t *testing.T, id int) {
	t.Helper()
	ctx := context.WithoutCancel(t.Context()) // It also runs in clean-ups.
	if cluster.Version < "3" {                // A broker exits at once if ZooKeeper still has its last session.
		kafkatest.Eventually(t, "ZooKeeper has forgotten the broker", func() bool {
			listed, err := zookeeper.Brokers(ctx, cluster.ZooKeeper(), "PLAINTEXT")
			return err == nil && !slices.Contains(listed, cluster.Addresses[id-1])
		})
	}
	kafkatest.Must(t, cluster.Restart(ctx, id))
	kafkatest.Must(t, awaitBrokers(ctx))
	overview.kgo(t, "--assert healthy --assert brokers==3 --wait 2m").output()
}
