package perf_test

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"math"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/kgo-cli/kgo/internal/testkit/kafkatest"
	"github.com/kgo-cli/kgo/pkg/perf"
)

func allocatedBy(work func()) uint64 {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	work()
	runtime.ReadMemStats(&after)
	return after.TotalAlloc - before.TotalAlloc
}

// interrupted runs the workload until some records are stored.
func interrupted(t *testing.T, workload perf.Workload) (*perf.Result, error) {
	t.Helper()
	config, proxy := behindProxy(t)
	config.BufferMemory = 1 << 16
	ctx, interrupt := context.WithCancel(kafkatest.Context(t))
	defer interrupt()
	proxy.Inject(kafkatest.Fault{Key: kmsg.Produce, After: 2, Times: 1, Do: func(e *kafkatest.Exchange) {
		interrupt()
		e.Pass()
	}})
	return perf.RunProducer(ctx, config, workload)
}

func TestTheLargestAmountsRunUntilInterrupted(t *testing.T) {
	for _, workload := range []perf.Workload{
		{Topic: "t", Records: math.MaxInt64, Producers: 2, Shard: perf.Shard{Count: 4}, StartAt: time.Now()},
		{Topic: "t", Duration: math.MaxInt64, WarmupTime: time.Millisecond},
		{Topic: "t", Duration: math.MaxInt64, Rate: 1000},
	} {
		workload.Resolution = time.Millisecond
		result, err := interrupted(t, workload)
		if !errors.Is(err, context.Canceled) || result.Total.Accounts.Acknowledged == 0 {
			t.Errorf("%+v: %+v, %v", workload, result.Total.Accounts, err)
		}
	}
}

func TestAStartCenturiesAwayIsRefused(t *testing.T) {
	for _, year := range []int{1026, 9026} {
		start := time.Date(year, 1, 1, 0, 0, 0, 0, time.UTC)
		wantError(t, perf.Workload{Records: 1, StartAt: start}.Validate(), "within 100 years")
	}
}

func TestARecordThatCannotBeSentIsNotMadeForEachProducer(t *testing.T) {
	const size = 16 << 20
	config, _ := behindProxy(t)
	workload := perf.Workload{Topic: "t", Records: 8, Producers: 8, Payload: perf.Payload{RandomBytes: size}}
	allocated := allocatedBy(func() {
		_, err := perf.RunProducer(t.Context(), config, workload)
		wantError(t, err, "8 failed")
	})
	if allocated > 4*size {
		t.Errorf("%d MiB were allocated", allocated>>20)
	}
}

func TestAResultIsRefusedAtItsFirstBadEntry(t *testing.T) {
	for _, list := range []string{"intervals", "curve"} {
		text := `{"version":1,"setup":{"kind":"producer","shard":{"count":1},"resolution_ns":1},` +
			`"` + list + `":[` + strings.Repeat("{},", 300_000) + "{}]}"
		allocated := allocatedBy(func() {
			_, err := perf.ReadResult(strings.NewReader(text))
			wantError(t, err, list[:5])
		})
		if allocated > uint64(10*len(text)) {
			t.Errorf("%s: %d bytes were allocated for %d", list, allocated, len(text))
		}
	}
}

// Without a rate nothing is planned ahead, so the counts of records do not show that the run was cut short.
func TestASavedRunRemembersThatItFailed(t *testing.T) {
	result, _ := interrupted(t, perf.Workload{Topic: "t", Duration: time.Hour})
	text, err := json.Marshal(result)
	kafkatest.Must(t, err)
	saved, err := perf.ReadResult(bytes.NewReader(text))
	kafkatest.Must(t, err)
	wantError(t, saved.Err(), "canceled")
}

func TestAThrottledProducerBlamesTheQuota(t *testing.T) {
	t.Parallel()
	config, proxy := behindProxy(t)
	config.BatchSize = 0
	throttle := kafkatest.Edit(func(reply *kmsg.ProduceResponse) { reply.ThrottleMillis = 200 })
	proxy.Inject(kafkatest.Fault{Key: kmsg.Produce, Times: 2, Do: throttle})
	result, err := perf.RunProducer(t.Context(), config, perf.Workload{Topic: "t", Records: 20})
	kafkatest.Must(t, err)
	if g := result.Generator; !g.QuotaLimit || g.Throttled < 200*time.Millisecond || g.Limit != "" {
		t.Errorf("%+v", g)
	}
}

func TestAnUnknownKeyOrderPrints(t *testing.T) {
	if got := (perf.Keys{Order: 99}).String(); got != "unknown" {
		t.Error(got)
	}
}
