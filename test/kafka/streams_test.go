//go:build kafka

package kafka_test

import (
	"context"
	"fmt"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/kgo-cli/kgo/internal/request/backoff"
	"github.com/kgo-cli/kgo/internal/testkit/kafkatest"
	"github.com/kgo-cli/kgo/internal/testkit/realkafka"
	"github.com/kgo-cli/kgo/pkg/admin"
)

var (
	streamsGroups    = tool{"streams-groups", "streams-groups"}
	applicationReset = tool{"streams-application-reset", "streams-application-reset"}
	allGroups        = tool{"groups", "list-groups"}
	clientMetrics    = tool{"client-metrics", "client-metrics"}
)

// applications are real ones of Kafka Streams, in one JVM. They all count the same ten records.
type applications struct {
	t        *testing.T
	admin    *admin.Admin
	protocol string
	input    string
	// id has {} where the two have JVM and KGO, so that each tool can change its own.
	id string
}

func newApplications(t *testing.T, protocol string) applications {
	apps := applications{t: t, admin: kafkatest.Admin(t, cluster.Addresses), protocol: protocol}
	apps.id = unique("count") + "{}"
	apps.input = uniqueTopic(t, admin.NewTopic{Name: "words", Partitions: 2, ReplicationFactor: 1})
	for partition := range 2 {
		p := producer.kgo(t, fmt.Sprintf("--topic %s --partition %d", apps.input, partition))
		p.Stdin = strings.NewReader("a\nb\na\nc\na\n")
		p.output()
	}
	t.Cleanup(func() {
		ctx := context.WithoutCancel(t.Context())
		for _, id := range apps.ids() { // The test may have deleted them already.
			_, _ = apps.admin.ResetApplication(ctx, admin.ApplicationReset{ID: id, Force: true})
			_ = apps.admin.DeleteGroups(ctx, id)
		}
	})
	return apps
}

func (a applications) ids() []string {
	return []string{strings.ReplaceAll(a.id, "{}", "JVM"), strings.ReplaceAll(a.id, "{}", "KGO")}
}

// start returns when both have counted all records.
func (a applications) start() (stop func()) {
	args := []string{"testdata/Count.java", cluster.Bootstrap(), a.t.TempDir()}
	for _, id := range a.ids() {
		args = append(args, id+","+a.protocol+","+a.input)
	}
	jvm := exec.Command("../../scripts/kafka/streams", args...)
	var log strings.Builder
	jvm.Stderr = &log
	input, err := jvm.StdinPipe()
	kafkatest.Must(a.t, err)
	kafkatest.Must(a.t, jvm.Start())
	stop = sync.OnceFunc(func() {
		_ = input.Close()
		if err := jvm.Wait(); err != nil || a.t.Failed() {
			a.t.Errorf("the applications end with %v:\n%s", err, &log)
		}
	})
	a.t.Cleanup(stop)
	for _, id := range a.ids() {
		a.awaitCounts(id)
	}
	return stop
}

// awaitCounts waits for the commits of ten records in the input, and ten in the repartition topic.
func (a applications) awaitCounts(id string) {
	ctx, cancel := context.WithTimeout(a.t.Context(), 4*time.Minute)
	defer cancel()
	for a.committed(ctx, id) != 20 {
		if !backoff.Sleep(ctx, 200*time.Millisecond) {
			a.t.Fatalf("%s has not counted all records", id)
		}
	}
}

func (a applications) committed(ctx context.Context, id string) (sum int64) {
	if a.protocol == "streams" {
		for _, p := range a.admin.DescribeStreamsProgress(ctx, id)[0].Partitions {
			sum += max(p.Committed.Offset, 0)
		}
		return sum
	}
	for _, p := range a.admin.DescribeProgress(ctx, id)[0].Partitions {
		sum += max(p.Committed.Offset, 0)
	}
	return sum
}

// want checks that both tools have left their application alike.
func (a applications) want(committed int64, internalTopics int) {
	a.t.Helper()
	for _, id := range a.ids() {
		isOther := func(topic admin.TopicListing) bool { return !strings.HasPrefix(topic.Name, id) }
		kafkatest.Eventually(a.t, fmt.Sprint(id, " has ", committed, " commits, ", internalTopics, " topics"), func() bool {
			topics, err := a.admin.ListTopics(a.t.Context())
			topics = slices.DeleteFunc(topics, isOther)
			return err == nil && len(topics) == internalTopics && a.committed(a.t.Context(), id) == committed
		})
	}
}

// linesWith is a mask that leaves out the groups of other tests. They also decide how wide the columns are.
func linesWith(word string) func(string) string {
	return func(text string) (kept string) {
		for line := range strings.Lines(sortedLines(text)) {
			if strings.Contains(line, word) || strings.HasPrefix(line, "GROUP") {
				kept += regexp.MustCompile(` +`).ReplaceAllString(line, " ")
			}
		}
		return kept
	}
}

// wants checks the exit code and the words of a run of kgo alone.
func (p *process) wants(code int, words string) {
	p.t.Helper()
	if got := p.exit(); got != code || !strings.Contains(p.stdout.String()+p.stderr.String(), words) {
		p.t.Errorf("%v: got %d, want %d and %q\n%s%s", p.Args, got, code, words, &p.stdout, &p.stderr)
	}
}

func TestStreamsGroups(t *testing.T) {
	t.Parallel()
	needs(t, realkafka.Newest)
	apps := newApplications(t, "streams")
	stop := apps.start()
	one := apps.ids()[1]
	streamsGroups.kgo(t, "--describe --assert lag==0 --assert members==1 --group "+one).wants(0, one)

	views := []string{"--verbose", "--members --verbose", "--state --verbose"}
	if !testing.Short() {
		views = append(views, "", "--members", "--state", "--topology")
		streamsGroups.same(t, "--list --state stable", linesWith(one))
		streamsGroups.same(t, "--delete --group "+one)
		streamsGroups.same(t, "--delete-offsets --all-input-topics --group "+one, withoutCauses)
		streamsGroups.same(t, "--reset-offsets --all-input-topics --to-earliest --execute --group "+one)
	}
	for _, view := range views {
		streamsGroups.same(t, "--describe --group "+one+" "+view, sortedLines)
	}
	allGroups.same(t, "--list --streams", linesWith(one))
	applicationReset.kgo(t, "--force --application-id "+one).wants(1, "is still active")
	streamsGroups.kgo(t, "--delete --delete-all-internal-topics --group "+one).wants(1, "is not EMPTY")
	streamsGroups.kgo(t, "--delete-offsets --all-input-topics --dry-run --group "+one).wants(1, "GroupSubscribedToTopic")
	apps.want(20, 2)

	stop()
	streamsGroups.kgo(t, "--describe --assert members==0 --wait 2m --group "+one).wants(0, "")
	reset := "--reset-offsets --group " + apps.id + " "
	own := "--reset-offsets --to-earliest --group " + one + " "
	streamsGroups.kgo(t, own+"--all-input-topics --execute --delete-internal-topic "+apps.input).
		wants(1, "is not an internal topic")
	streamsGroups.kgo(t, own+"--execute --input-topic "+one+"-counts-changelog").wants(1, "is not part of the group")
	streamsGroups.kgo(t, own+"--all-input-topics --dry-run --delete-all-internal-topics --output json").
		wants(0, `"status": "would be deleted"`)
	streamsGroups.kgo(t, "--delete --delete-all-internal-topics --dry-run --group "+one).wants(0, "would be deleted")
	apps.want(20, 2)

	streamsGroups.same(t, reset+"--all-input-topics --shift-by -2 --execute --delete-internal-topic "+
		apps.id+"-counts-changelog", sortedLines)
	apps.want(16, 1)
	if !testing.Short() {
		streamsGroups.same(t, reset+"--input-topic "+apps.input+":1 --to-offset 1 --dry-run --export")
		streamsGroups.same(t, "--describe --group "+one)
		streamsGroups.same(t, "--delete-offsets --input-topic "+apps.input+":0 --group "+apps.id)
		apps.want(13, 1)
		applicationReset.kgo(t, "--dry-run --input-topics "+apps.input+" --application-id "+one).wants(0, "Offset: 0")
	}
	streamsGroups.kgo(t, "--delete --delete-all-internal-topics --group "+apps.ids()[0]).
		wants(0, "Deletion of associated internal topics")
	applicationReset.kgo(t, "--input-topics "+apps.input+" --application-id "+one).wants(0, "Offset: 0")
	apps.want(0, 0)
}

// withoutCauses is a mask for the text of errors, which is kgo's own.
func withoutCauses(text string) string {
	return regexp.MustCompile(`Error: org.*`).ReplaceAllString(text, "Error")
}

// sameReset is [tool.same] for a Java tool that gives its first request only 10 s, which a busy machine may not meet.
// It has changed nothing by then.
func sameReset(t *testing.T, line string) {
	t.Helper()
	var java *process
	for range 5 {
		java = applicationReset.java(t, strings.ReplaceAll(line, "{}", "JVM"))
		if java.exit() == 0 || !strings.Contains(java.stderr.String(), "Call: describeConsumerGroups") {
			break
		}
	}
	kgo := applicationReset.kgo(t, strings.ReplaceAll(line, "{}", "KGO"))
	// Java warns of old flags, and its lists of topics come in the order of a hash table.
	mask := func(p *process) string {
		text := regexp.MustCompile(`WARN.*\n`).ReplaceAllString(p.stdout.String(), "")
		return sortedLines(strings.NewReplacer("JVM", "{}", "KGO", "{}", ", ", "\n", "[", "\n", "]", "").Replace(text))
	}
	if kgo.exit() != java.ProcessState.ExitCode() || mask(kgo) != mask(java) {
		t.Errorf("%s\nJava:\n%s%.600s\nkgo:\n%s%s", line, &java.stdout, &java.stderr, &kgo.stdout, &kgo.stderr)
	}
}

func TestStreamsApplicationReset(t *testing.T) {
	t.Parallel()
	needs(t, realkafka.Newest)
	apps := newApplications(t, "classic")
	apps.start()()
	one := apps.ids()[1]
	line := "--application-id " + apps.id + " --input-topics " + apps.input
	own := strings.ReplaceAll(line, "{}", "KGO")

	applicationReset.kgo(t, own).wants(1, "is still active")
	applicationReset.kgo(t, own+" --force --dry-run").wants(0, one+"-counts-changelog")
	applicationReset.kgo(t, own+" --force --internal-topics "+apps.input).wants(1, "is not among the internal topics")
	groups.kgo(t, "--describe --state --assert members==1 --group "+one).wants(0, "")
	apps.want(20, 2)

	sameReset(t, line+" --force --shift-by -1 --internal-topics "+apps.id+"-counts-changelog")
	apps.want(18, 1)
	if !testing.Short() {
		sameReset(t, line+",missing --dry-run --to-offset 99")
		sameReset(t, line+" --dry-run --to-datetime 2100-01-01T00:00:00.000")
		sameReset(t, "--dry-run --application-id "+apps.id)
		plan := saved(t, fmt.Sprintf("%[1]s,0,1\n%[1]s,1,2\n", apps.input))
		sameReset(t, line+" --dry-run --from-file "+plan)
		sameReset(t, "--dry-run --application-id "+apps.id+" --intermediate-topics "+apps.input)
	}
	sameReset(t, line)
	apps.want(0, 0)

	if !testing.Short() { // The applications make their topics anew, and count everything again.
		apps.start()()
	}
}

func TestClientMetrics(t *testing.T) {
	t.Parallel()
	needs(t, "3.9")
	name := unique("metrics") + "{}"
	clientMetrics.same(t, "--alter --interval 60000 --metrics a.,b. --match client_id=x.* --name "+name)
	own := strings.ReplaceAll(name, "{}", "KGO")
	clientMetrics.kgo(t, "--alter --interval 1 --name "+own).wants(1, "Error while executing client metrics command")
	clientMetrics.kgo(t, "--alter --interval 2m --dry-run --name "+own).wants(0, "would be altered")
	clientMetrics.kgo(t, "--delete --dry-run --name "+own).wants(0, "would be deleted")
	clientMetrics.same(t, "--describe --name "+name)
	if !testing.Short() {
		clientMetrics.same(t, "--list", linesWith(own))
		clientMetrics.same(t, "--alter --interval= --match= --name "+name)
		clientMetrics.same(t, "--describe --name "+own)
	}
	clientMetrics.same(t, "--delete --name "+name)
	clientMetrics.kgo(t, "--describe --name "+own).wants(1, "doesn't exist")
	clientMetrics.kgo(t, "--delete --name "+own).wants(1, "there is no such subscription")
}
