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

	"github.com/kgo-cli/kgo/cmd/internal/cli"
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
	o := &endToEndOptions{load: load{session: session{env: env}}}
	command := &cobra.Command{
		Use:   "e2e --topic NAME --record-size BYTES --num-records N|--duration TIME [--throughput RATE]",
		Short: "Time records from their send until they are read (kafka-e2e-latency)",
		Long: `Time records from their send until they are read.

With --throughput, producers and consumers run side by side under that load. Without it, one record goes at a time, as in
kafka-e2e-latency, whose arguments also work: SERVER TOPIC RECORDS ACKS SIZE [PROPERTIES].`,
		Example: `  kgo perf e2e --topic load --record-size 100 --duration 60s --throughput 50000 --consumers 2 --verify --output table
  kgo perf e2e localhost:9092 probe 10000 all 100`,
	}
	flags := command.Flags()
	o.addAmountFlags(flags)
	flags.IntVar(&o.readback.Consumers, "consumers", 1, "`number` of consumers that share the partitions")
	flags.BoolVar(&o.readback.Verify, "verify", false, "exit with 3 if any record is lost, duplicated or out of order")
	o.cluster.AddPropertyFlags(flags, cli.PropertyFlag{Name: "producer-acks", Key: "acks", Value: "acks"})
	flags.IntVar(&o.keySize, "record-key-size", 0, "give all records one key of this many `bytes`")
	flags.IntVar(&o.headers, "num-headers", 0, "`number` of headers on each record")
	flags.IntVar(&o.headerKeySize, "record-header-key-size", 0, "`bytes` in each header's key")
	flags.IntVar(&o.headerSize, "record-header-size", 0, "`bytes` in each header's value, or -1 for null")
	o.addRecordFlags(flags)
	o.addRunFlags(flags)
	return o.bind(command, o.check, o.run)
}

func (o *endToEndOptions) check(rules *cli.Rules, args []string) {
	names := []string{"bootstrap-server", "topic", "num-records", "producer-acks", "record-size", "command-config"}
	rules.Check(slices.Contains([]int{0, 5, 6}, len(args)), "without flags, the arguments are SERVER TOPIC RECORDS ACKS SIZE [PROPERTIES]")
	for i := 0; i < len(args) && rules.Err() == nil; i++ {
		rules.Set(names[i], args[i])
	}

	o.checkRecords(rules)
	rules.Excludes("record-key-size", "key-distribution")
	rules.Check(o.readback.Consumers > 0, "--consumers must be greater than 0")
	for _, flag := range []string{"producers", "shard", "transactional-id", "transaction-duration-ms"} {
		rules.Needs(flag, "throughput")
	}
	const mostHeaders, largestHeader = 1000, 1 << 20
	rules.Check(min(o.headers, o.headerKeySize, o.headerSize+1) >= 0 && o.headers <= mostHeaders && max(o.headerKeySize, o.headerSize) <= largestHeader,
		"there may be 0 to 1000 headers, with keys and values of up to 1 MiB")
	if o.oneAtATime = !rules.Has("throughput"); rules.Has("record-key-size") || o.oneAtATime && !rules.Has("key-distribution") {
		o.workload.Keys = perf.Keys{Order: perf.OneKey, Count: int64(o.keySize)}
	}
	o.checkAmounts(rules)
}

func (o *endToEndOptions) run(ctx context.Context, _ []string) error {
	defaults := client.Properties{"client.id": "perf-e2e-client"}
	if o.oneAtATime {
		defaults["linger.ms"], o.readback.OnRoundTrip = "0", o.printRoundTrip
	}
	config, err := o.prepare(ctx, defaults)
	if err != nil {
		return err
	}
	if o.readback.Consumer, err = o.cluster.Consumer(ctx, o.env, defaults); err != nil {
		return err
	}
	header := kafka.Header{Key: strings.Repeat("H", o.headerKeySize)}
	if o.headerSize >= 0 {
		header.Value = bytes.Repeat([]byte{'V'}, o.headerSize)
	}
	if o.workload.Headers = slices.Repeat([]kafka.Header{header}, o.headers); o.oneAtATime {
		if o.output == cli.Java {
			o.workload.OnProgress = nil // Its own lines show that.
		}
		err = o.ensureTopic(ctx)
	}
	if err != nil {
		return err
	}

	result, err := perf.RunEndToEnd(ctx, config, o.workload, o.readback)
	if o.env.EndProgress(); result == nil {
		return err
	}
	if latency := result.Measured().Latency[perf.SendToReceipt]; o.oneAtATime && o.output == cli.Java {
		o.env.Println(fmt.Sprintf("Avg latency: %.4f ms\nPercentiles: 50th = %d, 99th = %d, 99.9th = %d", millis(latency.Mean()),
			latency.Percentile(50).Milliseconds(), latency.Percentile(99).Milliseconds(), latency.Percentile(99.9).Milliseconds()))
	} else {
		o.printSummary(result, nil)
	}
	return o.conclude(ctx, result, err)
}

func (o *endToEndOptions) printRoundTrip(number int64, latency time.Duration) {
	if number%1000 == 0 && o.output == cli.Java {
		o.env.Println(fmt.Sprintf("%d\t%s", number, cli.JavaFloat(millis(latency), 64)))
		o.env.Flush()
	}
}

func (o *endToEndOptions) ensureTopic(ctx context.Context) error {
	a, disconnect, err := o.cluster.Admin(ctx, o.env, nil)
	if err != nil {
		return err
	}
	defer disconnect()
	name := o.workload.Topic
	if err := a.DescribeTopics(ctx, admin.TopicQuery{Names: []string{name}, WithoutConfigs: true})[0].Err; !errors.Is(err, kafka.UnknownTopicOrPartition) {
		return err
	}
	if o.output == cli.Java {
		o.env.Println(fmt.Sprintf(`Topic "%s" does not exist. Will create topic with 1 partition(s) and replication factor = 1`, name))
	}
	return a.CreateTopics(ctx, admin.NewTopic{Name: name, Partitions: 1, ReplicationFactor: 1}).Err()
}
