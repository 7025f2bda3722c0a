// Package clientmetrics is kgo client-metrics, which stands in for kafka-client-metrics.
package clientmetrics

import (
	"context"
	"crypto/rand"
	"encoding/base64"
	"errors"
	"strconv"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/kgo-cli/kgo/cmd/internal/cli"
	"github.com/kgo-cli/kgo/cmd/internal/connect"
	"github.com/kgo-cli/kgo/cmd/internal/output"
	"github.com/kgo-cli/kgo/pkg/admin"
)

type options struct {
	env     *cli.Env
	cluster connect.Cluster
	name    string
	// settings has the items of each setting whose flag was given.
	settings map[string][]string
}

// New returns the command.
func New(env *cli.Env) *cobra.Command {
	o := &options{env: env, cluster: connect.Cluster{Env: env}, settings: map[string][]string{}}
	return cli.Command{
		Use:   "client-metrics --list|--describe|--alter|--delete",
		Short: "Choose which metrics clients push to the brokers (kafka-client-metrics)",
		Example: `  kgo client-metrics --alter --name producers --metrics org.apache.kafka.producer. --interval 60000
  kgo client-metrics --describe --output table`,
		Actions: []cli.Action{
			{Flag: "list", Help: "print the names of subscriptions", ReadOnly: true, Admin: list},
			{Flag: "describe", Help: "print one subscription, or all", ReadOnly: true, Admin: o.describe},
			{Flag: "alter", Help: "create or change a subscription", DryRun: cli.Validate, Admin: o.alter},
			{Flag: "delete", Help: "delete a subscription", DryRun: cli.Validate, Destructive: true, Admin: o.delete},
		},
		Flags:           o.addFlags,
		Rules:           o.check,
		Cluster:         &o.cluster,
		JavaError:       func(err error) string { return "Error while executing client metrics command : " + err.Error() },
		FailureDocument: true,
	}.Build(env)
}

func (o *options) addFlags(flags *pflag.FlagSet) {
	flags.StringVar(&o.name, "name", "", "`name` of the subscription")
	flags.Bool("generate-name", false, "give a new subscription a random name")
	flags.Func("metrics", "`prefixes` of the metrics' names, with commas, or * for all; empty for none",
		o.appendTo(metricsKey))
	flags.Func("match", "`selectors` that a client must fit, such as client_id=billing-.*, with commas; empty for all",
		o.appendTo(matchKey))
	cli.Repeatable(flags, "metrics")
	cli.Repeatable(flags, "match")
	flags.Func("interval", "`milliseconds` between two pushes; empty for the default", o.setInterval)
}

func (o *options) appendTo(key string) func(string) error {
	return func(text string) error {
		o.settings[key] = append(o.settings[key], splitList(text)...)
		return nil
	}
}

func (o *options) setInterval(text string) error {
	if text == "" {
		o.settings[intervalKey] = nil
		return nil
	}
	millis, err := strconv.ParseUint(text, 10, 31)
	if err != nil || millis == 0 {
		return errors.New("must be a number above 0, or empty for the default")
	}
	o.settings[intervalKey] = []string{strconv.FormatUint(millis, 10)}
	return nil
}

func (o *options) check(rules *cli.Rules) {
	rules.Only("alter", "generate-name", "metrics", "match", "interval")
	rules.Excludes("list", "name")
	rules.Needs("delete", "name")
	rules.Needs("alter", "metrics", "match", "interval")
	rules.Check(!rules.Has("name") || o.name != "", "--name must not be empty")
	if rules.Has("alter") && rules.ExactlyOne("name", "generate-name") == "generate-name" {
		o.name = randomName()
	}
}

// randomName looks like Kafka's Uuid, and never like a flag.
func randomName() string {
	var id [16]byte
	_, _ = rand.Read(id[:]) // It never fails.
	id[0] &= 0x7f
	return base64.RawURLEncoding.EncodeToString(id[:])
}

func (o *options) alter(ctx context.Context, a *admin.Admin) (output.Result, error) {
	err := alterSettings(ctx, a, o.name, o.settings)
	return changed{Name: o.name, Status: output.StatusOf(err, o.env.Done("altered")), verb: "Altered"}, err
}

func (o *options) delete(ctx context.Context, a *admin.Admin) (output.Result, error) {
	if err := o.cluster.Confirm(ctx, "delete a subscription to client metrics", o.name); err != nil {
		return nil, err
	}
	err := deleteSubscription(ctx, a, o.name)
	return changed{Name: o.name, Status: output.StatusOf(err, o.env.Done("deleted")), verb: "Deleted"}, err
}

type changed struct {
	Name string `json:"name"`
	output.Status

	verb string
}

func (c changed) Java(p *output.Printer) {
	if c.Error == "" {
		p.Printf("%s client metrics config for %s.\n", c.verb, c.Name)
	}
}

func (c changed) Table(p *output.Printer) {
	table := output.NewTable("Name", "Status")
	table.Add(c.Name, c.Status.Status)
	p.Table(table)
}
