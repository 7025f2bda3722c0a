package perf

import (
	"crypto/rand"
	"math"
	"regexp"
	"strings"

	"github.com/spf13/pflag"

	"github.com/kgo-cli/kgo/cmd/internal/cli"
	"github.com/kgo-cli/kgo/pkg/perf"
	"github.com/kgo-cli/kgo/pkg/produce"
)

// workloadFlags say what to send, and how fast. Their checks fill in the rest of the workload.
type workloadFlags struct {
	workload perf.Workload

	throughput                    float64
	payloadFile, payloadDelimiter string
	payloadTopic                  string
	delimiter                     *regexp.Regexp // nil for lines
	keyDistribution, arrivals     string
	seed                          int64
	transactionalID               string
	transactionMillis             int64
	wantsTransactions             bool
}

// addRecordFlags defines those that the Java producer's test has too.
func (f *workloadFlags) addRecordFlags(flags *pflag.FlagSet) {
	w := &f.workload
	flags.IntVar(&w.Payload.RandomBytes, "record-size", 0, "send values of this many random `bytes`")
	flags.StringVar(&f.payloadFile, "payload-file", "", "send values drawn from this `file`")
	flags.StringVar(&f.payloadDelimiter, "payload-delimiter", `\n`, "`regex` that parts the file's values")
	flags.BoolVar(&w.Payload.Counter, "payload-monotonic", false, "send each record's number as its value")
	flags.StringVar(&f.keyDistribution, "key-distribution", "none",
		"`order` of keys: none, range (in turn), random (or uniform) or zipf")
	flags.Int64Var(&w.Keys.Count, "record-key-range", 0, "`number` of different keys")
	flags.Int64Var(&f.seed, "random-seed", 0, "`seed` of keys, values and arrivals")
	flags.StringVar(&f.transactionalID, "transactional-id", "", "send in transactions under this `id`")
	flags.Int64Var(&f.transactionMillis, "transaction-duration-ms", 3000,
		"send in transactions of this many `milliseconds`")
}

// addShapeFlags defines those that kgo adds.
func (f *workloadFlags) addShapeFlags(flags *pflag.FlagSet) {
	w := &f.workload
	flags.StringVar(&f.payloadTopic, "payload-topic", "",
		"send the keys and values of the newest records of the topic with this `name`")
	flags.IntVar(&w.Producers, "producers", 1, "`number` of producers that share the load")
	flags.StringVar(&f.arrivals, "arrivals", "constant", "`spacing` of records: constant or poisson")
	flags.Float64Var(&w.Payload.Compressibility, "compressibility", 0,
		"`share` of each random value, from 0 to 1, that compresses to nothing")
	flags.Float64Var(&w.Keys.Exponent, "zipf-exponent", 1.1, "`skew` of zipf keys, above 1")
}

func (f *workloadFlags) addTopicFlag(flags *pflag.FlagSet) {
	flags.StringVar(&f.workload.Topic, "topic", "", "`name` of the topic to load")
}

func (f *workloadFlags) addRateFlag(flags *pflag.FlagSet) {
	flags.Float64Var(&f.throughput, "throughput", 0, "target `rate` in records a second, or -1 for no limit")
}

func (f *workloadFlags) addCountFlags(flags *pflag.FlagSet) {
	flags.Int64Var(&f.workload.Records, "num-records", 0, "`number` of records to send")
	flags.Int64Var(&f.workload.WarmupRecords, "warmup-records", 0,
		"also report the run without this `number` of first records")
}

// addTimeFlags takes the workload's times as the defaults.
func (f *workloadFlags) addTimeFlags(flags *pflag.FlagSet) {
	w := &f.workload
	flags.DurationVar(&w.Duration, "duration", w.Duration, "send for this `time`, such as 60s")
	flags.DurationVar(&w.WarmupTime, "warmup-time", w.WarmupTime,
		"send for this `time` before --duration, and report the run without it")
}

func (f *workloadFlags) checkRecords(rules *cli.Rules) {
	w := &f.workload
	rules.ExactlyOne("record-size", "payload-file", "payload-monotonic", "payload-topic")
	rules.Check(f.payloadTopic != "" || !rules.Has("payload-topic"), "--payload-topic needs a name")
	rules.Check(f.payloadTopic == "" || f.payloadTopic != w.Topic,
		"--payload-topic is the topic to load, whose readers would get its records again")
	rules.Needs("compressibility", "record-size")
	rules.Check(f.transactionMillis > 0, "--transaction-duration-ms must be greater than 0")
	rules.Check(w.Producers > 0, "--producers must be greater than 0")
	w.Poisson = strings.EqualFold(f.arrivals, "poisson")
	rules.Check(w.Poisson || strings.EqualFold(f.arrivals, "constant"), "--arrivals must be constant or poisson")
	f.checkKeys(rules)
	if f.payloadFile != "" {
		var err error
		f.delimiter, err = parseDelimiter(f.payloadDelimiter)
		rules.Refuse("--payload-delimiter", err)
	}
	w.Seed = uint64(f.seed)
	w.TransactionTime = cli.Millis(f.transactionMillis)
	f.wantsTransactions = rules.Has("transaction-duration-ms")
}

func (f *workloadFlags) checkKeys(rules *cli.Rules) {
	order, known := map[string]perf.KeyOrder{
		"none": perf.NoKeys, "range": perf.KeysInTurn, "random": perf.UniformKeys, "uniform": perf.UniformKeys,
		"zipf": perf.ZipfKeys,
	}[strings.ToLower(f.keyDistribution)]
	rules.Check(known, "--key-distribution must be none, range, random, uniform or zipf")
	rules.Check(order == perf.NoKeys || f.workload.Keys.Count > 0,
		"--key-distribution needs a --record-key-range greater than 0")
	rules.Check(order != perf.NoKeys || !rules.Has("record-key-range"), "--record-key-range needs a --key-distribution")
	rules.Check(order == perf.ZipfKeys || !rules.Has("zipf-exponent"), "--zipf-exponent needs --key-distribution zipf")
	f.workload.Keys.Order = order
}

func (f *workloadFlags) checkRate(rules *cli.Rules) {
	isRate := f.throughput != 0 && !math.IsNaN(f.throughput) && !math.IsInf(f.throughput, 0)
	rules.Check(isRate || !rules.Has("throughput"), "--throughput must be greater than 0, or -1 for no limit")
	f.workload.Rate = max(f.throughput, 0)
}

func (f *workloadFlags) checkAmount(rules *cli.Rules) {
	w := &f.workload
	rules.ExactlyOne("num-records", "duration")
	rules.Needs("warmup-records", "num-records")
	rules.Needs("warmup-time", "duration")
	rules.Check(w.Records > 0 || w.Duration > 0, "--num-records or --duration must be greater than 0")
	w.WarmupRecords = max(w.WarmupRecords, 0)
}

// useTransactions gives the producer the transactional id that the flags ask for, if any.
func (f *workloadFlags) useTransactions(config *produce.Config) {
	switch {
	case f.transactionalID != "":
		config.TransactionalID = f.transactionalID
	case f.wantsTransactions && config.TransactionalID == "":
		config.TransactionalID = "performance-producer-" + rand.Text()
	}
}
