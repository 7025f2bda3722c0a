package consume

import (
	"context"
	"errors"
	"fmt"

	"github.com/segmentio/kafka-go"

	"github.com/kgo-cli/kgo/cmd/internal/cli"
	"github.com/kgo-cli/kgo/cmd/internal/output"
	"github.com/kgo-cli/kgo/cmd/internal/records"
	"github.com/kgo-cli/kgo/internal/pipeline"
	"github.com/kgo-cli/kgo/internal/request/grace"
	"github.com/kgo-cli/kgo/pkg/client"
)

// origin is where records come from: a cluster's [readers], or a backup's [folder].
type origin interface {
	// open also returns a function that says how many offsets are left to read. Busy is true if each record takes
	// work that is worth spreading over the cores.
	open(ctx context.Context, busy bool) (sources []pipeline.Source, left func() int64, err error)
	// close follows open, even one that failed. Its error is that of a group's last commit.
	close(context.Context) error
}

func (o *options) run(ctx context.Context) (output.Result, error) {
	from, commits, err := o.origin(ctx)
	if err != nil {
		return nil, err
	}
	progress := records.NewProgress(&o.env.Printer)
	defer o.decoding.Close()
	p, err := o.pipeline(ctx, commits)
	if err != nil {
		return nil, err
	}

	closing, stop := grace.Extend(ctx)
	defer stop()
	ended := o.read(ctx, from, p, progress)
	ended = o.display.Finish(ended)
	failure := o.explain(ended)
	if err := from.close(closing); err != nil {
		o.env.LogError(fmt.Errorf("the records printed last may be read again: %w", err))
		failure = cli.Failed
	}
	return o.sumUp(p.Counts(), failure), failure
}

func (o *options) origin(ctx context.Context) (from origin, commits bool, err error) {
	if o.dir != "" {
		return &folder{options: o}, false, nil
	}
	config, err := o.config(ctx)
	return &readers{options: o, config: config}, config.Group != "", err
}

// pipeline has all but its sources.
func (o *options) pipeline(ctx context.Context, commits bool) (*pipeline.Pipeline, error) {
	p := &pipeline.Pipeline{Limit: o.maxMessages}
	if o.maxMessages < 0 {
		p.Limit = pipeline.NoLimit
	}
	if err := o.decoding.AttachFor(ctx, &o.display, &p.Stages, o.properties); err != nil {
		return nil, err
	}
	o.selection.Attach(&p.Stages)
	if err := o.display.Attach(p, commits); err != nil {
		return nil, err
	}
	if o.count {
		p.Format = nil
		p.Sink = nil
	}
	return p, nil
}

// properties are the cluster's, which may name a registry. A backup is read without naming a cluster too.
func (o *options) properties(ctx context.Context) (client.Properties, error) {
	properties, err := o.cluster.Properties(ctx, nil)
	if err != nil && o.dir != "" {
		return cli.ReadSettings(o.configFile, "", nil)
	}
	return properties, err
}

func (o *options) read(ctx context.Context, from origin, p *pipeline.Pipeline, progress *records.Progress) error {
	ctx, o.abort = context.WithCancelCause(ctx)
	defer o.abort(nil)
	sources, left, err := from.open(ctx, o.searches() || p.Decodes())
	if err != nil {
		return err
	}
	if o.searches() && o.hasEnd() {
		stop := progress.Show(ctx, p.Counts, left)
		defer stop()
	}
	p.Sources = sources
	return p.Run(ctx)
}

// explain says why the reading ended, where Java does, and returns the command's outcome.
func (o *options) explain(ended error) error {
	switch {
	case ended == nil, errors.Is(ended, context.Canceled) && !o.hasEnd() && o.maxMessages < 0:
		return nil
	case cli.OutputClosed(ended):
		o.env.Notice("Unable to write to standard out, closing consumer.")
		return nil
	case errors.Is(ended, pipeline.ErrIdle):
		timeout := &client.Error{Code: kafka.RequestTimedOut, Message: fmt.Sprintf("stopping after %d ms", o.timeoutMillis)}
		o.env.LogError(fmt.Errorf("%w (%w)", timeout, ended))
		if o.hasEnd() {
			return cli.Failed
		}
		return nil
	default:
		o.env.LogError(ended)
		return errors.Join(cli.Failed, ended) // The skeleton logs it no more, but may suggest another name.
	}
}

// sumUp returns the result of --count, which a run that failed does not have.
func (o *options) sumUp(counts pipeline.Counts, failure error) (result output.Result) {
	records.ReportPassedOver(&o.env.Printer, counts)
	if !o.count {
		o.env.Notice(fmt.Sprintf("Processed a total of %d messages", counts.Processed))
	} else if failure == nil {
		result = tally{counts.Passed, counts.Read, counts.Skipped, counts.FilterFailed}
	}
	if o.systestEvents {
		o.env.Println("shutdown_complete")
	}
	return result
}

// tally is the result of --count.
type tally struct {
	Matched      int64 `json:"matched_records"`
	Read         int64 `json:"read_records"`
	Skipped      int64 `json:"skipped_records"`
	FilterFailed int64 `json:"filter_failed_records"`
}

func (t tally) Java(p *output.Printer) { p.Println(output.Number(t.Matched)) }

func (t tally) Table(p *output.Printer) {
	table := output.NewTable("Matched", "Read", "Skipped", "Filter failed")
	table.Add(output.Map([]int64{t.Matched, t.Read, t.Skipped, t.FilterFailed}, output.Number)...)
	p.Table(table)
}
