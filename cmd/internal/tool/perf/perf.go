// Package perf is kgo perf: stand-ins for Kafka's performance tests, and the commands around their results.
package perf

import (
	"time"

	"github.com/spf13/cobra"

	"github.com/kgo-cli/kgo/cmd/internal/cli"
)

// New returns the command.
func New(env *cli.Env) *cobra.Command {
	command := cli.Group("perf", "Measure a cluster's throughput and latency")
	command.AddCommand(newProducer(env), newConsumer(env), newEndToEnd(env), newSearch(env), newCompare(env), newReport(env), newMerge(env), newKubernetes(env))
	return command
}

func millis(d time.Duration) float64 { return float64(d) / float64(time.Millisecond) }
