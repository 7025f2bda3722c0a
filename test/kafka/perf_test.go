//go:build kafka

package kafka_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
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
