package reassign

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/segmentio/kafka-go"

	"github.com/kgo-cli/kgo/cmd/internal/cli"
	"github.com/kgo-cli/kgo/internal/ops/rollout"
	"github.com/kgo-cli/kgo/pkg/admin"
	"github.com/kgo-cli/kgo/pkg/client"
)

func (o *options) execute(ctx context.Context, s *rollout.Status) error {
	if err := o.checkPlan(s); err != nil {
		return err
	}
	if err := o.printRollback(s); err != nil {
		return fmt.Errorf("nothing was changed, because the rollback plan could not be written: %w", err)
	}
	if err := o.throttle(ctx, s); err != nil {
		return err
	}
	if o.wait {
		return o.seeThrough(ctx, s)
	}

	if err := failures("Error reassigning partition(s):", s.Reassign(ctx, o.Admin, s.Replicas, s.Dirs)); err != nil {
		return err
	}
	o.Say(fmt.Sprintf("Successfully started partition reassignment%s for %s", cli.Plural(len(s.Replicas)), cli.Join(s.Partitions(), ",")))
	return o.moveLogs(ctx, s.Dirs)
}

func (o *options) checkPlan(s *rollout.Status) error {
	for tp := range s.Moving {
		if resumes := o.wait && s.Begun(tp); !o.additional && !resumes {
			return fmt.Errorf("Cannot execute because there is an existing partition assignment, of %v. --additional adds to it or changes its throttle", tp) //nolint:staticcheck // Java's words
		}
	}
	for _, tp := range s.Partitions() {
		if s.Current[tp] == nil {
			return &client.Error{Code: kafka.UnknownTopicOrPartition, Message: "Unable to find partition: " + tp.String()}
		}
		for _, id := range s.Replicas[tp] {
			if !slices.Contains(s.Brokers, id) {
				return unknownBroker(id)
			}
		}
		if from, to := len(s.Origin(tp)), len(s.Replicas[tp]); o.keepFactor && from != to {
			return &client.Error{Code: kafka.InvalidReplicationFactor, Message: fmt.Sprintf("%v: The replication factor is changed from %d to %d", tp, from, to)}
		}
	}
	return nil
}

// printRollback prints, as JSON, only that plan: the exit code tells the rest.
func (o *options) printRollback(s *rollout.Status) error {
	rollback := newPlanDocument()
	for _, tp := range s.Partitions() {
		rollback.add(tp, s.Origin(tp), s.Disks)
	}
	if o.Output == cli.JSON {
		cli.PrintJSON(o.Env, rollback)
	}
	o.Say("Current partition replica assignment\n\n" + cli.CompactJSON(rollback) + "\n\nSave this to use as the --reassignment-json-file option during rollback")
	return o.Out.Flush()
}

func (o *options) throttle(ctx context.Context, s *rollout.Status) error {
	if o.throttles.Any() && !o.wait {
		o.Say("Warning: You must run --verify periodically, until the reassignment completes, to ensure the throttle is removed.")
	}
	if err := o.throttles.Set(ctx, o.Admin, s); err != nil {
		return fmt.Errorf("setting the throttles: %w", err)
	}
	if rate := o.throttles.InterBroker; rate >= 0 {
		o.Say(fmt.Sprintf("The inter-broker throttle limit was set to %d B/s", rate))
	}
	if rate := o.throttles.LogDir; rate >= 0 {
		o.Say(fmt.Sprintf("The replica-alter-dir throttle limit was set to %d B/s", rate))
	}
	return nil
}

func (o *options) moveLogs(ctx context.Context, dirs map[admin.Replica]string) error {
	begun, err := rollout.MoveLogs(ctx, o.Admin, dirs, cli.Millis(o.timeoutMillis))
	for _, replica := range begun {
		o.Say(fmt.Sprintf("Successfully started moving log directory to %s for replica %v with broker %d ", dirs[replica], replica.TopicPartition, replica.Broker))
	}
	return err
}

func failures(heading string, results []admin.PartitionResult) error {
	errs := []error{errors.New(heading)}
	for _, result := range results {
		if result.Err != nil {
			errs = append(errs, fmt.Errorf("%v: %w", result.TopicPartition, result.Err))
		}
	}
	if len(errs) == 1 {
		return nil
	}
	return errors.Join(errs...)
}

func (o *options) seeThrough(ctx context.Context, s *rollout.Status) error {
	var last rollout.Progress
	run := rollout.Run{Admin: o.Admin, BatchSize: o.batchSize, MoveTimeout: cli.Millis(o.timeoutMillis), OnProgress: func(p rollout.Progress) {
		last = p
		o.Progress(cli.Share(p.CopiedBytes, p.TotalBytes),
			fmt.Sprintf("%s of %s; %d moving, %d waiting", cli.Bytes(p.CopiedBytes), cli.Bytes(p.TotalBytes), len(p.Moving), p.Waiting))
	}}
	o.Flush()
	s, err := run.Complete(ctx, s)
	if o.EndProgress(); err != nil {
		o.Notice(fmt.Sprintf("Still moving: %s. Not yet begun: %d. Any throttles are still set.\nThe same command goes on from here, and --cancel stops the moves.",
			cmp.Or(cli.Join(last.Moving, ", "), "nothing"), last.Waiting))
		return err
	}
	o.Say(fmt.Sprintf("Reassignment of %d partition%s is completed, with %s copied.", last.Done, cli.Plural(last.Done), cli.Bytes(last.CopiedBytes)))

	switch {
	case !o.throttles.Any() || o.keepThrottles:
	case len(s.Moving) > 0:
		o.Notice("The throttles are kept, because other partitions are moving. --verify clears them afterwards.")
	default:
		if err = o.throttles.Clear(ctx, o.Admin, s); err == nil {
			o.Say("Cleared the throttles.")
		}
	}
	elected, electErr := rollout.ElectPreferred(ctx, o.Admin, s.Plan)
	o.Say(fmt.Sprintf("Elected %d preferred leader%s.", elected, cli.Plural(elected)))
	return errors.Join(err, electErr)
}
