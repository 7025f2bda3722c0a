package dumplog

import (
	"time"

	"github.com/kgo-cli/kgo/cmd/internal/output"
	"github.com/kgo-cli/kgo/internal/logfile"
)

type batchRow logfile.Batch

func (r *batchRow) appendJava(line []byte) []byte {
	b := (*logfile.Batch)(r)
	if b.IsLegacy() {
		line = appendNumber(line, "offset: ", b.LastOffset)
	} else {
		line = appendNumber(line, "baseOffset: ", b.BaseOffset)
		line = appendNumber(line, " lastOffset: ", b.LastOffset)
		line = appendNumber(line, " count: ", b.Count)
		line = appendNumber(line, " baseSequence: ", b.BaseSequence)
		line = appendNumber(line, " lastSequence: ", b.Sequence(b.LastOffset))
		line = appendNumber(line, " producerId: ", b.ProducerID)
		line = appendNumber(line, " producerEpoch: ", b.ProducerEpoch)
		line = appendNumber(line, " partitionLeaderEpoch: ", b.LeaderEpoch)
		line = appendBool(line, " isTransactional: ", b.Transactional)
		line = appendBool(line, " isControl: ", b.Control)
		line = appendOptional(line, " deleteHorizonMs: ", b.DeleteHorizon, b.HasDeleteHorizon)
	}
	line = appendNumber(line, " position: ", b.Position)
	line = appendTimestamp(line, b, b.MaxTimestamp)
	line = appendNumber(line, " size: ", b.Size)
	line = appendNumber(line, " magic: ", b.Magic)
	line = append(line, " compresscodec: "...)
	line = append(line, b.CodecName()...)
	line = appendNumber(line, " crc: ", b.CRC)
	return appendBool(line, " isvalid: ", b.Valid)
}

func appendTimestamp(line []byte, b *logfile.Batch, millis int64) []byte {
	line = append(line, ' ')
	line = append(line, b.TimestampType()...)
	return appendNumber(line, ": ", millis)
}

type batchDocument struct {
	origin
	Position      int64  `json:"position"`
	Size          int64  `json:"size"`
	LastOffset    int64  `json:"last_offset"`
	MaxTimestamp  *int64 `json:"max_timestamp_ms"`
	TimestampType string `json:"timestamp_type"`
	Magic         int8   `json:"magic"`
	Compression   string `json:"compression"`
	CRC           uint32 `json:"crc"`
	Valid         bool   `json:"valid"`
	*currentFields
}

// currentFields are those that the older formats lack.
type currentFields struct {
	BaseOffset    int64  `json:"base_offset"`
	Count         int32  `json:"count"`
	ProducerID    *int64 `json:"producer_id"`
	ProducerEpoch *int32 `json:"producer_epoch"`
	BaseSequence  *int32 `json:"base_sequence"`
	LastSequence  *int32 `json:"last_sequence"`
	LeaderEpoch   *int32 `json:"leader_epoch"`
	Transactional bool   `json:"transactional"`
	Control       bool   `json:"control"`
	DeleteHorizon *int64 `json:"delete_horizon_ms"`
}

func (r *batchRow) document(from origin) any {
	b := (*logfile.Batch)(r)
	document := batchDocument{
		origin: from.as("batch"), Position: b.Position, Size: b.Size, LastOffset: b.LastOffset,
		MaxTimestamp: output.Known(b.MaxTimestamp), TimestampType: b.TimestampType(),
		Magic: b.Magic, Compression: b.CodecName(), CRC: b.CRC, Valid: b.Valid,
	}
	if b.IsLegacy() {
		return document
	}
	document.currentFields = &currentFields{
		BaseOffset: b.BaseOffset, Count: b.Count,
		ProducerID: output.Known(b.ProducerID), ProducerEpoch: output.Known(int32(b.ProducerEpoch)),
		BaseSequence: output.Known(b.BaseSequence), LastSequence: output.Known(b.Sequence(b.LastOffset)),
		LeaderEpoch: output.Known(b.LeaderEpoch), Transactional: b.Transactional, Control: b.Control,
	}
	if b.HasDeleteHorizon {
		document.DeleteHorizon = &b.DeleteHorizon
	}
	return document
}

func (*batchRow) titles() []string {
	return []string{"Position", "Offset", "Count", "Bytes", "Codec", timeTitle, "Note"}
}

func (r *batchRow) cells() []string {
	b := (*logfile.Batch)(r)
	offset, count := b.BaseOffset, output.Number(b.Count)
	if b.IsLegacy() {
		offset = b.LastOffset
		count = output.Missing
	}
	return []string{
		output.Number(b.Position), output.Number(offset), count, output.Number(b.Size), b.CodecName(),
		timeCell(b.MaxTimestamp), r.note(),
	}
}

func (r *batchRow) note() string {
	switch {
	case !r.Valid:
		return "DAMAGED"
	case r.Control:
		return "control"
	case r.Transactional:
		return "txn"
	default:
		return ""
	}
}

const timeTitle = "Time (UTC)"

func timeCell(millis int64) string {
	if millis < 0 {
		return output.Missing
	}
	return time.UnixMilli(millis).UTC().Format(time.DateTime)
}
