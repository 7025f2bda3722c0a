package cmd_test

import "testing"

func TestTheSchemasPageIsTrue(t *testing.T) {
	t.Parallel()
	onSandbox(t, "../docs/schemas.md", "").Run(t)
}
