//go:build kafka

package kafka_test

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/kgo-cli/kgo/internal/testkit/kafkatest"
	"github.com/kgo-cli/kgo/internal/testkit/movetest"
	"github.com/kgo-cli/kgo/pkg/admin"
	"github.com/kgo-cli/kgo/pkg/client"
)

// runKgo returns both streams of a command line that has no quoted words, once it has ended with the given code.
func runKgo(t *testing.T, code int, line string) string {
	t.Helper()
	command := exec.CommandContext(t.Context(), cluster.Kgo, strings.Fields(line)...)
	printed, err := command.CombinedOutput()
	if _, exited := errors.AsType[*exec.ExitError](err); err != nil && !exited || command.ProcessState.ExitCode() != code {
		t.Fatalf("kgo %s: %v, want exit code %d\n%s", line, err, code, printed)
	}
	return string(printed)
}

func wantWords(t *testing.T, printed string, words ...string) {
	t.Helper()
	for _, word := range words {
		if !strings.Contains(printed, word) {
			t.Errorf("%q is missing from:\n%s", word, printed)
		}
	}
}

// copyOf returns a name for a topic's copy on the same cluster, and the flags that lead there.
func copyOf(t *testing.T, source movetest.Topic) (target movetest.Topic, flags string) {
	target = source
	target.Name = unique("copy")
	progress, a := unique("progress"), kafkatest.Admin(t, cluster.Addresses)
	t.Cleanup(func() { _ = a.DeleteTopics(context.WithoutCancel(t.Context()), target.Name, progress) })
	return target, fmt.Sprintf(" --bootstrap-server %s --topic %s --to-topic %s --progress-topic %s",
		cluster.Bootstrap(), source.Name, target.Name, progress)
}

func newSourceTopic(t *testing.T, partitions int32, configs map[string]string) movetest.Topic {
	name := uniqueTopic(t, admin.NewTopic{Name: "moved", Partitions: partitions, ReplicationFactor: 3, Configs: configs})
	return movetest.Topic{Addresses: cluster.Addresses, Name: name, Partitions: partitions}
}

func compactingSettings() map[string]string {
	return map[string]string{
		"cleanup.policy": "compact", "segment.ms": "100", "min.cleanable.dirty.ratio": "0.001", "retention.ms": "-1",
	}
}

// newCompactedTopic returns a topic in which compaction has left gaps, and has then been turned off. It gets its other
// replicas only after that: each broker compacts by itself, so what a reader sees would depend on the leader.
func newCompactedTopic(t *testing.T, partitions int32, seed uint64, records, most int) movetest.Topic {
	topic := movetest.Topic{Addresses: cluster.Addresses, Partitions: partitions}
	topic.Name = uniqueTopic(t, admin.NewTopic{
		Name: "moved", Partitions: partitions, ReplicationFactor: 1, Configs: compactingSettings(),
	})
	topic.Fill(t, seed, records, most)
	awaitCompaction(t, topic, int64(records))
	a := kafkatest.Admin(t, topic.Addresses)
	resource := admin.Resource{Type: admin.TopicResource, Name: topic.Name}
	kafkatest.Must(t, a.AlterConfigs(t.Context(), map[admin.Resource]admin.ConfigChange{resource: {
		Set:    map[string]string{"cleanup.policy": "delete", "leader.replication.throttled.replicas": "0:1"},
		Delete: []string{"segment.ms"},
	}})[resource])
	kafkatest.Eventually(t, "the cleaner is done", func() bool {
		before := topic.Digest(t, nil).Records
		time.Sleep(time.Second) // Nothing tells of a cleaning that is under way.
		return topic.Digest(t, nil).Records == before
	})

	replicas := map[client.TopicPartition][]int32{}
	for _, p := range a.DescribeTopics(t.Context(), admin.TopicQuery{Names: []string{topic.Name}})[0].Partitions {
		first := p.Replicas[0]
		replicas[client.TopicPartition{Topic: topic.Name, Partition: p.ID}] = []int32{first, first%3 + 1, (first+1)%3 + 1}
	}
	for _, result := range a.Reassign(t.Context(), replicas) {
		kafkatest.Must(t, result.Err)
	}
	awaitTopic(t, topic.Name, func(p admin.Partition) bool { return len(p.ISR) == 3 && len(p.Adding) == 0 })
	return topic
}

// awaitCompaction adds a few records at a time, since a segment is cleaned only after the next has begun.
func awaitCompaction(t *testing.T, topic movetest.Topic, records int64) {
	kafkatest.Eventually(t, "compaction has left gaps", func() bool {
		topic.Fill(t, uint64(records), 20, 20)
		records += 20
		return topic.Digest(t, nil).Records < records-records/50
	})
}

// cutHead deletes the first records of each partition, up to the middle of some batch.
func cutHead(t *testing.T, topic movetest.Topic) {
	cuts := map[client.TopicPartition]int64{}
	for partition, end := range topic.Ends(t, true) {
		cuts[client.TopicPartition{Topic: topic.Name, Partition: partition}] = end/50 + 1
	}
	for _, result := range kafkatest.Admin(t, topic.Addresses).DeleteRecords(t.Context(), cuts) {
		kafkatest.Must(t, result.Err)
	}
}

func TestCopyAndRestoreOfAnAwkwardTopic(t *testing.T) {
	t.Parallel()
	source := newCompactedTopic(t, 3, 1, 5000, 2000)
	source.Fill(t, 2, 12_000, 9000)
	cutHead(t, source)
	groups := []string{unique("a"), unique("b")}
	source.Scatter(t, 1, groups...)
	withGroups := " --groups " + strings.Join(groups, ",")
	want := source.Digest(t, nil, groups...)

	target, flags := copyOf(t, source)
	wantWords(t, runKgo(t, 0, "copy"+flags+withGroups), "retention.ms=-1", "left out leader.replication.throttled")
	want.MustEqual(t, target.Digest(t, nil, groups...))
	runKgo(t, 0, "copy --verify"+flags+withGroups)

	dir := " --dir " + t.TempDir()
	runKgo(t, 0, fmt.Sprintf("backup --bootstrap-server %s --topic %s", cluster.Bootstrap(), source.Name)+dir)
	target, flags = copyOf(t, source)
	runKgo(t, 0, "restore"+dir+flags+withGroups+" --config max.message.bytes=20000")
	want.MustEqual(t, target.Digest(t, nil, groups...))
}

func TestCopyKeepsTheTimesThatABrokerStamped(t *testing.T) {
	t.Parallel()
	source := newSourceTopic(t, 1, map[string]string{"message.timestamp.type": "LogAppendTime"})
	source.Fill(t, 1, 3000, 2000)
	target, flags := copyOf(t, source)
	wantWords(t, runKgo(t, 1, "copy --config message.timestamp.type=LogAppendTime"+flags), "--accept-new-timestamps")
	wantWords(t, runKgo(t, 1, "copy --config no.such.setting=1"+flags), "no.such.setting")
	runKgo(t, 0, "copy"+flags)
	source.Digest(t, nil).MustEqual(t, target.Digest(t, nil))
}

func TestVerifyKnowsWhatCompactionRemoves(t *testing.T) {
	t.Parallel()
	source := newSourceTopic(t, 1, nil)
	source.Fill(t, 1, 2000, 500)
	target, flags := copyOf(t, source)
	for name, value := range compactingSettings() {
		flags += " --config " + name + "=" + value
	}
	kafkatest.Eventually(t, "the copy is compacted", func() bool {
		source.Fill(t, 2, 20, 20)
		runKgo(t, 0, "copy"+flags)
		return target.Digest(t, nil).Records < 1900
	})
	flags, _, _ = strings.Cut(flags, " --config")
	if printed := runKgo(t, 0, "copy --verify --output json"+flags); strings.Contains(printed, `"compacted": 0`) {
		t.Error(printed)
	}
}

func TestCopyFromAThrottledRemoteStore(t *testing.T) {
	t.Parallel()
	source := movetest.Topic{Addresses: cluster.Addresses, Name: tieredTopic(t, 2, 1500), Partitions: 2}
	target, flags := copyOf(t, source)
	lift := throttleRemoteStore(t, 500_000)
	wantWords(t, runKgo(t, 0, "copy"+flags), "left out remote.storage.enable")
	lift()
	source.Digest(t, nil).MustEqual(t, target.Digest(t, nil))
}
