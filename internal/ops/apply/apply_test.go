package apply_test

import (
	"context"
	"fmt"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/segmentio/kafka-go"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/kgo-cli/kgo/internal/ops/apply"
	"github.com/kgo-cli/kgo/internal/ops/declared"
	"github.com/kgo-cli/kgo/internal/ops/rollout"
	"github.com/kgo-cli/kgo/internal/testkit/kafkatest"
	"github.com/kgo-cli/kgo/internal/testkit/statetest"
	"github.com/kgo-cli/kgo/pkg/admin"
	"github.com/kgo-cli/kgo/pkg/assign"
	"github.com/kgo-cli/kgo/pkg/client"
)

func planFor(t *testing.T, a *admin.Admin, text string, options apply.Options) *apply.Plan {
	t.Helper()
	state, err := declared.Read(t.Context(), []string{"-"}, strings.NewReader(text))
	if err != nil {
		t.Fatal(err)
	}
	plan, err := apply.Compare(t.Context(), a, state, options)
	if err != nil {
		t.Fatal(err)
	}
	return plan
}

// statuses has a line for each change.
func statuses(plan *apply.Plan) (text string) {
	for _, change := range plan.Changes {
		text += strings.TrimSpace(fmt.Sprintln(change.Status, change.Action, change.Name, change.Field)) + "\n"
	}
	return text
}

func mustApply(t *testing.T, a *admin.Admin, text string, options apply.Options) {
	t.Helper()
	plan := planFor(t, a, text, options)
	if plan.Validate(t.Context(), a) {
		plan.Apply(t.Context(), a, func(rollout.Progress) {})
	}
	for _, change := range plan.Changes {
		if change.Status != apply.Done {
			t.Fatal(statuses(plan), change.Err)
		}
	}
}

func pruning(t *testing.T, pattern string) (options apply.Options) {
	for _, names := range []*apply.Names{&options.Prune.Topics, &options.Prune.ACLs, &options.Prune.Quotas} {
		if err := names.Add(pattern); err != nil {
			t.Fatal(err)
		}
	}
	return options
}

func TestNoDriftIsLeftAfterAnyStatesAreApplied(t *testing.T) {
	a := kafkatest.Admin(t, kafkatest.Unenforced(t))
	options := pruning(t, ".*")
	for seed := range uint64(15) {
		mustApply(t, a, "version: 1", options)
		states := statetest.New(seed, "p")
		for range 3 {
			text := states.Next()
			mustApply(t, a, text, options)
			exported, err := apply.Export(t.Context(), a, apply.Scope{})
			if err != nil {
				t.Fatal(err)
			}
			if got, want := statetest.Listed(exported), states.Listed(); got != want {
				t.Fatalf("%s\nleaves\n%s\nand not\n%s", text, got, want)
			}
			for _, text := range []string{text, declared.DocumentOf(exported).YAML()} {
				if again := planFor(t, a, text, options); len(again.Changes) > 0 {
					t.Fatal(text, statuses(again))
				}
			}
		}
	}
}

const topics = 1000

func manyTopics() string {
	var text strings.Builder
	text.WriteString("version: 1\ntopics:\n")
	for i := range topics {
		fmt.Fprintf(&text, "- {name: t%d, partitions: 1, replication_factor: 1, configs: {retention.ms: 1d}}\n", i)
	}
	return text.String()
}

func withHook(t *testing.T, addresses []string, onRequest func(client.RequestEvent)) *admin.Admin {
	config := kafkatest.Config(addresses)
	config.Hooks.OnRequest = onRequest
	return admin.New(kafkatest.Client(t, config))
}

func TestAnInterruptedRunSaysWhatWasDoneAndTheNextFinishesIt(t *testing.T) {
	ctx, interrupt := context.WithCancel(t.Context())
	var requests atomic.Int64
	a := withHook(t, kafkatest.Unenforced(t), func(event client.RequestEvent) {
		requests.Add(1)
		if event.API == "CreateTopics" {
			interrupt()
		}
	})
	first := planFor(t, a, manyTopics(), apply.Options{})
	first.Apply(ctx, a, nil)
	done := strings.Count(statuses(first), "done create")
	existing, err := a.ListTopics(t.Context())
	if err != nil || done == 0 || done != len(existing) || strings.Count(statuses(first), "not begun") != topics-done {
		t.Fatalf("%d are said to be done, and %d exist: %v", done, len(existing), err)
	}
	if second := planFor(t, a, manyTopics(), apply.Options{}); done == topics || len(second.Changes) != topics-done {
		t.Fatalf("%d are done, and the second plan has %d", done, len(second.Changes))
	}
	mustApply(t, a, manyTopics(), apply.Options{})

	requests.Store(0)
	if third := planFor(t, a, manyTopics(), apply.Options{}); third.Drifts() || requests.Load() > 5 {
		t.Errorf("%d changes, found in %d requests", len(third.Changes), requests.Load())
	}
}

func TestNothingIsDeletedAfterAFailure(t *testing.T) {
	proxy := kafkatest.NewProxy(t, kafkatest.Unenforced(t))
	a := kafkatest.Admin(t, proxy.Addresses)
	const state = "version: 1\ntopics: [name: %s]\nacls: [{principal: 'User:a', topic: %[1]s, allow: Read}]"
	mustApply(t, a, fmt.Sprintf(state, "old"), apply.Options{})
	proxy.Inject(kafkatest.Fault{Key: kmsg.CreateACLs, Do: func(e *kafkatest.Exchange) {
		reply := e.Request.ResponseKind().(*kmsg.CreateACLsResponse)
		reply.Results = []kmsg.CreateACLsResponseResult{{ErrorCode: int16(kafka.ClusterAuthorizationFailed)}}
		e.Reply(reply)
	}})
	plan := planFor(t, a, fmt.Sprintf(state, "new"), pruning(t, ".*"))
	plan.Apply(t.Context(), a, nil)
	const want = `done create new
not begun delete old
failed create allow User:a READ on topic new
not begun delete allow User:a READ on topic old
`
	if got := statuses(plan); got != want {
		t.Error(got)
	}
}

func TestAPruneKeepsToItsScope(t *testing.T) {
	a := kafkatest.Admin(t, kafkatest.Unenforced(t))
	mustApply(t, a, `version: 1
topics: [name: a.b, name: a-b, name: __own]
acls: [{principal: 'User:*', group: g, allow: Read}, {principal: 'User:a.b', group: g, allow: Read}]
quotas: [{user: <default>, limits: {request_percentage: 1}}, {user: u, client_id: a.b, limits: {request_percentage: 1}}]
`, apply.Options{})
	const unmanaged = "apiVersion: kafka.strimzi.io/v1\nkind: KafkaTopic\n" +
		"metadata: {name: a-b, annotations: {strimzi.io/managed: 'false'}}\nspec: {partitions: 99}"
	for pattern, want := range map[string]string{
		"a.b":           "planned delete a.b\n" + `planned delete user "u", client-id "a.b"` + "\n",
		"[_a].[bo]w?n?": "planned delete a.b\n" + `planned delete user "u", client-id "a.b"` + "\n",
	} {
		if got := statuses(planFor(t, a, unmanaged, pruning(t, pattern))); got != want {
			t.Errorf("%s: %s", pattern, got)
		}
	}
	var options apply.Options
	kafkatest.Must(t, options.Prune.ACLs.Add("User:*"))
	kafkatest.Must(t, options.Prune.Quotas.Add("<default>"))
	const want = "planned delete user <default>\nplanned delete allow User:* READ on group g\n"
	if got := statuses(planFor(t, a, "version: 1", options)); got != want {
		t.Error(got)
	}
}

func TestWhichChangesOfSettingsAreRisky(t *testing.T) {
	a := kafkatest.Admin(t, kafkatest.Unenforced(t))
	const topic = "version: 1\ntopics: [{name: %s, configs: {%s}}]"
	for i, c := range []struct{ from, to, want string }{
		{"retention.ms: 1d", "retention.ms: '86400000'", "same"},
		{"min.cleanable.dirty.ratio: 0.5", "min.cleanable.dirty.ratio: .50", "same"},
		{"cleanup.policy: 'compact,delete'", "cleanup.policy: 'delete, compact'", "same"},
		{"retention.ms: 9223372036854775807", "retention.ms: 9223372036854775806", "risky"},
		{"retention.ms: 1d", "retention.ms: 2d", "safe"},
		{"retention.ms: 1d", "retention.ms: -1", "safe"},
		{"retention.ms: -1", "retention.ms: 999d", "risky"},
		{"", "retention.ms: 1h", "risky"},
		{"", "retention.bytes: 1TB", "risky"},
		{"retention.ms: 30d", "", "risky"},
		{"", "cleanup.policy: delete", "safe"},
		{"", "cleanup.policy: compact", "risky"},
		{"max.message.bytes: 2MB", "", "safe"},
	} {
		name := fmt.Sprint("t", i)
		mustApply(t, a, fmt.Sprintf(topic, name, c.from), apply.Options{})
		got := "same"
		for _, change := range planFor(t, a, fmt.Sprintf(topic, name, c.to), apply.Options{}).Changes {
			got = map[bool]string{true: "safe", false: "risky"}[change.Risk == ""]
		}
		if got != c.want {
			t.Errorf("%+v: %s", c, got)
		}
	}
}

func TestANewReplicationFactorIsPlannedWithTheFewestCopies(t *testing.T) {
	a := kafkatest.Admin(t, kafkatest.Sandbox(t).Addresses())
	const topic = "version: 1\ntopics: [{name: t, partitions: 6, replication_factor: %d}]"
	replicas := assign.Replicas{0: {1, 2}, 1: {2, 3}, 2: {3, 1}, 3: {1, 3}, 4: {2, 1}, 5: {3, 2}}
	kafkatest.Must(t, a.CreateTopics(t.Context(), admin.NewTopic{Name: "t", Replicas: replicas}).Err())
	for factor, want := range map[int]string{3: "replicas to copy: 6", 1: "replicas to copy: 0"} {
		changes := planFor(t, a, fmt.Sprintf(topic, factor), apply.Options{}).Changes
		if len(changes) != 1 || changes[0].Detail != want || (changes[0].Risk != "") != (factor == 1) {
			t.Errorf("to %d: %+v", factor, changes[0])
		}
	}
}
