package produce

import (
	"errors"

	"github.com/segmentio/kafka-go"

	"github.com/kgo-cli/kgo/internal/java/props"
	"github.com/kgo-cli/kgo/pkg/client"
)

// ConfigFromProperties applies p to the defaults. Keys meant for other programs are ignored. A key that
// would change what is stored, and cannot be honoured, is an error that names it.
func ConfigFromProperties(p client.Properties) (Config, error) {
	config := DefaultConfig()
	var clientErr error
	config.Client, clientErr = client.ConfigFromProperties(p)

	r := props.NewReader(p)
	props.Choice(r, "acks", &config.Acks,
		props.Word("all", AcksAll), props.Word("-1", AcksAll), props.Word("1", AcksLeader), props.Word("0", AcksNone))
	props.Choice(r, "enable.idempotence", &config.Idempotence,
		props.Word("true", IdempotenceOn), props.Word("false", IdempotenceOff))
	r.Int("max.in.flight.requests.per.connection", &config.MaxInFlight, 1)

	r.Int("batch.size", &config.BatchSize, 0)
	r.Millis("linger.ms", &config.Linger)
	r.Int("buffer.memory", &config.BufferMemory, 1)
	r.Millis("max.block.ms", &config.MaxBlock)
	r.Int("max.request.size", &config.MaxRequestSize, 1)
	config.DeliveryTimeout = max(config.DeliveryTimeout, config.Linger+config.Client.RequestTimeout)
	r.Millis("delivery.timeout.ms", &config.DeliveryTimeout)

	props.Choice(r, "compression.type", &config.Compression, props.Word("none", kafka.Compression(0)),
		props.Word("gzip", kafka.Gzip), props.Word("snappy", kafka.Snappy),
		props.Word("lz4", kafka.Lz4), props.Word("zstd", kafka.Zstd))
	r.Int("compression."+config.Compression.String()+".level", &config.CompressionLevel, -1<<17)

	readPartitioner(r, &config)
	r.String("transactional.id", &config.TransactionalID)
	r.Millis("transaction.timeout.ms", &config.TransactionTimeout)

	r.Only("interceptor.classes", "Java classes cannot be loaded; a Go program sets Config.Interceptors")
	r.Only("transaction.two.phase.commit.enable", "two-phase commit is not supported", "false")
	return config, errors.Join(clientErr, r.Err())
}

func readPartitioner(r *props.Reader, config *Config) {
	const java = "org.apache.kafka.clients.producer."
	r.Bool("partitioner.ignore.keys", &config.IgnoreKeys)
	r.Bool("partitioner.adaptive.partitioning.enable", &config.AdaptivePartitioning)
	r.Only("partitioner.availability.timeout.ms",
		"slow partitions are avoided by the length of their queues alone", "0")
	r.Only("partitioner.rack.aware", "partitioning by rack is not supported", "false")

	switch r.Get("partitioner.class") {
	case "", "default", java + "internals.DefaultPartitioner":
	case "sticky", java + "UniformStickyPartitioner":
		config.IgnoreKeys = true
	case "classic":
		config.Partitioner = Classic()
	case "round-robin", java + "RoundRobinPartitioner":
		config.Partitioner = RoundRobin()
	case "random":
		config.Partitioner = Random()
	default:
		r.Reject("partitioner.class",
			"must be default, sticky, classic, round-robin, random or one of Kafka's own classes")
	}
}
