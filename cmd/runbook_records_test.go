package cmd_test

import "testing"

func TestTheRecordsPageIsTrue(t *testing.T) {
	t.Parallel()
	onSandbox(t, "../docs/records.md", "").Run(t)
}
