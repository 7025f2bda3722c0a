package rollout

import (
	"context"
	"fmt"
	"slices"
	"time"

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
	r.first = s
	r.started = map[client.TopicPartition]time.Time{}
	r.dirs = map[client.TopicPartition][]admin.Replica{}
	for replica := range s.Dirs {
		r.dirs[replica.TopicPartition] = append(r.dirs[replica.TopicPartition], replica)
	}
	for polls := 1; ; polls++ {
		progress, waiting, err := r.assess(s)
		r.OnProgress(progress)
		if err != nil || progress.Done == len(s.Replicas) {
			return s, err
		}

		if batch := r.nextBatch(waiting, len(progress.Moving)); len(batch) > 0 {
			polls = 0
			progress.Moving = slices.Concat(progress.Moving, batch)
			progress.Waiting -= len(batch)
			r.OnProgress(progress)
			err = r.start(ctx, s, batch)
		} else if !backoff.Sleep(ctx, backoff.Delay(50*time.Millisecond, 2*time.Second, polls)) {
			err = ctx.Err()
		}
		if err != nil {
			return s, err
		}

		next, err := ReadStatus(ctx, r.Admin, s.Plan)
		if err != nil {
			return s, err
		}
		if err := next.ReadDisks(ctx, r.Admin); err != nil {
			return s, err
		}
		s = next
	}
}

func (r *Run) nextBatch(waiting []client.TopicPartition, moving int) []client.TopicPartition {
	if r.BatchSize == 0 {
		return waiting
	}
	room := max(r.BatchSize-moving, 0)
	return waiting[:min(len(waiting), room)]
}

func (r *Run) assess(s *Status) (p Progress, waiting []client.TopicPartition, err error) {
	elsewhere := func(replica admin.Replica) bool { return !s.InDir(replica, s.Dirs[replica]) }
	changingDir := func(replica admin.Replica) bool { return s.Futures[replica].Dir == s.Dirs[replica] }
	for _, tp := range s.Partitions() {
		done := s.Done(tp) && !slices.ContainsFunc(r.dirs[tp], elsewhere)
		underWay := s.Begun(tp) || slices.ContainsFunc(r.dirs[tp], changingDir)
		lastSeen, started := r.started[tp]
		switch {
		case done:
			p.Done++
		case underWay && (started || len(r.dirs[tp]) == 0): // An earlier run may not have asked for the directories.
			r.started[tp] = time.Now()
			p.Moving = append(p.Moving, tp)
		case !started:
			waiting = append(waiting, tp)
		case time.Since(lastSeen) < strayTimeout:
			p.Moving = append(p.Moving, tp)
		case s.Unsettled[tp]:
			err = fmt.Errorf("the brokers still disagree on the replicas of %v", tp)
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
		replica := admin.Replica{TopicPartition: tp, Broker: id}
		copied := s.Logs[replica].Bytes
		if slices.Contains(r.first.Origin(tp), id) {
			if dir, named := s.Dirs[replica]; !named || r.first.InDir(replica, dir) {
				continue
			}
			copied = s.Futures[replica].Bytes
		}
		if done {
			copied = s.Sizes[tp]
		}
		p.TotalBytes += s.Sizes[tp]
		p.CopiedBytes += copied
	}
}

func (r *Run) start(ctx context.Context, s *Status, partitions []client.TopicPartition) error {
	targets := map[client.TopicPartition][]int32{}
	dirs := map[admin.Replica]string{}
	for _, tp := range partitions {
		targets[tp] = s.Replicas[tp]
		for _, replica := range r.dirs[tp] {
			dirs[replica] = s.Dirs[replica]
		}
	}
	if err := JoinFailures(s.Reassign(ctx, r.Admin, targets, dirs)); err != nil {
		return err
	}
	if _, err := MoveLogs(ctx, r.Admin, dirs, r.MoveTimeout); err != nil {
		return err
	}
	for _, tp := range partitions {
		r.started[tp] = time.Now()
	}
	return nil
}
