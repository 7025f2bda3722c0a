//go:build kafka

package kafka_test

import (
	"context"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/kgo-cli/kgo/internal/ops/rollout"
	"github.com/kgo-cli/kgo/internal/ops/snapshot"
	"github.com/kgo-cli/kgo/internal/testkit/kafkatest"
	"github.com/kgo-cli/kgo/pkg/admin"
	"github.com/kgo-cli/kgo/pkg/assign"
	"github.com/kgo-cli/kgo/pkg/client"
	"github.com/kgo-cli/kgo/pkg/produce"
)

// These tests run alone, because a reassignment keeps others from starting, and throttles are the whole cluster's.

func wantNoThrottles(t *testing.T, topic string) {
	t.Helper()
	out := configs.kgo(t, "--describe --entity-type brokers").output() +
		configs.kgo(t, "--describe --topic "+topic).output()
	if strings.Contains(out, "throttled") {
		t.Error(out)
	}
}

// underLoad sends records to the topic until the returned function is called, which checks the log.
func underLoad(t *testing.T, topic string) (finish func()) {
	config := produce.DefaultConfig(cluster.Addresses...)
	config.Partitioner = produce.RoundRobin()
	p := newProducer(t, config)
	history := kafkatest.NewHistory()
	ended := make(chan struct{})
	ctx, stop := context.WithCancel(t.Context())
	go func() {
		defer close(ended)
		for i := 0; ctx.Err() == nil; i++ {
			history.Send(t.Context(), p, produce.Record{Topic: topic, Value: make([]byte, 100)})
			if i%100 == 0 {
				_ = p.Flush(ctx)
			}
		}
	}()
	return func() {
		t.Helper()
		stop()
		<-ended
		kafkatest.Must(t, p.Close(t.Context()))
		kafkatest.Must(t, history.Check(kafkatest.Log(t, cluster.Addresses, topic)))
		if stats := p.Stats(); stats.FailedRecords > 0 || stats.AcknowledgedRecords == 0 {
			t.Errorf("%+v", stats)
		}
	}
}

func TestADrainAnExpansionAndAFactorChangeUnderLoad(t *testing.T) {
	long(t)
	createTopic(t, admin.NewTopic{Name: "moved", Replicas: assign.Replicas{
		0: {1, 2}, 1: {2, 3}, 2: {3, 2}, 3: {2, 1}, 4: {1, 2}, 5: {3, 2},
	}})
	finish := underLoad(t, "moved")
	for _, step := range []struct {
		flags string
		moves int
	}{{"--broker-list 1,2", 3}, {"--broker-list 1,2,3", 3}, {"--replication-factor 3", 6}} {
		text := reassign.kgo(t, "--generate --topic moved --output json "+step.flags).output()
		var plan struct{ Moves int }
		kafkatest.Must(t, json.Unmarshal([]byte(text), &plan))
		if plan.Moves != step.moves {
			t.Errorf("%s: %s", step.flags, text)
		}
		file := " --reassignment-json-file " + saved(t, text)
		reassign.kgo(t, "--execute --wait --batch-size 2 --throttle 100000000"+file).output()
		wantNoThrottles(t, "moved")
		awaitTopic(t, "moved", func(p admin.Partition) bool { return p.Leader == p.Replicas[0] })
		if java, _ := reassign.same(t, "--verify"+file); strings.Count(java.stdout.String(), "is completed") != 6 {
			t.Errorf("%s: %s", step.flags, &java.stdout)
		}
	}
	finish()
}

// slowTopic has more in its partition 0 than a throttled broker copies in a test's time.
func slowTopic(t *testing.T, name string) {
	createTopic(t, admin.NewTopic{Name: name, Replicas: assign.Replicas{0: {1}, 1: {1}}})
	perfProducer.kgo(t, "--num-records 400 --record-size 100000 --throughput -1 --key-distribution range "+
		"--record-key-range 1 --topic "+name).output()
	t.Cleanup(func() { topics.kgo(t, "--delete --topic "+name).output() })
}

func TestReassignMatchesJava(t *testing.T) {
	slowTopic(t, "slowJVM")
	slowTopic(t, "slowKGO")
	anyDisk := masking(`disk\d`)
	reassign.same(t, "--list")
	reassign.same(t, "--generate --broker-list 2 --topics-to-move-json-file "+savedForEach(t,
		`{"topics":[{"topic":"slow{}"}]}`), anyDisk)

	file := " --reassignment-json-file " + savedForEach(t,
		`{"partitions":[{"topic":"slow{}","partition":0,"replicas":[2]}]}`)
	reassign.same(t, "--execute --throttle 1000 --additional"+file, anyDisk)
	configs.same(t, "--describe --topic slow{}")
	configs.same(t, "--describe --entity-type brokers")
	reassign.same(t, "--list")
	reassign.same(t, "--verify"+file)
	reassign.same(t, "--execute"+file,
		masking(`(?s)^(Error: )?Cannot execute because there is an existing partition assignment.*`))
	reassign.same(t, "--cancel --preserve-throttles"+file)
	reassign.same(t, "--cancel"+file)
	wantNoThrottles(t, "slowKGO")
	run := reassign.kgo(t, strings.ReplaceAll("--verify"+file, "{}", "KGO"))
	if run.exit() != 1 || !strings.Contains(run.stdout.String(), "replica set is 1 rather than 2") {
		t.Errorf("%s", &run.stdout)
	}
}

func TestAnInterruptedRolloutIsResumed(t *testing.T) {
	slowTopic(t, "resumed")
	line := "--execute --wait --batch-size 1 --reassignment-json-file " +
		saved(t, `{"partitions":[{"topic":"resumed","partition":0,"replicas":[2]},`+
			`{"topic":"resumed","partition":1,"replicas":[3]}]}`)
	run := reassign.kgo(t, line+" --throttle 1000")
	run.start()
	kafkatest.Eventually(t, "a move is under way", func() bool {
		return strings.Contains(reassign.kgo(t, "--list").output(), "resumed-0")
	})
	code := run.signal(syscall.SIGINT)
	if code != 1 || !strings.Contains(run.stderr.String(), "Still moving: resumed-0. Not yet begun: 1.") ||
		!strings.Contains(run.stdout.String(), `"replicas":[1]`) {
		t.Errorf("%s%s", &run.stdout, &run.stderr)
	}
	out := reassign.kgo(t, line+" --throttle 1000000000").output()
	if !regexp.MustCompile(`2 partitions is completed, with 38.\d MiB copied`).MatchString(out) {
		t.Error(out)
	}
	wantNoThrottles(t, "resumed")
}

func TestMovesBetweenLogDirectories(t *testing.T) {
	createTopic(t, admin.NewTopic{Name: "disks", Replicas: assign.Replicas{0: {1}}})
	kafkatest.Fill(t, cluster.Addresses, "disks", 1, 1000)
	planFor := func(disk string) string {
		return " --reassignment-json-file " + saved(t,
			fmt.Sprintf(`{"partitions":[{"topic":"disks","partition":0,"replicas":[1,2],"log_dirs":[%q,%q]}]}`,
				cluster.Dir+"/brokers/1/"+disk, cluster.Dir+"/brokers/2/"+disk))
	}
	for _, disk := range []string{"disk1", "disk2"} {
		reassign.kgo(t, "--execute --wait --replica-alter-log-dirs-throttle 100000000"+planFor(disk)).output()
	}
	java, _ := reassign.same(t, "--verify"+planFor("disk2"))
	if strings.Count(java.stdout.String(), "completed successfully") != 2 {
		t.Errorf("%s", &java.stdout)
	}
	reassign.same(t, "--execute"+planFor("disk2"))
}

// A broker that is left to itself would spread the replicas over its directories.
func TestNewReplicasAreCreatedInTheirDirectories(t *testing.T) {
	createTopic(t, admin.NewTopic{Name: "born", Replicas: assign.Replicas{0: {1}, 1: {1}, 2: {1}, 3: {1}}})
	a := kafkatest.Admin(t, cluster.Addresses)
	plan := rollout.Plan{Replicas: map[client.TopicPartition][]int32{}, Dirs: map[admin.Replica]string{}}
	for p := range int32(4) {
		tp := client.TopicPartition{Topic: "born", Partition: p}
		plan.Replicas[tp] = []int32{1, 2}
		plan.Dirs[admin.Replica{TopicPartition: tp, Broker: 2}] = fmt.Sprint(cluster.Dir, "/brokers/2/disk", 1+p/3)
	}
	status, err := rollout.ReadStatus(t.Context(), a, plan)
	kafkatest.Must(t, err)
	status.Reassign(t.Context(), a, plan.Replicas, plan.Dirs)
	awaitTopic(t, "born", func(p admin.Partition) bool { return len(p.ISR) == 2 && len(p.Adding) == 0 })
	disks, err := snapshot.ReadDisks(t.Context(), a, []int32{2})
	kafkatest.Must(t, err)
	for replica, dir := range plan.Dirs {
		if !disks.InDir(replica, dir) {
			t.Errorf("%v is in %v", replica, disks.Logs[replica])
		}
	}
}

func TestPlansMoveLessThanJavas(t *testing.T) {
	long(t)
	t.Parallel()
	for _, c := range []struct {
		name, from, to string
		least          int
	}{{"growth", "12", "1,2,3", 40}, {"drain", "123", "1,2", 40}, {"nothing", "123", "1,2,3", 0}} {
		before := assign.Replicas{}
		for p := range 120 {
			before[int32(p)] = []int32{int32(c.from[p%len(c.from)] - '0')}
		}
		createTopic(t, admin.NewTopic{Name: c.name, Replicas: before})
		movesOf := func(generate func(*testing.T, string) *process) (moves int) {
			toMove := saved(t, `{"version":1,"topics":[{"topic":"`+c.name+`"}]}`)
			line := "--generate --disable-rack-aware --broker-list " + c.to + " --topics-to-move-json-file " + toMove
			_, text, _ := strings.Cut(generate(t, line).output(), "Proposed partition reassignment configuration")
			var plan struct{ Partitions []assign.Placement }
			kafkatest.Must(t, json.Unmarshal([]byte(text), &plan))
			for _, p := range plan.Partitions {
				moves += len(slices.DeleteFunc(p.Replicas, func(id int32) bool { return slices.Contains(before[p.Partition], id) }))
			}
			return moves
		}
		ours := movesOf(reassign.kgo)
		theirs := movesOf(reassign.java)
		t.Log(c.name, "kgo", ours, "Java", theirs)
		if ours != c.least || theirs < ours {
			t.Fail()
		}
		topics.kgo(t, "--delete --topic "+c.name).output()
	}
}
