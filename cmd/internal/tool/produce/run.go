package produce

import (
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/kgo-cli/kgo/cmd/internal/cli"
	"github.com/kgo-cli/kgo/cmd/internal/output"
	"github.com/kgo-cli/kgo/internal/pipeline"
	"github.com/kgo-cli/kgo/internal/pipeline/format"
	"github.com/kgo-cli/kgo/pkg/client"
)

func (o *options) run(ctx context.Context) (output.Result, error) {
	parse, err := o.parser()
	if err != nil {
		return nil, err
	}
	config, err := o.cluster.Producer(ctx, client.Properties{"client.id": "console-producer"})
	if err != nil {
		return nil, err
	}
	longest := config.MaxRequestSize
	if o.readsJSON() {
		longest *= len(`\u0000`)
	}
	loader := &pipeline.Loader{
		Lines: pipeline.NewLines(o.env.Stdin, longest), Template: o.template, Parse: parse,
		Sync: o.sync, Report: o.report,
	}
	if o.env.Interactive && o.env.Format == output.FormatJava {
		loader.Prompt = o.prompt
	}
	defer o.encoding.Close()
	if err := o.attachEncoders(ctx, loader); err != nil {
		return nil, err
	}
	loader.Producer, err = o.producer(ctx, config)
	if err != nil {
		return nil, err
	}

	// This comes last, since an empty file from a run that never began would say that nothing is left to send.
	failed, err := o.openFailedTo()
	if err != nil {
		_ = loader.Producer.Close(ctx) // It holds no record.
		return nil, err
	}
	if failed != nil {
		loader.FailedTo = failed
	}
	err = o.load(ctx, loader, failed)
	return o.result(loader.LineCounts), err
}

// openFailedTo returns nil without --failed-to.
func (o *options) openFailedTo() (*os.File, error) {
	if o.failedTo == "" {
		return nil, nil
	}
	file, err := os.OpenFile(o.failedTo, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o666)
	input, isFile := o.env.Stdin.(*os.File)
	if err != nil || !isFile {
		return file, err
	}
	from, _ := input.Stat()
	to, _ := file.Stat()
	if os.SameFile(from, to) && to.Mode().IsRegular() {
		_ = file.Close()
		return nil, cli.Misuse("--failed-to is the input itself; name another file")
	}
	return file, nil
}

func (o *options) load(ctx context.Context, loader *pipeline.Loader, failed *os.File) error {
	stopped := loader.Run(ctx)
	if errors.Is(stopped, context.Canceled) && o.env.Interactive {
		stopped = nil // That is how a person ends the input.
	}
	if stopped != nil {
		o.env.LogError(stopped) // It must not wait for the rest of the input, which may be long in coming.
	}
	if failed != nil {
		err := loader.Finish(ctx, stopped != nil && !o.env.Interactive)
		if err := errors.Join(err, failed.Close()); err != nil {
			return fmt.Errorf("%s lacks some of the lines that were not sent: %w", o.failedTo, err)
		}
	}
	if stopped != nil || loader.Failed+loader.Unknown > 0 {
		return errors.Join(cli.Failed, stopped) // The skeleton logs it no more, but may suggest another name.
	}
	return nil
}

func (o *options) prompt() {
	o.env.Print(">")
	o.env.Flush()
}

func (o *options) report(failure *pipeline.LineError) {
	missing, isMissing := errors.AsType[format.MissingError](failure)
	switch {
	case isMissing:
		//nolint:staticcheck // Java's words
		o.env.LogError(fmt.Errorf("No %s found on line number %d", string(missing), failure.Number))
	case o.env.DryRun:
		o.env.LogError(fmt.Errorf("line %d would not be written: %w", failure.Number, failure.Err))
	default:
		o.env.LogError(failure)
	}
}

func (o *options) result(counts pipeline.LineCounts) output.Result {
	if o.env.DryRun {
		return rehearsed{Valid: counts.Acknowledged, Failed: counts.Failed}
	}
	return sent(counts)
}

// sent is what has become of the lines.
type sent struct {
	Acknowledged int64 `json:"acknowledged_records"`
	Failed       int64 `json:"failed_records"`
	Unknown      int64 `json:"unknown_records"`
}

// Java's console producer prints nothing.
func (sent) Java(*output.Printer) {}

func (s sent) Table(p *output.Printer) {
	table := output.NewTable("Acknowledged", "Failed", "Unknown")
	table.Add(output.Number(s.Acknowledged), output.Number(s.Failed), output.Number(s.Unknown))
	p.Table(table)
}

// rehearsed is what would become of the lines.
type rehearsed struct {
	Valid  int64 `json:"valid_records"`
	Failed int64 `json:"failed_records"`
}

func (r rehearsed) Java(p *output.Printer) { r.Table(p) }

func (r rehearsed) Table(p *output.Printer) {
	table := output.NewTable("Would be sent", "Would fail")
	table.Add(output.Number(r.Valid), output.Number(r.Failed))
	p.Table(table)
}
