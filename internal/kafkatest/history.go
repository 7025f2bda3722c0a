package kafkatest

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"sync"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/kgo-cli/kgo/pkg/produce"
)

// History tags the records of one producer, and logs every outcome. One goroutine sends.
type History struct {
	run string

	mu       sync.Mutex
	outcomes [][]produce.Result // by counter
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
	record.Tag = uint64(len(h.outcomes))
	record.Value = fmt.Appendf(nil, "%s/%d/%s", h.run, record.Tag, record.Value)
	h.outcomes = append(h.outcomes, nil)
	return record
}

// Log notes an outcome.
func (h *History) Log(result produce.Result) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.outcomes[result.Tag] = append(h.outcomes[result.Tag], result)
}

// Results returns the outcomes of one kind so far, in the order of their sends.
func (h *History) Results(outcome produce.Outcome) (results []produce.Result) {
	h.mu.Lock()
	defer h.mu.Unlock()
	for _, outcomes := range h.outcomes {
		if len(outcomes) > 0 && outcomes[0].Outcome == outcome {
			results = append(results, outcomes[0])
		}
	}
	return results
}

// Check holds the history against what the log has, and names the first breaches of the guarantees.
func (h *History) Check(log []*kgo.Record) error {
	h.mu.Lock()
	defer h.mu.Unlock()
	var breaches []error
	stored, newest := make([][]*kgo.Record, len(h.outcomes)), map[int32]int{}
	for _, record := range log {
		rest, ours := strings.CutPrefix(string(record.Value), h.run+"/")
		number, _, _ := strings.Cut(rest, "/")
		counter, err := strconv.Atoi(number)
		if !ours || err != nil {
			continue
		}
		if stored[counter] = append(stored[counter], record); counter < newest[record.Partition] {
			breaches = append(breaches, fmt.Errorf("reordered: record %d lies behind %d in partition %d", counter, newest[record.Partition], record.Partition))
		}
		newest[record.Partition] = max(newest[record.Partition], counter)
	}
	for counter, outcomes := range h.outcomes {
		if breach := checkRecord(outcomes, stored[counter]); breach != "" {
			breaches = append(breaches, fmt.Errorf("%s: record %d, with the outcomes %+v", breach, counter, outcomes))
		}
	}
	return errors.Join(breaches[:min(len(breaches), 5)]...)
}

func checkRecord(outcomes []produce.Result, copies []*kgo.Record) (breach string) {
	if len(outcomes) != 1 {
		return "not one outcome"
	}
	switch result := outcomes[0]; {
	case len(copies) > 1:
		return "duplicated"
	case (result.Outcome == produce.Acknowledged) != (result.Err == nil):
		return "outcome and error disagree"
	case result.Outcome == produce.NotWritten && len(copies) > 0:
		return "written although reported as not"
	case result.Outcome != produce.Acknowledged:
		return ""
	case len(copies) == 0:
		return "lost"
	case copies[0].Partition != result.Partition || result.Offset >= 0 && copies[0].Offset != result.Offset:
		return "not at the offset reported"
	default:
		return ""
	}
}
