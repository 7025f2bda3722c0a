package perf

import (
	"context"
	"fmt"
	"hash/crc32"
	"maps"
	"runtime"
	"runtime/debug"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/kgo-cli/kgo/pkg/admin"
	"github.com/kgo-cli/kgo/pkg/client"
	"github.com/kgo-cli/kgo/pkg/consume"
	"github.com/kgo-cli/kgo/pkg/produce"
)

func decimalText[T int | int32 | int64](n T) string { return strconv.FormatInt(int64(n), 10) }

func (r *run) setup(ctx context.Context, zero time.Time, reached bool) Setup {
	s := Setup{Kind: KindProducer, Shard: r.Shard, Start: zero.UTC(), Resolution: r.Resolution, Settings: r.settings()}
	if !r.StartAt.IsZero() {
		s.Start = r.StartAt.UTC()
	}
	maps.Copy(s.Settings, producerSettings(r.config))
	if r.receiver != nil {
		s.Kind = KindEndToEnd
		s.Settings["consumers"] = decimalText(len(r.receiver.consumers))
		maps.Copy(s.Settings, consumerSettings(r.receiver.Consumer))
	}
	s.describeEnvironment(ctx, r.config.Client, r.Topic, reached)
	return s
}

func (w Workload) settings() map[string]string {
	settings := map[string]string{
		"topic":                w.Topic,
		"rate":                 strconv.FormatFloat(w.Rate, 'f', -1, 64),
		"poisson":              fmt.Sprint(w.Poisson),
		"producers":            decimalText(w.Producers),
		"records":              decimalText(w.Records),
		"warmup.records":       decimalText(w.WarmupRecords),
		"duration":             w.Duration.String(),
		"warmup":               w.WarmupTime.String(),
		"seed":                 fmt.Sprint(w.Seed),
		"keys":                 w.Keys.String(),
		"headers":              decimalText(len(w.Headers)),
		"transaction.duration": w.TransactionTime.String(),
		"payload": fmt.Sprintf("%d bytes, compressibility %g",
			w.Payload.RandomBytes, w.Payload.Compressibility),
	}
	switch {
	case w.Payload.Counter:
		settings["payload"] = "counter"
	case w.Payload.Sample != nil: // Its records are not named, since each shard draws its own.
		settings["payload"] = "records of " + w.Payload.Sample.Topic
	case len(w.Payload.Choices) > 0:
		checksum := crc32.NewIEEE()
		for _, choice := range w.Payload.Choices {
			_, _ = checksum.Write(choice)
		}
		settings["payload"] = fmt.Sprintf("%d values with CRC-32 %08x", len(w.Payload.Choices), checksum.Sum32())
	}
	return settings
}

// producerSettings names each property that it takes, so that no secret can be among them.
func producerSettings(c produce.Config) map[string]string {
	codec := "none"
	if c.Compression != 0 {
		codec = c.Compression.String()
	}
	partitioner := "default"
	if c.Partitioner != nil {
		partitioner = fmt.Sprintf("%T", c.Partitioner)
	}
	return map[string]string{
		"acks":                                  c.Acks.String(),
		"enable.idempotence":                    fmt.Sprint(c.Idempotent()),
		"transactional":                         fmt.Sprint(c.TransactionalID != ""),
		"batch.size":                            decimalText(c.BatchSize),
		"linger.ms":                             decimalText(c.Linger.Milliseconds()),
		"buffer.memory":                         decimalText(c.BufferMemory),
		"max.request.size":                      decimalText(c.MaxRequestSize),
		"max.in.flight.requests.per.connection": decimalText(c.MaxInFlight),
		"compression.type":                      codec,
		"compression.level":                     decimalText(c.CompressionLevel),
		"retries":                               decimalText(c.Client.Retries),
		"delivery.timeout.ms":                   decimalText(c.DeliveryTimeout.Milliseconds()),
		"request.timeout.ms":                    decimalText(c.Client.RequestTimeout.Milliseconds()),
		"partitioner":                           partitioner,
		"partitioner.ignore.keys":               fmt.Sprint(c.IgnoreKeys),
		"partitioner.adaptive.partitioning.enable": fmt.Sprint(c.AdaptivePartitioning),
	}
}

func consumerSettings(c consume.Config) map[string]string {
	return map[string]string{
		"fetch.min.bytes":           decimalText(c.FetchMinBytes),
		"fetch.max.bytes":           decimalText(c.FetchMaxBytes),
		"fetch.max.wait.ms":         decimalText(c.FetchMaxWait.Milliseconds()),
		"max.partition.fetch.bytes": decimalText(c.PartitionFetchBytes),
		"max.poll.records":          decimalText(c.MaxPollRecords),
		"check.crcs":                fmt.Sprint(c.CheckCRCs),
		"read_committed":            fmt.Sprint(c.ReadCommitted),
	}
}

// describeEnvironment only labels a result, so it does not wait for a cluster that has gone or was never reached.
func (s *Setup) describeEnvironment(ctx context.Context, config client.Config, topic string, reached bool) {
	s.Environment = map[string]string{
		"go":      runtime.Version(),
		"machine": fmt.Sprintf("%s/%s, %d cores", runtime.GOOS, runtime.GOARCH, runtime.GOMAXPROCS(0)),
	}
	if info, ok := debug.ReadBuildInfo(); ok {
		s.Environment["program"] = strings.TrimSpace(info.Main.Path + " " + info.Main.Version)
	}
	s.Settings["tls"] = fmt.Sprint(config.TLS != nil)
	if config.SASL != nil {
		s.Settings["sasl.mechanism"] = config.SASL.Name()
	}
	if !reached {
		return
	}
	config.Retries = 0
	cluster, err := client.New(config)
	if err != nil {
		return
	}
	defer cluster.Close()
	ctx, cancel := context.WithTimeout(ctx, 2*time.Second)
	defer cancel()
	query := client.MetadataQuery{}
	if topic != "" {
		query.Topics = []string{topic}
	}
	metadata, err := cluster.Metadata(ctx, query)
	if err != nil || len(metadata.Brokers) == 0 {
		return
	}

	var brokers []string
	for _, broker := range metadata.Brokers {
		brokers = append(brokers, strings.TrimSpace(fmt.Sprint(broker.ID, " ", broker.Address(), " ", broker.Rack)))
	}
	s.ClusterID = metadata.ClusterID
	s.Environment["brokers"] = strings.Join(brokers, ", ")
	if partitions := metadata.Topic(topic).Partitions; len(partitions) > 0 {
		s.Environment["partitions"] = decimalText(len(partitions))
		s.Environment["replication.factor"] = decimalText(len(partitions[0].Replicas))
	}
	// A broker does not tell its release, but these change with nearly each.
	apis := admin.New(cluster).DescribeAPIs(ctx, metadata.Brokers[0].ID)[0].APIs
	slices.SortFunc(apis, func(a, b admin.API) int { return int(a.Key) - int(b.Key) })
	if len(apis) > 1 {
		s.Environment["broker.protocol"] = fmt.Sprintf("Produce v%d, Fetch v%d, %d requests",
			apis[0].Newest, apis[1].Newest, len(apis))
	}
}
