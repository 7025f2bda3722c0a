//go:build kafka

package kafka_test

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/kgo-cli/kgo/internal/testkit/kafkatest"
	"github.com/kgo-cli/kgo/internal/testkit/realkafka"
	"github.com/kgo-cli/kgo/internal/testkit/runbook"
	"github.com/kgo-cli/kgo/pkg/admin"
	"github.com/kgo-cli/kgo/pkg/assign"
)

// onThreeControllers puts a fresh cluster in the shared one's place until the test ends, which must not be parallel.
// Each of its brokers is a controller too, and nobody else minds what is done to it.
func onThreeControllers(t *testing.T) {
	t.Helper()
	needs(t, "3.9")
	if testing.Short() {
		t.Skip("starts a cluster of its own")
	}
	own, err := realkafka.StartQuorum(t.Context())
	kafkatest.Must(t, err)
	shared := cluster
	cluster = own
	t.Cleanup(func() {
		cluster = shared
		kafkatest.Must(t, own.Stop())
	})
	kafkatest.Must(t, awaitBrokers(t.Context()))
}

// operatorsRunbook runs a section of docs/runbooks.md. Its ssh stops and restarts the broker of a host kafkaN.
func operatorsRunbook(t *testing.T, heading string) runbook.Runbook {
	t.Helper()
	script, err := filepath.Abs("../../scripts/kafka/kafka")
	kafkatest.Must(t, err)
	bin := t.TempDir()
	ssh := fmt.Sprintf(`#!/usr/bin/env bash
id=${1#kafka} brokers=%q
pid=$(<"$brokers/$id/pid")
kill "$pid"
while ps -o stat= -p "$pid" | grep -qv Z; do sleep 0.1; done
[[ $* != *restart* ]] || exec %q restart "$brokers" "$id"
`, filepath.Join(cluster.Dir, "brokers"), script)
	kafkatest.Must(t, os.WriteFile(filepath.Join(bin, "ssh"), []byte(ssh), 0o700))
	kafkatest.Must(t, os.Symlink(cluster.Kgo, filepath.Join(bin, "kgo")))
	return runbook.Runbook{Page: "../../docs/runbooks.md", Heading: heading, Env: []string{
		"PATH=" + bin + ":" + os.Getenv("PATH"), "KGO_BOOTSTRAP_SERVER=" + cluster.Bootstrap(), "KGO_OUTPUT=",
		"XDG_CONFIG_HOME=" + t.TempDir(),
	}}
}

func wantCheckFailed(t *testing.T, line string, patterns ...string) {
	t.Helper()
	run := overview.kgo(t, line)
	code := run.exit()
	printed := run.stdout.String() + run.stderr.String()
	for _, pattern := range patterns {
		if code != 3 || !regexp.MustCompile(pattern).MatchString(printed) {
			t.Errorf("cluster %s exits with %d, and should say %s:\n%s", line, code, pattern, printed)
		}
	}
}

func TestOperatingAClusterOfThreeControllers(t *testing.T) {
	onThreeControllers(t)
	safe := map[string]string{"min.insync.replicas": "2"}
	createTopic(t, admin.NewTopic{Name: "orders", Partitions: 6, ReplicationFactor: 3, Configs: safe})

	t.Run("a rolling restart fails no send", func(t *testing.T) {
		before, err := cluster.PID(3)
		kafkatest.Must(t, err)
		finish := underLoad(t, "orders")
		operatorsRunbook(t, "A rolling restart").Run(t)
		finish()
		if after, _ := cluster.PID(3); after == before {
			t.Error("broker 3 was not restarted")
		}
	})

	t.Run("a dead broker is not counted on", func(t *testing.T) {
		stopBroker(t, 3, syscall.SIGKILL)
		wantCheckFailed(t, "--can-stop 2", "orders-0.* would fall under min.insync.replicas", "lose its majority")
		wantCheckFailed(t, "--assert healthy", "broker 3")
		overview.kgo(t, "--assert brokers==2 --wait 1m").output()
		awaitTopic(t, "orders", admin.Partition.UnderReplicated, cluster.Addresses[2])
		wantCheckFailed(t, "--assert healthy", `orders +│ 5 +│ under-replicated`, "broker 3 is down")
		overview.kgo(t, "--can-stop 3").output()
	})
	topics.kgo(t, "--delete --topic orders").output()

	t.Run("a draining broker shows what it holds", func(t *testing.T) {
		slowTopic(t, "slow")
		plan := " --reassignment-json-file " + saved(t, `{"partitions":[{"topic":"slow","partition":0,"replicas":[2]}]}`)
		reassign.kgo(t, "--execute --throttle 1000"+plan).output()
		drained := regexp.MustCompile(`(?s)│ 1 [^\n]* 2 \([^\n]* 38\.\d MiB.*slow +│ 0 +│ 2 +│ 2 +│ 1 .*being reassigned`)
		if out := overview.kgo(t, "").output(); !drained.MatchString(out) {
			t.Error(out)
		}
		reassign.kgo(t, "--cancel --dry-run"+plan).output()
		if out := reassign.kgo(t, "--cancel "+onControllers()+plan).output(); !strings.Contains(out, "cancelled") {
			t.Error(out)
		}
		kafkatest.Eventually(t, "the throttles are gone", func() bool {
			return !strings.Contains(configs.kgo(t, "--describe --entity-type brokers").output(), "throttled")
		})
	})

	t.Run("a broker is retired under load", func(t *testing.T) {
		createTopic(t, admin.NewTopic{Name: "payments", Replicas: assign.Replicas{0: {1, 2}, 1: {2, 3}, 2: {3, 2}}})
		finish := underLoad(t, "payments")
		operatorsRunbook(t, "Retiring a broker").Run(t)
		finish()
	})
}

func TestChangingTheClusterItself(t *testing.T) {
	needs(t, "4.4")
	onThreeControllers(t)

	t.Run("hanging transactions", func(t *testing.T) {
		configs.kgo(t, "--alter --entity-type brokers --entity-default "+
			"--add-config transaction.partition.verification.enable=false").output()
		clearHangingTransactions(t)
	})

	t.Run("features", func(t *testing.T) {
		level := regexp.MustCompile(`streams.version .*FinalizedVersionLevel: (\d)`)
		for _, step := range [][3]string{
			{"disable --feature streams.version --dry-run", "streams.version can be disabled.\n", "1"},
			{"disable --feature streams.version", "streams.version was disabled.\n", "0"},
			{"upgrade --feature streams.version=1", "streams.version was upgraded to 1.\n", "1"},
		} {
			said := featuresTool.kgo(t, step[0]).output()
			if now := level.FindStringSubmatch(featuresTool.kgo(t, "describe").output())[1]; said != step[1] || now != step[2] {
				t.Errorf("%s: %q, and the level is %s", step[0], said, now)
			}
		}
	})

	t.Run("voters", changeVoters)
}

// changeVoters takes controller 3 out of the quorum and puts it back, with each tool in turn.
func changeVoters(t *testing.T) {
	kafkatest.Eventually(t, "the quorum is dynamic", func() bool {
		return featuresTool.kgo(t, "upgrade --feature kraft.version=1").exit() == 0
	})
	a := kafkatest.Admin(t, cluster.Addresses)
	var third admin.QuorumReplica
	awaitVoters := func(count int) {
		kafkatest.Eventually(t, "the voters have changed", func() bool {
			quorum, err := a.DescribeQuorum(t.Context())
			nodes := slices.Concat(quorum.Voters, quorum.Observers)
			at := slices.IndexFunc(nodes, func(r admin.QuorumReplica) bool { return r.ID == 3 })
			if err != nil || at < 0 {
				return false
			}
			third = nodes[at]
			return len(quorum.Voters) == count && third.Directory != admin.DirectoryID{}
		})
	}
	awaitVoters(3)
	quorumTool.same(t, onBrokers()+"describe --status", masking(`(HighWatermark|MaxFollowerLag\w*): +\d+`))

	remove := onBrokers() + "remove-controller -i 3 -d " + third.Directory.String()
	properties := filepath.Join(cluster.Dir, "brokers/3/server.properties")
	add := onBrokers() + "--command-config " + properties + " add-controller"
	var said [2]string
	for i, start := range []func(*testing.T, string) *process{quorumTool.kgo, quorumTool.java} {
		said[i] = start(t, remove+" --dry-run").output() + start(t, remove).output()
		awaitVoters(2)
		said[i] += start(t, add+" --dry-run").output() + start(t, add).output()
		awaitVoters(3)
	}
	if said[0] != said[1] {
		t.Errorf("kgo:\n%sJava:\n%s", said[0], said[1])
	}
	if again := quorumTool.kgo(t, add+" --dry-run"); again.exit() != 1 {
		t.Errorf("a voter could be added twice: %s", &again.stdout)
	}
	out := quorumTool.kgo(t, remove+" --unregister").output()
	if !strings.Contains(out, "Unregistered KRaft controller 3") {
		t.Error(out)
	}
}
