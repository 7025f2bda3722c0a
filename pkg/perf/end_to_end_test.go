package perf_test

import (
	"slices"
	"strconv"
	"sync/atomic"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/kgo-cli/kgo/internal/testkit/kafkatest"
	"github.com/kgo-cli/kgo/pkg/perf"
)

// readBack sends 20 records with acks=1, each in a request of its own.
func readBack(t *testing.T, verify bool, faults ...kafkatest.Fault) (*perf.Result, error) {
	t.Helper()
	config, proxy := behindProxy(t)
	config.BatchSize = 0
	config.MaxInFlight = 1
	config.Acks = 1
	for _, fault := range faults {
		proxy.Inject(fault)
	}
	readback := perf.Readback{Consumer: consumerOf(proxy), Verify: verify}
	readback.Consumer.Client.RequestTimeout = time.Second
	workload := perf.Workload{Topic: "t", Records: 20, Rate: 1e4}
	return perf.RunEndToEnd(kafkatest.Context(t), config, workload, readback)
}

func TestVerifyFindsWhatABrokerLosesOrRepeats(t *testing.T) {
	t.Parallel()
	for want, do := range map[perf.Delivery]func(*kafkatest.Exchange){
		{Received: 20}:                (*kafkatest.Exchange).Pass,
		{Received: 19, Lost: 1}:       refuse(0),
		{Received: 20, Duplicated: 1}: kafkatest.LoseReply,
	} {
		result, err := readBack(t, true, kafkatest.Fault{Key: kmsg.Produce, After: 3, Times: 1, Do: do})
		kafkatest.Must(t, err)
		if *result.Delivery != want || result.Total.Latency[perf.PlanToReceipt].Count() != want.Received {
			t.Errorf("got %+v, want %+v", result.Delivery, want)
		}
	}
}

func TestRecordsThatNeverComeBackFailARunWithoutVerify(t *testing.T) {
	t.Parallel()
	_, err := readBack(t, false, kafkatest.Fault{Key: kmsg.Produce, Do: refuse(0)})
	wantError(t, err, "only 0 of the 20 acknowledged records came back")
}

// With acks=1 a record is acknowledged before the followers have it, and so before consumers may see it.
func TestRecordsAboveTheHighWatermarkAreNotLost(t *testing.T) {
	t.Parallel()
	var lookups atomic.Int32
	lagging := func(kmsg.Request) bool { return lookups.Load() < 2 }
	atZero := kafkatest.Edit(func(reply *kmsg.ListOffsetsResponse) {
		reply.Topics[0].Partitions[0].Offset = 0
		lookups.Add(1)
	})
	result, err := readBack(t, true,
		kafkatest.Fault{Key: kmsg.ListOffsets, When: lagging, Do: atZero},
		kafkatest.Fault{Key: kmsg.Fetch, When: lagging, Do: emptyFetch(0)})
	if err != nil || *result.Delivery != (perf.Delivery{Received: 20}) {
		t.Errorf("%+v, %v", result.Delivery, err)
	}
}

func TestShardsAndProducersSendEachRecordOnce(t *testing.T) {
	config, proxy := behindProxy(t)
	for shard := range 3 {
		_, err := perf.RunProducer(t.Context(), config, perf.Workload{
			Topic: "t", Records: 101, WarmupRecords: 7, Producers: 2, Payload: perf.Payload{Counter: true},
			Shard: perf.Shard{Index: shard, Count: 3}, StartAt: time.Now(), Resolution: time.Millisecond,
		})
		kafkatest.Must(t, err)
	}
	var numbers []int
	for _, record := range kafkatest.ReadLog(t, proxy.Addresses, "t") {
		number, _ := strconv.Atoi(string(record.Value))
		numbers = append(numbers, number)
	}
	slices.Sort(numbers)
	if len(numbers) != 101 || numbers[100] != 100 || len(slices.Compact(numbers)) != 101 {
		t.Error(numbers)
	}
}
