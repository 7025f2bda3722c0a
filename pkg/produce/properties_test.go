package produce_test

import (
	"strings"
	"testing"
	"time"

	"github.com/segmentio/kafka-go"

	"github.com/kgo-cli/kgo/internal/testkit/kafkatest"
	"github.com/kgo-cli/kgo/pkg/client"
	"github.com/kgo-cli/kgo/pkg/produce"
)

func configFrom(t *testing.T, text string) (produce.Config, error) {
	t.Helper()
	properties, err := client.ReadProperties(strings.NewReader("bootstrap.servers=127.0.0.1:1\n" + text))
	kafkatest.Must(t, err)
	return produce.ConfigFromProperties(properties)
}

func TestProperties(t *testing.T) {
	config, err := configFrom(t, "acks=1\nlinger.ms=20 \ncompression.type=ZSTD\ncompression.zstd.level=7\n"+
		"schema.registry.url=x\nbatch.size=\n"+
		"partitioner.class=org.apache.kafka.clients.producer.RoundRobinPartitioner")
	kafkatest.Must(t, err)
	if config.Acks != produce.AcksLeader || config.Idempotent() || config.Linger != 20*time.Millisecond ||
		config.Compression != kafka.Zstd ||
		config.CompressionLevel != 7 || config.BatchSize != 16384 || config.Partitioner == nil {
		t.Errorf("%+v", config)
	}
}

func TestSettingsThatCannotBeHonouredAreNamed(t *testing.T) {
	for text, want := range map[string]string{
		"acks=2":                                           "acks=2",
		"linger.ms=soon":                                   "linger.ms=soon",
		"interceptor.classes=com.x.Y":                      "interceptor.classes",
		"partitioner.class=com.x.Y":                        "partitioner.class",
		"acks=1\nenable.idempotence=true":                  "enable.idempotence=true needs acks=all",
		"retries=0\ntransactional.id=t":                    "transactional.id needs retries",
		"linger.ms=9\ndelivery.timeout.ms=5":               "delivery.timeout.ms",
		"compression.type=gzip\ncompression.gzip.level=12": "between -1 and 9",
	} {
		config, err := configFrom(t, text)
		if err == nil {
			_, err = produce.New(config)
		}
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
}
