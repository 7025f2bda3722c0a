package verifiable

import (
	"context"
	"errors"
	"math"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/kgo-cli/kgo/cmd/internal/cli"
	"github.com/kgo-cli/kgo/cmd/internal/connect"
	"github.com/kgo-cli/kgo/cmd/internal/output"
	"github.com/kgo-cli/kgo/internal/request/grace"
	"github.com/kgo-cli/kgo/pkg/admin"
	"github.com/kgo-cli/kgo/pkg/client"
	"github.com/kgo-cli/kgo/pkg/consume"
)

type shareOptions struct {
	events
	cluster *connect.Cluster

	topic, mode, patternList, resetStrategy string
	maxMessages                             int64
	verbose                                 bool

	pattern []consume.AcknowledgeType
	// steps has the place in the pattern of each record whose lock has been renewed.
	steps map[recordPlace]int
	// handed counts the acknowledgements made, and acknowledged those that brokers have stored.
	handed, acknowledged int64
}

type recordPlace struct {
	client.TopicPartition
	offset int64
}

// typeNames are in the order of their values, from [consume.Accept] on.
func typeNames() []string { return []string{"ACCEPT", "RELEASE", "REJECT", "RENEW"} }

// NewShareConsumer returns the command.
func NewShareConsumer(env *cli.Env) *cobra.Command {
	o := &shareOptions{events: events{env: env}, cluster: &connect.Cluster{Env: env}, steps: map[recordPlace]int{}}
	return cli.Command{
		Use:   "verifiable-share-consumer --topic NAME --group-id ID",
		Short: "Read in a share group, and print records and acknowledgements as JSON (kafka-verifiable-share-consumer)",
		Example: `  kgo verifiable-share-consumer --topic test --group-id checker --offset-reset-strategy earliest
  kgo verifiable-share-consumer --topic test --group-id picky --acknowledgement-mode sync --ack-pattern accept,reject`,
		Flags:        o.addFlags,
		Rules:        o.check,
		Cluster:      o.cluster,
		Action:       cli.Action{Run: o.run},
		NoOutputFlag: true,
	}.Build(env)
}

func (o *shareOptions) addFlags(flags *pflag.FlagSet) {
	flags.StringVar(&o.topic, "topic", "", "`name` of the topic to read")
	o.cluster.AddPropertyFlags(flags, connect.PropertyFlag{Name: "group-id", Key: "group.id", Value: "id"})
	flags.Int64Var(&o.maxMessages, "max-messages", -1, "`number` of records to acknowledge, or -1 until interrupted")
	flags.BoolVar(&o.verbose, "verbose", false, "print each record")
	flags.StringVar(&o.mode, "acknowledgement-mode", "auto",
		"`mode` of sending acknowledgements: with the next poll (auto), or by a commit that is sync or async")
	flags.StringVar(&o.patternList, "ack-pattern", "",
		"`list` of accept, release, reject and renew, of which each record's offset picks one in turn")
	flags.StringVar(&o.resetStrategy, "offset-reset-strategy", "",
		"first set the group's share.auto.offset.reset to this `strategy`: earliest or latest")
	o.cluster.AddFlags(flags)
	cli.Argparse(flags)
	o.cluster.AddPropertyFlag(flags)
}

func (o *shareOptions) check(rules *cli.Rules) {
	rules.Required("topic", "group-id")
	o.mode = strings.ToLower(o.mode)
	o.resetStrategy = strings.ToLower(o.resetStrategy)
	rules.Check(slices.Contains([]string{"auto", "sync", "async"}, o.mode),
		"--acknowledgement-mode must be auto, sync or async")
	rules.Check(slices.Contains([]string{"", "earliest", "latest"}, o.resetStrategy),
		"--offset-reset-strategy must be earliest or latest")

	settles := false
	for _, word := range cli.Words(o.patternList) {
		at := slices.Index(typeNames(), strings.ToUpper(word))
		rules.Check(at >= 0, "--ack-pattern may list only accept, release, reject and renew, and has "+word)
		as := consume.Accept + consume.AcknowledgeType(at)
		o.pattern = append(o.pattern, as)
		settles = settles || as != consume.Renew
	}
	if len(o.pattern) > 0 {
		rules.Check(o.mode != "auto", "--ack-pattern needs --acknowledgement-mode sync or async")
		rules.Check(settles, "--ack-pattern needs more than renew, which never settles a record")
	}
}

func (o *shareOptions) run(ctx context.Context) (output.Result, error) {
	config, err := o.cluster.ShareConsumer(ctx, nil)
	if err != nil {
		return nil, err
	}
	config.Explicit = true // so that a record whose event could not be written is never accepted
	config.OnAcknowledged = o.onAcknowledged
	consumer, err := consume.NewShareConsumer(config)
	if err != nil {
		return nil, err
	}
	closing, stop := grace.Extend(ctx)
	defer stop()
	work := func() error {
		if err := o.setResetStrategy(ctx, config.Group); err != nil {
			return err
		}
		return o.read(ctx, consumer)
	}
	return nil, o.runConsumer(ctx, o.maxMessages >= 0, work, func() error { return consumer.Close(closing) })
}

func (o *shareOptions) setResetStrategy(ctx context.Context, group string) error {
	if o.resetStrategy == "" {
		return nil
	}
	a, err := o.cluster.Admin(ctx)
	if err != nil {
		return err
	}
	resource := admin.Resource{Type: admin.GroupResource, Name: group}
	change := admin.ConfigChange{Set: map[string]string{"share.auto.offset.reset": o.resetStrategy}}
	if err := a.AlterConfigs(ctx, map[admin.Resource]admin.ConfigChange{resource: change})[resource]; err != nil {
		return err
	}
	return o.emit(&resetStrategySet{named("offset_reset_strategy_set"), o.resetStrategy})
}

func (o *shareOptions) read(ctx context.Context, consumer *consume.ShareConsumer) error {
	if err := consumer.Subscribe(o.topic); err != nil {
		return err
	}
	for o.maxMessages < 0 || o.acknowledged < o.maxMessages {
		records, err := o.poll(ctx, consumer)
		if err != nil {
			return err
		}
		if err := o.emit(o.consumed(records)...); err != nil {
			return err
		}
		for _, record := range records {
			if err := consumer.Acknowledge(record, o.typeFor(record)); err != nil {
				return err
			}
		}
		o.handed += int64(len(records))
		if err := o.commit(ctx, consumer); err != nil {
			return err
		}
	}
	return nil
}

func (o *shareOptions) poll(ctx context.Context, consumer *consume.ShareConsumer) ([]consume.Record, error) {
	if o.maxMessages < 0 {
		return consumer.Poll(ctx)
	}
	return consumer.PollAtMost(ctx, int(min(o.maxMessages-o.handed, math.MaxInt32)))
}

// commit also waits, in any mode, once enough has been acknowledged. A failed acknowledgement is only an event.
func (o *shareOptions) commit(ctx context.Context, consumer *consume.ShareConsumer) error {
	switch {
	case o.mode == "sync" || o.maxMessages >= 0 && o.handed >= o.maxMessages:
		if err := consumer.Commit(ctx); ctx.Err() != nil && errors.Is(err, ctx.Err()) {
			return err
		}
	case o.mode == "async":
		return consumer.CommitAsync()
	}
	return nil
}

// typeFor moves on in the pattern after a renewal, which brings the record back.
func (o *shareOptions) typeFor(record consume.Record) consume.AcknowledgeType {
	if len(o.pattern) == 0 {
		return consume.Accept
	}
	place := recordPlace{record.TopicPartition, record.Offset}
	step, renewed := o.steps[place]
	if !renewed {
		step = int(record.Offset % int64(len(o.pattern)))
	}
	delete(o.steps, place)
	if o.pattern[step] == consume.Renew {
		o.steps[place] = (step + 1) % len(o.pattern)
	}
	return o.pattern[step]
}
