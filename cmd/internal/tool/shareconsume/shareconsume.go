// Package shareconsume is kgo share-consume, which stands in for kafka-console-share-consumer.
package shareconsume

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/segmentio/kafka-go"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/kgo-cli/kgo/cmd/internal/cli"
	"github.com/kgo-cli/kgo/cmd/internal/connect"
	"github.com/kgo-cli/kgo/cmd/internal/output"
	"github.com/kgo-cli/kgo/cmd/internal/records"
	"github.com/kgo-cli/kgo/internal/pipeline"
	"github.com/kgo-cli/kgo/internal/request/grace"
	"github.com/kgo-cli/kgo/pkg/client"
	"github.com/kgo-cli/kgo/pkg/consume"
)

const defaultName = "console-share-consumer"

type options struct {
	env      *cli.Env
	cluster  *connect.Cluster
	decoding records.Decoding
	display  records.Display

	topic, group               string
	maxMessages, timeoutMillis int64
	reject, release            bool
	systestEvents              bool
}

// New returns the command.
func New(env *cli.Env) *cobra.Command {
	o := &options{
		env:      env,
		cluster:  &connect.Cluster{Env: env, OldConfigNames: []string{"consumer-config"}},
		decoding: records.Decoding{Env: env},
		display:  records.Display{Env: env},
	}
	return cli.Command{
		Use:   "share-consume --topic NAME",
		Short: "Print a topic's records as a member of a share group (kafka-console-share-consumer)",
		Long: `Print a topic's records as a member of a share group. Each is acknowledged after it has been written out.

A new group starts at the end of the topic, unless its setting share.auto.offset.reset says otherwise.

` + records.DisplayHelp + " print.delivery shows how often a record has been delivered.",
		Example: `  kgo share-consume --topic jobs --group workers
  kgo share-consume --topic jobs --group workers --max-messages 1 --reject`,
		Flags:   o.addFlags,
		Rules:   o.check,
		Cluster: o.cluster,
		Action:  cli.Action{Run: o.run},
	}.Build(env)
}

func (o *options) addFlags(flags *pflag.FlagSet) {
	flags.StringVar(&o.topic, "topic", "", "`name` of the topic to read")
	flags.StringVar(&o.group, "group", "", "`id` of the share group (default "+defaultName+")")
	flags.Int64Var(&o.maxMessages, "max-messages", -1, "stop after this `number` of records")
	flags.Int64Var(&o.timeoutMillis, "timeout-ms", -1, "stop after this many `milliseconds` without a record")
	flags.BoolVar(&o.reject, "reject", false, "reject the records, so that they are not delivered again")
	flags.BoolVar(&o.release, "release", false, "release the records, which uses up one of their deliveries")
	flags.Bool("reject-message-on-error", false, "reject a record that cannot be decoded or formatted, and go on")
	o.decoding.AddFlags(flags)
	o.display.AddFlags(flags)
	flags.Lookup("skip-message-on-error").Hidden = true
	flags.BoolVar(&o.systestEvents, "enable-systest-events", false, "print shutdown_complete at the end")

	o.cluster.AddFlags(flags)
	o.cluster.AddPropertyFlag(flags)
	cli.OldNames(flags, "command-property", "consumer-property")
}

func (o *options) check(rules *cli.Rules) {
	rules.Required("topic")
	rules.AtMostOne("reject", "release")
	if rules.Has("reject-message-on-error") {
		rules.Set("skip-message-on-error", "true")
	}
	o.display.Check(rules)
	o.decoding.Check(rules)
}

func (o *options) run(ctx context.Context) (output.Result, error) {
	defer o.decoding.Close()
	p, err := o.pipeline(ctx)
	if err != nil {
		return nil, err
	}
	reader, err := o.open(ctx)
	if err != nil {
		return nil, err
	}
	p.Sources = []pipeline.Source{reader}
	reader.RejectFailuresOf(&p.Stages)

	closing, stop := grace.Extend(ctx)
	defer stop()
	err = reader.Subscribe(o.topic)
	if err == nil {
		err = o.display.Finish(p.Run(ctx))
	}
	failure := o.explain(err)
	if err := reader.Close(closing); err != nil {
		o.env.LogError(fmt.Errorf("the records printed last may be delivered again: %w", err))
		failure = cli.Failed
	}
	o.env.Notice(fmt.Sprintf("Processed a total of %d messages", p.Counts().Processed))
	if o.systestEvents {
		o.env.Println("shutdown_complete")
	}
	return nil, failure
}

// pipeline has all but its source.
func (o *options) pipeline(ctx context.Context) (*pipeline.Pipeline, error) {
	p := &pipeline.Pipeline{Limit: o.maxMessages}
	if o.maxMessages < 0 {
		p.Limit = pipeline.NoLimit
	}
	properties := func(ctx context.Context) (client.Properties, error) { return o.cluster.Properties(ctx, nil) }
	if err := o.decoding.AttachFor(ctx, &o.display, &p.Stages, properties); err != nil {
		return nil, err
	}
	return p, o.display.Attach(p, true)
}

func (o *options) open(ctx context.Context) (*pipeline.ShareReader, error) {
	defaults := client.Properties{"client.id": defaultName, "group.id": cmp.Or(o.group, defaultName)}
	config, err := o.cluster.ShareConsumer(ctx, defaults)
	if err != nil {
		return nil, err
	}
	if o.group != "" && config.Group != o.group {
		return nil, cli.Misusef("--group is %q, but the property group.id is %q", o.group, config.Group)
	}
	var idle time.Duration
	if o.timeoutMillis >= 0 {
		idle = cli.Millis(max(o.timeoutMillis, 1))
	}
	reader, err := pipeline.NewShareReader(config, idle, o.env.LogWarning)
	switch {
	case err != nil:
		return nil, err
	case o.reject:
		reader.As = consume.Reject
	case o.release:
		reader.As = consume.Release
	}
	return reader, nil
}

// explain says why the reading ended, where Java does, and returns the command's outcome.
func (o *options) explain(ended error) error {
	switch {
	case ended == nil, errors.Is(ended, context.Canceled) && o.maxMessages < 0:
	case cli.OutputClosed(ended):
		o.env.Notice("Unable to write to standard out, closing consumer.")
	case errors.Is(ended, pipeline.ErrIdle):
		message := fmt.Sprintf("stopping after %d ms", o.timeoutMillis)
		o.env.LogError(fmt.Errorf("%w (%w)", &client.Error{Code: kafka.RequestTimedOut, Message: message}, ended))
	default:
		o.env.LogError(ended)
		return cli.Failed
	}
	return nil
}
