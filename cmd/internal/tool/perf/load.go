package perf

import (
	"cmp"
	"context"
	"crypto/rand"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/pflag"

	"github.com/kgo-cli/kgo/cmd/internal/cli"
	"github.com/kgo-cli/kgo/internal/java/javatime"
	"github.com/kgo-cli/kgo/pkg/client"
	"github.com/kgo-cli/kgo/pkg/perf"
	"github.com/kgo-cli/kgo/pkg/produce"
)

// load holds the flags of every command that sends a workload.
type load struct {
	session
	workload perf.Workload

	throughput                    float64
	payloadFile, payloadDelimiter string
	keyDistribution, arrivals     string
	seed                          int64
	transactionalID               string
	transactionMillis             int64
	wantsTransactions             bool
	shard, startAt                string
}

// addRecordFlags defines those that the Java producer's test has too.
func (l *load) addRecordFlags(flags *pflag.FlagSet) {
	w := &l.workload
	flags.StringVar(&w.Topic, "topic", "", "`name` of the topic to load")
	flags.IntVar(&w.Payload.RandomBytes, "record-size", 0, "send values of this many random `bytes`")
	flags.StringVar(&l.payloadFile, "payload-file", "", "send values drawn from this `file`")
	flags.StringVar(&l.payloadDelimiter, "payload-delimiter", `\n`, "`regex` that parts the file's values")
	flags.BoolVar(&w.Payload.Counter, "payload-monotonic", false, "send each record's number as its value")
	flags.StringVar(&l.keyDistribution, "key-distribution", "none", "`order` of keys: none, range (in turn), random (or uniform) or zipf")
	flags.Int64Var(&w.Keys.Count, "record-key-range", 0, "`number` of different keys")
	flags.Int64Var(&l.seed, "random-seed", 0, "`seed` of keys, values and arrivals")
	flags.StringVar(&l.transactionalID, "transactional-id", "", "send in transactions under this `id`")
	flags.Int64Var(&l.transactionMillis, "transaction-duration-ms", 3000, "send in transactions of this many `milliseconds`")

	l.cluster.AddFlags(flags)
	l.cluster.AddPropertyFlag(flags)
	cli.OldNames(flags, "command-config", "producer.config")
	cli.OldNames(flags, "command-property", "producer-props")
	cli.ManyWords(flags, "command-property")
}

func (l *load) addAmountFlags(flags *pflag.FlagSet) {
	flags.Int64Var(&l.workload.Records, "num-records", 0, "`number` of records to send")
	flags.Float64Var(&l.throughput, "throughput", 0, "target `rate` in records a second, or -1 for no limit")
	flags.Int64Var(&l.workload.WarmupRecords, "warmup-records", 0, "also report the run without this `number` of first records")
}

func (l *load) addShapeFlags(flags *pflag.FlagSet, duration, warmup time.Duration) {
	w := &l.workload
	flags.DurationVar(&w.Duration, "duration", duration, "send for this `time`, such as 60s")
	flags.DurationVar(&w.WarmupTime, "warmup-time", warmup, "send for this `time` before --duration, and report the run without it")
	flags.IntVar(&w.Producers, "producers", 1, "`number` of producers that share the load")
	flags.StringVar(&l.arrivals, "arrivals", "constant", "`spacing` of records: constant or poisson")
	flags.Float64Var(&w.Payload.Compressibility, "compressibility", 0, "`share` of each random value, from 0 to 1, that compresses to nothing")
	flags.Float64Var(&w.Keys.Exponent, "zipf-exponent", 1.1, "`skew` of zipf keys, above 1")
}

// addRunFlags defines what kgo adds to a single run, so that producer and e2e both serve as workers.
func (l *load) addRunFlags(flags *pflag.FlagSet) {
	l.addShapeFlags(flags, 0, 0)
	flags.StringVar(&l.shard, "shard", "", "send only part `I/N` of the workload, with I from 0")
	flags.StringVar(&l.startAt, "start-at", "", "begin at this `time`, such as 2026-01-31T12:00:00Z, which all shards share")
	l.addPublishFlags(flags)
	l.addResultFlags(flags)
	l.addHistogramFlag(flags)
}

func (l *load) checkRecords(rules *cli.Rules) {
	w := &l.workload
	rules.Required("topic")
	rules.ExactlyOne("record-size", "payload-file", "payload-monotonic")
	rules.Needs("compressibility", "record-size")
	rules.Check(l.transactionMillis > 0, "--transaction-duration-ms must be greater than 0")
	rules.Check(w.Producers > 0, "--producers must be greater than 0")
	w.Poisson = strings.EqualFold(l.arrivals, "poisson")
	rules.Check(w.Poisson || strings.EqualFold(l.arrivals, "constant"), "--arrivals must be constant or poisson")

	var known bool
	orders := map[string]perf.KeyOrder{"none": perf.NoKeys, "range": perf.KeysInTurn, "random": perf.UniformKeys, "uniform": perf.UniformKeys, "zipf": perf.ZipfKeys}
	w.Keys.Order, known = orders[strings.ToLower(l.keyDistribution)]
	rules.Check(known, "--key-distribution must be none, range, random, uniform or zipf")
	rules.Check(w.Keys.Order == perf.NoKeys || w.Keys.Count > 0, "--key-distribution needs a --record-key-range greater than 0")
	rules.Check(w.Keys.Order != perf.NoKeys || !rules.Has("record-key-range"), "--record-key-range needs a --key-distribution")
	rules.Check(w.Keys.Order == perf.ZipfKeys || !rules.Has("zipf-exponent"), "--zipf-exponent needs --key-distribution zipf")
	w.Seed, w.TransactionTime, l.wantsTransactions = uint64(l.seed), cli.Millis(l.transactionMillis), rules.Has("transaction-duration-ms")
}

func (l *load) checkAmounts(rules *cli.Rules) {
	w := &l.workload
	rules.ExactlyOne("num-records", "duration")
	rules.Needs("warmup-records", "num-records")
	rules.Needs("warmup-time", "duration")
	rules.Check(w.Records > 0 || w.Duration > 0, "--num-records or --duration must be greater than 0")
	rules.Check(!rules.Has("throughput") || l.throughput != 0 && !math.IsNaN(l.throughput) && !math.IsInf(l.throughput, 0), "--throughput must be greater than 0, or -1 for no limit")
	w.Rate, w.WarmupRecords = max(l.throughput, 0), max(w.WarmupRecords, 0)

	rules.Needs("shard", "start-at")
	rules.Needs("shard", "save", "results-topic")
	l.checkPublishing(rules)
	if l.shard != "" {
		index, count, _ := strings.Cut(l.shard, "/")
		var indexErr, countErr error
		w.Shard.Index, indexErr = strconv.Atoi(index)
		w.Shard.Count, countErr = strconv.Atoi(count)
		rules.Check(indexErr == nil && countErr == nil && w.Shard.Count > 0, "--shard must be such as 0/4")
	}
	if l.startAt != "" {
		var err error
		w.StartAt, err = javatime.ParseTime(l.startAt)
		rules.Refuse("--start-at", err)
	}
	rules.Refuse("", w.Validate())
}

// prepare reads the files.
func (l *load) prepare(ctx context.Context, defaults client.Properties) (config produce.Config, err error) {
	if config, err = l.cluster.Producer(ctx, l.env, defaults); err != nil {
		return config, err
	}
	if config.TransactionalID = cmp.Or(l.transactionalID, config.TransactionalID); l.wantsTransactions && config.TransactionalID == "" {
		config.TransactionalID = "performance-producer-" + rand.Text()
	}
	if l.payloadFile != "" {
		l.workload.Payload.Choices, err = l.readPayloads()
	}
	l.workload.OnProgress = l.progress()
	return config, err
}
