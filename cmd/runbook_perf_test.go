package cmd_test

import "testing"

func TestTheDocsWorkloadFileIsTaken(t *testing.T) {
	t.Parallel()
	onSandbox(t, "../docs/benchmarking.md", "Run a mix").Run(t)
}
