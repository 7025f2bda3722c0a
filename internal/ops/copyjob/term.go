package copyjob

import (
	"context"
	"crypto/rand"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/segmentio/kafka-go"

	"github.com/kgo-cli/kgo/internal/ops/move"
	"github.com/kgo-cli/kgo/internal/request/grace"
	"github.com/kgo-cli/kgo/pkg/client"
	"github.com/kgo-cli/kgo/pkg/produce"
)

const (
	// commitInterval is how far read_committed readers of the target lag, and how much work a crash undoes.
	commitInterval = 500 * time.Millisecond
	// openRuns is the most that a progress record carries, and chunkRuns the most in a chunk of the map.
	openRuns  = 64
	chunkRuns = 8192
)

// errNoOffset is retriable, since the records cannot be put in the map.
var errNoOffset = &client.Error{Code: kafka.OffsetNotAvailable, Message: "the target told no offset for a batch"}

// term is a process's hold on its share, under one transactional id. Any failure ends it. The next term fences it, and
// goes on from what turns out to be committed, so no outcome is ever in doubt.
type term struct {
	*Job
	share         share
	owner         string
	producer      *produce.Producer
	inTransaction bool
	partitions    map[client.TopicPartition]*partitionState

	mu     sync.Mutex // guards failed, and the runs and TargetNext of the partitions while batches are on their way
	failed error
}

type partitionState struct {
	key   progressKey
	value progressValue
	runs  offsetMap
	// committed is nil if the target has nothing under key. It then may have the progress under oldKey.
	committed *move.Progress
	oldKey    progressKey
}

func (j *Job) runTerm(ctx context.Context, s share) error {
	t := &term{Job: j, share: s, owner: j.groupID() + "-" + rand.Text()[:12]}
	own := slices.DeleteFunc(j.plan.partitions(), func(tp client.TopicPartition) bool { return !s.has(tp) })
	if len(own) == 0 {
		return nil
	}
	config := j.Producer
	if !j.AtLeastOnce {
		config.TransactionalID = t.owner
	}
	var err error
	t.producer, err = produce.New(config)
	if err != nil {
		return err
	}
	defer t.close(ctx)
	if !j.AtLeastOnce {
		if err := t.claim(ctx); err != nil {
			return err
		}
	}
	if err := t.resume(ctx, own); err != nil {
		return err
	}

	// Where each partition starts is saved at once, so that a later run can tell what retention has taken meanwhile.
	saving, cancel := grace.Extend(ctx)
	defer cancel()
	if err := t.Checkpoint(saving); err != nil {
		return err
	}
	pump := move.Pump{
		Source: j.Source, Selection: j.Selection, Rate: j.Rate, Target: t, Interval: commitInterval,
		Progress: map[client.TopicPartition]*move.Progress{},
	}
	for tp, p := range t.partitions {
		pump.Progress[tp] = &p.value.Progress
	}
	return pump.Run(ctx)
}

// close withdraws the claim only if nothing of the term can still commit. Otherwise the next owner must fence it.
func (t *term) close(ctx context.Context) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), grace.Period)
	defer cancel()
	err := t.producer.Close(ctx)
	if err == nil && !t.inTransaction && !t.AtLeastOnce && t.partitions != nil {
		_, _ = t.writeClaim(ctx, t.owner, nil)
	}
}

func (t *term) resume(ctx context.Context, own []client.TopicPartition) error {
	progress, err := t.readProgress(ctx)
	if err != nil {
		return err
	}
	t.note(progress)
	spans, err := t.Spans(ctx, t.Source, own)
	if err != nil {
		return err
	}
	t.partitions, err = t.plan.resume(ctx, own, progress, spans)
	return err
}

// Shape implements move.Target.
func (t *term) Shape(topic string) move.Shape {
	r := t.plan.route(topic)
	shape := move.Shape{MaxBytes: r.target.maxBytes()}
	if t.Repartition {
		shape.Repartition = r.target.partitions
	}
	return shape
}

// Write implements move.Target.
func (t *term) Write(ctx context.Context, out move.Output) error {
	if err := t.begin(ctx); err != nil {
		return err
	}
	p := t.partitions[out.Source]
	runs := slices.Clone(out.Runs)
	to := client.TopicPartition{Topic: p.key.Target, Partition: out.Partition}
	err := t.producer.SendBatch(ctx, to, out.Batch, func(result produce.Result) { t.acknowledge(p, runs, result) })
	if err != nil {
		return fmt.Errorf("copying %v from offset %d: %w", out.Source, runs[0].Offset, err)
	}
	return nil
}

func (t *term) acknowledge(p *partitionState, runs []move.Run, result produce.Result) {
	t.mu.Lock()
	defer t.mu.Unlock()
	switch {
	case t.failed != nil:
	case result.Err != nil:
		t.failed = fmt.Errorf("copying %s-%d from offset %d: %w", p.key.Topic, p.key.Partition, runs[0].Offset, result.Err)
	case t.Repartition:
	case result.Offset < 0:
		t.failed = errNoOffset
	case result.Offset < p.value.TargetNext:
		t.failed = lostByTarget(p, result.Offset)
	default:
		p.value.TargetNext = result.Offset
		for _, r := range runs {
			p.runs = p.runs.add(run{Source: r.Offset, Target: p.value.TargetNext, Count: r.Count})
			p.value.TargetNext += r.Count
		}
	}
}

func (t *term) failure() error {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.failed
}

func (t *term) begin(ctx context.Context) error {
	if err := t.failure(); err != nil || t.inTransaction || t.AtLeastOnce {
		return err
	}
	t.inTransaction = true
	return t.producer.Begin(ctx)
}
