package transfer

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/spf13/pflag"

	"github.com/kgo-cli/kgo/cmd/internal/cli"
	"github.com/kgo-cli/kgo/cmd/internal/connect"
	"github.com/kgo-cli/kgo/cmd/internal/output"
	"github.com/kgo-cli/kgo/internal/java/topicpattern"
	"github.com/kgo-cli/kgo/internal/ops/copyjob"
	"github.com/kgo-cli/kgo/internal/ops/move"
	"github.com/kgo-cli/kgo/internal/protocol/wire"
	"github.com/kgo-cli/kgo/pkg/client"
)

// maxJobName leaves room in a group's id and a transactional id for what is added to it.
const maxJobName = 100

// Writing is the flags of a job that writes to a cluster, with those of what it reads.
type Writing struct {
	Reading
	Target *connect.Cluster

	job               copyjob.Job
	verify            bool
	groups            []string
	settings          []string
	replicationFactor int
}

// AddFlags defines those of Reading too.
func (w *Writing) AddFlags(flags *pflag.FlagSet) {
	w.Reading.AddFlags(flags)
	j := &w.job
	flags.BoolVar(&w.verify, "verify", false, "write nothing, and compare the target with its source, record for record")
	flags.StringVar(&j.ToTopic, "to-topic", "", "`name` on the target of the one topic (default: its own)")
	flags.StringArrayVar(&w.groups, "groups", nil,
		"set the groups with these `ids` on the target to the records that they had reached")
	flags.StringVar(&j.Name, "job", copyjob.DefaultName, "`name` under which the target keeps the progress")
	flags.StringVar(&j.ProgressTopic, "progress-topic", copyjob.DefaultProgressTopic,
		"`name` of the topic on the target that has the progress of jobs")
	flags.StringArrayVar(&w.settings, "config", nil, "setting of the topics that are created, as `key=value`")
	flags.Int32Var(&j.Partitions, "partitions", 0, "`number` of partitions of the topics that are created")
	flags.IntVar(&w.replicationFactor, "replication-factor", 0,
		"`number` of replicas of the topics that are created (default: the source's, as far as there are brokers)")
	flags.BoolVar(&j.Repartition, "repartition", false, "hash the keys anew over the target's partitions")
	flags.BoolVar(&j.AtLeastOnce, "at-least-once", false, "write without transactions: a crash may repeat records")
	flags.BoolVar(&j.AcceptNewTimestamps, "accept-new-timestamps", false, "write to a topic with LogAppendTime")
	flags.BoolVar(&j.AcceptExpiry, "accept-expiry", false, "write records that are older than the target's retention")
}

// Check reads the flags. Those that only a run has are refused beside --verify.
func (w *Writing) Check(rules *cli.Rules) {
	w.Reading.Check(rules)
	j := &w.job
	rules.Excludes("groups", "repartition")
	rules.Needs("partitions", "repartition")
	rules.Excludes("verify", "config", "partitions", "replication-factor", "at-least-once", "accept-new-timestamps",
		"accept-expiry", "accept-gap", "throughput", "throttle", "dry-run", "yes")
	rules.Check(j.Partitions > 0 || !rules.Has("partitions"), "--partitions must be 1 or more")
	rules.Check(w.replicationFactor > 0 && w.replicationFactor <= math.MaxInt16 || !rules.Has("replication-factor"),
		"--replication-factor must be between 1 and 32767")
	j.ReplicationFactor = int16(w.replicationFactor)
	rules.Check(topicpattern.Check(j.Name) == nil && len(j.Name) <= maxJobName,
		"--job must have 1 to 100 letters, digits, dots, dashes and underscores")
	rules.Refuse("--progress-topic", topicpattern.Check(j.ProgressTopic))
	if rules.Has("to-topic") {
		rules.Refuse("--to-topic", topicpattern.Check(j.ToTopic))
	}
	for _, list := range w.groups {
		j.Groups = append(j.Groups, cli.Words(list)...)
	}
	j.Groups = slices.Compact(slices.Sorted(slices.Values(j.Groups)))
	rules.Check(len(j.Groups) > 0 || !rules.Has("groups"), "--groups is empty")
	for _, group := range j.Groups {
		rules.Refuse("", wire.CheckString("--groups", group))
	}
	var err error
	j.Settings, err = cli.ReadSettings("", "config", w.settings)
	rules.Refuse("", err)
}

// Run does what the flags say with a source. verb is the command's name. follow goes on past the source's end.
func (w *Writing) Run(ctx context.Context, verb string, source move.Source, follow bool) (output.Result, error) {
	j, err := w.newJob(ctx, source)
	if err != nil {
		return nil, err
	}
	if w.verify {
		return w.compare(ctx, j)
	}
	if follow {
		j.Until = move.Never
	}
	return w.write(ctx, verb, j)
}

func (w *Writing) newJob(ctx context.Context, source move.Source) (*copyjob.Job, error) {
	j := &w.job
	j.Source = source
	j.Pattern = w.Topic
	j.Selection = w.Selection()
	j.Rate = w.Rate
	j.Notice = w.Warn
	if w.Env.ShowProgress {
		j.OnProgress = func(summary copyjob.Summary) { w.ShowProgress(summary.Total) }
	}
	// A job that was killed holds its successor up for its session timeout. Brokers allow no less by default.
	var err error
	j.Target, err = w.open(ctx, w.Target, client.Properties{"session.timeout.ms": "6000", "heartbeat.interval.ms": "500"})
	if err != nil {
		return nil, err
	}
	j.Producer, err = w.Target.Producer(ctx, client.Properties{"buffer.memory": strconv.Itoa(bufferBytes)})
	return j, err
}

// write plans the job and, unless this is a dry run, has it confirmed and runs it.
func (w *Writing) write(ctx context.Context, verb string, j *copyjob.Job) (output.Result, error) {
	if !w.Env.DryRun {
		if err := w.Target.CheckWritable(ctx); err != nil {
			return nil, err
		}
	}
	if err := j.Plan(ctx); err != nil {
		return nil, Each(err)
	}
	summary := j.Summary()
	var err error
	if w.Env.DryRun {
		summary.Groups = j.CheckGroups(ctx)
	} else {
		if err := w.confirm(ctx, verb, summary); err != nil {
			return nil, err
		}
		summary, err = j.Run(ctx)
		w.ReportPassedOver(summary.Total.Read)
	}

	if ctx.Err() != nil && errors.Is(err, ctx.Err()) {
		err = fmt.Errorf("interrupted; the same command goes on from here: %w", ctx.Err())
	}
	var failures cli.Failures
	failures.Add(Each(err))
	for _, group := range summary.Groups {
		failures.AddFor(fmt.Sprintf("group %q", group.Group), group.Err)
	}
	return jobResult{Status: output.StatusOf(failures.Err(), w.Env.Done("copied")), Summary: summary}, failures.Err()
}

func (w *Writing) confirm(ctx context.Context, verb string, summary copyjob.Summary) error {
	var items []string
	for _, topic := range summary.Topics {
		item := "topic " + topic.Target
		if topic.Created {
			item += " (new)"
		}
		items = append(items, item)
	}
	for _, group := range w.job.Groups {
		items = append(items, "group "+group)
	}
	count := len(summary.Topics)
	return w.Target.Confirm(ctx, fmt.Sprintf("%s records into %d topic%s", verb, count, output.Plural(count)), items...)
}

func (w *Writing) compare(ctx context.Context, j *copyjob.Job) (output.Result, error) {
	verdict, err := j.Verify(ctx)
	w.ReportPassedOver(0)
	if err != nil {
		return nil, err
	}
	return verdictResult{verdict}, nil
}

// Each has the errors that errors.Join has joined logged one by one.
func Each(err error) error {
	joined, ok := err.(interface{ Unwrap() []error })
	if !ok || err.Error() != errors.Join(joined.Unwrap()...).Error() {
		return err
	}
	var failures cli.Failures
	for _, one := range joined.Unwrap() {
		failures.Add(Each(one))
	}
	return failures.Err()
}
