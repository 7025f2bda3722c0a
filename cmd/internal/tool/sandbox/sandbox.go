// Package sandbox is kgo sandbox, which runs the embedded cluster.
package sandbox

import (
	"context"
	"errors"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/kgo-cli/kgo/cmd/internal/cli"
	"github.com/kgo-cli/kgo/cmd/internal/connect"
	"github.com/kgo-cli/kgo/cmd/internal/output"
	embedded "github.com/kgo-cli/kgo/internal/sandbox"
	"github.com/kgo-cli/kgo/pkg/sandbox"
)

type options struct {
	env          *cli.Env
	flags        *pflag.FlagSet
	port         int
	registryPort int
	id           string
	command      []string
}

// New returns the command.
func New(env *cli.Env) *cobra.Command {
	o := &options{env: env}
	return cli.Command{
		Use:   "sandbox [-- COMMAND...]",
		Short: "Run a three-broker cluster inside kgo, to try things with nothing installed",
		Long: `Run a three-broker cluster and a schema registry inside kgo, on loopback. Their data is gone when it ends.

Alone, it prints its address and serves until it is interrupted. With a command, it runs that with
KGO_BOOTSTRAP_SERVER and KGO_REGISTRY set and this kgo on the PATH, and exits with the command's code.`,
		Example: `  kgo sandbox --port 9092
  kgo sandbox -- sh -c 'kgo topics --create --topic demo && kgo topics --describe'`,
		Flags:     o.addFlags,
		Rules:     o.check,
		TakesArgs: true,
		Action:    cli.Action{Run: o.run},
	}.Build(env)
}

func (o *options) addFlags(flags *pflag.FlagSet) {
	o.flags = flags
	flags.IntVar(&o.port, "port", 0, "`port` of broker 1; the others take the next two (default: any that are free)")
	flags.IntVar(&o.registryPort, "registry-port", 0, "`port` of the schema registry (default: any that is free)")
	flags.StringVar(&o.id, "cluster-id", embedded.ClusterID, "`id` of the cluster, to tell one sandbox from another")
}

func (o *options) check(rules *cli.Rules) {
	o.command = rules.Args()
	rules.Check(len(o.command) == 0 || o.flags.ArgsLenAtDash() == 0, "put -- before the command to run")
	rules.Check(0 <= o.port && o.port <= 65533, "--port must be between 1 and 65533")
	rules.Check(0 <= o.registryPort && o.registryPort <= 65535, "--registry-port must be between 1 and 65535")
	rules.Refuse("--cluster-id", embedded.CheckClusterID(o.id))
}

func (o *options) run(ctx context.Context) (output.Result, error) {
	cluster, err := sandbox.Start(sandbox.Config{
		Port: o.port, RegistryPort: o.registryPort, ClusterID: o.id, Logger: o.env.Debug,
	})
	if err != nil {
		return nil, err
	}
	at := listening{BootstrapServer: strings.Join(cluster.Addresses(), ","), Registry: cluster.RegistryURL()}
	if len(o.command) > 0 {
		err = o.runCommand(ctx, at)
	} else {
		o.env.Show(at)
		o.env.Notice("Serving until interrupted. In another shell: export " +
			connect.BootstrapVariable + "=" + at.BootstrapServer + " " + connect.RegistryVariable + "=" + at.Registry)
		<-ctx.Done()
	}
	closed := cluster.Close()
	return nil, errors.Join(err, closed)
}

// listening says where clients find the sandbox.
type listening struct {
	BootstrapServer string `json:"bootstrap_server"`
	Registry        string `json:"registry"`
}

func (l listening) Java(p *output.Printer) { p.Println(l.BootstrapServer) }

func (l listening) Table(p *output.Printer) {
	table := output.NewTable("Bootstrap server", "Schema registry")
	table.Add(l.BootstrapServer, l.Registry)
	p.Table(table)
}
