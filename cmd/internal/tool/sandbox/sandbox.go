// Package sandbox is kgo sandbox, which runs the embedded cluster.
package sandbox

import (
	"context"
	"errors"
	"strings"

	"github.com/spf13/cobra"

	"github.com/kgo-cli/kgo/cmd/internal/cli"
	"github.com/kgo-cli/kgo/internal/sandbox"
)

type options struct {
	env    *cli.Env
	output cli.Format
	port   int
}

// New returns the command.
func New(env *cli.Env) *cobra.Command {
	o := &options{env: env}
	command := &cobra.Command{
		Use:   "sandbox [-- COMMAND...]",
		Short: "Run a three-broker cluster inside kgo, to try things with nothing installed",
		Long: `Run a three-broker cluster inside kgo, on loopback. Its records are gone when it ends.

Alone, it prints its address and serves until it is interrupted. With a command, it runs that with
` + cli.BootstrapVariable + ` set and this kgo on the PATH, and exits with the command's code.`,
		Example: `  kgo sandbox --port 9092
  kgo sandbox -- sh -c 'kgo topics --create --topic demo && kgo topics --describe'`,
		RunE: func(command *cobra.Command, args []string) error {
			if len(args) > 0 && command.ArgsLenAtDash() != 0 {
				return cli.Misuse("put -- before the command to run")
			}
			return o.run(command.Context(), args)
		},
	}
	command.Flags().IntVar(&o.port, "port", 0, "`port` of broker 1; the others take the next two (default: any that are free)")
	o.output.AddFlag(command.Flags())
	return command
}

func (o *options) run(ctx context.Context, args []string) (err error) {
	if o.port < 0 || o.port > 65533 {
		return cli.Misuse("--port must be between 1 and 65533")
	}
	if err := o.output.Resolve(o.env); err != nil {
		return err
	}
	cluster, err := sandbox.Start(o.port)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, cluster.Close()) }()

	address := strings.Join(cluster.Addresses(), ",")
	if len(args) > 0 {
		return o.runCommand(ctx, args, address)
	}
	o.printAddress(address)
	<-ctx.Done()
	return nil
}

type addressDocument struct {
	BootstrapServer string `json:"bootstrap_server"`
}

func (o *options) printAddress(address string) {
	switch o.output {
	case cli.Java:
		o.env.Println(address)
	case cli.Table:
		o.env.PrintTable([]string{"Bootstrap server"}, [][]string{{address}})
	case cli.JSON:
		cli.PrintJSON(o.env, addressDocument{address})
	}
	o.env.Notice("Serving until interrupted. In another shell: export " + cli.BootstrapVariable + "=" + address)
}
