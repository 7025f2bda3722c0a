//go:build kafka

package kafka_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/kgo-cli/kgo/internal/testkit/kafkatest"
	"github.com/kgo-cli/kgo/pkg/admin"
	"github.com/kgo-cli/kgo/pkg/assign"
	"github.com/kgo-cli/kgo/pkg/perf"
)

func savedResult(t *testing.T, path string) *perf.Result {
	t.Helper()
	file, err := os.Open(path)
	kafkatest.Must(t, err)
	defer func() { _ = file.Close() }()
	result, err := perf.ReadResult(file)
	kafkatest.Must(t, err)
	return result
}

// A tenth of the records are due while the broker is frozen. Only lower bounds are checked, which a slow machine
// cannot break.
func TestCalibrationByAFrozenBroker(t *testing.T) {
	createTopic(t, admin.NewTopic{Name: "frozen", Replicas: assign.Replicas{0: {2}}})
	path := filepath.Join(t.TempDir(), "run")
	run := perfProducer.kgo(t, "--topic frozen --record-size 100 --throughput 10000 --duration 10s "+
		"--command-property buffer.memory=65536 --save "+path+" --histogram-log "+path+".hlog")
	run.start()
	kafkatest.Eventually(t, "the load is under way", func() bool {
		return getOffsets.kgo(t, "--topic frozen").output() != "frozen:0:0\n"
	})
	resume := pauseBroker(t, 2)
	<-time.After(time.Second)
	resume()
	run.output()

	spans := savedResult(t, path).Total.Latency
	planned := spans[perf.PlanToAck]
	t.Logf("p95 %v and p99 %v from the plan; p99 %v from the send", planned.Percentile(95), planned.Percentile(99),
		spans[perf.SendToAck].Percentile(99))
	if planned.Percentile(95) < 490*time.Millisecond || planned.Percentile(99) < 890*time.Millisecond {
		t.Error("the stall is hidden")
	}

	out, err := exec.Command(cluster.JavaTool("run-class"), "testdata/ReadLog.java", path+".hlog").CombinedOutput()
	if want := fmt.Sprintln(100_000, planned.Percentile(99).Microseconds()); err != nil || string(out) != want {
		t.Errorf("Java's HdrHistogram reads %s, %v; want %s", out, err, want)
	}
}

func TestEndToEndMatchesJava(t *testing.T) {
	long(t)
	t.Parallel()
	endToEnd.same(t, "--topic trips{} --num-records 1001 --producer-acks 1 --record-size 20 --record-key-size 3 "+
		"--num-headers 2 --record-header-size 4 --record-header-key-size 5",
		masking(`\d+\.\d+|= \d+`))
	shape := func(topic string) string {
		log := kafkatest.ReadLog(t, cluster.Addresses, topic)
		return fmt.Sprint(len(log), len(log[0].Key), len(log[0].Value), len(log[0].Headers[1].Key),
			len(log[0].Headers[1].Value))
	}
	got := shape("tripsKGO")
	want := shape("tripsJVM")
	if got != want {
		t.Errorf("kgo stores %s, and Java %s", got, want)
	}
}

// Batches of 100 KB are soon over a quota of 100 KB a second, however slow the machine is.
func TestAReportBlamesAQuota(t *testing.T) {
	t.Parallel()
	id := unique("limited")
	setQuota(t, "client-id", id, map[string]float64{"producer_byte_rate": 100_000})
	path := filepath.Join(t.TempDir(), "sweep")
	tool{"", "perf sweep"}.kgo(t, "--vary partitions=1 --repeats 1 --replication-factor 1 --record-size 100000 "+
		"--num-records 13 --command-property client.id="+id+" --save "+path).output()
	page, err := exec.Command(cluster.Kgo, "perf", "report", path).Output()
	if err != nil || !strings.Contains(string(page), "<dd>A quota: brokers held the clients back") {
		t.Errorf("%v\n%s", err, page)
	}
}

func TestAMixOfRealRecordsCatchesUpAndLeavesNothing(t *testing.T) {
	t.Parallel()
	source := uniqueTopic(t, admin.NewTopic{Name: "real", Partitions: 2})
	kafkatest.Fill(t, cluster.Addresses, source, 2, 10)
	prefix := unique("mix")
	path := filepath.Join(t.TempDir(), "mix")
	workload := saved(t, `{version: 1, duration: 5s, partitions: 3, replication-factor: 3, throughput: 1000, loads: [
		{payload-topic: `+source+`, groups: [{consumers: 2}, {backlog: 500, backlog-leftover: 1}]},
		{record-size: 100, transaction-duration-ms: 500, consumers: 1, command-property: isolation.level=read_committed}]}`)
	tool{"", "perf run"}.kgo(t, workload+" --topic-prefix "+prefix+" --save "+path).output()
	result := savedResult(t, path)
	if *result.Delivery != (perf.Delivery{Received: 15_000}) || !result.Parts[2].CatchUp.CaughtUp {
		t.Errorf("%+v, %+v", result.Delivery, result.Parts[2].CatchUp)
	}
	kafkatest.Eventually(t, "the topics and groups are gone", func() bool {
		return !strings.Contains(topics.kgo(t, "--list").output()+groups.kgo(t, "--list").output(), prefix)
	})
}
