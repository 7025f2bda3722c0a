// Package backup is kgo backup.
package backup

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/kgo-cli/kgo/cmd/internal/cli"
	"github.com/kgo-cli/kgo/cmd/internal/connect"
	"github.com/kgo-cli/kgo/cmd/internal/output"
	"github.com/kgo-cli/kgo/cmd/internal/transfer"
	"github.com/kgo-cli/kgo/internal/ops/backup"
	"github.com/kgo-cli/kgo/internal/ops/move"
)

type options struct {
	transfer.Reading
	cluster  connect.Cluster
	dir      string
	verifies bool
}

// New returns the command.
func New(env *cli.Env) *cobra.Command {
	o := &options{cluster: connect.Cluster{Env: env}}
	o.Env = env
	return cli.Command{
		Use:   "backup --topic NAME|REGEX --dir FOLDER",
		Short: "Save topics, their settings and their groups' offsets in a folder",
		Long: `Save topics, their settings and the offsets of the groups that read them in a folder.

Each run adds what is new. A crash or a full disk leaves the last good state. kgo restore writes a backup to a cluster,
and kgo consume --dir searches one.`,
		Example: `  kgo backup --topic 'orders.*' --dir ./orders-backup
  kgo backup --dir ./orders-backup --verify`,
		Flags: func(flags *pflag.FlagSet) {
			flags.StringVar(&o.dir, "dir", "", "`folder` of the backup, which is created if need be")
			flags.BoolVar(&o.verifies, "verify", false, "read and check the whole backup, without a cluster")
			o.AddFlags(flags)
			o.cluster.AddFlags(flags)
			o.cluster.AddPropertyFlag(flags)
		},
		Rules:           o.check,
		Cluster:         &o.cluster,
		FailureDocument: true,
		Action:          cli.Action{ReadOnly: true, DryRun: cli.Validate, Run: o.run},
	}.Build(env)
}

func (o *options) check(rules *cli.Rules) {
	rules.Required("dir")
	if !rules.Has("verify") {
		rules.Required("topic")
	}
	rules.Excludes("verify", append(transfer.SelectionFlags(), "throughput", "throttle", "accept-gap", "dry-run")...)
	o.Check(rules)
}

func (o *options) run(ctx context.Context) (output.Result, error) {
	if o.verifies {
		return o.verify(ctx)
	}
	defer o.Close()
	if err := o.Attach(ctx, &o.cluster); err != nil {
		return nil, err
	}
	source, err := o.Open(ctx, &o.cluster)
	if err != nil {
		return nil, err
	}
	run := backup.Run{
		Dir: o.dir, Source: source, Selection: o.Selection(), Rate: o.Rate, DryRun: o.Env.DryRun, Notice: o.Warn,
		OnProgress: func(summary backup.Summary) { o.ShowProgress(summary.Total) },
	}
	summary, err := run.Do(ctx)
	if summary == nil {
		return nil, transfer.Each(err)
	}
	o.ReportPassedOver(summary.Total.Read)
	if ctx.Err() != nil && errors.Is(err, ctx.Err()) {
		err = fmt.Errorf("interrupted; the same command goes on from here: %w", ctx.Err())
	}
	return saved{Status: output.StatusOf(err, o.Env.Done("saved")), Summary: *summary}, err
}

func (o *options) verify(ctx context.Context) (output.Result, error) {
	stored, err := o.OpenBackup(o.dir)
	if err != nil {
		return nil, err
	}
	defer stored.Close()
	contents, err := stored.Verify(ctx, o.ShowChecking)
	if err != nil {
		return nil, err
	}
	return verified{Status: output.StatusOf(nil, "intact"), Contents: contents}, nil
}

type saved struct {
	output.Status
	backup.Summary
}

func (s saved) Java(p *output.Printer)  { s.print(p, p.Columns) }
func (s saved) Table(p *output.Printer) { s.print(p, p.Table) }

func (s saved) print(p *output.Printer, draw func(*output.Table)) {
	split := func(t backup.TopicSummary) ([]string, move.Tally) { return []string{t.Topic}, t.Tally }
	draw(transfer.TallyTable(s.Topics, split, "TOPIC"))
	printGroups(p, s.Groups)
}

func printGroups(p *output.Printer, groups []string) {
	if len(groups) > 0 {
		p.Println("Groups: " + strings.Join(output.Map(groups, output.Harmless), ", "))
	}
}

type verified struct {
	output.Status
	backup.Contents
}

// Misses implements cli.Checked.
func (v verified) Misses() []string {
	if v.Finished {
		return nil
	}
	return []string{"what the backup has is intact, but its last run has not finished"}
}

func (v verified) Java(p *output.Printer)  { v.print(p, p.Columns) }
func (v verified) Table(p *output.Printer) { v.print(p, p.Table) }

func (v verified) print(p *output.Printer, draw func(*output.Table)) {
	table := output.NewTable("TOPIC", "PARTITIONS", "RECORDS", "BYTES")
	for _, t := range v.Topics {
		table.Add(t.Topic, output.Number(t.Partitions), output.Number(t.Records), output.Number(t.Bytes))
	}
	draw(table)
	printGroups(p, v.Groups)
	p.Printf("The backup of cluster %s from %s is intact.\n", output.Harmless(v.Cluster), v.Updated.Format(time.RFC3339))
}
