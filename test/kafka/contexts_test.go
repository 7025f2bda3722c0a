//go:build kafka

package kafka_test

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/kgo-cli/kgo/pkg/admin"
)

func TestAContextProtectsItsClusterOnEveryListener(t *testing.T) {
	needs(t, "3.7")
	t.Parallel()
	topic := uniqueTopic(t, admin.NewTopic{Name: "guarded", Partitions: 1, ReplicationFactor: 3})
	user := newRestrictedUser(t)
	home := t.TempDir()
	kgo := func(line string) *process {
		p := newProcess(t, cluster.Kgo, line)
		p.Env = append(p.Env, "XDG_CONFIG_HOME="+home)
		p.Stdin = strings.NewReader("a record\n")
		return p
	}
	kgo("context add prod --protect read-only --command-property client.id=café" + user.flags).output()

	for _, line := range []string{
		"topics --delete --topic " + topic,
		"produce --topic " + topic,
		"consume --until-end --topic " + topic + " --group " + unique("guarded"),
		"configs --alter --add-config retention.ms=1 --topic " + topic + " --bootstrap-controller " + cluster.Controller(),
	} {
		if p := kgo(line); p.exit() != 1 || !strings.Contains(p.stderr.String(), `context "prod" makes cluster`) {
			t.Errorf("%s: %s", line, &p.stderr)
		}
	}
	kgo("topics --delete --dry-run --topic " + topic).output()
	if got := kgo("get-offsets --topic " + topic).output(); got != topic+":0:0\n" {
		t.Errorf("the topic has %q", got)
	}

	// Java logs in with the context's file.
	file := filepath.Join(home, "kgo", "contexts", "prod.properties")
	topics.java(t, "--list --bootstrap-server "+cluster.SASLAddresses[0]+" --command-config "+file).output()
}
