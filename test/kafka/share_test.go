//go:build kafka

package kafka_test

import (
	"fmt"
	"io"
	"os"
	"regexp"
	"strings"
	"syscall"
	"testing"

	franz "github.com/twmb/franz-go/pkg/kgo"

	"github.com/kgo-cli/kgo/internal/testkit/kafkatest"
	"github.com/kgo-cli/kgo/pkg/admin"
)

var (
	shareGroups       = tool{"share-groups", "share-groups"}
	shareConsumer     = tool{"console-share-consumer", "share-consume"}
	perfShareConsumer = tool{"share-consumer-perf-test", "perf share-consumer"}
)

// shareTopic has that many records in each partition. Groups of its name with the suffixes start at its beginning.
func shareTopic(t *testing.T, partitions int32, each int, suffixes ...string) string {
	t.Helper()
	needs(t, "4.2")
	topic := uniqueTopic(t, admin.NewTopic{Name: "share", Partitions: partitions, ReplicationFactor: 1})
	kafkatest.Fill(t, cluster.Addresses, topic, partitions, each, franz.ProducerBatchMaxBytes(1024))
	for _, suffix := range suffixes {
		shareGroups.kgo(t, "--reset-offsets --to-earliest --execute --topic "+topic+" --group "+topic+suffix).output()
	}
	return topic
}

func TestShareGroupsAreShownAndChangedAsByJava(t *testing.T) {
	t.Parallel()
	topic := shareTopic(t, 2, 10, "JVM", "KGO")
	each, one := " --group "+topic+"{}", " --group "+topic+"KGO"
	shareGroups.same(t, "--reset-offsets --to-offset 4 --execute --topic "+topic+":1"+each)

	member := shareConsumer.kgo(t, "--topic "+topic+one)
	member.start()
	shareGroups.kgo(t, "--describe --assert members==1 --assert lag==0 --wait 1m"+one).output()
	shareGroups.same(t, "--describe --verbose"+one)
	shareGroups.same(t, "--describe --members --verbose"+one)
	if !testing.Short() {
		own := func(text string) string {
			return strings.Join(strings.Fields(regexp.MustCompile(`(?m)^`+topic+`\{.*`).FindString(text)), " ")
		}
		shareGroups.same(t, "--list --state stable", own)
		shareGroups.same(t, "--describe --state --verbose"+one)
		shareGroups.same(t, "--describe --members"+one)
		shareGroups.same(t, "--delete-offsets --topic "+topic+one)
	}
	if code := member.signal(syscall.SIGINT); code != 0 || strings.Count(member.stdout.String(), "\n") != 16 {
		t.Errorf("exit code %d: %s%s", code, &member.stdout, &member.stderr)
	}
	if !testing.Short() {
		shareGroups.same(t, "--describe --state"+one)
		shareGroups.same(t, "--describe --members"+one)
		shareGroups.same(t, "--reset-offsets --all-topics --to-latest --dry-run --export"+each, sortedLines)
		shareGroups.same(t, "--delete-offsets --topic "+topic+each)
		shareGroups.same(t, "--describe"+each)
	}
	shareGroups.same(t, "--delete"+each)
}

func TestShareConsumersPrintAsJavas(t *testing.T) {
	t.Parallel()
	topic := shareTopic(t, 1, 600, "JVM", "KGO")
	line := "--topic " + topic + " --group " + topic + "{} "
	shareConsumer.same(t, line+"--max-messages 3 --formatter-property print.delivery=true")
	figures := func(text string) string { return regexp.MustCompile(`\d+`).ReplaceAllString(text, "0") }
	perfShareConsumer.same(t, line+"--num-records 597 --show-consumer-stats", figures)
}

// A run that acquired more than it printed would use up the deliveries of the rest, and they would be dropped.
func TestShortRunsUseUpNoDeliveries(t *testing.T) {
	t.Parallel()
	topic := shareTopic(t, 3, 3, "")
	for range 9 {
		line := "--max-messages 1 --formatter-property print.delivery=true --topic " + topic + " --group " + topic
		if printed := shareConsumer.kgo(t, line).output(); !strings.HasPrefix(printed, "Delivery:1\t") {
			t.Fatal(printed)
		}
	}
	shareGroups.kgo(t, "--describe --assert lag==0 --wait 1m --group "+topic).output()
}

// A broker that still has a session of the group passes over a reset. Only one partition has records at the end of a
// run, so that the other brokers are in the middle of a fetch then.
func TestAResetRightAfterARunTakesEffect(t *testing.T) {
	t.Parallel()
	const partitions, each = 3, 10
	topic := shareTopic(t, partitions, each, "")
	kafkatest.Fill(t, cluster.Addresses, topic, 1, 2000, franz.ProducerBatchMaxBytes(1024))
	flags := " --topic " + topic + " --group " + topic
	for range 3 {
		perfShareConsumer.kgo(t, fmt.Sprint("--timeout 30000 --num-records ", partitions*each+2000, flags)).output()
		shareGroups.kgo(t, "--reset-offsets --to-earliest --execute"+flags).output()
	}
}

func TestAShareGroupWithJavaLosesNothingToKilledMembers(t *testing.T) {
	long(t)
	t.Parallel()
	const partitions, each = 3, 10_000
	topic := shareTopic(t, partitions, each, "")
	group := " --group " + topic
	line := "--formatter-property print.partition=true --formatter-property print.offset=true " +
		"--formatter-property print.value=false --topic " + topic + group

	// This member's output is not read, so it is killed while it holds records that it has not written.
	reader, writer, err := os.Pipe()
	kafkatest.Must(t, err)
	blocked := shareConsumer.kgo(t, line+" --formatter-property line.separator="+strings.Repeat("␣", 20_000))
	blocked.Stdout = writer
	blocked.start()
	kafkatest.Must(t, writer.Close())
	_, err = io.CopyN(&blocked.stdout, reader, 1)
	kafkatest.Must(t, err)

	members := []*process{shareConsumer.java(t, line), shareConsumer.kgo(t, line), shareConsumer.kgo(t, line)}
	for _, member := range members {
		member.start()
	}
	shareGroups.kgo(t, "--describe --assert members==4 --wait 1m"+group).output()
	kafkatest.Fill(t, cluster.Addresses, topic, partitions, each, franz.ProducerBatchMaxBytes(1024))
	members[1].signal(syscall.SIGKILL)
	blocked.signal(syscall.SIGKILL)
	_, err = blocked.stdout.ReadFrom(reader)
	kafkatest.Must(t, err)

	shareGroups.kgo(t, "--describe --assert lag==0 --wait 3m"+group).output()
	members[0].signal(syscall.SIGTERM)
	if code := members[2].signal(syscall.SIGTERM); code != 0 {
		t.Errorf("exit code %d: %s", code, &members[2].stderr)
	}
	var printed []string
	for _, member := range append(members, blocked) {
		printed = append(printed, regexp.MustCompile(`\d\tOffset:\d+\s`).FindAllString(member.stdout.String(), -1)...)
	}
	seen := map[string]bool{}
	for _, record := range printed {
		seen[strings.TrimSpace(record)] = true
	}
	if len(seen) != 2*partitions*each || members[0].stdout.Len() == 0 {
		t.Errorf("%d of %d records were printed, and Java printed %d bytes", len(seen), 2*partitions*each,
			members[0].stdout.Len())
	}
	t.Log(len(printed)-len(seen), "records were repeated")
}
