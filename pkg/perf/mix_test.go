package perf_test

import (
	"context"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/kgo-cli/kgo/internal/testkit/kafkatest"
	"github.com/kgo-cli/kgo/pkg/admin"
	"github.com/kgo-cli/kgo/pkg/perf"
)

// smallMix sends 100 records of 10 bytes to a topic of its own, which one group reads.
func smallMix(t *testing.T) (perf.Mix, *kafkatest.Proxy) {
	t.Helper()
	config, proxy := behindProxy(t)
	load := perf.Load{
		Name: "load", Producer: config, Layout: admin.NewTopic{Partitions: 1},
		Workload: perf.Workload{Rate: 500, Payload: perf.Payload{RandomBytes: 10}},
		Groups:   []perf.Group{{Name: "group", Consumer: consumerOf(proxy)}},
	}
	return perf.Mix{Loads: []perf.Load{load}, Duration: 200 * time.Millisecond, Prefix: "scratch-"}, proxy
}

func wantNoScratchTopic(t *testing.T, proxy *kafkatest.Proxy) {
	t.Helper()
	topics, err := kafkatest.Admin(t, proxy.Addresses).ListTopics(t.Context())
	if err != nil || strings.Contains(fmt.Sprint(topics), "scratch-") {
		t.Error(topics, err)
	}
}

func TestAGroupOfAMixFindsALostRecord(t *testing.T) {
	t.Parallel()
	mix, proxy := smallMix(t)
	mix.Loads[0].Producer.BatchSize = 0
	mix.Loads[0].Producer.Acks = 1
	mix.Loads[0].Groups[0].Consumer.Client.RequestTimeout = time.Second
	proxy.Inject(kafkatest.Fault{Key: kmsg.Produce, After: 3, Times: 1, Do: refuse(0)})
	result, err := perf.RunMix(kafkatest.Context(t), mix)
	kafkatest.Must(t, err)
	if *result.Delivery != (perf.Delivery{Received: 99, Lost: 1}) || result.Parts[1].Total.Accounts.Unsent != 1 {
		t.Errorf("%+v, %+v", result.Delivery, result.Parts[1].Total.Accounts)
	}
	wantNoScratchTopic(t, proxy)
}

func TestAGroupThatIsStillBehindAtTheEndHasNotCaughtUp(t *testing.T) {
	t.Parallel()
	mix, proxy := smallMix(t)
	mix.Loads[0].Groups[0].Backlog = 100
	// The look-up of the partition's end is the first sign that the load is over.
	over := make(chan struct{})
	proxy.Inject(kafkatest.Fault{Key: kmsg.ListOffsets, After: 1, Times: 1, Do: func(e *kafkatest.Exchange) {
		close(over)
		e.Pass()
	}})
	proxy.Inject(kafkatest.Fault{Key: kmsg.Fetch, Do: func(e *kafkatest.Exchange) {
		<-over
		e.Pass()
	}})
	result, err := perf.RunMix(kafkatest.Context(t), mix)
	kafkatest.Must(t, err)
	if group := result.Parts[1]; group.CatchUp.CaughtUp || *group.Delivery != (perf.Delivery{Received: 100}) {
		t.Errorf("%+v, %+v", group.CatchUp, group.Delivery)
	}
	if span := result.Total.Latency.Leading(); span != perf.PlanToAck {
		t.Errorf("the load is timed %s, by a group that was meant to be late", span)
	}
}

func TestAnInterruptedMixRemovesItsTopics(t *testing.T) {
	t.Parallel()
	mix, proxy := smallMix(t)
	mix.Duration = time.Hour
	ctx, interrupt := context.WithCancel(kafkatest.Context(t))
	mix.OnProgress = func(float64, perf.Throughput) { interrupt() }
	result, err := perf.RunMix(ctx, mix)
	if err == nil || result.Err() == nil {
		t.Error(err, result.Err())
	}
	wantNoScratchTopic(t, proxy)
}

func TestATopicThatWasThereIsNeitherLoadedNorRemoved(t *testing.T) {
	t.Parallel()
	mix, proxy := smallMix(t)
	kafkatest.CreateTopic(t, proxy.Addresses, admin.NewTopic{Name: "scratch-0-0-0", Partitions: 1})
	_, err := perf.RunMix(kafkatest.Context(t), mix)
	wantError(t, err, "creating topic scratch-0-0-0")
	if log := kafkatest.ReadLog(t, proxy.Addresses, "scratch-0-0-0"); len(log) > 0 {
		t.Error(len(log), "records")
	}
}

func TestASampleKeepsKeysValuesAndNulls(t *testing.T) {
	t.Parallel()
	config, proxy := behindProxy(t)
	kafkatest.CreateTopic(t, proxy.Addresses, admin.NewTopic{Name: "real", Partitions: 1})
	_, err := perf.ReadSample(kafkatest.Context(t), consumerOf(proxy), "real")
	wantError(t, err, "it has no records")

	tombstone := kafkatest.Record("real", "")
	tombstone.Key = []byte("key")
	tombstone.Value = nil
	peer := kafkatest.Peer(t, proxy.Addresses)
	kafkatest.Must(t, peer.ProduceSync(t.Context(), kafkatest.Record("real", "value"), tombstone).FirstErr())
	sample, err := perf.ReadSample(kafkatest.Context(t), consumerOf(proxy), "real")
	kafkatest.Must(t, err)
	kafkatest.CreateTopic(t, proxy.Addresses, admin.NewTopic{Name: "copy", Partitions: 1})
	_, err = perf.RunProducer(t.Context(), config,
		perf.Workload{Topic: "copy", Records: 3, Payload: perf.Payload{Sample: sample}})
	kafkatest.Must(t, err)
	log := kafkatest.ReadLog(t, proxy.Addresses, "copy")
	if log[0].Key != nil || string(log[1].Key) != "key" || log[1].Value != nil || string(log[2].Value) != "value" {
		t.Errorf("%+v\n%+v\n%+v", log[0], log[1], log[2])
	}
}

func TestAResultsPartsAreChecked(t *testing.T) {
	const head = `{"version":1,"setup":{"kind":"mix","shard":{"count":1},"resolution_ns":1}`
	for want, parts := range map[string]string{
		"part 1 of the result":         "null",
		"part 2 of the result":         head + "},{}",
		"the limit of 10000 parts":     strings.Repeat(head+"},", 10_000) + head + "}",
		"interval 1 is out of order":   head + `,"intervals":[{},{}]}`,
		"more than the limit of 10000": head + `,"notes":[` + strings.Repeat(`"",`, 10_000) + `""]}`,
	} {
		_, err := perf.ReadResult(strings.NewReader(head + `,"parts":[` + parts + "]}"))
		wantError(t, err, want)
	}
}
