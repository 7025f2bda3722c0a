package kafkatest

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"iter"
	"strconv"
	"strings"
	"sync"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/kgo-cli/kgo/pkg/produce"
)

// History tags the records of one producer, and logs every outcome. One goroutine sends.
type History struct {
	run string

	mu    sync.Mutex
	fates []fate // by counter
}

// fate is small, since a history may have millions.
type fate struct {
	err       error
	offset    int64
	partition int32
	outcome   produce.Outcome
	reports   uint8
}

// NewHistory starts a history whose records can be told from any other's.
func NewHistory() *History { return &History{run: rand.Text()[:8]} }

// Send sends record with its value after a tag.
func (h *History) Send(ctx context.Context, producer *produce.Producer, record produce.Record) {
	record = h.Next(record)
	if err := producer.Send(ctx, record, h.Log); err != nil {
		h.Log(produce.Result{Err: err, Tag: record.Tag})
	}
}

// Next tags record as the next one.
func (h *History) Next(record produce.Record) produce.Record {
	h.mu.Lock()
	defer h.mu.Unlock()
	record.Tag = uint64(len(h.fates))
	record.Value = fmt.Appendf(nil, "%s/%d/%s", h.run, record.Tag, record.Value)
	h.fates = append(h.fates, fate{})
	return record
}

// Log notes an outcome.
func (h *History) Log(result produce.Result) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.fates[result.Tag] = fate{
		err: result.Err, offset: result.Offset, partition: result.Partition, outcome: result.Outcome,
		reports: h.fates[result.Tag].reports + 1,
	}
}

// Results returns the outcomes of one kind so far, in the order of their sends, without times and sizes.
func (h *History) Results(outcome produce.Outcome) (results []produce.Result) {
	h.mu.Lock()
	defer h.mu.Unlock()
	for counter, f := range h.fates {
		if f.reports > 0 && f.outcome == outcome {
			results = append(results, produce.Result{
				Outcome: outcome, Err: f.err, Partition: f.partition, Offset: f.offset, Tag: uint64(counter),
			})
		}
	}
	return results
}

// Check holds the history against what the log has, and names the first breaches of the guarantees.
func (h *History) Check(log iter.Seq[*kgo.Record]) error {
	h.mu.Lock()
	defer h.mu.Unlock()
	var breaches []error
	note := func(breach string, counter int) {
		if breach != "" && len(breaches) < 5 {
			breaches = append(breaches,
				fmt.Errorf("%s: record %d, with the outcome %+v", breach, counter, h.fates[counter]))
		}
	}
	stored, newest := make([]bool, len(h.fates)), map[int32]int{}
	for record := range log {
		rest, ours := strings.CutPrefix(string(record.Value), h.run+"/")
		number, _, _ := strings.Cut(rest, "/")
		counter, err := strconv.Atoi(number)
		if !ours || err != nil {
			continue
		}
		switch f := h.fates[counter]; {
		case stored[counter]:
			note("duplicated", counter)
		case counter < newest[record.Partition]:
			note("reordered", counter)
		case f.outcome == produce.Acknowledged && !f.isAt(record):
			note("not at the offset reported", counter)
		}
		stored[counter] = true
		newest[record.Partition] = max(newest[record.Partition], counter)
	}
	for counter, f := range h.fates {
		note(f.breach(stored[counter]), counter)
	}
	return errors.Join(breaches...)
}

// isAt accepts any offset if the broker reported none.
func (f fate) isAt(record *kgo.Record) bool {
	return record.Partition == f.partition && (f.offset < 0 || record.Offset == f.offset)
}

func (f fate) breach(stored bool) string {
	switch {
	case f.reports != 1:
		return "not one outcome"
	case (f.outcome == produce.Acknowledged) != (f.err == nil):
		return "outcome and error disagree"
	case f.outcome == produce.NotWritten && stored:
		return "written although reported as not"
	case f.outcome == produce.Acknowledged && !stored:
		return "lost"
	default:
		return ""
	}
}
