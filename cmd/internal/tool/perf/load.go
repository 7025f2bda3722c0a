package perf

import (
	"context"

	"github.com/spf13/pflag"

	"github.com/kgo-cli/kgo/cmd/internal/cli"
	"github.com/kgo-cli/kgo/pkg/client"
	"github.com/kgo-cli/kgo/pkg/produce"
)

// load is what the commands that send one workload share.
type load struct {
	session
	workloadFlags
	shards shardFlags
}

func (s *session) addProducerClientFlags(flags *pflag.FlagSet) {
	s.cluster.AddFlags(flags)
	s.cluster.AddPropertyFlag(flags)
	cli.OldNames(flags, "command-config", "producer.config")
	cli.OldNames(flags, "command-property", "producer-props")
	cli.ManyWords(flags, "command-property")
}

// addJavaFlags defines those of a single run that the Java producer's test has too.
func (l *load) addJavaFlags(flags *pflag.FlagSet) {
	l.addTopicFlag(flags)
	l.addCountFlags(flags)
	l.addRateFlag(flags)
	l.addRecordFlags(flags)
	l.addProducerClientFlags(flags)
}

// addRunFlags defines what kgo adds to a single run, so that producer and e2e both serve as workers.
func (l *load) addRunFlags(flags *pflag.FlagSet) {
	l.addTimeFlags(flags)
	l.addShapeFlags(flags)
	l.shards.add(flags)
	l.addPublishFlags(flags)
	l.files.addSaveFlag(flags)
	l.files.addHistogramFlag(flags)
}

// checkRun checks a single run's amounts, once its records are settled.
func (l *load) checkRun(rules *cli.Rules) {
	l.checkAmount(rules)
	l.checkRate(rules)
	l.workload.Shard, l.workload.StartAt = l.shards.check(rules)
	rules.Refuse("", l.workload.Validate())
}

// prepare reads the files, and returns the producers' settings.
func (l *load) prepare(ctx context.Context, defaults client.Properties) (produce.Config, error) {
	config, err := l.cluster.Producer(ctx, defaults)
	if err != nil {
		return config, err
	}
	l.useTransactions(&config)
	l.workload.OnProgress = l.progress()
	return config, l.loadPayloads(ctx, &l.workloadFlags)
}
