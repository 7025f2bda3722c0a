//go:build kafka

package kafka_test

import (
	"strings"
	"testing"

	"github.com/kgo-cli/kgo/internal/testkit/kafkatest"
)

func TestJavasToolsWorkOnTheSandbox(t *testing.T) {
	t.Parallel()
	addresses := kafkatest.Sandbox(t).Addresses()
	at := " --bootstrap-server " + strings.Join(addresses, ",")
	topics.java(t, "--create --topic t --replica-assignment 1:2,2:3 --config retention.ms=3600000"+at).output()
	kafkatest.Fill(t, addresses, "t", 2, 5)
	kafkatest.JoinAndCommit(t, addresses, "old", "t", false, 10)
	kafkatest.JoinAndCommit(t, addresses, "new", "t", true, 10)

	for _, c := range []struct {
		tool       tool
		line, want string
	}{
		{topics, "--describe", "Partition: 1\tLeader: 2\tReplicas: 2,3\tIsr: 2,3"},
		{getOffsets, "--topic t", "t:0:5\nt:1:5\n"},
		{groups, "--list", "old\n"},
		{groups, "--describe --all-groups", "CURRENT-OFFSET"},
	} {
		if java, _ := c.tool.same(t, c.line+at, sortedLines); !strings.Contains(java.stdout.String(), c.want) {
			t.Errorf("%s lacks %q:\n%s", c.line, c.want, &java.stdout)
		}
	}
}
