package perf

import (
	"fmt"
	"time"

	"github.com/kgo-cli/kgo/internal/sandbox"
	"github.com/kgo-cli/kgo/pkg/perf"
)

const sandboxNote = "These figures are the sandbox's, and say nothing of Kafka."

func onSandbox(result *perf.Result) bool { return result.Setup.ClusterID == sandbox.ClusterID }

// limitNote is empty unless something other than the cluster's own speed set the figures.
func limitNote(result *perf.Result) string {
	switch g := result.Generator; {
	case g.QuotaLimit:
		return fmt.Sprintf("A quota, not the cluster's speed, was the limit: brokers held the clients back for %v.",
			g.Throttled.Round(time.Millisecond))
	case g.Limit != "":
		return "The load generator, not the cluster, was the limit: " + g.Limit + "."
	default:
		return ""
	}
}
