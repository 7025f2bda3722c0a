package format

import (
	"encoding/base64"
	"fmt"
	"strconv"
	"unicode/utf8"

	"github.com/kgo-cli/kgo/internal/pipeline"
	"github.com/kgo-cli/kgo/pkg/consume"
)

const recordVersion = 1

// JSON prints each record as a line of the record format of docs/formats.md. A part that was decoded is there as its
// JSON, and not as a string.
//
// It is written by hand because encoding/json takes five times as long: see BenchmarkJSON.
func JSON(decoded pipeline.Parts) pipeline.Formatter {
	start := `{"version":` + strconv.Itoa(recordVersion) + `,"topic":`
	return func(out []byte, r *consume.Record) ([]byte, error) {
		out = appendString(append(out, start...), []byte(r.Topic))
		out = strconv.AppendInt(append(out, `,"partition":`...), int64(r.Partition), 10)
		out = strconv.AppendInt(append(out, `,"offset":`...), r.Offset, 10)
		if r.Timestamp.IsZero() {
			out = append(out, `,"timestamp_ms":null`...)
		} else {
			out = strconv.AppendInt(append(out, `,"timestamp_ms":`...), r.Timestamp.UnixMilli(), 10)
			out = append(append(append(out, `,"timestamp_type":"`...), timestampType(r)...), '"')
		}
		if r.DeliveryCount > 0 {
			out = strconv.AppendInt(append(out, `,"delivery_count":`...), int64(r.DeliveryCount), 10)
		}
		out = appendField(out, `,"key`, r.Key, decoded.Key)
		out = appendField(out, `,"value`, r.Value, decoded.Value)
		out = append(out, `,"headers":[`...)
		for i, header := range r.Headers {
			if i > 0 {
				out = append(out, ',')
			}
			out = appendField(out, `{"key`, []byte(header.Key), false)
			out = append(appendField(out, `,"value`, header.Value, false), '}')
		}
		return append(out, "]}\n"...), nil
	}
}

// appendField ends the name with _base64 if data is not text.
func appendField(out []byte, name string, data []byte, isJSON bool) []byte {
	out = append(out, name...)
	switch {
	case data == nil:
		return append(out, `":null`...)
	case isJSON:
		return append(append(out, `":`...), data...)
	case utf8.Valid(data):
		return appendString(append(out, `":`...), data)
	default:
		return append(base64.StdEncoding.AppendEncode(append(out, `_base64":"`...), data), '"')
	}
}

// appendString quotes UTF-8 as encoding/json does without its escapes for HTML.
func appendString(out, text []byte) []byte {
	out = append(out, '"')
	copied := 0
	for i, c := range text {
		if c >= ' ' && c != '"' && c != '\\' && c != 0xe2 {
			continue
		}
		r, size := utf8.DecodeRune(text[i:])
		if c == 0xe2 && r != '\u2028' && r != '\u2029' { // JavaScript takes those two for line endings.
			continue
		}
		out = appendEscape(append(out, text[copied:i]...), r)
		copied = i + size
	}
	return append(append(out, text[copied:]...), '"')
}

func appendEscape(out []byte, r rune) []byte {
	switch r {
	case '"', '\\':
		return append(out, '\\', byte(r))
	case '\b':
		return append(out, `\b`...)
	case '\f':
		return append(out, `\f`...)
	case '\n':
		return append(out, `\n`...)
	case '\r':
		return append(out, `\r`...)
	case '\t':
		return append(out, `\t`...)
	default:
		return fmt.Appendf(out, `\u%04x`, r)
	}
}
