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
	"github.com/kgo-cli/kgo/pkg/consume"
)

func (o *options) run(ctx context.Context) (output.Result, error) {
	config, err := o.config(ctx)
	if err != nil {
		return nil, err
	}
	progress := records.NewProgress(&o.env.Printer)
	p, err := o.pipeline(config.Group != "")
	if err != nil {
		return nil, err
	}

	closing, stop := grace.Extend(ctx)
	defer stop()
	r := &readers{options: o}
	failure := o.explain(o.display.Finish(r.read(ctx, config, p, progress)))
	if err := r.close(closing); err != nil {
		o.env.LogError(fmt.Errorf("the records printed last may be read again: %w", err))
		failure = cli.Failed
	}
	return o.sumUp(p.Counts(), failure), failure
}

// pipeline has all but its sources.
func (o *options) pipeline(commits bool) (*pipeline.Pipeline, error) {
	p := &pipeline.Pipeline{Limit: o.maxMessages}
	if o.maxMessages < 0 {
		p.Limit = pipeline.NoLimit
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

func (r *readers) read(ctx context.Context, config consume.Config, p *pipeline.Pipeline, bar *records.Progress) error {
	ctx, r.abort = context.WithCancelCause(ctx)
	defer r.abort(nil)
	if err := r.open(ctx, config, r.searches() || p.Decodes()); err != nil {
		return err
	}
	if r.searches() && r.hasEnd() {
		stop := bar.Show(ctx, p.Counts, r.left)
		defer stop()
	}
	p.Sources = r.sources()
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
