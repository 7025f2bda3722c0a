package decode

import (
	"encoding/base64"
	"fmt"
	"math"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/kgo-cli/kgo/internal/java/javafloat"
	"github.com/kgo-cli/kgo/internal/java/javatext"
)

// value appends one field's value as Jackson writes it.
func (r *reader) value(f *field) {
	switch f.kind {
	case boolKind:
		r.out = strconv.AppendBool(r.out, r.unsigned(1) != 0)
	case int8Kind:
		r.number(int64(int8(r.unsigned(1))))
	case int16Kind:
		r.number(int64(r.int16()))
	case uint16Kind:
		r.number(int64(r.unsigned(2)))
	case int32Kind:
		r.number(int64(int32(r.unsigned(4))))
	case int64Kind:
		r.number(int64(r.unsigned(8)))
	case float64Kind:
		r.float(math.Float64frombits(r.unsigned(8)))
	case uuidKind:
		r.encoded(base64.RawURLEncoding, r.take(16))
	case transactionStateKind:
		r.out = strconv.AppendQuote(r.out, transactionState(int8(r.unsigned(1))))
	case structKind:
		if f.nullable && int8(r.unsigned(1)) <= 0 {
			r.out = append(r.out, "null"...)
			return
		}
		r.object(f.fields)
	default:
		r.sized(f)
	}
}

// sized appends a value that begins with its length.
func (r *reader) sized(f *field) {
	switch length := r.length(f.kind); {
	case length < 0:
		r.out = append(r.out, "null"...)
	case f.kind == arrayKind:
		r.array(&f.fields[0], length)
	case f.kind == stringKind:
		text := r.take(length)
		r.out = appendString(r.out, text)
		if f.name == protocolTypeField {
			r.ofConsumers = string(text) == "consumer"
		}
	case f.kind == bytesKind || !r.ofConsumers:
		r.encoded(base64.StdEncoding, r.take(length))
	default:
		r.embedded(f, r.take(length))
	}
}

// embedded appends a member's subscription or assignment. What does not decode, such as the empty assignment of a
// member that has none yet, is shown as bytes.
func (r *reader) embedded(f *field, data []byte) {
	inner := reader{rest: data, out: r.out}
	if inner.read(message{newest: never, flexibleFrom: never, fields: f.fields}, inner.int16()) != nil {
		r.encoded(base64.StdEncoding, data)
		return
	}
	r.out = inner.out
}

func (r *reader) number(n int64) { r.out = strconv.AppendInt(r.out, n, 10) }

func (r *reader) float(x float64) {
	text := javafloat.Format(x, 64)
	if math.IsNaN(x) || math.IsInf(x, 0) {
		text = strconv.Quote(text)
	}
	r.out = append(r.out, text...)
}

func (r *reader) encoded(encoding *base64.Encoding, data []byte) {
	r.out = append(r.out, '"')
	r.out = encoding.AppendEncode(r.out, data)
	r.out = append(r.out, '"')
}

// appendString escapes only what Jackson does. encoding/json escapes more, and in lower case.
func appendString(out, text []byte) []byte {
	const special, letters = "\"\\\b\t\n\f\r", `"\btnfr`
	if !utf8.Valid(text) {
		text = javatext.Append(nil, text)
	}
	out = append(out, '"')
	for _, c := range text {
		switch {
		case c >= ' ' && c != '"' && c != '\\':
			out = append(out, c)
		case strings.IndexByte(special, c) >= 0:
			out = append(out, '\\', letters[strings.IndexByte(special, c)])
		default:
			out = fmt.Appendf(out, `\u%04X`, c)
		}
	}
	return append(out, '"')
}

func transactionState(id int8) string {
	return stateName(id, "Empty", "Ongoing", "PrepareCommit", "PrepareAbort", "CompleteCommit", "CompleteAbort", "Dead",
		"PrepareEpochFence")
}

// stateName is the number itself for a state of a later release.
func stateName(id int8, names ...string) string {
	if id < 0 || int(id) >= len(names) {
		return strconv.Itoa(int(id))
	}
	return names[id]
}
