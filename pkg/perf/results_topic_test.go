package perf_test

import (
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/segmentio/kafka-go"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/kgo-cli/kgo/internal/testkit/kafkatest"
	"github.com/kgo-cli/kgo/pkg/perf"
)

// largeResult takes several pieces.
func largeResult() *perf.Result {
	return &perf.Result{Version: 1, Setup: perf.Setup{
		Kind: "producer", Shard: perf.Shard{Count: 1}, Resolution: time.Second, ClusterID: strings.Repeat("x", 600_000),
	}}
}

func TestAResultComesThroughATopicWhole(t *testing.T) {
	config, _ := behindProxy(t)
	topic := perf.ResultsTopic{Client: config.Client, Topic: "results", Run: "one"}
	for range 2 { // The first attempt has not created it.
		if _, err := topic.Collect(t.Context(), 0); !errors.Is(err, kafka.UnknownTopicOrPartition) {
			t.Fatal(err)
		}
	}
	kafkatest.Must(t, topic.Publish(t.Context(), largeResult()))
	workers, err := topic.Collect(t.Context(), time.Hour)
	if err != nil || len(workers) != 1 || workers[0].Setup.ClusterID != largeResult().Setup.ClusterID {
		t.Errorf("%d results, %v", len(workers), err)
	}
}

func TestARefusedResultIsNotPublished(t *testing.T) {
	config, proxy := behindProxy(t)
	proxy.Inject(kafkatest.Fault{Key: kmsg.Produce, Do: refuse(kafka.TopicAuthorizationFailed)})
	err := perf.ResultsTopic{Client: config.Client, Topic: "t", Run: "one"}.Publish(t.Context(), largeResult())
	if !errors.Is(err, kafka.TopicAuthorizationFailed) {
		t.Error(err)
	}
}

func TestResultsThatCannotBeFetchedAreNotMissing(t *testing.T) {
	t.Parallel()
	config, proxy := behindProxy(t)
	topic := perf.ResultsTopic{Client: config.Client, Topic: "results", Run: "one"}
	kafkatest.Must(t, topic.Publish(t.Context(), largeResult()))
	proxy.Inject(kafkatest.Fault{Key: kmsg.Fetch, Do: (*kafkatest.Exchange).Cut})
	topic.Client.APITimeout = time.Second
	_, err := topic.Collect(kafkatest.Context(t), 0)
	wantError(t, err, "no record came for 1s")
}
