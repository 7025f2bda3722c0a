package cmd_test

import "testing"

func TestTheShareGroupsPageIsTrue(t *testing.T) {
	t.Parallel()
	onSandbox(t, "../docs/share-groups.md", "").Run(t)
}
