// Package logdirs is kgo log-dirs, which stands in for kafka-log-dirs.
package logdirs

import (
	"context"
	"fmt"
	"slices"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/kgo-cli/kgo/cmd/internal/cli"
	"github.com/kgo-cli/kgo/cmd/internal/connect"
	"github.com/kgo-cli/kgo/cmd/internal/output"
	"github.com/kgo-cli/kgo/internal/ops/snapshot"
	"github.com/kgo-cli/kgo/pkg/admin"
)

type options struct {
	cluster               connect.Cluster
	topicList, brokerList string
	brokers               []int32
}

// New returns the command.
func New(env *cli.Env) *cobra.Command {
	o := &options{cluster: connect.Cluster{Env: env}}
	return cli.Command{
		Use:     "log-dirs --describe",
		Short:   "Show what is on the brokers' disks (kafka-log-dirs)",
		Example: "  kgo log-dirs --describe --broker-list 1,2 --topic-list orders --output table",
		Flags:   o.addFlags,
		Rules:   o.check,
		Cluster: &o.cluster,
		Action:  cli.Action{ReadOnly: true, Admin: o.describe},
	}.Build(env)
}

func (o *options) addFlags(flags *pflag.FlagSet) {
	flags.Bool("describe", false, "print each replica's directory and size")
	flags.StringVar(&o.topicList, "topic-list", "", "`names` of topics, with commas (default: all)")
	flags.StringVar(&o.brokerList, "broker-list", "", "`ids` of brokers, with commas (default: all)")
}

func (o *options) check(rules *cli.Rules) {
	rules.Required("describe")
	var err error
	o.brokers, err = cli.IDs("broker-list", o.brokerList)
	rules.Refuse("", err)
}

func (o *options) selectBrokers(ctx context.Context, a *admin.Admin) ([]int32, error) {
	survey, err := a.Survey(ctx, admin.SurveyQuery{})
	if err != nil {
		return nil, err
	}
	live := admin.Cluster{Brokers: survey.ListedBrokers()}.BrokerIDs()
	if unknown := snapshot.Without(o.brokers, live); len(unknown) > 0 {
		//nolint:staticcheck // Java's words
		return nil, fmt.Errorf("The given brokers do not exist from --broker-list: %s. Current existent brokers: %s",
			output.Numbers(unknown), output.Numbers(live))
	}
	if len(o.brokers) == 0 {
		return live, nil
	}
	return o.brokers, nil
}

func (o *options) describe(ctx context.Context, a *admin.Admin) (output.Result, error) {
	brokers, err := o.selectBrokers(ctx, a)
	if err != nil {
		return nil, err
	}
	topics := cli.Words(o.topicList)
	unwanted := func(log admin.Log) bool { return len(topics) > 0 && !slices.Contains(topics, log.Topic) }
	var answers []admin.BrokerLogDirs
	var failures cli.Failures
	for _, broker := range a.DescribeLogDirs(ctx, brokers...) {
		if broker.Err != nil {
			failures.AddFor(fmt.Sprint("broker ", broker.Broker), broker.Err)
			continue
		}
		for i, dir := range broker.Dirs {
			broker.Dirs[i].Logs = slices.DeleteFunc(dir.Logs, unwanted)
		}
		answers = append(answers, broker)
	}
	return newDescription(answers), failures.Err()
}
