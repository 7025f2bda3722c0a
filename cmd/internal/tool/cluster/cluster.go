// Package cluster is kgo cluster: an overview, checks for scripts, and the commands of kafka-cluster.
package cluster

import (
	"context"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/kgo-cli/kgo/cmd/internal/cli"
	"github.com/kgo-cli/kgo/cmd/internal/connect"
	"github.com/kgo-cli/kgo/cmd/internal/output"
	"github.com/kgo-cli/kgo/internal/ops/health"
	"github.com/kgo-cli/kgo/internal/suggest"
	"github.com/kgo-cli/kgo/pkg/admin"
)

type options struct {
	env     *cli.Env
	cluster connect.Cluster

	diagnosing  bool
	brokerList  string
	stop        health.Stop
	wantHealthy bool
	assertions  []cli.Assertion

	tracker health.Tracker
}

// New returns the command. apiVersions is its subcommand of that name, which another tool's package has.
func New(env *cli.Env, apiVersions *cobra.Command) *cobra.Command {
	o := &options{env: env, cluster: connect.Cluster{Env: env}}
	subcommands := []*cobra.Command{
		newClusterID(env), newListEndpoints(env), apiVersions, newUnregisterBroker(env), newUnregisterController(env),
	}
	command := cli.Command{
		Use:   "cluster",
		Short: "Show brokers, their load and what is unhealthy (kafka-cluster)",
		Example: `  kgo cluster
  kgo cluster --assert healthy --assert 'brokers>=3' --wait 5m
  kgo cluster --can-stop 2,3 --wait 5m
  kgo cluster --watch 2s
  kgo cluster --diagnose --command-config client.properties
  kgo cluster --output json > cluster.json`,
		Flags:     o.addFlags,
		Rules:     func(rules *cli.Rules) { o.check(rules, subcommands) },
		TakesArgs: true,
		Cluster:   &o.cluster,
		Assert: &cli.Assert{
			Help:  "exit with 3 unless this `check` holds: healthy, or a comparison of brokers",
			Parse: o.parseAssertions,
			Wait:  true,
			Also:  []string{"can-stop"},
		},
		Action: cli.Action{ReadOnly: true, Admin: o.run, Watch: o.watch},
	}.Build(env)
	command.AddCommand(subcommands...)
	return command
}

func (o *options) addFlags(flags *pflag.FlagSet) {
	flags.StringVar(&o.brokerList, "can-stop", "",
		"exit with 3 unless it is safe to stop the brokers or controllers with these `ids`")
	flags.BoolVar(&o.stop.AllowSingleReplica, "allow-single-replica", false,
		"with --can-stop, accept that partitions which have only one replica go offline")
	flags.BoolVar(&o.diagnosing, "diagnose", false, "try each step of connecting to each address, and say which fails")
}

func (o *options) check(rules *cli.Rules, subcommands []*cobra.Command) {
	names := output.Map(subcommands, (*cobra.Command).Name)
	commands := "one of the commands " + strings.Join(names, ", ")
	// The word is not quoted, since it may be the rest of a password.
	rules.Check(len(rules.Args()) == 0,
		"a word that belongs to no flag must be "+commands+suggest.Hint(strings.Join(rules.Args(), " "), names))
	rules.Check(!o.env.AsJavaTool || rules.Has("can-stop", "diagnose", "assert", "watch"), "give "+commands)
	rules.AtMostOne("diagnose", "can-stop", "assert", "watch")
	rules.Needs("allow-single-replica", "can-stop")
	var err error
	o.stop.Nodes, err = cli.IDs("can-stop", o.brokerList)
	rules.Refuse("", err)
	rules.Check(len(o.stop.Nodes) > 0 || !rules.Has("can-stop"), "--can-stop needs at least one id")
}

func (o *options) parseAssertions(texts []string) (err error) {
	isHealthy := func(text string) bool { return strings.EqualFold(text, "healthy") }
	comparisons := slices.DeleteFunc(slices.Clone(texts), isHealthy)
	o.wantHealthy = len(comparisons) < len(texts)
	o.assertions, err = cli.ParseAssertions(comparisons, "brokers")
	return err
}

func (o *options) run(ctx context.Context, a *admin.Admin) (output.Result, error) {
	switch {
	case o.diagnosing:
		return o.diagnose(ctx)
	case len(o.stop.Nodes) > 0:
		return o.canStop(ctx, a)
	default:
		return o.overview(ctx, a)
	}
}
