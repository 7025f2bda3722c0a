// Package clientmetrics is kgo client-metrics, which stands in for kafka-client-metrics.
package clientmetrics

import (
	"context"
	"crypto/rand"
	"encoding/base64"
	"errors"
	"strconv"
	"strings"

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
	change  admin.ClientMetricsChange
}

// New returns the command.
func New(env *cli.Env) *cobra.Command {
	o := &options{env: env, cluster: connect.Cluster{Env: env}}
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
		appendTo(&o.change.Metrics))
	flags.Func("match", "`selectors` that a client must fit, such as client_id=billing-.*, with commas; empty for all",
		appendTo(&o.change.Match))
	cli.Repeatable(flags, "metrics")
	cli.Repeatable(flags, "match")
	flags.Func("interval", "`milliseconds` between two pushes; empty for the default", o.setInterval)
}

// appendTo leaves a list empty, and not nil, for an empty value.
func appendTo(list *[]string) func(string) error {
	return func(text string) error {
		*list = append(output.List(*list), strings.FieldsFunc(text, func(c rune) bool { return c == ',' })...)
		return nil
	}
}

func (o *options) setInterval(text string) error {
	millis, err := strconv.ParseUint(text, 10, 31)
	if text != "" && (err != nil || millis == 0) {
		return errors.New("must be a number above 0, or empty for the default")
	}
	o.change.Interval = new(cli.Millis(int64(millis)))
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
	err := a.AlterClientMetrics(ctx, o.name, o.change)
	return changed{Name: o.name, Status: output.StatusOf(err, o.env.Done("altered")), verb: "Altered"}, err
}

func (o *options) delete(ctx context.Context, a *admin.Admin) (output.Result, error) {
	if err := o.cluster.Confirm(ctx, "delete a subscription to client metrics", o.name); err != nil {
		return nil, err
	}
	err := a.DeleteClientMetrics(ctx, o.name)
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
