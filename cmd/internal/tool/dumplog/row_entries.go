package dumplog

import (
	"fmt"

	"github.com/kgo-cli/kgo/cmd/internal/output"
	"github.com/kgo-cli/kgo/internal/logfile"
)

type offsetEntryRow logfile.IndexEntry

func (r offsetEntryRow) appendJava(line []byte) []byte {
	return appendNumber(appendNumber(line, "offset: ", r.Offset), " position: ", r.Position)
}

func (r offsetEntryRow) document(from origin) any {
	return struct {
		origin
		Offset   int64 `json:"offset"`
		Position int64 `json:"position"`
	}{from.as("offset_entry"), r.Offset, r.Position}
}

func (offsetEntryRow) titles() []string { return []string{"Offset", "Position"} }
func (r offsetEntryRow) cells() []string {
	return []string{output.Number(r.Offset), output.Number(r.Position)}
}

type timeEntryRow logfile.IndexEntry

func (r timeEntryRow) appendJava(line []byte) []byte {
	return appendNumber(appendNumber(line, "timestamp: ", r.Timestamp), " offset: ", r.Offset)
}

func (r timeEntryRow) document(from origin) any {
	return struct {
		origin
		Timestamp int64 `json:"timestamp_ms"`
		Offset    int64 `json:"offset"`
	}{from.as("time_entry"), r.Timestamp, r.Offset}
}

func (timeEntryRow) titles() []string { return []string{timeTitle, "Timestamp", "Offset"} }
func (r timeEntryRow) cells() []string {
	return []string{timeCell(r.Timestamp), output.Number(r.Timestamp), output.Number(r.Offset)}
}

type abortedTxnRow logfile.AbortedTxn

func (r abortedTxnRow) appendJava(line []byte) []byte {
	return fmt.Appendf(line, "version: 0 producerId: %d firstOffset: %d lastOffset: %d lastStableOffset: %d",
		r.ProducerID, r.FirstOffset, r.LastOffset, r.LastStableOffset)
}

func (r abortedTxnRow) document(from origin) any {
	return struct {
		origin
		ProducerID       int64 `json:"producer_id"`
		FirstOffset      int64 `json:"first_offset"`
		LastOffset       int64 `json:"last_offset"`
		LastStableOffset int64 `json:"last_stable_offset"`
	}{from.as("aborted_transaction"), r.ProducerID, r.FirstOffset, r.LastOffset, r.LastStableOffset}
}

func (abortedTxnRow) titles() []string {
	return []string{"Producer", "First offset", "Last offset", "Last stable offset"}
}

func (r abortedTxnRow) cells() []string {
	return output.Map([]int64{r.ProducerID, r.FirstOffset, r.LastOffset, r.LastStableOffset}, output.Number)
}

type producerRow logfile.ProducerState

func (r producerRow) hasBatch() bool       { return r.LastOffset >= 0 }
func (r producerRow) firstSequence() int32 { return logfile.ProducerState(r).FirstSequence() }

func (r producerRow) appendJava(line []byte) []byte {
	line = fmt.Appendf(line, "producerId: %d producerEpoch: %d coordinatorEpoch: %d",
		r.ProducerID, r.Epoch, r.CoordinatorEpoch)
	line = appendOptional(line, " currentTxnFirstOffset: ", r.CurrentTxnFirstOffset, r.CurrentTxnFirstOffset >= 0)
	line = appendNumber(line, " lastTimestamp: ", r.Timestamp)
	if !r.hasBatch() {
		return line
	}
	return fmt.Appendf(line, " firstSequence: %d lastSequence: %d lastOffset: %d offsetDelta: %d timestamp: %d",
		r.firstSequence(), r.LastSequence, r.LastOffset, r.OffsetDelta, r.Timestamp)
}

type producerDocument struct {
	origin
	ProducerID            int64  `json:"producer_id"`
	ProducerEpoch         int16  `json:"producer_epoch"`
	CoordinatorEpoch      *int32 `json:"coordinator_epoch"`
	CurrentTxnFirstOffset *int64 `json:"current_txn_first_offset"`
	LastTimestamp         *int64 `json:"last_timestamp_ms"`
	FirstSequence         *int32 `json:"first_sequence"`
	LastSequence          *int32 `json:"last_sequence"`
	LastOffset            *int64 `json:"last_offset"`
}

func (r producerRow) document(from origin) any {
	document := producerDocument{
		origin: from.as("producer"), ProducerID: r.ProducerID, ProducerEpoch: r.Epoch,
		CoordinatorEpoch: output.Known(r.CoordinatorEpoch), CurrentTxnFirstOffset: output.Known(r.CurrentTxnFirstOffset),
		LastTimestamp: output.Known(r.Timestamp),
	}
	if r.hasBatch() {
		document.FirstSequence = output.Known(r.firstSequence())
		document.LastSequence = &r.LastSequence
		document.LastOffset = &r.LastOffset
	}
	return document
}

func (producerRow) titles() []string {
	return []string{"Producer", "Epoch", "Last write (UTC)", "Last offset", "Last sequence", "Transaction open from"}
}

func (r producerRow) cells() []string {
	return []string{
		output.Number(r.ProducerID), output.Number(r.Epoch), timeCell(r.Timestamp), output.OrMissing(r.LastOffset),
		output.OrMissing(r.LastSequence), output.OrMissing(r.CurrentTxnFirstOffset),
	}
}
