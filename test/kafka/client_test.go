//go:build kafka

package kafka_test

import (
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/segmentio/kafka-go"
	"github.com/segmentio/kafka-go/protocol/listpartitionreassignments"

	"github.com/kgo-cli/kgo/internal/protocol/errcode"
	"github.com/kgo-cli/kgo/internal/protocol/wire"
	"github.com/kgo-cli/kgo/internal/testkit/kafkatest"
	"github.com/kgo-cli/kgo/pkg/admin"
	"github.com/kgo-cli/kgo/pkg/assign"
	"github.com/kgo-cli/kgo/pkg/client"
)

func TestErrorCodesAreJavas(t *testing.T) {
	t.Parallel()
	libraries := filepath.Join(filepath.Dir(cluster.JavaTool("topics")), "..", "libs", "*")
	java := exec.CommandContext(t.Context(), "java",
		"-XX:TieredStopAtLevel=1", "-cp", libraries, "testdata/ErrorCodes.java")
	listing, err := java.Output()
	kafkatest.Must(t, err)

	var code kafka.Error
	for line := range strings.Lines(string(listing)) {
		var name, exception string
		var retriable bool
		_, err := fmt.Sscan(line, &code, &name, &exception, &retriable)
		kafkatest.Must(t, err)
		described := errcode.Describe(code)
		named := described == name || strings.HasSuffix(described, "("+name+")")
		if !named || errcode.Exception(code) != exception || errcode.Retriable(code) != retriable {
			t.Errorf("Java: %skgo: %s %s %v", line, described, errcode.Exception(code), errcode.Retriable(code))
		}
	}
	if code < 130 || !strings.HasPrefix(errcode.Describe(code+1), "Kafka error code") {
		t.Errorf("Java's last code is %d, and kgo has %s after it", code, errcode.Describe(code+1))
	}
}

func TestBootstrapControllers(t *testing.T) {
	needs(t, "3.7")
	t.Parallel()
	config := kafkatest.Config(nil)
	config.BootstrapControllers = []string{cluster.Controller()}
	controllers := kafkatest.Client(t, config)
	quorum, err := controllers.Metadata(t.Context(), client.MetadataQuery{})
	kafkatest.Must(t, err)
	ordinary := kafkatest.Client(t, kafkatest.Config(cluster.Addresses))
	brokers, err := ordinary.Metadata(t.Context(), client.MetadataQuery{})
	kafkatest.Must(t, err)
	if len(quorum.Brokers) != 1 || quorum.Brokers[0].ID != 1 || quorum.ClusterID != brokers.ClusterID {
		t.Errorf("the controllers say %+v, and the brokers %+v", quorum, brokers)
	}
	reply, err := wire.Call[*listpartitionreassignments.Response](t.Context(), controllers, nil,
		&listpartitionreassignments.Request{TimeoutMs: 30000})
	if err != nil || reply.ErrorCode != 0 {
		t.Errorf("%+v, %v", reply, err)
	}

	mistaken := kafkatest.Client(t, kafkatest.Config([]string{cluster.Controller()}))
	_, err = mistaken.Metadata(t.Context(), client.MetadataQuery{})
	if !errors.Is(err, client.ErrUnsupported) || !strings.Contains(err.Error(), "is a KRaft controller") {
		t.Errorf("a controller as a bootstrap server: %v", err)
	}
}

// Broker 2 is paused until it has lost a leadership. It wakes while the controller is paused, so it stays behind.
func TestAWokenBrokersMetadataIsNotBelieved(t *testing.T) {
	needs(t, "3")
	needsOwnCluster(t)
	if testing.Short() {
		t.Skip("waits for a broker's session to end")
	}
	t.Cleanup(func() { overview.kgo(t, "--assert healthy --assert brokers==3 --wait 2m").output() })
	topic := uniqueTopic(t, admin.NewTopic{
		Name: "stale", Replicas: assign.Replicas{0: {2, 3}}, Configs: map[string]string{"min.insync.replicas": "1"},
	})
	c := kafkatest.Client(t, kafkatest.Config(cluster.Addresses[1:2]))
	leaderBy := func(from client.Route) int32 {
		metadata, err := c.Metadata(t.Context(), client.MetadataQuery{Topics: []string{topic}, From: from})
		kafkatest.Must(t, err)
		return metadata.Topics[0].Partitions[0].Leader
	}
	leaderBy(client.AnyBroker())

	wakeBroker := pauseBroker(t, 2)
	kafkatest.Eventually(t, "broker 3 leads", func() bool { return leaderBy(client.BrokerID(3)) == 3 })
	// The controller answered the fetch that broker 2 had left waiting before it fenced the broker.
	wakeController := pauseBroker(t, 1)
	defer wakeController()
	wakeBroker()
	if leader := leaderBy(client.BrokerID(2)); leader != 2 {
		t.Fatalf("broker 2 is not behind: it names %d", leader)
	}

	bootstrap := " --bootstrap-server " + cluster.Addresses[1]
	write := producer.kgo(t,
		"--topic "+topic+" --command-property enable.idempotence=false --request-timeout-ms 2000"+bootstrap)
	write.Stdin = strings.NewReader(strings.Repeat("record\n", 20))
	write.output()
	read := consumer.kgo(t,
		"--topic "+topic+" --partition 0 --offset 0 --until-end --bootstrap-server "+cluster.Addresses[2])
	if got := strings.Count(read.output(), "record\n"); got != 20 {
		t.Errorf("the new leader has %d of 20 records", got)
	}
	// The same client that met the new leader must not go back, although it bootstraps from the stale broker.
	if leader := leaderBy(client.AnyBroker()); leader != 3 {
		t.Errorf("the client went back to leader %d", leader)
	}
}
