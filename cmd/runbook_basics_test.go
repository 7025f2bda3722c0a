package cmd_test

import "testing"

func TestTheFirstPagesAreTrue(t *testing.T) {
	t.Parallel()
	for _, page := range []string{"../README.md", "../docs/commands.md", "../docs/topics-and-groups.md"} {
		onSandbox(t, page, "").Run(t)
	}
}
