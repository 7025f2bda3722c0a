// Package perf is kgo perf, which stands in for Kafka's performance tests.
package perf

import (
	"github.com/spf13/cobra"

	"github.com/kgo-cli/kgo/cmd/internal/cli"
	"github.com/kgo-cli/kgo/internal/sandbox"
)

// New returns the command.
func New(env *cli.Env) *cobra.Command {
	command := cli.Group("perf", "Measure a cluster's throughput and latency")
	command.AddCommand(newProducer(env), newConsumer(env))
	return command
}

func noteSandbox(env *cli.Env, clusterID string) {
	if clusterID == sandbox.ClusterID {
		env.Notice("These figures are the sandbox's, and say nothing of Kafka.")
	}
}
