package reassign

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/kgo-cli/kgo/cmd/internal/output"
	"github.com/kgo-cli/kgo/internal/ops/rollout"
	"github.com/kgo-cli/kgo/pkg/admin"
	"github.com/kgo-cli/kgo/pkg/client"
)

func (o *options) cancel(ctx context.Context, a *admin.Admin) (output.Result, error) {
	s, err := o.status(ctx, a, false)
	if err != nil {
		return nil, err
	}
	r := &report{States: []state{}}
	if err := o.cancelReassignments(ctx, a, s, r); err != nil {
		return nil, err
	}
	dirsErr := o.cancelLogMoves(ctx, a, s, r)
	throttlesErr := o.clearAllThrottles(ctx, a, s, r)
	return r, errors.Join(dirsErr, throttlesErr)
}

func (o *options) cancelReassignments(ctx context.Context, a *admin.Admin, s *rollout.Status, r *report) error {
	moving := slices.DeleteFunc(s.Partitions(), func(tp client.TopicPartition) bool { return !s.IsMoving(tp) })
	if len(moving) == 0 {
		o.env.SayAsJava("None of the specified partition reassignments are active.")
		return nil
	}
	noTargets := map[client.TopicPartition][]int32{}
	for _, tp := range moving {
		noTargets[tp] = nil
		r.States = append(r.States, state{Topic: tp.Topic, Partition: tp.Partition, State: o.env.Done("cancelled")})
	}
	if err := underHeading("Error cancelling partition reassignments for:", a.Reassign(ctx, noTargets)); err != nil {
		return err
	}
	o.env.SayAsJava(fmt.Sprintf("Successfully cancelled partition reassignment%s for: %s",
		output.Plural(len(moving)), output.Join(moving, ",")))
	return nil
}

// cancelLogMoves sends the replicas back to the directories that they are in.
func (o *options) cancelLogMoves(ctx context.Context, a *admin.Admin, s *rollout.Status, r *report) error {
	back := map[admin.Replica]string{}
	for _, replica := range s.ReplicasWithDirs() {
		// A replica that was being added has just been dropped.
		if s.Futures[replica].Dir != "" && slices.Contains(s.Origin(replica.TopicPartition), replica.Broker) {
			back[replica] = s.Logs[replica].Dir
			r.States = append(r.States, stateOf(replica, o.env.Done("cancelled")))
		}
	}
	if len(back) == 0 {
		r.java = append(r.java, "None of the specified partition moves are active.") // Java ends no line here.
		return nil
	}
	return o.moveLogs(ctx, a, back)
}
