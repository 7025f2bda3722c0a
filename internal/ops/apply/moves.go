package apply

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/kgo-cli/kgo/internal/ops/rollout"
	"github.com/kgo-cli/kgo/pkg/client"
)

// moveReplicas returns when all moves have ended. It leaves their throttles for clearThrottles.
func (r *run) moveReplicas(ctx context.Context) {
	if len(r.factors) == 0 || ctx.Err() != nil {
		return
	}
	status, err := rollout.ReadStatus(ctx, r.admin, joinMoves(r.factors))
	if err == nil {
		err = r.startMoves(ctx, status)
	}
	if err != nil || r.admin.IsDryRun() {
		finishAll(ctx, r.factors, err)
		return
	}

	moving := rollout.Run{Admin: r.admin, OnProgress: r.onProgress}
	status, err = moving.Complete(ctx, status)
	isPending := func(id client.TopicPartition) bool { return !status.Done(id) }
	for _, task := range r.factors {
		switch {
		case !slices.ContainsFunc(task.item.Partitions(), isPending):
			task.finish(Done, nil)
		case ctx.Err() != nil && slices.ContainsFunc(task.item.Partitions(), status.Begun):
			task.finish(UnderWay, nil)
		default:
			task.end(ctx, err)
		}
	}
	if err != nil {
		return
	}
	if _, err := rollout.ElectPreferred(ctx, r.admin, status.Plan); err != nil {
		r.Notes = append(r.Notes, "the preferred leaders are not all elected: "+err.Error())
	}
}

// startMoves refuses to run beside other moves, whose throttles it would replace.
func (r *run) startMoves(ctx context.Context, status *rollout.Status) error {
	for id := range status.Moving {
		if !status.Begun(id) {
			return fmt.Errorf("%v is being reassigned; a new replication factor has to wait for that", id)
		}
	}
	if err := status.Check(rollout.Allow{Resuming: true, NewFactor: true}); err != nil {
		return err
	}
	if _, err := r.throttle().Set(ctx, r.admin, status); err != nil {
		return fmt.Errorf("setting the throttles: %w", err)
	}
	if r.admin.IsDryRun() {
		return rollout.JoinFailures(r.admin.Reassign(ctx, status.Replicas))
	}
	return status.ReadDisks(ctx, r.admin)
}

func (r *run) throttle() rollout.Throttles {
	return rollout.Throttles{InterBroker: r.options.Throttle, LogDir: -1}
}

// clearThrottles leaves them while any partition moves, since a broker has one rate for all.
func (r *run) clearThrottles(ctx context.Context) {
	isNotDone := func(t task[rollout.Plan]) bool { return t.changes[0].Status != Done }
	moved := slices.DeleteFunc(slices.Clone(r.factors), isNotDone)
	if len(moved)+len(r.throttles) == 0 || r.options.Throttle < 0 || ctx.Err() != nil {
		return
	}
	status, err := rollout.ReadStatus(ctx, r.admin, joinMoves(slices.Concat(moved, r.throttles)))
	if err == nil && len(status.Moving) > 0 && !r.admin.IsDryRun() {
		r.Notes = append(r.Notes, "the throttles are kept while other partitions move; a later apply clears them")
		return
	}
	if err == nil {
		err = r.throttle().Clear(ctx, r.admin, status)
	}
	finishAll(ctx, r.throttles, err)
	if err != nil {
		finishAll(ctx, moved, fmt.Errorf("the replicas have moved, but the throttles are still set: %w", err))
	}
}

func joinMoves(tasks []task[rollout.Plan]) rollout.Plan {
	all := newMoves()
	for _, task := range tasks {
		maps.Copy(all.Replicas, task.item.Replicas)
	}
	return all
}
