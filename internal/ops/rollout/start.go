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
	"github.com/kgo-cli/kgo/pkg/admin"
	"github.com/kgo-cli/kgo/pkg/client"
)

// Allow says what a plan may do.
type Allow struct {
	// Additional allows any other moves to be under way, and Resuming those of the plan itself.
	Additional, Resuming bool
	NewFactor            bool
}

// Check returns the first reason not to start the plan.
func (s *Status) Check(allow Allow) error {
	for _, tp := range slices.SortedFunc(maps.Keys(s.Moving), client.TopicPartition.Compare) {
		if resumes := allow.Resuming && s.Begun(tp); !allow.Additional && !resumes {
			//nolint:staticcheck // Java's words
			return fmt.Errorf("Cannot execute because there is an existing partition assignment, of %v. "+
				"--additional adds to it or changes its throttle", tp)
		}
	}
	for _, tp := range s.Partitions() {
		if s.Current[tp] == nil {
			return &client.Error{Code: kafka.UnknownTopicOrPartition, Message: "Unable to find partition: " + tp.String()}
		}
		if s.Unsettled[tp] {
			return fmt.Errorf("the brokers disagree on the replicas of %v, so the rollback plan could be wrong", tp)
		}
		if unknown := snapshot.Without(s.Replicas[tp], s.Brokers); len(unknown) > 0 {
			return UnknownBroker(unknown[0])
		}
		if factor := len(s.Origin(tp)); factor != len(s.Replicas[tp]) && !allow.NewFactor {
			message := fmt.Sprintf("%v: The replication factor is changed from %d to %d", tp, factor, len(s.Replicas[tp]))
			return &client.Error{Code: kafka.InvalidReplicationFactor, Message: message}
		}
	}
	return nil
}

// UnknownBroker is the error of a plan that has one.
func UnknownBroker(id int32) error {
	return fmt.Errorf("Unknown broker id %d: it is not among the live brokers", id) //nolint:staticcheck // Java's words
}

// Reassign starts the moves to targets, so that new replicas are created in their dirs.
func (s *Status) Reassign(
	ctx context.Context, a *admin.Admin, targets map[client.TopicPartition][]int32, dirs map[admin.Replica]string,
) []admin.PartitionResult {
	added := maps.Clone(dirs)
	maps.DeleteFunc(added, func(r admin.Replica, _ string) bool {
		return slices.Contains(s.Current[r.TopicPartition], r.Broker)
	})
	a.ChooseLogDirs(ctx, added)
	return a.Reassign(ctx, targets)
}

// JoinFailures is nil if no partition failed.
func JoinFailures(results []admin.PartitionResult) error {
	var errs []error
	for _, result := range results {
		if result.Err != nil {
			errs = append(errs, fmt.Errorf("%v: %w", result.TopicPartition, result.Err))
		}
	}
	return errors.Join(errs...)
}

// MoveLogs returns the replicas that have begun to move, sorted, and the others' failures.
func MoveLogs(
	ctx context.Context, a *admin.Admin, dirs map[admin.Replica]string, timeout time.Duration,
) (begun []admin.Replica, err error) {
	if len(dirs) == 0 {
		return nil, nil
	}
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	failed := a.MoveLogs(ctx, dirs)
	var errs []error
	for _, replica := range slices.SortedFunc(maps.Keys(dirs), admin.Replica.Compare) {
		if failed[replica] == nil {
			begun = append(begun, replica)
		} else {
			errs = append(errs, fmt.Errorf("moving replica %v to %s: %w", replica, dirs[replica], failed[replica]))
		}
	}
	return begun, errors.Join(errs...)
}

// ElectPreferred returns how many of the plan's partitions got a new leader.
func ElectPreferred(ctx context.Context, a *admin.Admin, plan Plan) (elected int, err error) {
	results, err := a.ElectLeadersOf(ctx, admin.PreferredElection, plan.Partitions())
	errs := []error{err}
	for _, result := range results {
		if result.Err == nil {
			elected++
		} else if !errors.Is(result.Err, kafka.ElectionNotNeeded) {
			errs = append(errs, fmt.Errorf("electing the leader of %v: %w", result.TopicPartition, result.Err))
		}
	}
	return elected, errors.Join(errs...)
}
