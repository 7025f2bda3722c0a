package perf_test

import (
	"context"
	"errors"
	"fmt"
	"testing"
	"time"

	"github.com/segmentio/kafka-go"
	"github.com/twmb/franz-go/pkg/kmsg"
	"go.uber.org/goleak"

	"github.com/kgo-cli/kgo/internal/testkit/kafkatest"
	"github.com/kgo-cli/kgo/pkg/perf"
	"github.com/kgo-cli/kgo/pkg/produce"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func behindProxy(t *testing.T) (produce.Config, *kafkatest.Proxy) {
	t.Helper()
	proxy := kafkatest.NewProxy(t, kafkatest.Sandbox(t).Addresses())
	config := produce.DefaultConfig()
	config.Client = kafkatest.Config(proxy.Addresses)
	return config, proxy
}

func refuse(code kafka.Error) func(*kafkatest.Exchange) {
	return func(e *kafkatest.Exchange) {
		topic := kmsg.ProduceResponseTopic{
			Topic:      "t",
			TopicID:    e.Request.(*kmsg.ProduceRequest).Topics[0].TopicID,
			Partitions: []kmsg.ProduceResponseTopicPartition{{ErrorCode: int16(code), BaseOffset: -1}},
		}
		e.Reply(&kmsg.ProduceResponse{Version: e.Request.GetVersion(), Topics: []kmsg.ProduceResponseTopic{topic}})
	}
}

func TestKeysValuesAndWarmup(t *testing.T) {
	config, proxy := behindProxy(t)
	result, err := perf.RunProducer(t.Context(), config, perf.Workload{
		Topic: "t", Records: 5, WarmupRecords: 2, Payload: perf.Payload{Counter: true},
		Keys: perf.Keys{Order: perf.KeysInTurn, Count: 2},
	})
	kafkatest.Must(t, err)
	var got string
	for _, record := range kafkatest.ReadLog(t, proxy.Addresses, "t") {
		got += fmt.Sprintf("%s=%s ", record.Key, record.Value)
	}
	if got != "0=0 1=1 0=2 1=3 0=4 " || result.Total.Latency[perf.SendToAck].Count() != 5 ||
		result.Steady.Throughput.Records != 3 || result.Total.Latency.Leading() != perf.SendToAck {
		t.Errorf("stored %q, with %+v", got, result)
	}
}

func TestAccountsClose(t *testing.T) {
	config, proxy := behindProxy(t)
	config.BatchSize = 0
	config.MaxInFlight = 1
	config.Client.Retries = 0
	proxy.Inject(kafkatest.Fault{Key: kmsg.Produce, After: 3, Times: 2, Do: refuse(kafka.InvalidRecord)})
	proxy.Inject(kafkatest.Fault{Key: kmsg.Produce, After: 5, Times: 1, Do: kafkatest.LoseReply})
	workload := perf.Workload{Topic: "t", Records: 20, Payload: perf.Payload{RandomBytes: 10}}
	result, err := perf.RunProducer(t.Context(), config, workload)
	want := perf.Accounts{Planned: 20, Acknowledged: 17, Failed: 2, Unknown: 1}
	if !errors.Is(err, kafka.InvalidRecord) || result.Total.Accounts != want || result.Total.Throughput.Bytes != 170 {
		t.Errorf("%+v, %v", result.Total, err)
	}
}

func TestAnInterruptFlushesAndCountsTruly(t *testing.T) {
	config, proxy := behindProxy(t)
	config.BufferMemory = 1 << 18
	ctx, interrupt := context.WithCancel(t.Context())
	proxy.Inject(kafkatest.Fault{Key: kmsg.Produce, After: 3, Times: 1, Do: func(e *kafkatest.Exchange) {
		interrupt()
		e.Pass()
	}})
	workload := perf.Workload{Topic: "t", Records: 1e9, Payload: perf.Payload{RandomBytes: 100}}
	result, err := perf.RunProducer(ctx, config, workload)
	stored := int64(len(kafkatest.ReadLog(t, proxy.Addresses, "t")))
	want := perf.Accounts{Planned: 1e9, Acknowledged: stored, Unsent: 1e9 - stored}
	if !errors.Is(err, context.Canceled) || result.Total.Accounts != want {
		t.Errorf("%+v, %v; want %+v", result.Total.Accounts, err, want)
	}
}

func TestAnAbortedTransactionIsNotThroughput(t *testing.T) {
	config, proxy := behindProxy(t)
	config.TransactionalID = "perf"
	config.BatchSize = 0
	proxy.Inject(kafkatest.Fault{Key: kmsg.Produce, After: 5, Times: 1, Do: refuse(kafka.InvalidRecord)})
	workload := perf.Workload{Topic: "t", Records: 9, Payload: perf.Payload{Counter: true}, TransactionTime: time.Hour}
	result, err := perf.RunProducer(t.Context(), config, workload)
	a := result.Total.Accounts
	stored := kafkatest.ReadLog(t, proxy.Addresses, "t")
	if !errors.Is(err, kafka.InvalidRecord) || a.Acknowledged != 0 || a.Failed < 6 || len(stored) != 0 {
		t.Errorf("%+v, %v", a, err)
	}
}

// Only lower bounds are checked, which a slow machine cannot break.
func TestAStallCountsAgainstEveryRecordDueInIt(t *testing.T) {
	const stall = 500 * time.Millisecond
	config, proxy := behindProxy(t)
	config.BufferMemory = 2048
	proxy.Inject(kafkatest.Fault{Key: kmsg.Produce, Times: 1, Do: func(e *kafkatest.Exchange) {
		<-time.After(stall)
		e.Pass()
	}})
	var intervals int
	result, err := perf.RunProducer(t.Context(), config, perf.Workload{
		Topic: "t", Records: 1000, Rate: 1000, Payload: perf.Payload{RandomBytes: 100},
		Window: 100 * time.Millisecond, OnWindow: func(perf.Window) { intervals++ },
	})
	kafkatest.Must(t, err)
	total := result.Total
	fromPlan := total.Latency[perf.PlanToAck].Percentile(80)
	fromSend := total.Latency[perf.SendToAck].Percentile(80)
	if fromPlan < stall/2 || fromSend >= fromPlan || total.Throughput.Elapsed < 999*time.Millisecond || intervals == 0 {
		t.Errorf("p80 is %v from the plan and %v from the send, over %v and %d intervals",
			fromPlan, fromSend, total.Throughput.Elapsed, intervals)
	}
}

// The count includes the sandbox's own allocations, which are per batch.
func TestNoAllocationForEachRecord(t *testing.T) {
	const records = 1_000_000
	config := produce.DefaultConfig(kafkatest.Sandbox(t).Addresses()...)
	config.BatchSize = 1 << 18
	config.Linger = time.Second
	allocations := testing.AllocsPerRun(1, func() {
		_, err := perf.RunProducer(t.Context(), config, perf.Workload{Topic: "t", Records: records, Rate: 1e9,
			Payload: perf.Payload{RandomBytes: 10}, Keys: perf.Keys{Order: perf.UniformKeys, Count: 99}})
		kafkatest.Must(t, err)
	})
	if allocations > records/20 {
		t.Errorf("%.0f allocations for %d records", allocations, records)
	}
}
