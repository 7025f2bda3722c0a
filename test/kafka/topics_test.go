//go:build kafka

package kafka_test

import (
	"regexp"
	"strings"
	"syscall"
	"testing"

	"github.com/kgo-cli/kgo/internal/testkit/kafkatest"
	"github.com/kgo-cli/kgo/pkg/admin"
	"github.com/kgo-cli/kgo/pkg/assign"
)

func masking(pattern string) func(string) string {
	return func(text string) string { return regexp.MustCompile(pattern).ReplaceAllString(text, "…") }
}

func TestTopicChangesMatchJava(t *testing.T) {
	t.Parallel()
	topics.same(t, "--create --topic life.{} --replica-assignment 3:1,2:3 --config retention.ms=60000 "+
		"--config cleanup.policy=compact,delete")
	topics.same(t, "--create --topic life.{} --if-not-exists")
	topics.same(t, "--alter --topic life.{} --partitions 3 --replica-assignment 3:1,2:3,1:2")
	for _, name := range []string{"life.JVM", "life.KGO"} {
		awaitTopic(t, name, func(p admin.Partition) bool { return len(p.ISR) == 2 })
	}
	topics.same(t, "--describe --topic life.{}", masking(`TopicId: \S+`))

	exception := regexp.MustCompile(`ERROR org\.apache\.kafka\.common\.errors\.\w+`)
	for _, line := range []string{
		"--create --topic life.{}",
		"--create --topic wide{} --replication-factor 4",
		"--create --topic a/{}",
		"--alter --topic life.{} --partitions 3",
		"--describe --topic absent",
		"--delete --topic absent",
	} {
		java, kgo := topics.same(t, line)
		if want := exception.FindString(java.stderr.String()); !strings.Contains(kgo.stderr.String(), want) {
			t.Errorf("%s: stderr lacks %q: %s", line, want, &kgo.stderr)
		}
	}
	topics.same(t, "--delete --topic life.{}")
	kafkatest.Eventually(t, "both are gone", func() bool {
		return topics.kgo(t, "--list --topic life.*").output() == "\n"
	})
	topics.same(t, "--delete --topic life.{} --if-exists")
}

func TestTopicDescriptionsMatchJava(t *testing.T) {
	t.Parallel()
	createTopic(t, admin.NewTopic{Name: "seen-a", Partitions: 5, ReplicationFactor: 3})
	createTopic(t, admin.NewTopic{Name: "seen-b", Partitions: 2, ReplicationFactor: 2, Configs: map[string]string{
		"min.insync.replicas": "2", "segment.ms": "600000", "max.message.bytes": "9000", "compression.type": "lz4",
		"leader.replication.throttled.replicas": "",
	}})
	topics.same(t, "--list --topic (?!.*b)seen.* --exclude-internal")
	topics.same(t, "--list --topic nothing")
	topics.same(t, "--describe --topic seen-b")
	topics.same(t, "--describe --topic seen-.* --partition-size-limit-per-response 2", sortedLines)
	topics.same(t, "--describe --topic seen-a,seen-b --topics-with-overrides", sortedLines)
	topics.same(t, "--describe --topic seen-.* --at-min-isr-partitions")
	id := regexp.MustCompile(`TopicId: (\S+)`).FindStringSubmatch(topics.kgo(t, "--describe --topic seen-a").output())
	if id != nil {
		// Asked by id, Java does not look up eligible leaders.
		topics.same(t, "--describe --topic-id="+id[1], masking(`Elr: (N/A)?`))
	}
}

func TestAnUnknownBrokerIsNamedWithItsPartition(t *testing.T) {
	t.Parallel()
	needs(t, "3") // Earlier releases accept any id.
	run := topics.kgo(t, "--create --topic astray --replica-assignment 1:2,2:9")
	if run.exit() != 1 || !strings.Contains(run.stdout.String(), "partition 1 lists broker 9") {
		t.Errorf("%s", &run.stdout)
	}
}

func TestUnhealthyPartitionsMatchJava(t *testing.T) {
	createTopic(t, admin.NewTopic{Name: "ill-a", Replicas: assign.Replicas{0: {3}, 1: {1}}})
	createTopic(t, admin.NewTopic{Name: "ill-b", Replicas: assign.Replicas{0: {3, 1}, 1: {1, 2}},
		Configs: map[string]string{"min.insync.replicas": "2"}})
	perfProducer.kgo(t, "--topic ill-a --num-records 40 --throughput -1 --record-size 1 "+
		"--command-property partitioner.class=round-robin").output()
	kafkatest.JoinAndCommit(t, cluster.Addresses, "ill", "ill-a", false, 40).Close()

	stopBroker(t, 3, syscall.SIGTERM)
	awaitTopic(t, "ill-a", func(p admin.Partition) bool { return p.Leader != 3 }, cluster.Addresses[2])
	awaitTopic(t, "ill-b", func(p admin.Partition) bool { return p.Leader == 1 }, cluster.Addresses[2])
	running := " --bootstrap-server " + cluster.Addresses[0]
	for _, filter := range []string{"", "--under-replicated-partitions", "--unavailable-partitions",
		"--under-min-isr-partitions"} {
		if _, kgo := topics.same(t, "--describe --topic ill-.* "+filter+running, sortedLines); kgo.stdout.Len() == 0 {
			t.Errorf("%s finds nothing", filter)
		}
	}
	run := overview.kgo(t, "--assert healthy"+running)
	problems := regexp.MustCompile(`broker 3 is down; \d+ offline partitions?; \d+ under-min-isr`)
	if run.exit() != 3 || !problems.Match(run.stderr.Bytes()) {
		t.Errorf("%s%s", &run.stdout, &run.stderr)
	}
	if run := getOffsets.kgo(t, "--topic ill-a"+running); run.exit() != 1 || run.stdout.String() != "ill-a:1:20\n" {
		t.Errorf("%s%s", &run.stdout, &run.stderr)
	}
	out := groups.kgo(t, "--describe --group ill"+running).output()
	if !regexp.MustCompile(`ill-a +0 +20 +- +- .*\n.*ill-a +1 +20 +20 +0 `).MatchString(out) {
		t.Errorf("got %s", out)
	}
}
