//go:build kafka

package kafka_test

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/kgo-cli/kgo/internal/testkit/kafkatest"
	"github.com/kgo-cli/kgo/pkg/admin"
)

// awaitGroup returns when the group is stable with that many members, and has committed all of its partitions' records.
func awaitGroup(t *testing.T, id string, members, partitions int) {
	t.Helper()
	a := kafkatest.Admin(t, cluster.Addresses)
	kafkatest.Eventually(t, id+" has settled", func() bool {
		group := a.DescribeProgress(t.Context(), id)[0]
		return group.State == admin.GroupStable && len(group.Members) == members && len(group.Partitions) == partitions &&
			!slices.ContainsFunc(group.Partitions, func(p admin.PartitionProgress) bool {
				lag, known := p.Lag()
				return !known || lag > 0 || p.Owner == nil
			})
	})
}

func TestLiveGroupsMatchJava(t *testing.T) {
	for _, protocol := range []string{"classic", "consumer"} {
		t.Run(protocol, func(t *testing.T) {
			t.Parallel()
			if protocol == "consumer" {
				needs(t, "4")
			}
			name := "live-" + protocol
			createTopic(t, admin.NewTopic{Name: name, Partitions: 3})
			perfProducer.kgo(t, "--num-records 30 --throughput -1 --record-size 1 "+
				"--command-property partitioner.class=round-robin --topic "+name).output()
			line := "--from-beginning --topic " + name + " --group " + name +
				" --command-property auto.commit.interval.ms=100 --command-property group.protocol=" + protocol
			consumer.java(t, line).start()
			consumer.java(t, line+" --command-property group.instance.id=fixed").start()
			awaitGroup(t, name, 2, 3)

			for _, view := range []string{"", "--verbose", "--members", "--members --verbose", "--state", "--state --verbose"} {
				groups.same(t, "--describe --group "+name+" "+view)
			}
			ours := func(text string) string {
				rows := regexp.MustCompile(`(?m)^(GROUP|`+name+`) .*$`).FindAllString(text, -1)
				return regexp.MustCompile(` +`).ReplaceAllString(rows[1], " ")
			}
			if cluster.Version >= "4" {
				groups.same(t, "--list --state stable --type", ours)
			}
		})
	}
}

func TestIdleAndMissingGroupsMatchJava(t *testing.T) {
	createTopic(t, admin.NewTopic{Name: "idle-with-a-long-name", Partitions: 1})
	perfProducer.kgo(t, "--num-records 30 --throughput -1 --record-size 1 --topic idle-with-a-long-name").output()
	kafkatest.JoinAndCommit(t, cluster.Addresses, "idle", "idle-with-a-long-name", false, 12).Close()

	for _, view := range []string{"", "--members", "--state"} {
		java, kgo := groups.same(t, "--describe --group idle "+view)
		if !strings.Contains(java.stderr.String(), kgo.stderr.String()) || kgo.stderr.Len() == 0 {
			t.Errorf("Java says %q, and kgo %q", &java.stderr, &kgo.stderr)
		}
	}
	groups.same(t, "--list", sortedLines)
	groups.same(t, "--describe --all-groups")
	if cluster.Version >= "4" { // With older brokers Java has other words for it.
		groups.same(t, "--list --state", sortedLines)
		groups.same(t, "--describe --group absent")
	}
}

func TestGroupChangesMatchJava(t *testing.T) {
	t.Parallel()
	const topic = "reset-with-a-rather-long-name"
	createTopic(t, admin.NewTopic{Name: topic, Partitions: 2})
	kafkatest.Fill(t, cluster.Addresses, topic, 2, 10)
	plan := saved(t, topic+",0,3\n"+topic+",1,99\n")
	for _, flags := range []string{
		"--to-offset 4 --execute --topic " + topic,
		"--shift-by -1 --execute --topic " + topic + ":1",
		"--to-current --all-topics --export --dry-run",
		"--group other{} --to-earliest --export --topic " + topic,
		"--to-datetime 2999-01-01T00:00:00.000 --dry-run --topic " + topic + ":0",
		"--by-duration PT1H --all-topics --dry-run",
		"--execute --from-file " + plan,
	} {
		groups.same(t, "--reset-offsets --group reset{} "+flags, sortedLines)
	}
	groups.same(t, "--delete-offsets --group reset{} --topic "+topic+":0")
	groups.same(t, "--describe --group reset{}")

	kafkatest.JoinAndCommit(t, cluster.Addresses, "reset-busy", topic, false, 1)
	groups.same(t, "--reset-offsets --group reset-busy --all-topics --to-latest --execute")
	groups.same(t, "--delete-offsets --group reset-busy --topic "+topic, masking(`Exception: .*`))
	groups.same(t, "--delete --group reset-busy --group reset{}")
	groups.same(t, "--validate-regex a.*")
}
