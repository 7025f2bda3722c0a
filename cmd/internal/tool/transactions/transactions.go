// Package transactions is kgo transactions, which stands in for kafka-transactions.
package transactions

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/kgo-cli/kgo/cmd/internal/cli"
	"github.com/kgo-cli/kgo/cmd/internal/connect"
	"github.com/kgo-cli/kgo/cmd/internal/output"
	"github.com/kgo-cli/kgo/internal/ops/health"
	"github.com/kgo-cli/kgo/pkg/admin"
	"github.com/kgo-cli/kgo/pkg/client"
)

// New returns the command.
func New(env *cli.Env) *cobra.Command {
	command := cli.Group("transactions", "List transactions, find hanging ones and abort them (kafka-transactions)",
		newList(env), newDescribe(env), newDescribeProducers(env), newFindHanging(env), newAbort(env), newTerminate(env))
	command.Example = `  kgo transactions list
  kgo transactions find-hanging --broker-id 1 --output table
  kgo transactions abort --topic orders --partition 3 --start-offset 1042`
	return command
}

// build gives a command what all six have: the cluster, and the flag grammar of argparse4j.
func build(cluster *connect.Cluster, command cli.Command) *cobra.Command {
	own := command.Flags
	command.Flags = func(flags *pflag.FlagSet) {
		own(flags)
		cluster.AddFlags(flags)
		cli.Argparse(flags)
	}
	command.Cluster = cluster
	command.FailureDocument = true
	return command.Build(cluster.Env)
}

func addPartitionFlags(flags *pflag.FlagSet, tp *client.TopicPartition) {
	flags.StringVar(&tp.Topic, "topic", "", "`name` of the topic")
	flags.Int32Var(&tp.Partition, "partition", -1, "`number` of the partition")
}

// noBroker is the value of --broker-id when it is not given.
const noBroker = -1

// producersFrom asks one broker, or with noBroker each partition's leader.
func producersFrom(ctx context.Context, a *admin.Admin, broker int32) (health.DescribeProducers, error) {
	if broker == noBroker {
		return a.DescribeProducers, nil
	}
	live, err := a.ListEndpoints(ctx, admin.EndpointQuery{})
	if err != nil {
		return nil, err
	}
	if !slices.ContainsFunc(live, func(e admin.Endpoint) bool { return e.ID == broker }) {
		return nil, fmt.Errorf("broker %d is not among the live brokers", broker)
	}
	return func(ctx context.Context, partitions ...client.TopicPartition) []admin.PartitionProducers {
		return a.DescribeProducersOn(ctx, broker, partitions...)
	}, nil
}

// none stands for an absent value in Java's tables.
const none = "None"

func orNone(n *int64) string {
	if n == nil {
		return none
	}
	return output.Number(*n)
}

// age is for people.
func age(now time.Time, millis *int64) string {
	return output.Optional(millis, func(millis int64) string { return output.Duration(now.Sub(time.UnixMilli(millis))) })
}
