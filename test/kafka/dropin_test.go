//go:build kafka

package kafka_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/kgo-cli/kgo/internal/testkit/kafkatest"
	"github.com/kgo-cli/kgo/pkg/admin"
)

func linked(t *testing.T) (dir string) {
	dir = t.TempDir()
	kafkatest.Must(t, exec.Command(cluster.Kgo, "link", dir).Run())
	return dir
}

func TestEveryFlagOfTheJavaToolsIsTakenOrListed(t *testing.T) {
	t.Parallel()
	differences, err := os.ReadFile("../../docs/compatibility.md")
	kafkatest.Must(t, err)
	links, _ := filepath.Glob(linked(t) + "/*.sh")
	for _, link := range links {
		name := strings.TrimSuffix(strings.TrimPrefix(filepath.Base(link), "kafka-"), ".sh")
		// Confluent's tools are not among Kafka's, and the other two have no flags of their own.
		if strings.HasPrefix(name, "avro-") || name == "run-class" || name == "cluster" {
			continue
		}
		ask := exec.Command(cluster.OwnTool(name), "--help")
		if name == "e2e-latency" { // Without one of its flags, it expects its older arguments.
			ask.Args = append(ask.Args, "--topic", "t")
		}
		help, err := ask.CombinedOutput()
		unwrapped := regexp.MustCompile(`(?m)^(--\S+[-.]) .*\n  ([a-z]\S*)`).ReplaceAll(help, []byte("$1$2"))
		flags := regexp.MustCompile(`(?m)^(?:  )?(--[a-z][a-z.-]*[a-z])[ \n]`).FindAllSubmatch(unwrapped, -1)
		if len(flags) < 2 && cluster.Version >= "4" {
			t.Errorf("%s: %v, %s", name, err, help)
		}
		for _, flag := range flags {
			said, _ := exec.Command(link, string(flag[1]), "--no-such-flag").CombinedOutput()
			refused := strings.Contains(string(said), "unknown flag: "+string(flag[1]))
			if refused && !strings.Contains(string(differences), "`"+string(flag[1])+"`") {
				t.Errorf("%s %s is neither taken nor listed", name, flag[1])
			}
		}
	}
}

func TestCommandLinesEndAsInJava(t *testing.T) {
	t.Parallel()
	createTopic(t, admin.NewTopic{Name: "table", Partitions: 2})
	nothing := masking(`(?s)^.*$`)
	for _, c := range []struct {
		tool
		line string
		mask []func(string) string
	}{
		{topics, "--version", nil},
		{topics, "-list --topic=tab.e --bootstrap-server PLAINTEXT://" + cluster.Addresses[0], nil},
		{topics, "--create --list --topic x", []func(string) string{nothing}},
		{topics, "--alter --topic table --partitions 1", nil},
		{topics, "--list --command-config /absent", nil},
		{groups, "--delete --group absent", nil},
		{getOffsets, "--topic table --time -2", nil},
		{getOffsets, "--topic table --time soon", nil},
		{logDirs, "--describe --broker-list 9", nil},
		{consumer, "--topic table --offset 3", nil},
		{consumer, "--topic table --max-messages 0", nil},
		{deletion, "--offset-json-file " + saved(t, "{"), nil},
		{reassign, "--generate --broker-list 1 --topics-to-move-json-file " + saved(t, `{"topics":[{"topic":"absent"}]}`),
			[]func(string) string{masking(`(?s)^Error: .*Topic absent not found.*`)}},
	} {
		c.same(t, c.line, c.mask...)
	}
}

// tutorial is typed as for Kafka 2.4.
const tutorial = `set -e
kafka-topics.sh --create --zookeeper $ZK --replication-factor 1 --partitions 1 --topic $T --config retention.ms=600000
kafka-topics.sh --list --zookeeper $ZK/ | grep $T
kafka-topics.sh --alter --zookeeper $ZK --topic $T --partitions 2
kafka-topics.sh --alter --zookeeper $ZK --topic $T --config segment.ms=600000 --delete-config retention.ms | tail -n 1
kafka-topics.sh --describe --zookeeper $ZK --topic $T
printf 'héllo\n你好\n' | kafka-console-producer.sh --broker-list $B --topic $T | tr -d '>'
kafka-console-consumer.sh --bootstrap-server $B --topic $T --from-beginning --group $T --max-messages 2 | sort
kafka-consumer-groups.sh --bootstrap-server $B --describe --group $T | awk '/^[GT]/ {print $1, $2, $6}'
kafka-producer-perf-test.sh --topic $T --num-records 1000 --record-size 100 --throughput -1 \
  --producer-props bootstrap.servers=$B acks=1 | tail -n 1 | cut -d, -f1
kafka-consumer-perf-test.sh --broker-list $B --topic $T --fetch-size 1048576 --messages 1002 --threads 1 | cut -d, -f3,5
kafka-topics.sh --delete --zookeeper $ZK --topic $T
`

func TestAnOldTutorialRunsAsTyped(t *testing.T) {
	t.Parallel()
	if cluster.Version >= "3" {
		t.Skip("needs ZooKeeper")
	}
	run := func(bin, topic string) string {
		script := exec.Command("bash", "-o", "pipefail", "-c", tutorial)
		script.Env = append(os.Environ(), "PATH="+bin+":"+os.Getenv("PATH"), "T="+topic, "B="+cluster.Addresses[0],
			"KAFKA_OPTS=-Dfile.encoding=UTF-8", "KGO_OUTPUT=json",
			"ZK="+cluster.ZooKeeper())
		var stderr strings.Builder
		script.Stderr = &stderr
		out, err := script.Output()
		if err != nil {
			t.Fatalf("%v\n%s%s", err, out, &stderr)
		}
		return masking(`(Leader|Replicas|Isr): \d`)(strings.ReplaceAll(string(out), topic, "{}"))
	}
	got := run(linked(t), "TutorialKGO")
	want := run(filepath.Dir(cluster.OwnTool("topics")), "TutorialJVM")
	if got != want {
		t.Errorf("kgo prints\n%s\nand Java\n%s", got, want)
	}
	users := configs.kgo(t, "--describe --entity-type users")
	if users.exit() != 1 || !strings.Contains(users.stderr.String(), "needs Kafka 2.6") {
		t.Errorf("%s", &users.stderr)
	}
}
