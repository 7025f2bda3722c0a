//go:build kafka

package kafka_test

import (
	"strings"
	"syscall"
	"testing"

	"github.com/kgo-cli/kgo/internal/ops/declared"
	"github.com/kgo-cli/kgo/internal/testkit/kafkatest"
	"github.com/kgo-cli/kgo/internal/testkit/statetest"
	"github.com/kgo-cli/kgo/pkg/admin"
)

var (
	exporting = tool{"", "export"}
	diffing   = tool{"", "diff"}
	applying  = tool{"", "apply"}
)

// pruneAll returns the flags that prune all that has the prefix, and does so when the test ends.
func pruneAll(t *testing.T, prefix string) (flags string) {
	flags = strings.ReplaceAll(" --prune topics=@.* --prune acls=User:@.* --prune quotas=@.* ", "@", prefix)
	nothing := saved(t, "version: 1")
	last := applying.kgo(t, "-f "+nothing+flags)
	t.Cleanup(func() { last.output() })
	return flags
}

// says wants a run to end with the code, and to have printed each of the texts.
func says(run *process, code int, texts ...string) {
	run.t.Helper()
	got := run.exit()
	said := run.stdout.String() + run.stderr.String()
	for _, text := range append(texts, "") {
		if got != code || !strings.Contains(said, text) {
			run.t.Fatalf("%v: want exit code %d and %q, got %d and\n%s", run.Args, code, text, got, said)
		}
	}
}

func applyRandomStates(t *testing.T, maxFactor, count int) {
	needs(t, "2.6")
	prefix := unique("state")
	prune := pruneAll(t, prefix)
	states := statetest.New(uint64(maxFactor), prefix)
	states.MaxFactor = maxFactor
	for range count {
		text := states.Next()
		file := saved(t, text)
		applying.kgo(t, "-f "+file+prune).output()
		says(diffing.kgo(t, "-f "+file+prune), 0, "No drift")

		exported := exporting.kgo(t, strings.ReplaceAll("--topic @.* --acls User:@.* --quotas @.*", "@", prefix)).output()
		state, err := declared.Read(t.Context(), []string{"-"}, strings.NewReader(exported))
		kafkatest.Must(t, err)
		if got, want := statetest.Listed(state), states.Listed(); got != want {
			t.Fatalf("%s\nleaves\n%s\nand not\n%s", text, got, want)
		}
		if again := applying.kgo(t, "-f -"+prune).input(exported).output(); !strings.HasPrefix(again, "No drift") {
			t.Fatal(again)
		}
	}
}

func TestRandomStatesLeaveNoDrift(t *testing.T) {
	t.Parallel()
	applyRandomStates(t, 1, 5)
}

func TestRandomReplicationFactorsLeaveNoDrift(t *testing.T) {
	needsOwnCluster(t)
	if testing.Short() {
		t.Skip("waits for many moves")
	}
	applyRandomStates(t, 3, 6)
}

func TestJavasToolsSeeWhatIsApplied(t *testing.T) {
	t.Parallel()
	needs(t, "2.6")
	name := unique("state")
	pruneAll(t, name)
	file := saved(t, strings.ReplaceAll(`version: 1
topics:
  - name: @
    partitions: 2
    replication_factor: 3
    configs:
      retention.ms: 1d
      min.cleanable.dirty.ratio: .00010
      preallocate: FALSE
      cleanup.policy: delete, compact
---
apiVersion: kafka.strimzi.io/v1
kind: KafkaUser
metadata: {name: @}
spec:
  authentication: {type: scram-sha-512}
  quotas: {consumerByteRate: 2097152}
`, "@", name))
	says(applying.kgo(t, "-f "+file), 0, "Applied 2 changes", "Passed over: the credentials")
	says(diffing.kgo(t, "-f "+file), 0)
	says(topics.java(t, "--describe --topic "+name), 0, "PartitionCount: 2\tReplicationFactor: 3", "retention.ms=86400000")
	says(configs.kgo(t, "--describe --user "+name), 0, "consumer_byte_rate=2097152")

	configs.kgo(t, "--alter --add-config segment.ms=60000 --topic "+name).output()
	says(diffing.kgo(t, "-f "+file), 3, "segment.ms 1m -> not set")
	refused := saved(t, "version: 1\ntopics:\n- name: "+name+"-new\n- name: "+name+"\n  configs:\n    retention.ms: -7")
	says(applying.kgo(t, "-f "+refused), 1, refused+":6: ", "Nothing was changed")
	says(diffing.kgo(t, "-f "+refused), 3, "+ topic "+name+"-new")
}

func TestDeclaredStateForAUserWhoMayOnlyRead(t *testing.T) {
	t.Parallel()
	u := newRestrictedUser(t)
	removeACLsOf(t, "User:"+u.name)
	topic := uniqueTopic(t, admin.NewTopic{Name: "state", Partitions: 1, ReplicationFactor: 1})
	file := "-f " + saved(t, "version: 1\ntopics: [{name: "+topic+", configs: {retention.ms: 30d}}]")

	// A topic that is hidden is not taken for one that is missing.
	says(diffing.kgo(t, file+u.flags), 1, "TopicAuthorizationException")
	says(exporting.kgo(t, "--topic "+topic+u.flags), 1, "may not see")
	u.allow("topic", topic, "Describe")
	says(diffing.kgo(t, file+u.flags), 1, "TopicAuthorizationException")
	u.allow("topic", topic, "DescribeConfigs")
	says(diffing.kgo(t, file+u.flags), 3, "retention.ms not set -> 30d")
	says(exporting.kgo(t, u.flags), 1, "may not see all topics")
	says(exporting.kgo(t, "--topic "+topic+".*"+u.flags), 0, "name: "+topic, "may not see all topics")
	says(applying.kgo(t, "--dry-run "+file+u.flags), 1, "Nothing was changed")

	// A topic that is hidden could be one to prune.
	prune := " --prune topics=" + topic + `\..*`
	says(diffing.kgo(t, file+prune+u.flags), 1, "may not see all topics that the pattern could match")
	acls.kgo(t, "--add --resource-pattern-type prefixed --operation Describe --allow-principal User:"+u.name+
		" --topic "+topic+".").output()
	says(diffing.kgo(t, file+prune+u.flags), 3, "0 to delete")
}

func TestANewReplicationFactorIsThrottledAndOutlastsInterruptions(t *testing.T) {
	needsOwnCluster(t)
	needs(t, "2.6")
	a := kafkatest.Admin(t, cluster.Addresses)
	topic := uniqueTopic(t, admin.NewTopic{Name: "factor", Partitions: 2, ReplicationFactor: 1})
	perfProducer.kgo(t, "--num-records 8000 --record-size 1000 --throughput -1 --topic "+topic).output()
	state := func(factor string) string {
		return "-f " + saved(t, "version: 1\ntopics: [{name: "+topic+", partitions: 3, replication_factor: "+factor+
			", configs: {min.insync.replicas: 2}}]")
	}
	moving := func() bool {
		moves, err := a.ListReassignments(t.Context())
		kafkatest.Must(t, err)
		return len(moves) > 0
	}
	interrupt := func(line string, signal syscall.Signal) *process {
		run := applying.kgo(t, line+" --throttle 10KB")
		run.start()
		kafkatest.Eventually(t, "the replicas move", moving)
		kafkatest.Must(t, run.Process.Signal(signal))
		return run
	}
	isThrottled := func() bool {
		both := configs.kgo(t, "--describe --entity-type brokers").output() +
			configs.kgo(t, "--describe --topic "+topic).output()
		return strings.Contains(both, "throttled")
	}

	says(applying.kgo(t, state("4")), 1, "the cluster has 3 live brokers")
	says(applying.kgo(t, state("2")+" --dry-run"), 0, "replication_factor 1 -> 2 (replicas to copy: 2)")
	if moving() || isThrottled() {
		t.Fatal("a dry run has changed something")
	}
	says(interrupt(state("2"), syscall.SIGTERM), 1, "not begun ~ topic "+topic+": min.insync.replicas", "Applied 0 of 3")
	says(diffing.kgo(t, state("2")), 3, "partitions under way")
	if !isThrottled() {
		t.Error("the moves are not throttled")
	}
	says(applying.kgo(t, state("2")), 0, "Applied 3 changes")
	if isThrottled() {
		t.Error("the throttles are left")
	}

	// This run is killed, and its moves end without it.
	interrupt(state("3"), syscall.SIGKILL).exit()
	for _, broker := range []string{"1", "2", "3"} {
		configs.kgo(t, "--alter --broker "+broker+" --add-config "+
			"leader.replication.throttled.rate=50000000,follower.replication.throttled.rate=50000000").output()
	}
	kafkatest.Eventually(t, "the moves have ended", func() bool { return diffing.kgo(t, state("3")).exit() == 0 })
	says(applying.kgo(t, state("3")), 0, "the throttle of a move that has ended", "Applied 1 change")
	if isThrottled() {
		t.Error("the throttles are left")
	}
	says(topics.java(t, "--describe --topic "+topic), 0, "PartitionCount: 3\tReplicationFactor: 3")
	if read := consumer.kgo(t, "--from-beginning --until-end --topic "+topic).output(); len(read) != 8000*1001 {
		t.Errorf("%d bytes are left", len(read))
	}
}
