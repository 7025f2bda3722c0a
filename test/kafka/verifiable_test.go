//go:build kafka

package kafka_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/kgo-cli/kgo/internal/testkit/kafkatest"
	"github.com/kgo-cli/kgo/pkg/admin"
	"github.com/kgo-cli/kgo/pkg/client"
)

var (
	verifiableProducer      = tool{"verifiable-producer", "verifiable-producer"}
	verifiableConsumer      = tool{"verifiable-consumer", "verifiable-consumer"}
	verifiableShareConsumer = tool{"verifiable-share-consumer", "verifiable-share-consumer"}
)

// verifiableEvent has the fields that the checker reads, of any of the tools' events.
type verifiableEvent struct {
	Name, Value string
	Partition   int32
	Offset      int64
	Success     bool
	Sent, Acked int
	Offsets     []struct {
		Partition int32
		Offset    int64
	}
}

func eventsOf(t *testing.T, p *process) (events []verifiableEvent) {
	t.Helper()
	for line := range strings.Lines(p.stdout.String()) {
		var event verifiableEvent
		if err := json.Unmarshal([]byte(line), &event); err != nil {
			t.Fatalf("%v printed %q: %v", p.Args, line, err)
		}
		events = append(events, event)
	}
	return events
}

// eventShapes is the set of a run's events, without their numbers. Java prints shutdown_requested on any exit.
func eventShapes(text string) string {
	text = regexp.MustCompile(`-?[\d.]*\d(E\d+)?`).ReplaceAllString(text, "0")
	lines := slices.Compact(slices.Sorted(strings.Lines(text)))
	isRequest := func(line string) bool { return strings.Contains(line, "shutdown_requested") }
	return strings.Join(slices.DeleteFunc(lines, isRequest), "")
}

func TestVerifiableToolsPrintJavasEvents(t *testing.T) {
	long(t)
	t.Parallel()
	topic := uniqueTopic(t, admin.NewTopic{Name: "events", Partitions: 1, ReplicationFactor: 1})
	line := "--max-messages 1 --topic " + topic
	// Jackson orders a success's fields as the JVM happens to list them.
	sortedFields := func(text string) string {
		fields := strings.FieldsFunc(eventShapes(text), func(c rune) bool { return strings.ContainsRune(",{}\n", c) })
		return strings.Join(slices.Sorted(slices.Values(fields)), ",")
	}
	verifiableProducer.same(t, line+" --repeating-keys 1", sortedFields)
	verifiableConsumer.same(t, line+" --verbose --group-id "+topic+"{}", sortedFields)
	if cluster.Version >= "4.2" {
		verifiableShareConsumer.same(t, line+" --verbose --offset-reset-strategy earliest --acknowledgement-mode sync "+
			"--ack-pattern accept --command-config "+saved(t, "max.poll.records=1\nshare.acquire.mode=record_limit")+
			" --group-id "+topic+"-share{}", sortedFields)
	}
}

type recordAt struct {
	partition int32
	offset    int64
}

// checkDelivery returns what breaks the rules of Kafka's system tests: each acknowledged record is delivered to some
// member at its offset, nothing else is unless its send failed, and no member commits what it has not printed.
func checkDelivery(producers, members [][]verifiableEvent) (breaches []string) {
	acknowledged, failed := map[recordAt]string{}, map[string]bool{}
	for _, event := range slices.Concat(producers...) {
		switch event.Name {
		case "producer_send_success":
			acknowledged[recordAt{event.Partition, event.Offset}] = event.Value
		case "producer_send_error":
			failed[event.Value] = true
		}
	}
	missing := maps.Clone(acknowledged)
	for _, member := range members {
		printed := map[int32]int64{}
		for _, event := range member {
			if at := (recordAt{event.Partition, event.Offset}); event.Name == "record_data" {
				delete(missing, at)
				printed[at.partition] = max(printed[at.partition], at.offset+1)
				if acknowledged[at] != event.Value && !failed[event.Value] {
					breaches = append(breaches, fmt.Sprintf("%v holds %s, not %q", at, event.Value, acknowledged[at]))
				}
			}
			for _, commit := range event.Offsets {
				if event.Success && commit.Offset > printed[commit.Partition] {
					breaches = append(breaches, fmt.Sprintf("%v was committed before it was printed", commit))
				}
			}
		}
	}
	if len(missing) > 0 || len(acknowledged) == 0 {
		breaches = append(breaches, fmt.Sprintf("%d of %d acknowledged records were lost", len(missing), len(acknowledged)))
	}
	return breaches
}

func TestVerifiableToolsBesideJavasThroughABrokerBounce(t *testing.T) {
	needs(t, "4.2")
	needsOwnCluster(t)
	if testing.Short() {
		t.Skip("runs three of Java's tools through a restart")
	}
	topic := uniqueTopic(t, admin.NewTopic{Name: "bounce", Partitions: 6, ReplicationFactor: 3})
	group, shareGroup := topic, topic+"-share"
	sending := "--throughput 300 --topic " + topic + " --command-config " + saved(t, "retries=2147483647")
	reading := "--verbose --topic " + topic + " --group-id "
	sharing := reading + shareGroup + " --offset-reset-strategy earliest --acknowledgement-mode "
	consumers := []*process{verifiableConsumer.java(t, reading+group), verifiableConsumer.kgo(t, reading+group)}
	sharers := []*process{verifiableShareConsumer.java(t, sharing+"sync"), verifiableShareConsumer.kgo(t, sharing+"auto")}
	producers := []*process{
		verifiableProducer.java(t, sending+" --value-prefix 1"), verifiableProducer.kgo(t, sending+" --value-prefix 2"),
	}
	for _, p := range slices.Concat(consumers, sharers, producers) {
		p.start()
	}
	await := func(assertions string) {
		groups.kgo(t, "--describe --wait 3m "+assertions+" --group "+group).output()
		shareGroups.kgo(t, "--describe --wait 3m "+assertions+" --group "+shareGroup).output()
	}
	await("--assert members==2")
	awaitMoreRecords(t, topic, 3000)
	endBroker(t, 2, syscall.SIGKILL)
	awaitMoreRecords(t, topic, 3000)
	restartBroker(t, 2)
	awaitMoreRecords(t, topic, 3000)

	stop := func(java, kgo *process) [][]verifiableEvent {
		java.signal(syscall.SIGTERM)
		if code := kgo.signal(syscall.SIGTERM); code != 0 {
			t.Errorf("%v: exit code %d: %s", kgo.Args, code, &kgo.stderr)
		}
		both := [][]verifiableEvent{eventsOf(t, java), eventsOf(t, kgo)}
		if len(both[0]) < 100 || len(both[1]) < 100 {
			t.Errorf("%v: Java printed %d events, and kgo %d", kgo.Args, len(both[0]), len(both[1]))
		}
		return both
	}
	sent := stop(producers[0], producers[1])
	await("--assert lag==0")
	for _, members := range [][][]verifiableEvent{stop(consumers[0], consumers[1]), stop(sharers[0], sharers[1])} {
		if breaches := checkDelivery(sent, members); len(breaches) > 0 {
			t.Error(breaches[:min(len(breaches), 5)])
		}
		if len(checkDelivery(sent, members[:1])) == 0 {
			t.Error("the checker does not miss the records of kgo's member")
		}
	}
}

// awaitMoreRecords returns when the topic's partitions all have a leader, and have together grown by that many.
func awaitMoreRecords(t *testing.T, topic string, more int64) {
	t.Helper()
	a := kafkatest.Admin(t, cluster.Addresses[:1])
	from := int64(-1)
	kafkatest.Eventually(t, "the topic has grown", func() bool {
		var partitions []client.TopicPartition
		for _, p := range a.DescribeTopics(t.Context(), admin.TopicQuery{Names: []string{topic}})[0].Partitions {
			partitions = append(partitions, client.TopicPartition{Topic: topic, Partition: p.ID})
		}
		var size int64
		for _, end := range a.ListOffsets(t.Context(), admin.LatestOffset, partitions...) {
			if end.Err != nil {
				return false
			}
			size += end.Offset
		}
		if from < 0 {
			from = size
		}
		return size >= from+more
	})
}
