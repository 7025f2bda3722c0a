// Package features is kgo features, which stands in for kafka-features.
package features

import (
	"context"
	"fmt"
	"slices"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/kgo-cli/kgo/cmd/internal/cli"
	"github.com/kgo-cli/kgo/cmd/internal/connect"
	"github.com/kgo-cli/kgo/cmd/internal/output"
	"github.com/kgo-cli/kgo/pkg/admin"
	"github.com/kgo-cli/kgo/pkg/client"
)

// New returns the command.
func New(env *cli.Env) *cobra.Command {
	command := cli.Group("features", "Show and change the cluster's feature levels (kafka-features)",
		newDescribe(env), newUpgrade(env), newDowngrade(env), newDisable(env), newVersionMapping(env), newDependencies(env))
	command.Example = `  kgo features describe --output table
  kgo features upgrade --release-version 4.4 --dry-run`
	return command
}

func newCluster(env *cli.Env) *connect.Cluster { return &connect.Cluster{Env: env, Controllers: true} }

// build gives a command what all six have: the cluster's flags, and the grammar of argparse4j.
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

type describeOptions struct {
	node  int32
	named bool
}

func newDescribe(env *cli.Env) *cobra.Command {
	o := &describeOptions{}
	return build(newCluster(env), cli.Command{
		Use:     "describe",
		Short:   "Show each feature's level, and the levels that a node supports",
		Example: "  kgo features describe --node-id 2",
		Flags: func(flags *pflag.FlagSet) {
			flags.Int32Var(&o.node, "node-id", 0, "ask the broker or controller of this `number` (default: any)")
		},
		Rules: func(rules *cli.Rules) {
			o.named = rules.Has("node-id")
			rules.Check(o.node >= 0, "--node-id must be 0 or more")
		},
		Action: cli.Action{ReadOnly: true, Admin: o.describe},
	})
}

func (o *describeOptions) route(ctx context.Context, a *admin.Admin) (client.Route, error) {
	if !o.named {
		return client.AnyBroker(), nil
	}
	nodes, err := a.ListEndpoints(ctx, admin.EndpointQuery{})
	ids := output.Map(nodes, func(node admin.Endpoint) int32 { return node.ID })
	if err == nil && !slices.Contains(ids, o.node) {
		err = fmt.Errorf("node %d is not among those of the bootstrap address: %s", o.node, output.Numbers(ids))
	}
	return client.BrokerID(o.node), err
}

func (o *describeOptions) describe(ctx context.Context, a *admin.Admin) (output.Result, error) {
	node, err := o.route(ctx, a)
	if err != nil {
		return nil, err
	}
	found, err := a.DescribeFeatures(ctx, node)
	if err != nil {
		return nil, err
	}
	return description{Epoch: output.Known(found.Epoch), Features: output.Map(found.Features, entryOf)}, nil
}

type description struct {
	Epoch    *int64  `json:"epoch"`
	Features []entry `json:"features"`
}

type entry struct {
	setting
	// Version names the level of metadata.version.
	Version  string `json:"version,omitempty"`
	MinLevel int16  `json:"supported_min_level"`
	MaxLevel int16  `json:"supported_max_level"`
}

func entryOf(f admin.Feature) entry {
	e := entry{setting: setting{Feature: f.Name, Level: f.Level}, MinLevel: f.MinLevel, MaxLevel: f.MaxLevel}
	if f.Name == metadataVersion {
		e.Version = versionName(f.Level)
	}
	return e
}

func (d description) Java(p *output.Printer) {
	for _, e := range d.Features {
		p.Printf("Feature: %-40s  SupportedMinVersion: %-15s  SupportedMaxVersion: %-15s  ",
			e.Feature, levelName(e.Feature, e.MinLevel), levelName(e.Feature, e.MaxLevel))
		p.Printf("FinalizedVersionLevel: %-15s  Epoch: %s\n", levelName(e.Feature, e.Level), output.IfKnown(d.Epoch))
	}
}

func (d description) Table(p *output.Printer) {
	table := output.NewTable("Feature", "Level", "Supported")
	for _, e := range d.Features {
		table.Add(e.Feature, levelName(e.Feature, e.Level),
			levelName(e.Feature, e.MinLevel)+" to "+levelName(e.Feature, e.MaxLevel))
	}
	p.Table(table)
}
