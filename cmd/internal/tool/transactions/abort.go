package transactions

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/segmentio/kafka-go"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/kgo-cli/kgo/cmd/internal/cli"
	"github.com/kgo-cli/kgo/cmd/internal/connect"
	"github.com/kgo-cli/kgo/cmd/internal/output"
	"github.com/kgo-cli/kgo/pkg/admin"
)

type abortOptions struct {
	cluster     connect.Cluster
	given       admin.Abort
	startOffset int64
	byOffset    bool
}

func newAbort(env *cli.Env) *cobra.Command {
	o := &abortOptions{cluster: connect.Cluster{Env: env}}
	return build(&o.cluster, cli.Command{
		Use:   "abort --topic NAME --partition N --start-offset N",
		Short: "Abort a hanging transaction in one partition",
		Long: `Abort a hanging transaction in one partition.

The marker goes past the coordinator. A transaction that is still running would
commit in its other partitions, so end such a one with force-terminate.`,
		Example: "  kgo transactions abort --topic orders --partition 3 --start-offset 1042",
		Flags:   o.addFlags,
		Rules:   o.check,
		Action:  cli.Action{DryRun: cli.Validate, Destructive: true, Admin: o.abort},
	})
}

func (o *abortOptions) addFlags(flags *pflag.FlagSet) {
	addPartitionFlags(flags, &o.given.TopicPartition)
	flags.Int64Var(&o.startOffset, "start-offset", -1, "`offset` at which the transaction began")
	flags.Int64Var(&o.given.ProducerID, "producer-id", -1, "the producer's `number`, in place of --start-offset")
	flags.Int16Var(&o.given.ProducerEpoch, "producer-epoch", -1, "its `epoch`")
	flags.Int32Var(&o.given.CoordinatorEpoch, "coordinator-epoch", -1, "`epoch` of its coordinator")
}

func (o *abortOptions) check(rules *cli.Rules) {
	rules.Required("topic", "partition")
	o.byOffset = rules.Has("start-offset")
	rules.Check(rules.Has("start-offset", "producer-id"),
		"give --start-offset, or before Kafka 3.0 --producer-id, --producer-epoch and --coordinator-epoch")
	if !o.byOffset {
		rules.Required("producer-epoch", "coordinator-epoch")
	}
}

func (o *abortOptions) abort(ctx context.Context, a *admin.Admin) (output.Result, error) {
	abort, err := o.find(ctx, a)
	if err != nil {
		return nil, err
	}
	what := fmt.Sprintf("the transaction of producer %d in %v", abort.ProducerID, abort.TopicPartition)
	if err := o.cluster.Confirm(ctx, "abort "+what); err != nil {
		return nil, err
	}
	if err := a.AbortTransaction(ctx, abort); err != nil {
		return nil, fmt.Errorf("aborting %s: %w", what, err)
	}
	return newEnding(o.cluster.Env, what, "aborted"), nil
}

// find wants to see the transaction, since a leader writes a marker for any producer that it is told of.
func (o *abortOptions) find(ctx context.Context, a *admin.Admin) (admin.Abort, error) {
	abort := o.given
	found := a.DescribeProducers(ctx, abort.TopicPartition)[0]
	cannotLook := errors.Is(found.Err, kafka.UnsupportedVersion) || errors.Is(found.Err, kafka.TopicAuthorizationFailed)
	if cannotLook && !o.byOffset {
		return abort, nil
	} else if found.Err != nil {
		return abort, fmt.Errorf("%v: %w", abort.TopicPartition, found.Err)
	}
	for _, producer := range found.Producers {
		switch {
		case producer.TransactionStart < 0:
		case o.byOffset && producer.TransactionStart == o.startOffset:
			abort.ProducerID = producer.ID
			abort.ProducerEpoch = producer.Epoch
			abort.CoordinatorEpoch = producer.CoordinatorEpoch
			return abort, nil
		case !o.byOffset && producer.ID == abort.ProducerID:
			return abort, nil
		}
	}
	if !o.byOffset {
		return abort, fmt.Errorf("producer %d has no open transaction in %v", abort.ProducerID, abort.TopicPartition)
	}
	//nolint:staticcheck // Java's words
	return abort, fmt.Errorf("Could not find any open transactions starting at offset %d on partition %v",
		o.startOffset, abort.TopicPartition)
}

func newTerminate(env *cli.Env) *cobra.Command {
	cluster := &connect.Cluster{Env: env}
	var id string
	terminate := func(ctx context.Context, a *admin.Admin) (output.Result, error) {
		if err := cluster.Confirm(ctx, "fence a producer, and abort its open transaction", id); err != nil {
			return nil, err
		}
		if err := a.TerminateTransaction(ctx, id); err != nil {
			return nil, err
		}
		return newEnding(env, fmt.Sprintf("the producer of %q, with any open transaction,", id), "terminated"), nil
	}
	command := build(cluster, cli.Command{
		Use:     "force-terminate --transactional-id ID",
		Short:   "Fence a producer, and abort its open transaction in all partitions",
		Example: "  kgo transactions force-terminate --transactional-id billing-1",
		Flags: func(flags *pflag.FlagSet) {
			flags.StringVar(&id, "transactional-id", "", "the producer's transactional `id`")
			cli.OldNames(flags, "transactional-id", "transactionalId")
		},
		Rules:  func(rules *cli.Rules) { rules.Check(id != "", "--transactional-id is required") },
		Action: cli.Action{DryRun: cli.Validate, Destructive: true, Admin: terminate},
	})
	command.Aliases = []string{"forceTerminateTransaction"}
	return command
}

// ending is the result of a change of which Java says nothing.
type ending struct {
	output.Status
	sentence string
}

func newEnding(env *cli.Env, what, participle string) ending {
	verb := "was " + participle
	if env.DryRun {
		verb = env.Done(participle)
	}
	sentence := strings.ToUpper(what[:1]) + what[1:] + " " + verb + "."
	return ending{Status: output.StatusOf(nil, env.Done(participle)), sentence: sentence}
}

func (ending) Java(*output.Printer)      {}
func (e ending) Table(p *output.Printer) { p.Println(e.sentence) }
