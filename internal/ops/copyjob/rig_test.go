package copyjob

import (
	"context"
	"strings"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kfake"
	"go.uber.org/goleak"

	"github.com/kgo-cli/kgo/internal/java/topicpattern"
	"github.com/kgo-cli/kgo/internal/ops/move"
	"github.com/kgo-cli/kgo/internal/testkit/kafkatest"
	"github.com/kgo-cli/kgo/internal/testkit/movetest"
	"github.com/kgo-cli/kgo/pkg/admin"
	"github.com/kgo-cli/kgo/pkg/client"
	"github.com/kgo-cli/kgo/pkg/consume"
	"github.com/kgo-cli/kgo/pkg/produce"
)

func TestMain(m *testing.M) {
	goleak.VerifyTestMain(m, goleak.IgnoreAnyFunction("github.com/dlclark/regexp2.runClock"))
}

// rig is two sandboxes, of which the first has the topic t.
type rig struct {
	*testing.T
	ctx      context.Context
	from, to movetest.Topic
	groups   []string
}

func newRig(t *testing.T, records int) *rig {
	t.Helper()
	t.Parallel()
	r := &rig{T: t, ctx: kafkatest.Context(t), groups: []string{"a", "b", "c"}}
	r.from = movetest.Topic{Addresses: kafkatest.Sandbox(t).Addresses(), Name: "t", Partitions: 3}
	r.to = r.from
	r.to.Addresses = kafkatest.Sandbox(t, kfake.GroupMinSessionTimeout(time.Millisecond)).Addresses()
	kafkatest.CreateTopic(t, r.from.Addresses, admin.NewTopic{Name: "t", Partitions: 3})
	r.from.Fill(t, 1, records, records/2)
	r.from.Scatter(t, 1, r.groups...)
	return r
}

func (r *rig) cluster(config client.Config) *move.Cluster {
	pattern, err := topicpattern.Compile("t.*")
	kafkatest.Must(r, err)
	cluster := &move.Cluster{Client: kafkatest.Client(r, config), Consumer: consume.DefaultConfig(), Topics: pattern}
	cluster.Consumer.Client = config
	cluster.Consumer.SessionTimeout = time.Second
	cluster.Consumer.HeartbeatInterval = 50 * time.Millisecond
	return cluster
}

func (r *rig) job() *Job { return r.jobTo(kafkatest.Config(r.to.Addresses)) }

func (r *rig) jobTo(target client.Config) *Job {
	j := &Job{
		Name: DefaultName, ProgressTopic: DefaultProgressTopic, Selection: move.Everything(), Groups: r.groups,
		Source: r.cluster(kafkatest.Config(r.from.Addresses)), Target: r.cluster(target),
		Producer: produce.DefaultConfig(), Notice: func(message string) { r.Log(message) },
	}
	j.Producer.Client = target
	return j
}

func planAndRun(ctx context.Context, j *Job) (Summary, error) {
	if err := j.Plan(ctx); err != nil {
		return Summary{}, err
	}
	return j.Run(ctx)
}

func (r *rig) run(j *Job) Summary {
	r.Helper()
	summary, err := planAndRun(r.ctx, j)
	kafkatest.Must(r, err)
	for _, group := range summary.Groups {
		kafkatest.Must(r, group.Err)
	}
	if total := summary.Total; total.Read != total.Written+total.Filtered || total.Remaining != 0 {
		r.Errorf("the counts do not add up: %+v", total)
	}
	return summary
}

func (r *rig) wantRefusal(j *Job, words string) {
	r.Helper()
	if _, err := planAndRun(r.ctx, j); err == nil || !strings.Contains(err.Error(), words) {
		r.Fatalf("got %v, want %q", err, words)
	}
}

func (r *rig) wantEqual() {
	r.Helper()
	r.from.Digest(r, nil, r.groups...).MustEqual(r, r.to.Digest(r, nil, r.groups...))
}

func (r *rig) verify(j *Job) Verdict {
	r.Helper()
	verdict, err := j.Verify(r.ctx)
	kafkatest.Must(r, err)
	return verdict
}
