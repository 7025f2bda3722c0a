// Package copyjob copies topics from a cluster or a backup to a cluster, exactly once, and sets groups on the target to
// the very records that they had reached.
//
// A job's progress is in a compacted topic on the target, and commits in the transaction of the records that it counts.
// Processes with the same job share its partitions through a consumer group there.
package copyjob

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/segmentio/kafka-go"

	"github.com/kgo-cli/kgo/internal/ops/move"
	"github.com/kgo-cli/kgo/internal/request/backoff"
	"github.com/kgo-cli/kgo/internal/request/grace"
	"github.com/kgo-cli/kgo/pkg/client"
	"github.com/kgo-cli/kgo/pkg/produce"
)

// DefaultName is the job of a command line that names none.
const DefaultName = "default"

// maxFruitless is how many terms in a row may fail without a commit, unless the job follows its source.
const maxFruitless = 5

// Job is one run of a job. Call [Job.Plan] first.
type Job struct {
	Name, ProgressTopic string

	Source move.Source
	// Pattern is the text that selected the source's topics. Processes share partitions only if theirs is the same.
	Pattern string
	move.Selection
	Rate   move.Rate
	Groups []string

	// Target's Topics are not used. Its Consumer is also that of the job's group.
	Target   *move.Cluster
	Producer produce.Config
	// ToTopic, if set, is the name on the target of the source's one topic.
	ToTopic string
	// Settings, Partitions and ReplicationFactor, where set, replace the source's in the topics that are created.
	Settings          map[string]string
	Partitions        int32
	ReplicationFactor int16

	Repartition, AtLeastOnce bool
	// AcceptNewTimestamps and AcceptExpiry allow a target that stamps its own times, or would soon delete the records.
	AcceptNewTimestamps, AcceptExpiry bool

	// Notice gets what the user should know while the job runs, and OnProgress the state after each commit.
	Notice     func(string)
	OnProgress func(Summary)

	claims        *produce.Producer
	watchInterval time.Duration // if it is not the default

	// plan changes only between terms.
	plan *plan
	// first and latest are the committed progress as this run first saw it, and last.
	first, latest saved
}

func (j *Job) follows() bool { return j.Until == move.Never }

func (j *Job) groupID() string {
	command := sha256.Sum256(fmt.Appendf(nil, "%q %q %q", j.plan.clusterID, j.Pattern, j.ToTopic))
	return fmt.Sprintf("kgo-copy-%s-%x", j.Name, command[:4])
}

// Run creates what the plan lacks, copies, and sets the groups. A job that follows its source ends well with ctx.
// The summary counts what was committed, also if there is an error.
func (j *Job) Run(ctx context.Context) (Summary, error) {
	err := j.copy(ctx)
	if j.follows() && ctx.Err() != nil && errors.Is(err, ctx.Err()) && j.first != nil {
		err = nil
		var cancel context.CancelFunc
		ctx, cancel = grace.Extend(ctx)
		defer cancel()
	}
	summary := j.Summary()
	if err != nil {
		return summary, err
	}
	summary.Groups = j.setGroups(ctx, j.plan, j.readCommits(ctx), false)
	return summary, nil
}

func (j *Job) copy(ctx context.Context) error {
	if err := j.plan.create(ctx); err != nil {
		return err
	}
	j.configureProducer()
	var err error
	j.claims, err = produce.New(j.Producer)
	if err != nil {
		return err
	}
	defer func() {
		ended, cancel := context.WithCancel(ctx)
		cancel()
		_ = j.claims.Close(ended) // Each of its sends was waited for.
	}()
	member, err := j.join(ctx)
	if err != nil {
		return err
	}
	defer member.leave(ctx)

	for fruitless := 0; ; {
		before := j.Summary().Total.Read
		err := j.work(ctx, member)
		if j.Summary().Total.Read > before {
			fruitless = 0
		}
		switch {
		case err == nil:
			return nil
		case ctx.Err() != nil:
			return err
		case errors.Is(err, errInterrupted):
		case !mayPass(err) || fruitless+1 >= maxFruitless && !j.follows():
			return err
		default:
			fruitless++
			j.Notice(fmt.Sprint("going on from the last commit, after: ", err))
			backoff.Sleep(ctx, backoff.Delay(200*time.Millisecond, 10*time.Second, fruitless))
		}
	}
}

// configureProducer makes room for the largest batch that a target takes.
func (j *Job) configureProducer() {
	j.Producer.TransactionalID = ""
	j.Producer.Acks = produce.AcksAll
	for _, r := range j.plan.routes {
		j.Producer.BufferMemory = max(j.Producer.BufferMemory, 2*min(r.target.maxBytes(), 128<<20))
	}
	j.Producer.MaxRequestSize = max(j.Producer.MaxRequestSize, j.Producer.BufferMemory/2)
}

// mayPass reports whether a new term may succeed where the last one failed.
func mayPass(err error) bool {
	const transactionAbortable kafka.Error = 120
	for _, passing := range []error{
		move.ErrOvertaken, produce.ErrFenced, produce.ErrCommitAgain, produce.ErrRetriable, context.DeadlineExceeded,
		kafka.InvalidProducerEpoch, kafka.InvalidTransactionState, kafka.InvalidProducerIDMapping,
		kafka.UnknownProducerId, kafka.OutOfOrderSequenceNumber, transactionAbortable,
	} {
		if errors.Is(err, passing) {
			return true
		}
	}
	return client.Retriable(err) && !errors.Is(err, kafka.InvalidMessage)
}

// work copies this process's share, and then waits until the others have copied theirs. It returns errInterrupted if
// it should be called again at once.
func (j *Job) work(outer context.Context, member *membership) error {
	if err := j.replanIfChanged(outer); err != nil {
		return err
	}
	var watcher sync.WaitGroup
	defer watcher.Wait()
	ctx, end := context.WithCancelCause(outer)
	defer end(nil)
	s, err := member.await(ctx, end, j.Target.Consumer.Client.APITimeout)
	if err != nil {
		return err
	}
	if j.follows() {
		watcher.Go(func() { j.watch(ctx, s, end) })
	}

	err = j.runTerm(ctx, s)
	if err == nil {
		err = j.awaitOthers(ctx, s)
	}
	if outer.Err() == nil && ctx.Err() != nil && errors.Is(err, context.Canceled) {
		return errInterrupted
	}
	return err
}

// awaitOthers does not take this process's share for the job. If another has crashed, the group hands its share out.
func (j *Job) awaitOthers(ctx context.Context, s share) error {
	for {
		progress, err := j.readProgress(ctx)
		if err != nil {
			return err
		}
		j.note(progress)
		finished := !j.follows()
		for tp, span := range j.plan.spans {
			value, _, found := progress.find(j.plan.key(tp))
			done := found && value.Left(span) == 0
			if !done && s.has(tp) {
				return fmt.Errorf("%v ends at offset %d, and had records up to %d when the job began: "+
					"the source has lost records", tp, value.Next, span.Until)
			}
			finished = finished && done
		}
		if finished {
			return j.plan.checkUnchanged(ctx)
		}
		backoff.Sleep(ctx, 2*commitInterval)
	}
}
