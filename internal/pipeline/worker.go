package pipeline

import (
	"context"

	"github.com/kgo-cli/kgo/pkg/consume"
)

// worker takes records through the stages, one step at a time. Its buffers serve one step after another.
type worker struct {
	Matcher
	textLimit int

	// What the latest step has made of the first records that it was given.
	Batch
	// limit is how many were allowed to pass.
	limit int
	// taken is how many have passed or been filtered out.
	taken int
	// bad is why the record after those could not be decoded or formatted, if that ended the step.
	bad error

	matches []consume.Record
}

// step ends at a bad record, once limit records have passed, or once there is enough text.
func (w *worker) step(ctx context.Context, records []consume.Record, limit int) {
	w.Text = w.Text[:0]
	w.limit = limit
	w.taken = 0
	w.bad = nil
	w.FilterFailures = FilterFailures{}
	if !w.stages.Filters() && !w.stages.Decodes() {
		w.formatAll(records[:min(len(records), limit)])
		return
	}
	w.matches = w.matches[:0]
	for w.taken < len(records) && len(w.matches) < limit && len(w.Text) < w.textLimit {
		w.bad = w.take(ctx, &records[w.taken])
		if w.bad != nil {
			break
		}
		w.taken++
	}
	w.Records = w.matches
}

func (w *worker) take(ctx context.Context, record *consume.Record) error {
	match, err := w.Match(ctx, record)
	if match == nil {
		return err
	}
	if w.stages.Format != nil {
		text, err := w.stages.Format(w.Text, match)
		if err != nil {
			return located(record, err)
		}
		w.Text = text
	}
	w.matches = append(w.matches, *record)
	return nil
}

// formatAll is the step of a pipeline in which every record passes as it is.
func (w *worker) formatAll(records []consume.Record) {
	format := w.stages.Format
	text := w.Text
	taken := len(records)
	for i := 0; format != nil && i < taken; i++ {
		longer, err := format(text, &records[i])
		if err != nil {
			w.bad = located(&records[i], err)
			taken = i
			break
		}
		text = longer
		if len(text) >= w.textLimit {
			taken = i + 1
		}
	}
	w.Batch = Batch{Records: records[:taken], Text: text}
	w.taken = taken
}
