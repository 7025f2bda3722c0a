package connect

import (
	"github.com/spf13/pflag"

	"github.com/kgo-cli/kgo/cmd/internal/cli"
)

// ForClusterTool is the cluster of one of kafka-cluster's commands, with the function that defines its flags under
// that tool's names and grammar. A command calls it after defining its own.
func ForClusterTool(env *cli.Env) (*Cluster, func(*pflag.FlagSet)) {
	cluster := &Cluster{Env: env, Controllers: true, OldConfigNames: []string{"config", "c"}}
	return cluster, func(flags *pflag.FlagSet) {
		cluster.AddFlags(flags)
		cli.OldNames(flags, "bootstrap-server", "b")
		cli.OldNames(flags, "bootstrap-controller", "C")
		cli.Argparse(flags)
	}
}
