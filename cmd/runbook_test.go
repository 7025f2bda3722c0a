package cmd_test

import (
	"strings"
	"testing"

	"github.com/kgo-cli/kgo/internal/sandbox"
	"github.com/kgo-cli/kgo/internal/testkit/kafkatest"
	"github.com/kgo-cli/kgo/internal/testkit/runbook"
)

// onSandbox returns a section of a page with a sandbox of its own. TestMain has put kgo on the path.
func onSandbox(t *testing.T, page, heading string) runbook.Runbook {
	cluster, err := sandbox.Start(0)
	kafkatest.Must(t, err)
	t.Cleanup(func() { _ = cluster.Close() })
	registry, err := cluster.ServeRegistry(0)
	kafkatest.Must(t, err)
	return runbook.Runbook{Page: page, Heading: heading, Env: []string{
		"KGO_BOOTSTRAP_SERVER=" + strings.Join(cluster.Addresses(), ","),
		"KGO_REGISTRY=" + registry,
		"XDG_CONFIG_HOME=" + t.TempDir(),
		"GORACE=atexit_sleep_ms=0",
	}}
}
