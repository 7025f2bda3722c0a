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
	brokers := kafkatest.Sandbox(t).Addresses()
	page.Before = strings.NewReplacer("kafka:9093", brokers[0], "staging:9092", "127.0.0.1:1").Replace
	page.Run(t)
}
