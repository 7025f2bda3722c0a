package produce

import (
	"context"
	"fmt"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"github.com/kgo-cli/kgo/cmd/internal/cli"
	"github.com/kgo-cli/kgo/cmd/internal/records"
	"github.com/kgo-cli/kgo/internal/pipeline"
	"github.com/kgo-cli/kgo/internal/pipeline/format"
	"github.com/kgo-cli/kgo/pkg/admin"
	"github.com/kgo-cli/kgo/pkg/client"
	"github.com/kgo-cli/kgo/pkg/produce"
)

func (o *options) parser() (pipeline.Parser, error) {
	if o.input == "json" {
		return format.JSONParser(o.keepPartitions, o.encoding.Parts()), nil
	}
	settings, err := cli.ReadSettings(o.readerFile, "reader-property", o.readerPairs)
	if err != nil {
		return nil, err
	}
	if topic := settings["topic"]; topic != "" {
		o.template.Topic = topic
	}
	if o.template.Key != nil && strings.EqualFold(strings.TrimSpace(settings["parse.key"]), "true") {
		return nil, cli.Misuse("--key cannot be used with parse.key=true, which takes the key from each line")
	}
	o.settings = settings
	known := format.ReaderProperties()
	if o.readsAvro() {
		known = append(known, records.AvroReaderProperties()...)
	}
	records.WarnOfTypos(o.env, settings, known)
	parse, err := format.LineParser(settings)
	if o.readsJSON() {
		parse = format.TextOnly(parse)
	}
	return parse, cli.Usage(err)
}

func (o *options) attachEncoders(ctx context.Context, loader *pipeline.Loader) error {
	var properties records.Properties = func(ctx context.Context) (client.Properties, error) {
		return o.cluster.Properties(ctx, nil)
	}
	if o.readsAvro() {
		return o.encoding.AttachAvroReader(ctx, loader, o.settings, properties.With(o.settings))
	}
	return o.encoding.Attach(ctx, loader, properties.With(o.settings))
}

func (o *options) producer(ctx context.Context, config produce.Config) (pipeline.Producer, error) {
	if o.env.DryRun {
		return o.rehearsal(ctx, config)
	}
	if err := o.cluster.CheckWritable(ctx); err != nil {
		return nil, err
	}
	if o.cluster.Given("batch.size") == "" && !o.sync && !o.env.Interactive {
		config.BatchSize = roomyBatchSize(ctx, config, o.template.Topic)
	}
	config.Client.Hooks.OnThrottle = o.warnOfQuota()
	return produce.New(config)
}

// warnOfQuota says once that a quota is the limit, when it has cost enough time to be noticed.
func (o *options) warnOfQuota() func(client.ThrottleEvent) {
	const noticed = int64(500 * time.Millisecond)
	var total atomic.Int64
	return func(event client.ThrottleEvent) {
		now := total.Add(int64(event.Duration))
		if before := now - int64(event.Duration); before < noticed && noticed <= now {
			o.env.LogWarning(fmt.Sprintf("sending is slow because a quota is the limit: the broker at %s throttles "+
				"this client (producer_byte_rate or request_percentage)", event.Address))
		}
	}
}

// roomyBatchSize lets batches grow within what the topic accepts. If that cannot be read in a moment, the producer
// finds it out by splitting what is refused, which it can only do if brokers answer.
func roomyBatchSize(ctx context.Context, config produce.Config, topic string) int {
	roomy := min(512<<10, config.MaxRequestSize)
	ctx, cancel := context.WithTimeout(ctx, time.Second)
	defer cancel()
	config.Client.Retries = 0
	if cluster, err := client.New(config.Client); err == nil {
		defer cluster.Close()
		described := admin.New(cluster).DescribeTopics(ctx, admin.TopicQuery{Names: []string{topic}})
		if limit, err := strconv.Atoi(setting(described[0], "max.message.bytes")); err == nil {
			return min(roomy, limit)
		}
	}
	if config.Acks == produce.AcksNone {
		return config.BatchSize
	}
	return roomy
}

// setting is empty if the topic's settings could not be read.
func setting(topic admin.Topic, name string) string {
	for _, config := range topic.Configs {
		if config.Name == name {
			return config.Value
		}
	}
	return ""
}
