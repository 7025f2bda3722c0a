// Package perf is kgo perf: stand-ins for Kafka's performance tests, and the commands around their results.
package perf

import (
	"github.com/spf13/cobra"

	"github.com/kgo-cli/kgo/cmd/internal/cli"
)

// New returns the command.
func New(env *cli.Env) *cobra.Command {
	return cli.Group("perf", "Measure a cluster's throughput and latency",
		newProducer(env),
		newConsumer(env),
		newShareConsumer(env),
		newEndToEnd(env),
		newSearch(env),
		newSweep(env),
		newRun(env),
		newCompare(env),
		newReport(env),
		newMerge(env),
		newKubernetes(env),
	)
}
