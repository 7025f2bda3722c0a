package verifiable

import (
	"maps"
	"slices"

	"github.com/kgo-cli/kgo/cmd/internal/output"
	"github.com/kgo-cli/kgo/pkg/client"
	"github.com/kgo-cli/kgo/pkg/consume"
)

type resetStrategySet struct {
	header
	Strategy string `json:"offsetResetStrategy"`
}

type offsetList struct {
	partition
	Count   int     `json:"count"`
	Offsets []int64 `json:"offsets"`
}

type offsetsAcknowledged struct {
	header
	Count      int            `json:"count"`
	Partitions []offsetList   `json:"partitions"`
	Success    bool           `json:"success"`
	Error      string         `json:"error,omitempty"`
	TypeCounts map[string]int `json:"ackTypeCounts,omitempty"`
}

func (o *shareOptions) consumed(records []consume.Record) (list []event) {
	if o.verbose {
		list = recordEvents(records)
	}
	summaries := output.Map(byPartition(records), func(part []consume.Record) offsetList {
		offsets := output.Map(part, func(r consume.Record) int64 { return r.Offset })
		return offsetList{partitionOf(part[0].TopicPartition), len(part), offsets}
	})
	return append(list, &recordsConsumed[offsetList]{named("records_consumed"), len(records), summaries})
}

// onAcknowledged makes one event of the runs that have the same outcome.
func (o *shareOptions) onAcknowledged(runs []consume.Acknowledgement) {
	byError := map[string][]consume.Acknowledgement{}
	for _, run := range runs {
		text := output.ErrorText(run.Err)
		byError[text] = append(byError[text], run)
	}
	for _, text := range slices.Sorted(maps.Keys(byError)) {
		outcome := acknowledgedFrom(byError[text])
		outcome.Success = text == ""
		outcome.Error = text
		if outcome.Success {
			o.acknowledged += int64(outcome.Count)
		} else {
			o.handed -= int64(outcome.Count)
		}
		if !outcome.Success || len(o.pattern) == 0 {
			outcome.TypeCounts = nil
		}
		o.note(outcome)
	}
}

func acknowledgedFrom(runs []consume.Acknowledgement) *offsetsAcknowledged {
	outcome := &offsetsAcknowledged{header: named("offsets_acknowledged"), TypeCounts: map[string]int{}}
	offsets := map[client.TopicPartition][]int64{}
	for _, run := range runs {
		for offset := run.FirstOffset; offset <= run.LastOffset; offset++ {
			offsets[run.TopicPartition] = append(offsets[run.TopicPartition], offset)
		}
		count := int(run.LastOffset - run.FirstOffset + 1)
		outcome.Count += count
		outcome.TypeCounts[typeNames()[run.Type-consume.Accept]] += count
	}
	for _, tp := range slices.SortedFunc(maps.Keys(offsets), client.TopicPartition.Compare) {
		outcome.Partitions = append(outcome.Partitions, offsetList{partitionOf(tp), len(offsets[tp]), offsets[tp]})
	}
	return outcome
}
