//go:build kafka

package kafka_test

import (
	"errors"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/segmentio/kafka-go"

	"github.com/kgo-cli/kgo/internal/testkit/kafkatest"
	"github.com/kgo-cli/kgo/pkg/admin"
	"github.com/kgo-cli/kgo/pkg/assign"
	"github.com/kgo-cli/kgo/pkg/client"
)

var (
	transactionsTool = tool{"transactions", "transactions"}
	quorumTool       = tool{"metadata-quorum", "metadata-quorum"}
	featuresTool     = tool{"features", "features"}
	clusterTool      = tool{"cluster", "cluster"}
)

// onBrokers and onControllers start the line of a Java tool that wants its address before its command.
func onBrokers() string     { return "--bootstrap-server " + cluster.Bootstrap() + " " }
func onControllers() string { return "--bootstrap-controller " + cluster.Controller() + " " }

// anyNumbers hides offsets and times, and the padding that depends on them.
func anyNumbers(text string) string { return masking(`\d+( ms ago)? *`)(text) }

func TestClusterToolMatchesJava(t *testing.T) {
	t.Parallel()
	needs(t, "3.9")
	clusterTool.same(t, "list-endpoints "+onBrokers())
	clusterTool.same(t, "api-versions "+onControllers())
	if testing.Short() {
		return
	}
	clusterTool.same(t, "cluster-id "+onControllers())
	clusterTool.same(t, "list-endpoints "+onControllers())
	clusterTool.same(t, "list-endpoints --include-fenced-brokers "+onBrokers())
	clusterTool.same(t, "api-versions "+onBrokers(), sortedLines)
	clusterTool.same(t, "unregister -i 77 "+onBrokers())
	clusterTool.same(t, "unregister-controller --id 77 "+onControllers())
	reassign.same(t, "--list "+onControllers())
}

func TestMetadataQuorumMatchesJava(t *testing.T) {
	t.Parallel()
	needs(t, "3.9")
	quorumTool.same(t, onBrokers()+"describe --status", masking(`HighWatermark: +\d+`))
	quorumTool.same(t, onControllers()+"describe --replication --human-readable", anyNumbers)
	static := quorumTool.kgo(t, "remove-controller -i 1 -d AAAAAAAAAAAAAAAAAAAAAQ --dry-run")
	if static.exit() != 1 || !strings.Contains(static.stderr.String(), "static") {
		t.Errorf("%s", &static.stderr)
	}
}

func TestFeaturesMatchJava(t *testing.T) {
	t.Parallel()
	needs(t, "3.9")
	featuresTool.same(t, onBrokers()+"describe", masking(`Epoch: \d+`))
	featuresTool.same(t, onControllers()+"disable --feature share.version --feature nope --dry-run")
	if testing.Short() {
		return
	}
	featuresTool.same(t, onControllers()+"describe --node-id 1", masking(`Epoch: \d+`))
	featuresTool.same(t, onBrokers()+"upgrade --release-version 4.4 --dry-run")
	featuresTool.same(t, onBrokers()+"downgrade --feature transaction.version=1 --dry-run")
	for _, release := range []string{"3.3", "3.9", "4.0-IV1", "4.0.1", "4.1", "4.2-IV0", "4.3", "4.4", "4.5"} {
		featuresTool.same(t, onBrokers()+"version-mapping --release-version "+release)
	}
	featuresTool.same(t, onBrokers()+"feature-dependencies --feature eligible.leader.replicas.version=1 "+
		"--feature metadata.version=21 --feature share.version=2 --feature group.version=9")
}

func TestAUserWhoMaySeeNothingGetsNoCleanBill(t *testing.T) {
	t.Parallel()
	needs(t, "3.0")
	topic := uniqueTopic(t, admin.NewTopic{Name: "unseen", Partitions: 1, ReplicationFactor: 3})
	user := newRestrictedUser(t)
	user.allow("cluster", "kafka-cluster", "Describe")
	for line, code := range map[string]int{
		"cluster --assert healthy":                3,
		"cluster --can-stop 2":                    3,
		"reassign --generate --all-topics":        1,
		"get-offsets --topic " + topic:            1,
		"transactions list":                       1,
		"transactions find-hanging --broker-id 1": 1,
	} {
		run := newProcess(t, cluster.Kgo, line+user.flags)
		if run.exit() != code || !strings.Contains(run.stderr.String(), "may not see") {
			t.Errorf("%s: exit code %d\n%s%s", line, run.ProcessState.ExitCode(), &run.stdout, &run.stderr)
		}
	}
}

func TestADryRunIsRefusedAsTheRealCallIs(t *testing.T) {
	t.Parallel()
	needs(t, "3.0")
	topic := uniqueTopic(t, admin.NewTopic{Name: "tried", Replicas: assign.Replicas{0: {1, 2}}})
	first := client.TopicPartition{Topic: topic}
	user := newRestrictedUser(t)
	user.allow("cluster", "kafka-cluster", "Describe")
	user.allow("topic", topic, "Describe")
	ctx := kafkatest.Context(t)
	a := admin.New(kafkatest.Client(t, user.config))
	deleteRecords := func(a *admin.Admin) error {
		return a.DeleteRecords(ctx, map[client.TopicPartition]int64{first: 0})[0].Err
	}
	for name, change := range map[string]func(*admin.Admin) error{
		"delete-records": deleteRecords,
		"delete":         func(a *admin.Admin) error { return a.DeleteTopics(ctx, topic).Err() },
		"reassign": func(a *admin.Admin) error {
			return a.Reassign(ctx, map[client.TopicPartition][]int32{first: {2, 1}})[0].Err
		},
		"elect": func(a *admin.Admin) error {
			_, err := a.ElectLeadersOf(ctx, admin.PreferredElection, []client.TopicPartition{first})
			return err
		},
		"credentials": func(a *admin.Admin) error { return a.AlterCredentials(ctx, user.name, nil, "SCRAM-SHA-512") },
		"abort":       func(a *admin.Admin) error { return a.AbortTransaction(ctx, admin.Abort{TopicPartition: first}) },
		"unregister":  func(a *admin.Admin) error { return a.UnregisterBroker(ctx, 77) },
	} {
		tried, _ := errors.AsType[kafka.Error](change(a.DryRun()))
		done, _ := errors.AsType[kafka.Error](change(a))
		if tried != done || done == 0 {
			t.Errorf("%s: the dry run gave %v, and the real call %v", name, tried, done)
		}
	}
	user.allow("cluster", "kafka-cluster", "All")
	kafkatest.Must(t, a.DryRun().DeleteTopics(ctx, topic).Err())
	kafkatest.Must(t, a.DeleteTopics(ctx, topic).Err())
}

func TestTopicChangesWaitOutTheMutationQuota(t *testing.T) {
	t.Parallel()
	needs(t, "2.7")
	config := kafkatest.Config(cluster.Addresses)
	config.ClientID = unique("rationed")
	var throttled atomic.Bool
	config.Hooks.OnThrottle = func(client.ThrottleEvent) { throttled.Store(true) }
	setQuota(t, "client-id", config.ClientID, map[string]float64{"controller_mutation_rate": 0.5})
	a := admin.New(kafkatest.Client(t, config))

	// The quota allows a burst of 5.5 partitions.
	first := uniqueTopic(t, admin.NewTopic{Name: "rationed", Partitions: 6, ReplicationFactor: 1})
	second := uniqueTopic(t, admin.NewTopic{Name: "rationed", Partitions: 6, ReplicationFactor: 1})
	if err := a.DeleteTopics(kafkatest.Context(t), first, second).Err(); err != nil || !throttled.Load() {
		t.Errorf("throttled: %v; %v", throttled.Load(), err)
	}
}
