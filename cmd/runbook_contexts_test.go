package cmd_test

import (
	"strings"
	"testing"

	"github.com/kgo-cli/kgo/internal/testkit/kafkatest"
)

func TestThePageOnContexts(t *testing.T) {
	t.Parallel()
	page := onSandbox(t, "../docs/contexts.md", "")
	page.Env = append(page.Env, "KGO_BOOTSTRAP_SERVER=")
	_, port, _ := strings.Cut(kafkatest.Sandbox(t).Addresses()[0], ":")
	page.Before = strings.NewReplacer("9093", port).Replace // Nothing on the page connects to staging.
	page.Run(t)
}
