//go:build kafka

package kafka_test

import (
	"strings"
	"testing"
)

// Brokers leave out of their lists what a user may not describe, which must never read as "there is none".
func TestWhatACLsHideIsNotTakenForMissing(t *testing.T) {
	t.Parallel()
	u := newRestrictedUser(t)
	topic, _ := laggingGroup(t)
	for _, c := range []struct {
		tool tool
		line string
		code int
	}{
		{topics, "--delete --if-exists --topic " + topic, 1},
		{topics, "--delete --if-exists --topic late-.*", 1},
		{topics, "--alter --if-exists --partitions 9 --topic " + topic, 1},
		{topics, "--describe --if-exists --topic " + topic, 1},
		{topics, "--describe --under-replicated-partitions", 1},
		{topics, "--describe --unavailable-partitions", 1},
		{configs, "--describe --topic " + topic, 1},
		{configs, "--describe --entity-type topics", 1},
		{groups, "--describe --all-groups --assert lag<1", 1},
		{groups, "--delete --all-groups", 1},
		{groups, "--reset-offsets --all-groups --all-topics --to-latest --execute", 1},
		// Scripts wait for a broker with these, so they only warn.
		{topics, "--list", 0},
		{topics, "--describe", 0},
		{groups, "--list", 0},
	} {
		run := c.tool.kgo(t, c.line+u.flags)
		code := run.exit()
		if said := run.stderr.String(); code != c.code || !strings.Contains(said, "may not see") &&
			!strings.Contains(said, "AuthorizationException") {
			t.Errorf("%s %s: exit code %d\n%s%s", c.tool.kgoName, c.line, code, &run.stdout, said)
		}
	}
}

func TestDryRunsFailForAUserWhoMayOnlyLook(t *testing.T) {
	t.Parallel()
	u := newRestrictedUser(t)
	topic, group := laggingGroup(t)
	u.allow("topic", topic, "Describe", "DescribeConfigs")
	u.allow("group", group, "Describe")
	for line, tool := range map[string]tool{
		"--create --topic " + unique("new"):                       topics,
		"--alter --partitions 9 --topic " + topic:                 topics,
		"--delete --topic " + topic:                               topics,
		"--alter --add-config retention.ms=1d --topic " + topic:   configs,
		"--delete --group " + group:                               groups,
		"--delete-offsets --group " + group + " --topic " + topic: groups,
	} {
		denied := tool.kgo(t, "--dry-run "+line+u.flags)
		if denied.exit() != 1 || !strings.Contains(denied.stderr.String(), "AuthorizationException") {
			t.Errorf("%s: %s%s", line, &denied.stdout, &denied.stderr)
		}
		tool.kgo(t, "--dry-run "+line).output()
	}
	groups.kgo(t, "--describe --assert lag==2 --group "+group).output()
	described := topics.kgo(t, "--describe --topic "+topic).output()
	if !strings.Contains(described, "PartitionCount: 2") || strings.Contains(described, "retention.ms") {
		t.Errorf("after dry runs: %s", described)
	}
}
