package reassign

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/kgo-cli/kgo/cmd/internal/cli"
	"github.com/kgo-cli/kgo/cmd/internal/output"
	"github.com/kgo-cli/kgo/internal/ops/rollout"
	"github.com/kgo-cli/kgo/pkg/admin"
)

// execute shows what it does as it goes, since the way back must be out before anything changes.
func (o *options) execute(ctx context.Context, a *admin.Admin) (output.Result, error) {
	s, err := o.status(ctx, a, true)
	if err != nil {
		return nil, err
	}
	if err := s.Check(rollout.Allow{Additional: o.additional, Resuming: o.wait, NewFactor: !o.keepFactor}); err != nil {
		return nil, err
	}
	o.warnOfRacks(s.RackLosses())
	if a.IsDryRun() {
		return o.tryPlan(ctx, a, s)
	}

	o.env.Show(rollback{s.Rollback()})
	if err := o.env.Out.Flush(); err != nil {
		return nil, fmt.Errorf("nothing was changed, because the rollback plan could not be written: %w", err)
	}
	if err := o.throttle(ctx, a, s); err != nil {
		return nil, err
	}
	if o.wait {
		return nil, o.complete(ctx, a, s)
	}
	if err := underHeading(reassignFailed, s.Reassign(ctx, a, s.Replicas, s.Dirs)); err != nil {
		return nil, err
	}
	o.env.Say(fmt.Sprintf("Successfully started partition reassignment%s for %s",
		output.Plural(len(s.Replicas)), output.Join(s.Partitions(), ",")))
	return nil, o.moveLogs(ctx, a, s.Dirs)
}

const reassignFailed = "Error reassigning partition(s):"

// rollback is the whole JSON document of --execute. The exit code tells the rest.
type rollback struct{ rollout.File }

func (r rollback) Java(p *output.Printer) {
	p.Println("Current partition replica assignment\n\n" + output.CompactJSON(r.File))
	p.Println("\nSave this to use as the --reassignment-json-file option during rollback")
}

func (r rollback) Table(p *output.Printer) { r.Java(p) }

func (o *options) throttle(ctx context.Context, a *admin.Admin, s *rollout.Status) error {
	if o.throttles.Any() && !o.wait {
		o.env.Say("Warning: You must run --verify periodically, until the reassignment completes, " +
			"to ensure the throttle is removed.")
	}
	if err := o.setThrottles(ctx, a, s); err != nil {
		return err
	}
	if rate := o.throttles.InterBroker; rate >= 0 {
		o.env.Say(fmt.Sprintf("The inter-broker throttle limit was set to %d B/s", rate))
	}
	if rate := o.throttles.LogDir; rate >= 0 {
		o.env.Say(fmt.Sprintf("The replica-alter-dir throttle limit was set to %d B/s", rate))
	}
	return nil
}

func (o *options) setThrottles(ctx context.Context, a *admin.Admin, s *rollout.Status) error {
	whole, err := o.throttles.Set(ctx, a, s)
	if err != nil {
		return fmt.Errorf("setting the throttles: %w", err)
	}
	if len(whole) > 0 {
		o.env.LogWarning("too many replicas of " + strings.Join(whole, ", ") + " move to be listed, so the throttle " +
			"covers all of them, and their usual traffic counts against it")
	}
	return nil
}

func (o *options) moveLogs(ctx context.Context, a *admin.Admin, dirs map[admin.Replica]string) error {
	begun, err := rollout.MoveLogs(ctx, a, dirs, cli.Millis(o.timeoutMillis))
	if a.IsDryRun() {
		return err
	}
	for _, replica := range begun {
		o.env.Say(fmt.Sprintf("Successfully started moving log directory to %s for replica %v with broker %d ",
			dirs[replica], replica.TopicPartition, replica.Broker))
	}
	return err
}

// underHeading joins the partitions' failures into one, as Java reports them.
func underHeading(heading string, results []admin.PartitionResult) error {
	if err := rollout.JoinFailures(results); err != nil {
		return errors.Join(errors.New(heading), err)
	}
	return nil
}

// complete is --wait.
func (o *options) complete(ctx context.Context, a *admin.Admin, s *rollout.Status) error {
	var last rollout.Progress
	run := rollout.Run{Admin: a, BatchSize: o.batchSize, MoveTimeout: cli.Millis(o.timeoutMillis)}
	run.OnProgress = func(p rollout.Progress) {
		last = p
		o.env.Progress(output.Share(p.CopiedBytes, p.TotalBytes), fmt.Sprintf("%s of %s; %d moving, %d waiting",
			output.Bytes(p.CopiedBytes), output.Bytes(p.TotalBytes), len(p.Moving), p.Waiting))
	}
	s, err := run.Complete(ctx, s)
	o.env.EndProgress()
	if err != nil {
		o.env.Notice(fmt.Sprintf("Still moving: %s. Not yet begun: %d. Any throttles are still set.",
			cmp.Or(output.Join(last.Moving, ", "), "nothing"), last.Waiting))
		o.env.Notice("The same command goes on from here, and --cancel stops the moves.")
		return err
	}
	o.env.Say(fmt.Sprintf("Reassignment of %d partition%s is completed, with %s copied.",
		last.Done, output.Plural(last.Done), output.Bytes(last.CopiedBytes)))

	clearErr := o.clearOwnThrottles(ctx, a, s)
	elected, electErr := rollout.ElectPreferred(ctx, a, s.Plan)
	o.env.Say(fmt.Sprintf("Elected %d preferred leader%s.", elected, output.Plural(elected)))
	return errors.Join(clearErr, electErr)
}

func (o *options) clearOwnThrottles(ctx context.Context, a *admin.Admin, s *rollout.Status) error {
	if !o.throttles.Any() || o.keepThrottles {
		return nil
	}
	if len(s.Moving) > 0 {
		o.env.Notice("The throttles are kept, because other partitions are moving. --verify clears them afterwards.")
		return nil
	}
	if err := o.throttles.Clear(ctx, a, s); err != nil {
		return err
	}
	o.env.Say("Cleared the throttles.")
	return nil
}
