package admin_test

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"regexp"
	"sync/atomic"
	"testing"

	"github.com/segmentio/kafka-go"

	"github.com/kgo-cli/kgo/internal/testkit/kafkatest"
	"github.com/kgo-cli/kgo/pkg/admin"
	"github.com/kgo-cli/kgo/pkg/assign"
	"github.com/kgo-cli/kgo/pkg/client"
)

type change func(context.Context, *admin.Admin) error

// changes has calls that work on a cluster with the topic t and the group g, and that fail for any other name.
func changes(topic, group string) map[string]change {
	tp := client.TopicPartition{Topic: topic}
	return map[string]change{
		"create": func(ctx context.Context, a *admin.Admin) error {
			name := map[string]string{"t": "new", "missing": "t"}[topic]
			return a.CreateTopics(ctx, admin.NewTopic{Name: name}).Err()
		},
		"grow": func(ctx context.Context, a *admin.Admin) error {
			return a.GrowTopics(ctx, admin.Growth{Partitions: 3}, topic).Err()
		},
		"delete": func(ctx context.Context, a *admin.Admin) error { return a.DeleteTopics(ctx, topic).Err() },
		"configs": func(ctx context.Context, a *admin.Admin) error {
			resource := admin.Resource{Type: admin.TopicResource, Name: topic}
			change := admin.ConfigChange{Set: map[string]string{"retention.ms": "5000"}}
			return a.AlterConfigs(ctx, map[admin.Resource]admin.ConfigChange{resource: change})[resource]
		},
		"delete group": func(ctx context.Context, a *admin.Admin) error { return a.DeleteGroups(ctx, group).Err() },
		"delete offsets": func(ctx context.Context, a *admin.Admin) error {
			results, err := a.DeleteOffsets(ctx, group, admin.Selection{Topics: []string{"t"}})
			return errors.Join(err, results[0].Err)
		},
		"commit": func(ctx context.Context, a *admin.Admin) error {
			selection := admin.Selection{Topics: []string{topic}}
			reset := admin.OffsetReset{Group: "other", Selection: selection, To: admin.ToEarliest()}
			return a.ResetOffsets(ctx, reset)[0].Partitions[0].Err
		},
		"delete records": func(ctx context.Context, a *admin.Admin) error {
			return a.DeleteRecords(ctx, map[client.TopicPartition]int64{tp: admin.LatestOffset})[0].Err
		},
	}
}

func withTopicAndGroup(t *testing.T, onRequest func(client.RequestEvent)) *admin.Admin {
	t.Helper()
	config := client.DefaultConfig(kafkatest.Sandbox(t).Addresses()...)
	config.Hooks.OnRequest = onRequest
	a := admin.New(kafkatest.Client(t, config))
	kafkatest.Must(t, a.CreateTopics(t.Context(), admin.NewTopic{Name: "t", Replicas: assign.Replicas{0: {1, 2}}}).Err())
	reset := admin.OffsetReset{Group: "g", Selection: admin.Selection{Topics: []string{"t"}}, To: admin.ToEarliest()}
	kafkatest.Must(t, a.ResetOffsets(t.Context(), reset)[0].Partitions[0].Err)
	return a
}

func TestADryRunEndsAsTheRealCallDoes(t *testing.T) {
	for _, names := range [][2]string{{"t", "g"}, {"missing", "missing"}} {
		for name, change := range changes(names[0], names[1]) {
			var sentChange atomic.Bool
			changing := regexp.MustCompile(`^(Delete|OffsetDelete|OffsetCommit)`)
			a := withTopicAndGroup(t, func(e client.RequestEvent) {
				if changing.MatchString(e.API) {
					sentChange.Store(true)
				}
			})
			sentChange.Store(false)
			tried := change(t.Context(), a.DryRun())
			if sentChange.Load() {
				t.Errorf("%s: the dry run sent a change", name)
			}
			// Had the dry run created or grown the topic, this would fail.
			done := change(t.Context(), a)
			triedCode, _ := errors.AsType[kafka.Error](tried)
			doneCode, _ := errors.AsType[kafka.Error](done)
			if triedCode != doneCode || (tried == nil) != (names[0] == "t") {
				t.Errorf("%s of %v: the dry run gave %v, and the real one %v", name, names, tried, done)
			}
		}
	}
}

func TestNoCallGoesAroundTheGuardOfADryRun(t *testing.T) {
	unguarded := regexp.MustCompile(`wire\.Call\w*\[[^]]*\]\(\s*ctx, a\.client\b|a\.client\.(RoundTrip|Connect)\(`)
	files, err := filepath.Glob("*.go")
	kafkatest.Must(t, err)
	for _, file := range files {
		source, err := os.ReadFile(file)
		kafkatest.Must(t, err)
		if found := unguarded.Find(source); found != nil {
			t.Errorf("%s has %s: send requests through a.transport()", file, found)
		}
	}
}
