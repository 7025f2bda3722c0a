package cmd_test

import (
	"os"
	"testing"

	"github.com/kgo-cli/kgo/internal/testkit/kafkatest"
	"github.com/kgo-cli/kgo/internal/testkit/runbook"
)

func TestThePageOnDumpLog(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	kafkatest.Must(t, os.CopyFS(dir, os.DirFS("../testdata/broker/orders-0")))
	runbook.Runbook{Page: "../docs/dump-log.md", Dir: dir, Env: []string{"GORACE=atexit_sleep_ms=0"}}.Run(t)
}
