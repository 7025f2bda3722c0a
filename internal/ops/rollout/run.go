package rollout

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/segmentio/kafka-go"

	"github.com/kgo-cli/kgo/internal/ops/snapshot"
	"github.com/kgo-cli/kgo/internal/request/backoff"
	"github.com/kgo-cli/kgo/pkg/admin"
	"github.com/kgo-cli/kgo/pkg/client"
)

// strayTimeout is how long brokers may lag behind the controller before a partition counts as gone astray.
const strayTimeout = 10 * time.Second

// Progress is how far a run has come. Bytes count what was still to copy when it began.
type Progress struct {
	Moving                  []client.TopicPartition
	Waiting, Done           int
	CopiedBytes, TotalBytes int64
}

// Run takes a cluster to a plan. It keeps nothing but what the cluster tells, so a new Run resumes an old one.
type Run struct {
	Admin *admin.Admin
	// BatchSize is the most partitions that move at a time, or 0 for all.
	BatchSize int
	// MoveTimeout bounds the wait for a new replica that is to move to a certain log directory.
	MoveTimeout time.Duration
	OnProgress  func(Progress)

	first   *Status
	dirs    map[client.TopicPartition][]admin.Replica
	started map[client.TopicPartition]time.Time // when each was last seen to move
}

// Complete returns the last status that it saw, also with an error.
func (r *Run) Complete(ctx context.Context, s *Status) (*Status, error) {
	r.first, r.dirs, r.started = s, map[client.TopicPartition][]admin.Replica{}, map[client.TopicPartition]time.Time{}
	for replica := range s.Dirs {
		r.dirs[replica.TopicPartition] = append(r.dirs[replica.TopicPartition], replica)
	}
	for polls := 1; ; polls++ {
		progress, waiting, err := r.assess(s)
		if r.OnProgress(progress); err != nil || progress.Done == len(s.Replicas) {
			return s, err
		}
		if r.BatchSize > 0 {
			waiting = waiting[:min(len(waiting), max(r.BatchSize-len(progress.Moving), 0))]
		}
		if len(waiting) > 0 {
			polls, progress.Moving, progress.Waiting = 0, slices.Concat(progress.Moving, waiting), progress.Waiting-len(waiting)
			r.OnProgress(progress)
			err = r.start(ctx, s, waiting)
		} else if !backoff.Sleep(ctx, backoff.Delay(50*time.Millisecond, 2*time.Second, polls)) {
			err = ctx.Err()
		}
		if err != nil {
			return s, err
		}

		next, err := Look(ctx, r.Admin, s.Plan)
		if err != nil {
			return s, err
		}
		if next.Disks, err = snapshot.ReadDisks(ctx, r.Admin, next.Brokers); ctx.Err() != nil || err != nil && len(s.Dirs) > 0 {
			return s, errors.Join(ctx.Err(), err) // Otherwise the sizes are only for show.
		}
		s = next
	}
}

func (r *Run) assess(s *Status) (p Progress, waiting []client.TopicPartition, err error) {
	for _, tp := range s.Partitions() {
		inDirs := !slices.ContainsFunc(r.dirs[tp], func(replica admin.Replica) bool { return !s.InDir(replica, s.Dirs[replica]) })
		changesDir := slices.ContainsFunc(r.dirs[tp], func(replica admin.Replica) bool { return s.Futures[replica].Dir == s.Dirs[replica] })
		since, started := r.started[tp]
		done := s.Done(tp) && inDirs
		switch {
		case done:
			p.Done++
		case (s.Begun(tp) || changesDir) && (started || len(r.dirs[tp]) == 0):
			r.started[tp], p.Moving = time.Now(), append(p.Moving, tp)
		case !started:
			waiting = append(waiting, tp)
		case time.Since(since) < strayTimeout:
			p.Moving = append(p.Moving, tp)
		default:
			err = fmt.Errorf("%v is no longer on its way to %v: someone has cancelled or changed its move", tp, s.Replicas[tp])
		}
		r.countBytes(&p, s, tp, done)
	}
	p.Waiting = len(waiting)
	return p, waiting, err
}

func (r *Run) countBytes(p *Progress, s *Status, tp client.TopicPartition, done bool) {
	for _, id := range s.Replicas[tp] {
		replica, logs := admin.Replica{TopicPartition: tp, Broker: id}, s.Logs
		if slices.Contains(r.first.Origin(tp), id) {
			if dir, named := s.Dirs[replica]; !named || r.first.InDir(replica, dir) {
				continue
			}
			logs = s.Futures
		}
		if p.TotalBytes += s.Sizes[tp]; done {
			p.CopiedBytes += s.Sizes[tp]
		} else {
			p.CopiedBytes += logs[replica].Bytes
		}
	}
}

func (r *Run) start(ctx context.Context, s *Status, partitions []client.TopicPartition) (err error) {
	targets, dirs := map[client.TopicPartition][]int32{}, map[admin.Replica]string{}
	for _, tp := range partitions {
		targets[tp] = s.Replicas[tp]
		for _, replica := range r.dirs[tp] {
			dirs[replica] = s.Dirs[replica]
		}
	}
	for _, result := range s.Reassign(ctx, r.Admin, targets, dirs) {
		if result.Err != nil {
			err = errors.Join(err, fmt.Errorf("%v: %w", result.TopicPartition, result.Err))
		}
	}
	if err == nil {
		_, err = MoveLogs(ctx, r.Admin, dirs, r.MoveTimeout)
	}
	for _, tp := range partitions {
		r.started[tp] = time.Now()
	}
	return err
}

// Reassign starts the moves to targets, so that new replicas are created in their dirs.
func (s *Status) Reassign(ctx context.Context, a *admin.Admin, targets map[client.TopicPartition][]int32, dirs map[admin.Replica]string) []admin.PartitionResult {
	added := maps.Clone(dirs)
	maps.DeleteFunc(added, func(r admin.Replica, _ string) bool { return slices.Contains(s.Current[r.TopicPartition], r.Broker) })
	a.ChooseLogDirs(ctx, added)
	return a.Reassign(ctx, targets)
}

// MoveLogs returns the replicas that have begun to move, sorted, and the others' failures.
func MoveLogs(ctx context.Context, a *admin.Admin, dirs map[admin.Replica]string, timeout time.Duration) (begun []admin.Replica, err error) {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	failed := a.MoveLogs(ctx, dirs)
	for replica, dir := range dirs {
		if failed[replica] == nil {
			begun = append(begun, replica)
		} else {
			err = errors.Join(err, fmt.Errorf("moving replica %v to %s: %w", replica, dir, failed[replica]))
		}
	}
	slices.SortFunc(begun, admin.Replica.Compare)
	return begun, err
}

// ElectPreferred returns how many of the plan's partitions got a new leader.
func ElectPreferred(ctx context.Context, a *admin.Admin, plan Plan) (elected int, err error) {
	results, err := a.ElectLeaders(ctx, admin.PreferredElection, plan.Partitions()...)
	for _, result := range results {
		if result.Err == nil {
			elected++
		} else if !errors.Is(result.Err, kafka.ElectionNotNeeded) {
			err = errors.Join(err, fmt.Errorf("electing the leader of %v: %w", result.TopicPartition, result.Err))
		}
	}
	return elected, err
}
