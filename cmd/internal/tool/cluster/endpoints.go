package cluster

import (
	"cmp"
	"context"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/kgo-cli/kgo/cmd/internal/cli"
	"github.com/kgo-cli/kgo/cmd/internal/connect"
	"github.com/kgo-cli/kgo/cmd/internal/output"
	"github.com/kgo-cli/kgo/pkg/admin"
)

func newClusterID(env *cli.Env) *cobra.Command {
	cluster, addFlags := connect.ForClusterTool(env)
	return cli.Command{
		Use:     "cluster-id",
		Short:   "Print the cluster's id",
		Example: "  kgo cluster cluster-id",
		Flags:   addFlags,
		Cluster: cluster,
		Action: cli.Action{ReadOnly: true, Run: func(ctx context.Context) (output.Result, error) {
			id, err := cluster.ClusterID(ctx)
			if err != nil {
				return nil, err
			}
			return clusterID{id}, nil
		}},
		FailureDocument: true,
	}.Build(env)
}

type clusterID struct {
	ID string `json:"cluster_id"`
}

func (c clusterID) Java(p *output.Printer)  { p.Println("Cluster ID: " + c.ID) }
func (c clusterID) Table(p *output.Printer) { p.Println("Cluster ID: " + output.Harmless(c.ID)) }

func newListEndpoints(env *cli.Env) *cobra.Command {
	cluster, addFlags := connect.ForClusterTool(env)
	var query admin.EndpointQuery
	return cli.Command{
		Use:     "list-endpoints",
		Short:   "List the brokers' addresses, or the controllers'",
		Example: "  kgo cluster list-endpoints --include-fenced-brokers",
		Flags: func(flags *pflag.FlagSet) {
			flags.BoolVar(&query.IncludeFenced, "include-fenced-brokers", false, "add those that are registered but not live")
			addFlags(flags)
		},
		Rules:   func(rules *cli.Rules) { rules.Excludes("include-fenced-brokers", "bootstrap-controller") },
		Cluster: cluster,
		Action: cli.Action{ReadOnly: true, Admin: func(ctx context.Context, a *admin.Admin) (output.Result, error) {
			found, err := a.ListEndpoints(ctx, query)
			if err != nil {
				return nil, err
			}
			return newEndpoints(found, cluster.ByController()), nil
		}},
		FailureDocument: true,
	}.Build(env)
}

type endpoints struct {
	Endpoints   []endpoint `json:"endpoints"`
	controllers bool
}

type endpoint struct {
	ID     int32  `json:"id"`
	Host   string `json:"host"`
	Port   int32  `json:"port"`
	Rack   string `json:"rack,omitempty"`
	Fenced bool   `json:"fenced"`
	Type   string `json:"type"`
}

func newEndpoints(found []admin.Endpoint, controllers bool) endpoints {
	kind := "broker"
	if controllers {
		kind = "controller"
	}
	return endpoints{controllers: controllers, Endpoints: output.Map(found, func(e admin.Endpoint) endpoint {
		return endpoint{ID: e.ID, Host: e.Host, Port: e.Port, Rack: e.Rack, Fenced: e.Fenced, Type: kind}
	})}
}

func (e endpoint) state() string {
	if e.Fenced {
		return "fenced"
	}
	return "unfenced"
}

func (l endpoints) Java(p *output.Printer) {
	var hostWidth, rackWidth int
	for _, e := range l.Endpoints {
		hostWidth = max(hostWidth, len(e.Host))
		rackWidth = max(rackWidth, len(e.Rack))
	}
	p.Columns(output.Tabulate(l.Endpoints,
		output.Fixed("ID", 10, func(e endpoint) string { return output.Number(e.ID) }),
		output.Fixed("HOST", hostWidth, func(e endpoint) string { return e.Host }),
		output.Fixed("PORT", 10, func(e endpoint) string { return output.Number(e.Port) }),
		output.Fixed("RACK", cmp.Or(rackWidth, 10), func(e endpoint) string { return cmp.Or(e.Rack, "null") }),
		output.Fixed("STATE", 10, endpoint.state).If(!l.controllers),
		output.Fixed("ENDPOINT_TYPE", 15, func(e endpoint) string { return e.Type }),
	))
}

func (l endpoints) Table(p *output.Printer) {
	table := output.NewTable("Id", "Host", "Port", "Rack", "State", "Type")
	for _, e := range l.Endpoints {
		table.Add(output.Number(e.ID), e.Host, output.Number(e.Port), cmp.Or(e.Rack, output.Missing), e.state(), e.Type)
	}
	p.Table(table)
}
