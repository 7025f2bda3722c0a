package perf_test

import (
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/kgo-cli/kgo/internal/testkit/kafkatest"
	"github.com/kgo-cli/kgo/pkg/consume"
	"github.com/kgo-cli/kgo/pkg/perf"
)

func TestVerifyFindsWhatABrokerLosesOrRepeats(t *testing.T) {
	for _, c := range []struct {
		do   func(*kafkatest.Exchange)
		want perf.Delivery
	}{
		{(*kafkatest.Exchange).Pass, perf.Delivery{Received: 20}},
		{refuse(0), perf.Delivery{Received: 19, Lost: 1}},
		{kafkatest.LoseReply, perf.Delivery{Received: 20, Duplicated: 1}},
	} {
		config, proxy := behindProxy(t)
		config.BatchSize, config.MaxInFlight, config.Acks = 0, 1, 1
		proxy.Inject(kafkatest.Fault{Key: kmsg.Produce, After: 3, Times: 1, Do: c.do})
		result, err := perf.RunEndToEnd(kafkatest.Context(t), config, perf.Workload{Topic: "t", Records: 20, Rate: 1e4},
			perf.Readback{Consumer: consume.DefaultConfig(proxy.Addresses...), Verify: true})
		kafkatest.Must(t, err)
		if *result.Delivery != c.want || result.Total.Latency[perf.PlanToReceipt].Count() != c.want.Received {
			t.Errorf("got %+v, want %+v", result.Delivery, c.want)
		}
	}
}

func TestShardsAndProducersSendEachRecordOnce(t *testing.T) {
	config, proxy := behindProxy(t)
	for shard := range 3 {
		_, err := perf.RunProducer(t.Context(), config, perf.Workload{Topic: "t", Records: 101, WarmupRecords: 7, Producers: 2, Payload: perf.Payload{Counter: true},
			Shard: perf.Shard{Index: shard, Count: 3}, StartAt: time.Now(), Resolution: time.Millisecond})
		kafkatest.Must(t, err)
	}
	var numbers []int
	for _, record := range kafkatest.ReadLog(t, proxy.Addresses, "t") {
		number, _ := strconv.Atoi(string(record.Value))
		numbers = append(numbers, number)
	}
	if slices.Sort(numbers); len(numbers) != 101 || numbers[100] != 100 || len(slices.Compact(numbers)) != 101 {
		t.Error(numbers)
	}
}
