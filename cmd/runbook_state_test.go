package cmd_test

import (
	"strings"
	"testing"

	"github.com/kgo-cli/kgo/internal/testkit/kafkatest"
)

func TestRunbookOfTopicsInGit(t *testing.T) {
	t.Parallel()
	onSandbox(t, "../docs/declared-state.md", "Topics in git, with a drift check in CI").Run(t)
}

func TestRunbookOfACLs(t *testing.T) {
	t.Parallel()
	page := onSandbox(t, "../docs/security.md", "ACLs")
	// The sandbox has no ACLs, so a cluster that stores them takes its place.
	page.Env = append(page.Env, "KGO_BOOTSTRAP_SERVER="+strings.Join(kafkatest.Unenforced(t), ","))
	page.Run(t)
}
