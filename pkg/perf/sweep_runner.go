package perf

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"time"

	"github.com/kgo-cli/kgo/internal/request/backoff"
	"github.com/kgo-cli/kgo/pkg/admin"
	"github.com/kgo-cli/kgo/pkg/client"
)

// sweepRunner makes the runs of a sweep. Its shards exchange no messages. They follow one timetable, in which worker 0
// removes a run's topic and makes the next one in the middle of each pause.
type sweepRunner struct {
	Sweep
	cluster *client.Client
	topics  scratchTopics
	// next is when the next run begins. It is zero without a timetable.
	next time.Time
}

func newSweepRunner(sweep Sweep) (*sweepRunner, error) {
	cluster, err := client.New(sweep.Variants[0].Producer.Client)
	if err != nil {
		return nil, err
	}
	r := &sweepRunner{Sweep: sweep, cluster: cluster, next: sweep.StartAt}
	r.topics.admin = admin.New(cluster)
	return r, nil
}

// run returns no result if the sweep cannot go on.
func (r *sweepRunner) run(ctx context.Context, turn int, v Variant) (*Result, error) {
	v.Layout.Name = r.Prefix + decimalText(turn)
	v.Workload.Topic = v.Layout.Name
	v.Workload.Shard = r.Shard
	v.Workload.StartAt = r.next
	if r.next.IsZero() && turn > 0 {
		backoff.Sleep(ctx, r.Pause)
	}

	var result *Result
	var late error
	err := r.prepareTopic(ctx, v.Layout)
	if err == nil {
		result, err = runVariant(ctx, v)
	}
	if result != nil && !r.next.IsZero() {
		late = r.keepToTimetable(ctx, v.Workload)
	}
	removeErr := r.topics.remove(ctx)
	fatal := cmp.Or(ctx.Err(), late)
	if fatal != nil || removeErr != nil || result == nil || result.Total.Accounts.Acknowledged == 0 {
		return nil, errors.Join(cmp.Or(err, fatal), removeErr)
	}
	maps.Copy(result.Setup.Settings, layoutSettings(v.Layout))
	return result, err
}

func (r *sweepRunner) prepareTopic(ctx context.Context, topic admin.NewTopic) error {
	if !r.next.IsZero() && time.Now().After(r.next) {
		return fmt.Errorf("the run was to begin %v ago: set a later start, or a longer pause",
			time.Since(r.next).Round(time.Millisecond))
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	if r.Shard.Index > 0 {
		return awaitTopic(ctx, r.topics.admin, topic.Name, r.next)
	}
	return r.topics.create(ctx, topic)
}

func runVariant(ctx context.Context, v Variant) (*Result, error) {
	if v.Readback.Consumers > 0 {
		return RunEndToEnd(ctx, v.Producer, v.Workload, v.Readback)
	}
	return RunProducer(ctx, v.Producer, v.Workload)
}

// keepToTimetable waits for the middle of the pause after a run. It fails if that has passed, since the run may then
// have lost its topic, or got in the way of the next.
func (r *sweepRunner) keepToTimetable(ctx context.Context, w Workload) error {
	r.next = r.next.Add(w.WarmupTime).Add(w.Duration).Add(r.Pause)
	left := time.Until(r.next.Add(-r.Pause / 2))
	if left < 0 {
		return fmt.Errorf("the run ended %v after the middle of its pause: set a longer pause",
			-left.Round(time.Millisecond))
	}
	backoff.Sleep(ctx, left)
	return nil
}
