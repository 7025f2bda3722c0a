package perf

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/segmentio/kafka-go"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/kgo-cli/kgo/cmd/internal/cli"
	"github.com/kgo-cli/kgo/cmd/internal/connect"
	"github.com/kgo-cli/kgo/cmd/internal/output"
	"github.com/kgo-cli/kgo/internal/java/javafloat"
	"github.com/kgo-cli/kgo/pkg/admin"
	"github.com/kgo-cli/kgo/pkg/client"
	"github.com/kgo-cli/kgo/pkg/perf"
)

type endToEndOptions struct {
	load
	readback   perf.Readback
	oneAtATime bool

	keySize, headers, headerKeySize, headerSize int
}

func newEndToEnd(env *cli.Env) *cobra.Command {
	o := &endToEndOptions{load: load{session: newSession(env)}}
	return cli.Command{
		Use:   "e2e --topic NAME --record-size BYTES --num-records N|--duration TIME [--throughput RATE]",
		Short: "Time records from their send until they are read (kafka-e2e-latency)",
		Long: `Time records from their send until they are read.

With --throughput, producers and consumers run side by side under that load. Without it, one record goes at a
time, as in kafka-e2e-latency, whose arguments also work: SERVER TOPIC RECORDS ACKS SIZE [PROPERTIES].`,
		Example: `  kgo perf e2e --topic load --record-size 100 --duration 60s --throughput 50000 --consumers 2 --verify
  kgo perf e2e localhost:9092 probe 10000 all 100`,
		Flags:     o.addFlags,
		Rules:     o.check,
		TakesArgs: true,
		Cluster:   o.cluster,
		Assert:    o.assert(),
		Action:    o.loading(o.run),
	}.Build(env)
}

func (o *endToEndOptions) addFlags(flags *pflag.FlagSet) {
	o.addJavaFlags(flags)
	flags.IntVar(&o.readback.Consumers, "consumers", 1, "`number` of consumers that share the partitions")
	flags.BoolVar(&o.readback.Verify, "verify", false, "exit with 3 if any record is lost, duplicated or out of order")
	o.cluster.AddPropertyFlags(flags, connect.PropertyFlag{Name: "producer-acks", Key: "acks", Value: "acks"})
	flags.IntVar(&o.keySize, "record-key-size", 0, "give all records one key of this many `bytes`")
	flags.IntVar(&o.headers, "num-headers", 0, "`number` of headers on each record")
	flags.IntVar(&o.headerKeySize, "record-header-key-size", 0, "`bytes` in each header's key")
	flags.IntVar(&o.headerSize, "record-header-size", 0, "`bytes` in each header's value, or -1 for null")
	o.addRunFlags(flags)
}

func (o *endToEndOptions) check(rules *cli.Rules) {
	names := []string{"bootstrap-server", "topic", "num-records", "producer-acks", "record-size", "command-config"}
	args := rules.Args()
	rules.Check(slices.Contains([]int{0, 5, 6}, len(args)),
		"without flags, the arguments are SERVER TOPIC RECORDS ACKS SIZE [PROPERTIES]")
	for i := 0; i < len(args) && rules.Err() == nil; i++ {
		rules.Set(names[i], args[i])
	}

	rules.Required("topic")
	o.checkRecords(rules)
	rules.Excludes("record-key-size", "key-distribution")
	rules.Check(o.readback.Consumers > 0, "--consumers must be greater than 0")
	rules.Only("throughput", "producers", "shard", "transactional-id", "transaction-duration-ms")
	const mostHeaders, largestHeader = 1000, 1 << 20
	negative := min(o.headers, o.headerKeySize, o.headerSize+1) < 0
	rules.Check(!negative && o.headers <= mostHeaders && max(o.headerKeySize, o.headerSize) <= largestHeader,
		"there may be 0 to 1000 headers, with keys and values of up to 1 MiB")
	o.oneAtATime = !rules.Has("throughput")
	if rules.Has("record-key-size") || o.oneAtATime && !rules.Has("key-distribution", "payload-topic") {
		o.workload.Keys = perf.Keys{Order: perf.OneKey, Count: int64(o.keySize)}
	}
	o.checkRun(rules)
}

func (o *endToEndOptions) run(ctx context.Context) (output.Result, error) {
	defaults := client.Properties{"client.id": "perf-e2e-client"}
	if o.oneAtATime {
		defaults["linger.ms"] = "0"
	}
	config, err := o.prepare(ctx, defaults)
	if err != nil {
		return nil, err
	}
	o.readback.Consumer, err = o.cluster.Consumer(ctx, defaults)
	if err != nil {
		return nil, err
	}
	dryRun, err := o.approve(ctx, planOf(o.workload))
	if dryRun != nil || err != nil {
		return dryRun, err
	}
	header := kafka.Header{Key: strings.Repeat("H", o.headerKeySize)}
	if o.headerSize >= 0 {
		header.Value = bytes.Repeat([]byte{'V'}, o.headerSize)
	}
	o.workload.Headers = slices.Repeat([]kafka.Header{header}, o.headers)
	if o.oneAtATime {
		if err := o.prepareRoundTrips(ctx); err != nil {
			return nil, err
		}
	}

	result, err := perf.RunEndToEnd(ctx, config, o.workload, o.readback)
	if result == nil {
		return nil, err
	}
	shown := summarize(result)
	shown.verdict, err = o.conclude(ctx, result, err)
	if o.oneAtATime {
		return roundTripSummary{shown}, err
	}
	return shown, err
}

// prepareRoundTrips creates a missing topic, as the Java tool does.
func (o *endToEndOptions) prepareRoundTrips(ctx context.Context) error {
	o.readback.OnRoundTrip = o.printRoundTrip
	if o.asJava() {
		o.workload.OnProgress = nil // Its own lines show that.
	}
	a, err := o.cluster.Admin(ctx)
	if err != nil {
		return err
	}
	name := o.workload.Topic
	found := a.DescribeTopics(ctx, admin.TopicQuery{Names: []string{name}, WithoutConfigs: true})[0]
	if !errors.Is(found.Err, kafka.UnknownTopicOrPartition) {
		return found.Err
	}
	o.env.SayAsJava(fmt.Sprintf(
		`Topic "%s" does not exist. Will create topic with 1 partition(s) and replication factor = 1`, name))
	return a.CreateTopics(ctx, admin.NewTopic{Name: name, Partitions: 1, ReplicationFactor: 1}).Err()
}

func (o *endToEndOptions) printRoundTrip(number int64, latency time.Duration) {
	if number%1000 == 0 {
		o.env.SayAsJava(fmt.Sprintf("%d\t%s", number, javafloat.Format(millis(latency), 64)))
	}
}

// roundTripSummary has the lines of kafka-e2e-latency.
type roundTripSummary struct{ summary }

func (s roundTripSummary) Java(p *output.Printer) {
	latency := s.result.Measured().Latency[perf.SendToReceipt]
	at := func(percent float64) int64 { return latency.Percentile(percent).Milliseconds() }
	p.Printf("Avg latency: %.4f ms\n", millis(latency.Mean()))
	p.Printf("Percentiles: 50th = %d, 99th = %d, 99.9th = %d\n", at(50), at(99), at(99.9))
}
