//go:build kafka

package kafka_test

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/segmentio/kafka-go"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/kgo-cli/kgo/internal/testkit/kafkatest"
	"github.com/kgo-cli/kgo/pkg/admin"
	"github.com/kgo-cli/kgo/pkg/assign"
	"github.com/kgo-cli/kgo/pkg/consume"
)

func memberConfig(group string) consume.Config {
	config := consume.DefaultConfig(cluster.Addresses...)
	config.Group = group
	config.Reset = consume.Beginning()
	config.HeartbeatInterval = 200 * time.Millisecond
	config.AutoCommitInterval = 100 * time.Millisecond
	config.Client.MetadataMaxAge = time.Second
	return config
}

// The first member leads. So kgo assigns to Java, and after the first has left, Java assigns to kgo.
func TestMixedGroupsUnderEitherLeader(t *testing.T) {
	for _, strategy := range []string{"Range", "RoundRobin", "Sticky", "CooperativeSticky", "KIP848"} {
		t.Run(strategy, func(t *testing.T) {
			t.Parallel()
			name := "mixed" + strategy
			setting := "partition.assignment.strategy=org.apache.kafka.clients.consumer." + strategy + "Assignor"
			if strategy == "KIP848" {
				needs(t, "4")
				setting = "group.protocol=consumer"
			} else {
				setting += " --command-property heartbeat.interval.ms=200"
			}
			createTopic(t, admin.NewTopic{Name: name, Partitions: 4})
			line := fmt.Sprintf("--topic %s --group %[1]s --from-beginning --formatter-property print.partition=true "+
				"--formatter-property print.offset=true "+
				"--formatter-property print.value=false --command-property auto.commit.interval.ms=100 --command-property %s",
				name, setting)
			round := func(members int) {
				kafkatest.Eventually(t, "the shares are even", func() bool {
					group := kafkatest.Admin(t, cluster.Addresses).DescribeGroups(t.Context(), name)[0]
					return group.State == admin.GroupStable && len(group.Members) == members &&
						!slices.ContainsFunc(group.Members, func(m admin.Member) bool { return len(m.Assignment) != 4/members })
				})
				kafkatest.Fill(t, cluster.Addresses, name, 4, 10)
				awaitGroup(t, name, members, 4)
			}

			first := consumer.kgo(t, line)
			java := consumer.java(t, line)
			last := consumer.kgo(t, line)
			first.start()
			round(1)
			java.start()
			round(2)
			firstCode := first.signal(syscall.SIGINT)
			round(1)
			last.start()
			round(2)
			java.signal(syscall.SIGTERM)
			round(1)
			if lastCode := last.signal(syscall.SIGTERM); firstCode != 0 || lastCode != 0 {
				t.Errorf("exit codes %d and %d: %s%s", firstCode, lastCode, &first.stderr, &last.stderr)
			}
			read := slices.Sorted(strings.Lines(first.stdout.String() + java.stdout.String() + last.stdout.String()))
			if len(read) != 200 || len(slices.Compact(read)) != 200 || java.stdout.Len() == 0 {
				t.Errorf("%d records were read", len(read))
			}
		})
	}
}

func TestStaticMembersAndAddedPartitions(t *testing.T) {
	t.Parallel()
	createTopic(t, admin.NewTopic{Name: "static", Partitions: 2})
	config := memberConfig("static")
	d := kafkatest.NewDeliveries(t)
	config.InstanceID = "one"
	old := d.Join(config, "static")
	old.AwaitShare(2)
	replacement := d.Join(config, "static")
	replacement.AwaitShare(2)
	old.AwaitShare(0)
	kafkatest.Eventually(t, "the old member has ended", old.Ended)
	if err := old.Stop(); !errors.Is(err, kafka.FencedInstanceID) {
		t.Error(err)
	}

	topics.kgo(t, "--alter --topic static --partitions 3").output()
	replacement.AwaitShare(3)
	kafkatest.Fill(t, cluster.Addresses, "static", 3, 10)
	d.Await(30)
	kafkatest.Must(t, replacement.Stop())
	groups.kgo(t, "--describe --group static --assert members==1 --assert lag==0").output() // Its place is kept.
}

func TestReadingToTheEndOfACompactedLogWithAborts(t *testing.T) {
	t.Parallel()
	createTopic(t, admin.NewTopic{Name: "compacted", Configs: map[string]string{
		"cleanup.policy": "compact", "segment.ms": "1", "min.cleanable.dirty.ratio": "0", "delete.retention.ms": "0",
	}})
	peer := kafkatest.Peer(t, cluster.Addresses, kgo.TransactionalID("compacted"))
	ctx := kafkatest.Context(t)
	for i := range 30 {
		kafkatest.Must(t, peer.BeginTransaction())
		record := &kgo.Record{Topic: "compacted", Key: fmt.Append(nil, i%4), Value: fmt.Append(nil, i)}
		kafkatest.Must(t, peer.ProduceSync(ctx, record).FirstErr())
		kafkatest.Must(t, peer.EndTransaction(ctx, i%3 != 2))
	}
	kafkatest.Eventually(t, "only the newest committed record of each key is left", func() bool {
		out := consumer.kgo(t, "--topic compacted --from-beginning --until-end --isolation-level read_committed").output()
		for value := range strings.FieldsSeq(out) {
			if n, err := strconv.Atoi(value); err != nil || n%3 == 2 {
				t.Fatalf("an aborted record is among %q", out)
			}
		}
		return out == "22\n25\n27\n28\n" || out == "22\n24\n25\n27\n28\n"
	})
}

func TestAGroupOutlivesItsCoordinatorAndLeaders(t *testing.T) {
	createTopic(t, admin.NewTopic{Name: "outlive", Replicas: assign.Replicas{0: {3, 1, 2}, 1: {2, 3, 1}}})
	group := ""
	c := kafkatest.Client(t, kafkatest.Config(cluster.Addresses))
	// Broker 1 is the controller too.
	for i := 0; group == "" || c.GroupCoordinators(t.Context(), []string{group})[group].ID == 1; i++ {
		group = fmt.Sprint("outlive", i)
	}
	d := kafkatest.NewDeliveries(t)
	members := []*kafkatest.Reader{d.Join(memberConfig(group), "outlive"), d.Join(memberConfig(group), "outlive")}
	kafkatest.Fill(t, cluster.Addresses, "outlive", 2, 1000)
	awaitGroup(t, group, 2, 2)

	stopBroker(t, int(c.GroupCoordinators(t.Context(), []string{group})[group].ID), syscall.SIGKILL)
	kafkatest.Fill(t, cluster.Addresses, "outlive", 2, 1000)
	d.Await(4000)
	for _, member := range members {
		kafkatest.Must(t, member.Stop())
	}
	groups.kgo(t, "--describe --assert lag==0 --group "+group).output()
}
