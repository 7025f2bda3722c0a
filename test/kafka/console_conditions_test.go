//go:build kafka

package kafka_test

import (
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/kgo-cli/kgo/internal/testkit/kafkatest"
	"github.com/kgo-cli/kgo/pkg/admin"
)

// awaitSaid starts the process, and returns when its standard error has the text.
func (p *process) awaitSaid(text string) {
	p.t.Helper()
	log, err := os.Create(filepath.Join(p.t.TempDir(), "stderr"))
	kafkatest.Must(p.t, err)
	defer func() { _ = log.Close() }()
	p.Stderr = log
	p.start()
	kafkatest.Eventually(p.t, "kgo says "+text, func() bool {
		said, _ := os.ReadFile(log.Name())
		return strings.Contains(string(said), text)
	})
}

func countedLines(count int) string {
	var text strings.Builder
	for i := range count {
		fmt.Fprintln(&text, i)
	}
	return text.String()
}

func TestUntilEndWaitsForAThrottledRemoteStore(t *testing.T) {
	t.Parallel()
	const records = 5000
	topic, group := tieredTopic(t, 1, records), unique("tiered")
	lift := throttleRemoteStore(t, 200_000)
	run := consumer.kgo(t, "--from-beginning --until-end --topic "+topic+" --group "+group)
	run.awaitSaid("a quota or a slow remote store is the limit")
	lift()
	if lines := strings.Count(run.output(), "\n"); lines != records {
		t.Errorf("%d records", lines)
	}
	groups.kgo(t, "--describe --assert lag==0 --group "+group).output()
}

func TestTwoUntilEndMembersReadEverything(t *testing.T) {
	t.Parallel()
	needs(t, "4.0")
	const partitions, each = 4, 30_000
	topic := uniqueTopic(t, admin.NewTopic{Name: "shared", Partitions: partitions})
	kafkatest.Fill(t, cluster.Addresses, topic, partitions, each)
	group := unique("shared")
	line := "--from-beginning --until-end --format %p:%o\\n --command-property group.protocol=consumer" +
		" --topic " + topic + " --group " + group
	first, second := consumer.kgo(t, line), consumer.kgo(t, line)
	pipe := first.piped()
	awaitBlocked(t, first)
	second.start()
	groups.kgo(t, "--describe --assert members==2 --wait 1m --group "+group).output()
	read, err := io.ReadAll(pipe)
	kafkatest.Must(t, err)
	all := string(read) + first.output() + second.output()
	distinct := map[string]bool{}
	for place := range strings.Lines(all) {
		distinct[place] = true
	}
	if lines := strings.Count(all, "\n"); len(distinct) != partitions*each || lines != len(distinct) {
		t.Errorf("%d records, of which %d differ", lines, len(distinct))
	}
}

func TestAQuotaIsNamedAsTheLimit(t *testing.T) {
	t.Parallel()
	id := unique("slowed")
	topic := uniqueTopic(t, admin.NewTopic{Name: "slowed", Partitions: 1, ReplicationFactor: 1})
	line := "--topic " + topic + " --command-property client.id=" + id
	const records = 2000
	setQuota(t, "client-id", id, map[string]float64{"producer_byte_rate": 150_000, "consumer_byte_rate": 150_000})

	load := producer.kgo(t, line).input(strings.Repeat(strings.Repeat("x", 1000)+"\n", records))
	load.output()
	if said := load.stderr.String(); strings.Count(said, "a quota is the limit") != 1 {
		t.Errorf("produce says %q", said)
	}
	// Being held back is not being idle.
	read := consumer.kgo(t, fmt.Sprint(line, " --from-beginning --timeout-ms 500 --max-messages ", records,
		" --command-property max.partition.fetch.bytes=100000"))
	if lines := strings.Count(read.output(), "\n"); lines != records {
		t.Errorf("%d records: %s", lines, &read.stderr)
	}
}

func TestABadTopicIsReportedWhileTheInputIsOpen(t *testing.T) {
	t.Parallel()
	kept := filepath.Join(t.TempDir(), "failed")
	run := producer.kgo(t, "--topic bad␣name --failed-to "+kept)
	input, err := run.StdinPipe()
	kafkatest.Must(t, err)
	run.awaitSaid("InvalidTopicException")
	_, err = io.WriteString(input, "a\nb")
	kafkatest.Must(t, err)
	kafkatest.Must(t, input.Close())
	code := run.exit()
	if text, _ := os.ReadFile(kept); code != 1 || string(text) != "a\nb\n" {
		t.Errorf("exit code %d, with %q kept", code, text)
	}
}

func TestAnInterruptedSyncLeavesAtMostOneUnknown(t *testing.T) {
	t.Parallel()
	topic := uniqueTopic(t, admin.NewTopic{Name: "synced", Partitions: 1})
	proxy := kafkatest.NewProxy(t, cluster.Addresses)
	const answered = 20
	stalled := proxy.Inject(kafkatest.Fault{Key: kmsg.Produce, After: answered, Do: (*kafkatest.Exchange).Stall})
	lines, kept := countedLines(300_000), filepath.Join(t.TempDir(), "failed")
	run := producer.kgo(t, "--sync --output json --topic "+topic+" --failed-to "+kept+
		" --bootstrap-server "+proxy.Addresses[0])
	input, err := os.Open(saved(t, lines))
	kafkatest.Must(t, err)
	defer func() { _ = input.Close() }()
	run.Stdin = input
	run.start()
	kafkatest.Eventually(t, "a request is unanswered", func() bool { return stalled.Fired() > 0 })
	code := run.signal(syscall.SIGTERM)
	rest, _ := os.ReadFile(kept)
	stored := countedLines(len(kafkatest.ReadLog(t, cluster.Addresses, topic)))
	if code != 1 || !strings.Contains(run.stdout.String(), `"unknown_records": 1`+"\n") || stored+string(rest) != lines {
		t.Errorf("exit code %d, with %d bytes kept: %s%s", code, len(rest), &run.stdout, &run.stderr)
	}
}

func TestLastPassesOverCompactionGaps(t *testing.T) {
	t.Parallel()
	topic := uniqueTopic(t, admin.NewTopic{Name: "gaps", Partitions: 1, Configs: map[string]string{
		"cleanup.policy": "compact", "segment.ms": "1", "min.cleanable.dirty.ratio": "0",
	}})
	write := func(key, lines string) { producer.kgo(t, "--topic "+topic+" --key "+key).input(lines).output() }
	write("first", "a\n")
	write("second", "b\n")
	write("busy", countedLines(5000))
	write("last", "z\n")
	kafkatest.Eventually(t, "the log is compacted", func() bool {
		return consumer.kgo(t, "--count --topic "+topic).output() == "4\n"
	})
	if got := consumer.kgo(t, "--last 3 --topic "+topic).output(); got != "b\n4999\nz\n" {
		t.Errorf("%q", got)
	}
}

func TestFormatMatchesKcat(t *testing.T) {
	t.Parallel()
	kcat, err := exec.LookPath("kcat")
	if err != nil {
		t.Skip("kcat is not installed")
	}
	topic := uniqueTopic(t, admin.NewTopic{Name: "kcat", Partitions: 1})
	producer.kgo(t, "--input json --topic "+topic).input(`
		{"key":"k","value":"é","headers":[{"key":"a","value":"1"},{"key":"b","value":null},{"key":"c","value":""}]}
		{"key":null,"value":null}
		{"key":"","value":""}`).output()
	const format = `%t[%p]@%o:%T\t%k(%K)%s(%S)%R{%h}100%%\r\n`
	peer := exec.CommandContext(kafkatest.Context(t), kcat, "-Cqe", "-b", cluster.Bootstrap(), "-t", topic, "-f", format)
	want, err := peer.Output()
	kafkatest.Must(t, err)
	if got := consumer.kgo(t, "--last 3 --topic "+topic+" --format "+format).output(); got != string(want) {
		t.Errorf("kgo prints\n%q, and kcat\n%q", got, want)
	}
}
