// Package transfer has the flags and the output that copy, backup and restore share.
package transfer

import (
	"context"
	"fmt"
	"sync"

	"github.com/spf13/pflag"

	"github.com/kgo-cli/kgo/cmd/internal/cli"
	"github.com/kgo-cli/kgo/cmd/internal/connect"
	"github.com/kgo-cli/kgo/cmd/internal/output"
	"github.com/kgo-cli/kgo/cmd/internal/records"
	"github.com/kgo-cli/kgo/internal/java/topicpattern"
	"github.com/kgo-cli/kgo/internal/ops/backup"
	"github.com/kgo-cli/kgo/internal/ops/move"
	"github.com/kgo-cli/kgo/internal/pipeline"
	"github.com/kgo-cli/kgo/pkg/client"
)

// bufferBytes is what the consumer and the producer each hold, which keeps a whole run within 100 MB.
const bufferBytes = 16 << 20

// Reading is the flags that say which records are moved, and how fast.
type Reading struct {
	Env *cli.Env
	// Topic is the flag's text. Check sets Pattern, which is nil without the flag.
	Topic   string
	Pattern *topicpattern.Pattern
	Rate    move.Rate

	selection records.Selection
	decoding  records.Decoding
	stages    pipeline.Stages
	acceptGap bool

	mu       sync.Mutex
	failures pipeline.FilterFailures
}

// AddFlags defines --topic, the filters, the time range and the limits of the rate.
func (r *Reading) AddFlags(flags *pflag.FlagSet) {
	r.selection.Env = r.Env
	r.decoding.Env = r.Env
	flags.StringVar(&r.Topic, "topic", "", "`name` of a topic, several with commas, or a regex of whole names")
	r.selection.AddFlags(flags)
	r.decoding.AddFlags(flags)
	flags.Int64Var(&r.Rate.Records, "throughput", 0, "write at most this `number` of records a second")
	flags.Int64Var(&r.Rate.Bytes, "throttle", 0, "write at most this many `bytes` a second, as they are compressed")
	flags.BoolVar(&r.acceptGap, "accept-gap", false, "go on if retention has removed records before they were read")
}

// SelectionFlags returns the names of the flags that pick records out.
func SelectionFlags() []string { return append(records.FilterFlags(), "from-time", "until-time") }

// Check reads the flags.
func (r *Reading) Check(rules *cli.Rules) {
	r.selection.Check(rules)
	r.decoding.Check(rules)
	rules.Needs("decode", records.FilterFlags()...) // Records are written as they are, so only a filter sees the JSON.
	from, until := r.selection.From, r.selection.Until
	rules.Check(until.IsZero() || !from.After(until), "--from-time is later than --until-time")
	rules.Check(r.Rate.Records > 0 || !rules.Has("throughput"), "--throughput must be 1 or more")
	rules.Check(r.Rate.Bytes > 0 || !rules.Has("throttle"), "--throttle must be 1 or more")
	if rules.Has("topic") {
		var err error
		r.Pattern, err = topicpattern.Compile(r.Topic)
		rules.Refuse("--topic", err)
	}
}

// Attach sets the filters up. A cluster's properties may name the schema registry. The caller must call Close.
func (r *Reading) Attach(ctx context.Context, cluster *connect.Cluster) error {
	properties := func(ctx context.Context) (client.Properties, error) { return cluster.Properties(ctx, nil) }
	if err := r.decoding.Attach(ctx, &r.stages, properties); err != nil {
		return err
	}
	r.selection.Attach(&r.stages)
	return nil
}

// Close ends the connections to the schema registry.
func (r *Reading) Close() { r.decoding.Close() }

// Selection is what the flags select, after Attach.
func (r *Reading) Selection() move.Selection {
	s := move.Everything()
	if !r.selection.From.IsZero() {
		s.From = move.At(r.selection.From)
	}
	if !r.selection.Until.IsZero() {
		s.Until = move.At(r.selection.Until)
	}
	s.Stages = r.stages
	s.Filter = r.selection.FilterText()
	if r.stages.DecodeKey != nil {
		s.Filter += " --decode key"
	}
	if r.stages.DecodeValue != nil {
		s.Filter += " --decode value"
	}
	s.AcceptGap = r.acceptGap
	s.OnFilterFailures = func(failures pipeline.FilterFailures) {
		r.mu.Lock()
		defer r.mu.Unlock()
		r.failures.Add(failures)
	}
	return s
}

// ReportPassedOver says how many of the records read a filter could not judge.
func (r *Reading) ReportPassedOver(read int64) {
	r.Env.EndProgress()
	records.ReportPassedOver(&r.Env.Printer, pipeline.Counts{
		Read: max(read, r.failures.FilterFailed), FilterFailures: r.failures,
	})
}

// Open returns a cluster as a source of the selected topics.
func (r *Reading) Open(ctx context.Context, cluster *connect.Cluster) (*move.Cluster, error) {
	return r.open(ctx, cluster, nil)
}

func (r *Reading) open(ctx context.Context, from *connect.Cluster, defaults client.Properties) (*move.Cluster, error) {
	plain, err := from.Client(ctx)
	if err != nil {
		return nil, err
	}
	config, err := from.Consumer(ctx, defaults)
	config.BufferMemory = bufferBytes
	return &move.Cluster{Client: plain, Consumer: config, Topics: r.Pattern, Warn: r.Warn}, err
}

// OpenBackup returns the selected topics of a backup, and warns of what it lacks. The caller must close it.
func (r *Reading) OpenBackup(dir string) (*backup.Backup, error) {
	stored, err := backup.Open(dir)
	if err != nil {
		return nil, err
	}
	if r.Pattern != nil {
		if err := stored.Select(r.Pattern); err != nil {
			stored.Close()
			return nil, err
		}
	}
	for _, caveat := range stored.Caveats() {
		r.Warn(output.Harmless(caveat))
	}
	return stored, nil
}

// Warn logs what does not fail the command.
func (r *Reading) Warn(message string) {
	r.Env.EndProgress()
	r.Env.LogWarning(message)
}

// ShowProgress draws the bar of a run on a terminal.
func (r *Reading) ShowProgress(t move.Tally) {
	if r.Env.ShowProgress && !r.Env.DryRun {
		r.Env.Progress(output.Share(t.Passed, t.Passed+t.Remaining),
			fmt.Sprintf("%d records, %s", t.Written, output.Bytes(t.Bytes)))
	}
}

// ShowChecking draws the bar of a backup's check on a terminal.
func (r *Reading) ShowChecking(done, total int64) {
	if r.Env.ShowProgress {
		r.Env.Progress(output.Share(done, total), "checking "+output.Bytes(total))
	}
}
