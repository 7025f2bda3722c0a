//go:build kafka

package kafka_test

import (
	"bufio"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/kgo-cli/kgo/internal/ops/lag"
	"github.com/kgo-cli/kgo/internal/ops/usage"
	"github.com/kgo-cli/kgo/internal/testkit/kafkatest"
	"github.com/kgo-cli/kgo/pkg/admin"
)

// laggingGroup has read the first of three records in partition 0, which are three, two and one hours old.
// Partition 1 is empty.
func laggingGroup(t *testing.T) (topic, group string) {
	topic = uniqueTopic(t, admin.NewTopic{Name: "late", Partitions: 2, ReplicationFactor: 2})
	var lines string
	for _, age := range []time.Duration{3 * time.Hour, 2 * time.Hour, time.Hour} {
		lines += fmt.Sprintf(`{"partition":0,"timestamp_ms":%d,"value":"v"}`+"\n", time.Now().Add(-age).UnixMilli())
	}
	producer.kgo(t, "--input json --keep-partitions --topic "+topic).input(lines).output()
	group = unique("late")
	groups.kgo(t, "--reset-offsets --to-offset 1 --execute --group "+group+" --topic "+topic).output()
	return topic, group
}

func TestAGroupsAgeIsThatOfItsOldestUnreadRecord(t *testing.T) {
	t.Parallel()
	_, group := laggingGroup(t)
	groups.kgo(t, "--describe --assert age>=2h --assert age<3h --group "+group).output()
	late := groups.kgo(t, "--describe --age --assert age<30s --group "+group)
	if late.exit() != 3 || !strings.Contains(late.stdout.String(), " 2h") {
		t.Errorf("%s%s", &late.stdout, &late.stderr)
	}
}

func TestAnAgeThatMayNotBeReadDoesNotPass(t *testing.T) {
	t.Parallel()
	u := newRestrictedUser(t)
	topic, group := laggingGroup(t)
	u.allow("topic", topic, "Describe")
	u.allow("group", group, "Describe")
	run := groups.kgo(t, "--describe --assert age<9d --group "+group+u.flags)
	if run.exit() != 1 || !strings.Contains(run.stderr.String(), "TopicAuthorizationException") {
		t.Errorf("%s%s", &run.stdout, &run.stderr)
	}
}

func TestSizesNameWhatATopicHoldsAndWhoReadsIt(t *testing.T) {
	t.Parallel()
	topic, group := laggingGroup(t)
	var sizes struct{ Topics []usage.Topic }
	kafkatest.Must(t, json.Unmarshal([]byte(topics.kgo(t, "--describe --sizes -o json -t "+topic).output()), &sizes))
	got := sizes.Topics[0]
	if *got.Records != 3 || *got.DiskBytes != 2**got.Bytes || *got.Skew != 2 ||
		!slices.Equal(got.Groups, []string{group}) {
		t.Errorf("%+v", got)
	}
	needs(t, "3")
	if ago := time.Since(*got.LastWrite); ago < time.Hour || ago >= 2*time.Hour {
		t.Errorf("the last write was %v ago", ago)
	}
}

func TestAWatchNamesTheStuckPartition(t *testing.T) {
	t.Parallel()
	_, group := laggingGroup(t)
	watch := groups.kgo(t, "--describe --watch 1s --group "+group)
	lines := bufio.NewScanner(watch.piped())
	var sample struct{ Groups []lag.Trend }
	for len(sample.Groups) == 0 || len(sample.Groups[0].Stuck) == 0 {
		if !lines.Scan() {
			t.Fatalf("the watch ended with %d: %s", watch.exit(), &watch.stderr)
		}
		kafkatest.Must(t, json.Unmarshal(lines.Bytes(), &sample))
	}
	if got := sample.Groups[0]; !slices.Equal(got.Stuck, []int32{0}) || *got.Lag != 2 || got.CatchUp != nil {
		t.Errorf("%s", lines.Text())
	}
	if code := watch.signal(syscall.SIGINT); code != 0 {
		t.Errorf("Ctrl-C ends it with %d", code)
	}
}
