package perf_test

import (
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/kgo-cli/kgo/internal/testkit/kafkatest"
	"github.com/kgo-cli/kgo/pkg/admin"
	"github.com/kgo-cli/kgo/pkg/consume"
	"github.com/kgo-cli/kgo/pkg/perf"
)

// tenRecords returns a consumer's settings for a topic t that has them.
func tenRecords(t *testing.T) (consume.Config, *kafkatest.Proxy) {
	t.Helper()
	brokers := kafkatest.Sandbox(t).Addresses()
	kafkatest.CreateTopic(t, brokers, admin.NewTopic{Name: "t", Partitions: 1})
	kafkatest.Fill(t, brokers, "t", 1, 10)
	proxy := kafkatest.NewProxy(t, brokers)
	return consumerOf(proxy), proxy
}

func consumerOf(proxy *kafkatest.Proxy) consume.Config {
	config := consume.DefaultConfig()
	config.Client = kafkatest.Config(proxy.Addresses)
	config.Reset = consume.Beginning()
	config.CreateTopics = false
	config.FetchMaxWait = 50 * time.Millisecond
	return config
}

func wantError(t *testing.T, err error, text string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), text) {
		t.Errorf("got %v, want an error with %q", err, text)
	}
}

// emptyFetch is a broker's reply to a consumer that is over its quota. Without a throttle, it is the reply while the
// remote store is too slow.
func emptyFetch(throttle time.Duration) func(*kafkatest.Exchange) {
	return kafkatest.Edit(func(reply *kmsg.FetchResponse) {
		reply.ThrottleMillis = int32(throttle.Milliseconds())
		for i := range reply.Topics {
			for j := range reply.Topics[i].Partitions {
				reply.Topics[i].Partitions[j].RecordBatches = []byte{}
			}
		}
	})
}

func TestTheTimeoutDoesNotRunWhileTheGroupForms(t *testing.T) {
	t.Parallel()
	config, proxy := tenRecords(t)
	config.Group = "g"
	proxy.Inject(kafkatest.Fault{Key: kmsg.JoinGroup, Times: 1, Do: func(e *kafkatest.Exchange) {
		<-time.After(1500 * time.Millisecond)
		e.Pass()
	}})
	reading := perf.Reading{Topic: "t", Records: 10, IdleTimeout: time.Second}
	_, err := perf.RunConsumer(kafkatest.Context(t), config, reading)
	kafkatest.Must(t, err)
}

func TestAThrottledConsumerGoesOnAndBlamesTheQuota(t *testing.T) {
	t.Parallel()
	config, proxy := tenRecords(t)
	proxy.Inject(kafkatest.Fault{Key: kmsg.Fetch, Times: 1, Do: emptyFetch(1500 * time.Millisecond)})
	reading := perf.Reading{Topic: "t", Records: 10, IdleTimeout: time.Second}
	result, err := perf.RunConsumer(kafkatest.Context(t), config, reading)
	kafkatest.Must(t, err)
	if g := result.Generator; !g.QuotaLimit || g.Throttled != 1500*time.Millisecond {
		t.Errorf("%+v", g)
	}
}

func TestATimeoutSaysWhyNoRecordCame(t *testing.T) {
	t.Parallel()
	for want, reading := range map[string]perf.Reading{
		"10 records are still to be read":         {Topic: "t"},
		"UNKNOWN_TOPIC_OR_PARTITION":              {Topic: "ordres"},
		"no topic that this user may see matches": {Match: func(string) bool { return false }},
	} {
		t.Run(want, func(t *testing.T) {
			t.Parallel()
			config, proxy := tenRecords(t)
			if reading.Topic == "t" {
				proxy.Inject(kafkatest.Fault{Key: kmsg.Fetch, Do: emptyFetch(0)})
			}
			reading.Records = 10
			reading.IdleTimeout = time.Second
			_, err := perf.RunConsumer(kafkatest.Context(t), config, reading)
			wantError(t, err, want)
			if !errors.Is(err, perf.ErrIdle) {
				t.Error(err)
			}
		})
	}
}

func TestATimedReadingFailsIfTheClusterWentAway(t *testing.T) {
	t.Parallel()
	config, proxy := tenRecords(t)
	reading := perf.Reading{Topic: "t", Duration: 2 * time.Second, IdleTimeout: time.Minute}
	reading.OnProgress = func(float64, perf.Throughput) {
		proxy.Inject(kafkatest.Fault{Key: kafkatest.AnyKey, Do: (*kafkatest.Exchange).Cut})
	}
	result, err := perf.RunConsumer(kafkatest.Context(t), config, reading)
	if err == nil {
		t.Errorf("no error, with %+v", result.Read)
	}
}

func TestANegativeAmountIsRefused(t *testing.T) {
	reading := perf.Reading{Topic: "t", Records: -1, Duration: time.Millisecond, IdleTimeout: time.Second}
	_, err := perf.RunConsumer(t.Context(), consume.DefaultConfig("127.0.0.1:1"), reading)
	wantError(t, err, "either a number of records or a duration")
}
