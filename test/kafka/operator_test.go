//go:build kafka

package kafka_test

import (
	"strings"
	"testing"

	"github.com/kgo-cli/kgo/internal/testkit/kafkatest"
	"github.com/kgo-cli/kgo/pkg/admin"
	"github.com/kgo-cli/kgo/pkg/assign"
)

func TestTopicAndBrokerConfigsMatchJava(t *testing.T) {
	t.Parallel()
	for _, name := range []string{"setJVM", "setKGO"} {
		createTopic(t, admin.NewTopic{Name: name, Configs: map[string]string{"segment.ms": "600000"}})
	}
	configs.same(t, "--alter --topic set{} --add-config retention.ms=1000,cleanup.policy=[compact,delete],"+
		"leader.replication.throttled.replicas= --delete-config segment.ms")
	configs.same(t, "--describe --entity-type topics --entity-name set{} --all")
	configs.same(t, "--describe --topic absent")
	configs.same(t, "--alter --topic set{} --add-config no.such=1")
	configs.same(t, "--alter --entity-type brokers --entity-default --add-config log.cleaner.io.buffer.load.factor=0.8")
	configs.same(t, "--describe --broker-defaults")
	configs.same(t, "--describe --broker 2 --all")
}

func TestQuotasAndCredentialsMatchJava(t *testing.T) {
	t.Parallel()
	needs(t, "3")
	configs.same(t, "--alter --entity-type users --entity-name u{} --entity-type clients --entity-default "+
		"--add-config producer_byte_rate=100000000,consumer_byte_rate=2048,request_percentage=12.5")
	configs.same(t, "--describe --entity-type users --entity-name u{} --entity-type clients")
	configs.same(t, "--alter --user u{} --add-config SCRAM-SHA-512=[iterations=8192,password=secret]")
	configs.same(t, "--describe --user u{}")
	configs.same(t, "--alter --user u{} --delete-config producer_byte_rate")
	configs.kgo(t, "--alter --ip 192.0.2.1 --add-config connection_creation_rate=5").output()
	configs.same(t, "--describe --entity-type ips")
	configs.kgo(t, "--alter --user uKGO --delete-config SCRAM-SHA-512").output()
	if out := configs.kgo(t, "--describe --user uKGO").output(); out != "" {
		t.Error(out)
	}
}

func TestGroupAndMetricsConfigsMatchJava(t *testing.T) {
	t.Parallel()
	needs(t, "4")
	for _, c := range [][2]string{
		{"--group", "consumer.session.timeout.ms=50000"},
		{"--client-metrics", "interval.ms=5000"},
	} {
		configs.kgo(t, "--alter "+c[0]+" tuned --add-config "+c[1]).output()
		if _, kgo := configs.same(t, "--describe "+c[0]+" tuned"); !strings.Contains(kgo.stdout.String(), c[1]) {
			t.Errorf("%s", &kgo.stdout)
		}
	}
}

func TestThePartitionToolsMatchJava(t *testing.T) {
	t.Parallel()
	for _, name := range []string{"partsJVM", "partsKGO"} {
		createTopic(t, admin.NewTopic{Name: name, Partitions: 11})
		kafkatest.Fill(t, cluster.Addresses, name, 3, 10)
	}
	deletion.same(t, "--offset-json-file "+savedForEach(t,
		`{"partitions":[{"topic":"parts{}","partition":0,"offset":4},{"topic":"parts{}","partition":1,"offset":-1}]}`),
		sortedLines)
	getOffsets.same(t, "--topic parts{} --time earliest")
	getOffsets.same(t, "--topic-partitions parts{}:-2,parts{}:9-,absent")
	getOffsets.same(t, "--topic parts{} --partitions 0,2,5 --time 1000")
	getOffsets.same(t, "--topic absent")
	if cluster.Version >= "3" {
		getOffsets.same(t, "--topic partsKGO --partitions 2,3 --time max-timestamp")
	}
	apiVersions.same(t, "", sortedLines)
}

func TestElectionsAndLogDirsMatchJava(t *testing.T) {
	for _, name := range []string{"ledJVM", "ledKGO"} {
		createTopic(t, admin.NewTopic{Name: name, Replicas: assign.Replicas{0: {1, 2}}})
		plan := saved(t, `{"partitions":[{"topic":"`+name+`","partition":0,"replicas":[2,1]}]}`)
		reassign.kgo(t, "--execute --reassignment-json-file "+plan).output()
	}
	_, kgo := election.same(t, "--election-type preferred --topic led{} --partition 0")
	if !strings.Contains(kgo.stdout.String(), "Successfully") {
		t.Errorf("%s", &kgo.stdout)
	}
	election.same(t, "--election-type UNCLEAN --path-to-json-file "+savedForEach(t,
		`{"partitions":[{"topic":"led{}","partition":0}]}`))
	election.same(t, "--election-type preferred --topic absent --partition 0", masking(`Exception: .*`))
	logDirs.same(t, "--describe --topic-list ledKGO --broker-list 2,1", func(text string) string {
		return sortedLines(strings.NewReplacer(`{"partitions"`, "\n", `]}`, "\n", `"},`, "\"}\n").Replace(text))
	})
}

func TestPlacementsAreCreatedAsPlanned(t *testing.T) {
	t.Parallel()
	topics.kgo(t, "--create --topic placed --placement classic --start-index 0 --replica-shift 0 --partitions 2 "+
		"--replication-factor 2").output()
	topics.kgo(t, "--alter --topic placed --placement balanced --partitions 4").output()
	// Rack b has no other.
	awaitTopic(t, "placed", func(p admin.Partition) bool { return p.Replicas[0] == 2 || p.Replicas[1] == 2 })
	out := topics.kgo(t, "--create --topic planned --placement balanced --dry-run").output()
	if strings.Count(out, "Replicas") != 1 {
		t.Error(out)
	}
}
