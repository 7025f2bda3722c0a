package dumplog

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/segmentio/kafka-go"

	"github.com/kgo-cli/kgo/cmd/internal/output"
	"github.com/kgo-cli/kgo/internal/java/javatext"
	"github.com/kgo-cli/kgo/internal/logfile"
	"github.com/kgo-cli/kgo/internal/logfile/decode"
)

// cellBytes is how much of a key or a value a table shows.
const cellBytes = 500

type recordRow struct {
	*logfile.Record
	batch        *logfile.Batch
	withMetadata bool
	control      *decode.Control // nil for any other record
	content      content
}

func (r *recordRow) appendJava(line []byte) []byte {
	if r.withMetadata {
		line = r.appendMetadata(line)
	}
	line = r.content.key.appendJava(line, " key: ")
	return r.content.value.appendJava(line, " payload: ")
}

func (r *recordRow) appendMetadata(line []byte) []byte {
	line = appendNumber(line, "| offset: ", r.Offset)
	line = appendTimestamp(line, r.batch, r.Timestamp)
	line = appendNumber(line, " keySize: ", sizeOf(r.Key))
	line = appendNumber(line, " valueSize: ", sizeOf(r.Value))
	if r.batch.IsLegacy() {
		line = appendBool(line, " isValid: ", r.Valid)
		return appendNumber(line, " crc: ", r.CRC)
	}
	line = appendNumber(line, " sequence: ", r.batch.Sequence(r.Offset))
	line = append(line, " headerKeys: ["...)
	for i, header := range r.Headers {
		if i > 0 {
			line = append(line, ',')
		}
		line = javatext.Append(line, []byte(header.Key))
	}
	line = append(line, ']')
	if r.control != nil {
		line = appendControl(line, r.control)
	}
	return line
}

func sizeOf(data []byte) int64 {
	if data == nil {
		return logfile.None
	}
	return int64(len(data))
}

func endsTransaction(c *decode.Control) bool {
	return c.Type == decode.Abort || c.Type == decode.Commit
}

func appendControl(line []byte, c *decode.Control) []byte {
	switch {
	case endsTransaction(c):
		return fmt.Appendf(line, " endTxnMarker: %s coordinatorEpoch: %d", c.Type, c.CoordinatorEpoch)
	case c.Data == nil:
		return fmt.Appendf(line, " controlType: %s(%d)", c.Type, int(c.Type))
	}
	labels := map[decode.ControlType]string{
		decode.LeaderChange: "LeaderChange:", decode.SnapshotHeader: "SnapshotHeader",
		decode.SnapshotFooter: "SnapshotFooter", decode.KRaftVersion: "KRaftVersion", decode.KRaftVoters: "KRaftVoters",
	}
	return fmt.Appendf(line, " %s %s", labels[c.Type], c.Data)
}

func (p *part) appendJava(line []byte, label string) []byte {
	if p.form == notAsked || p.form == null {
		return line
	}
	if len(line) == 0 {
		line = append(line, '|')
	}
	line = append(line, label...)
	switch p.form {
	case tombstone:
		return append(line, "<DELETE>"...)
	case described:
		return append(line, p.description...)
	case text:
		return javatext.Append(line, p.data)
	default:
		return append(line, p.data...)
	}
}

type recordDocument struct {
	origin
	Offset int64 `json:"offset"`
	*recordMetadata
	Key         json.RawMessage `json:"key,omitempty"`
	KeyBase64   string          `json:"key_base64,omitempty"`
	Value       json.RawMessage `json:"value,omitempty"`
	ValueBase64 string          `json:"value_base64,omitempty"`
}

type recordMetadata struct {
	Timestamp     *int64           `json:"timestamp_ms"`
	TimestampType string           `json:"timestamp_type"`
	KeySize       *int64           `json:"key_size"`
	ValueSize     *int64           `json:"value_size"`
	Sequence      *int32           `json:"sequence"`
	HeaderKeys    []string         `json:"header_keys"`
	Control       *controlDocument `json:"control,omitempty"`
}

type controlDocument struct {
	Type             string          `json:"type"`
	CoordinatorEpoch *int32          `json:"coordinator_epoch,omitempty"`
	Data             json.RawMessage `json:"data,omitempty"`
}

func (r *recordRow) document(from origin) any {
	document := recordDocument{origin: from.as("record"), Offset: r.Offset}
	document.Key, document.KeyBase64 = r.content.key.json()
	document.Value, document.ValueBase64 = r.content.value.json()
	if !r.withMetadata {
		return document
	}
	document.recordMetadata = &recordMetadata{
		Timestamp: output.Known(r.Timestamp), TimestampType: r.batch.TimestampType(),
		KeySize: output.Known(sizeOf(r.Key)), ValueSize: output.Known(sizeOf(r.Value)), HeaderKeys: r.headerKeys(),
	}
	if !r.batch.IsLegacy() {
		document.Sequence = output.Known(r.batch.Sequence(r.Offset))
	}
	if c := r.control; c != nil {
		document.Control = &controlDocument{Type: c.Type.String(), Data: c.Data}
		if endsTransaction(c) {
			document.Control.CoordinatorEpoch = &c.CoordinatorEpoch
		}
	}
	return document
}

func (r *recordRow) headerKeys() []string {
	return output.Map(r.Headers, func(header kafka.Header) string { return header.Key })
}

// json returns at most one of the two. Bytes that are not UTF-8 go into the second, as kgo consume has it.
func (p *part) json() (value json.RawMessage, encoded string) {
	switch {
	case p.form == notAsked || p.form == complaint:
		return nil, ""
	case p.form == null || p.form == tombstone:
		return json.RawMessage("null"), ""
	case p.form == document || p.form == described:
		return p.data, ""
	case utf8.Valid(p.data):
		return json.RawMessage(output.CompactJSON(string(p.data))), ""
	default:
		return nil, base64.StdEncoding.EncodeToString(p.data)
	}
}

func (r *recordRow) titles() []string {
	if !r.withMetadata {
		return []string{"Key", "Value"}
	}
	return []string{"Offset", timeTitle, "Headers", "Key", "Value"}
}

func (r *recordRow) cells() []string {
	key, value := r.content.key.cell(r.Key), r.content.value.cell(r.Value)
	if r.control != nil {
		key = r.control.Type.String()
		value = strings.TrimSpace(string(appendControl(nil, r.control)))
	}
	if !r.withMetadata {
		return []string{key, value}
	}
	headers := shortened([]byte(strings.Join(r.headerKeys(), ",")))
	return []string{output.Number(r.Offset), timeCell(r.Timestamp), headers, key, value}
}

// cell has only the size of what was not decoded.
func (p *part) cell(stored []byte) string {
	switch {
	case p.form == complaint:
		return shortened(p.data)
	case stored == nil:
		return "null"
	case p.form == notAsked:
		return "(" + output.Bytes(sizeOf(stored)) + ")"
	default:
		return shortened(p.data)
	}
}

func shortened(data []byte) string {
	if len(data) <= cellBytes {
		return string(javatext.Append(nil, data))
	}
	return string(javatext.Append(nil, data[:cellBytes])) + "… (" + output.Bytes(int64(len(data))) + ")"
}
