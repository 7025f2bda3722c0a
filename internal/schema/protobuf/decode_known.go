package protobuf

import (
	"bytes"
	"errors"
	"math"
	"strconv"

	"github.com/kgo-cli/kgo/internal/schema/plain"
)

// maxDurationSeconds is 10,000 years.
const maxDurationSeconds = 315576000000

// wellKnown prints a message that has a form of its own. One that does not fit that form, such as a time after the
// year 9999, is printed as an object.
func (r *reader) wellKnown(in frame, depth int) (err error) {
	first := r.chainOf(in, 0)
	hasUnknown := r.unknownOf(in).first != 0
	start := len(r.out)
	switch {
	case hasUnknown && (in.form == formContainer || in.form == formValue):
		return errors.New("it has fields that " + in.name + " does not have")
	case hasUnknown:
	case in.form == formWrapper || in.form == formContainer:
		return r.field(in.fields[0], first, depth)
	case in.form == formValue:
		return r.dynamicValue(in, depth)
	case in.form == formAny:
		return r.any(in, depth)
	case in.form == formFieldMask:
		r.fieldMask(first)
	case in.form == formDecimal:
		r.out, err = plain.AppendDecimal(r.out, r.bytesOf(first.last), int(int32(r.numberOf(in, 2))))
	case in.form == formTimestamp:
		r.out = appendTimestamp(r.out, r.numberOf(in, 0), int64(int32(r.numberOf(in, 1))))
	case in.form == formDuration:
		r.out = appendDuration(r.out, r.numberOf(in, 0), int64(int32(r.numberOf(in, 1))))
	}
	if len(r.out) == start {
		return r.object(in, depth)
	}
	return err
}

func (r *reader) numberOf(in frame, index int) int64 {
	return int64(r.occurrences[r.chainOf(in, index).last].value)
}

func appendTimestamp(out []byte, second, nanos int64) []byte {
	if second < plain.FirstSecond || second > plain.LastSecond || nanos < 0 || nanos >= 1e9 {
		return out
	}
	out = plain.AppendDate(append(out, '"'), second)
	out = plain.AppendClock(append(out, 'T'), second)
	return append(appendNanos(out, nanos), 'Z', '"')
}

func appendDuration(out []byte, seconds, nanos int64) []byte {
	inRange := -maxDurationSeconds <= seconds && seconds <= maxDurationSeconds && -1e9 < nanos && nanos < 1e9
	if !inRange || seconds < 0 && nanos > 0 || seconds > 0 && nanos < 0 {
		return out
	}
	out = append(out, '"')
	if seconds < 0 || nanos < 0 {
		out = append(out, '-')
	}
	out = strconv.AppendInt(out, max(seconds, -seconds), 10)
	return append(appendNanos(out, max(nanos, -nanos)), 's', '"')
}

func appendNanos(out []byte, nanos int64) []byte {
	switch {
	case nanos == 0:
		return out
	case nanos%1e6 == 0:
		return plain.AppendFraction(out, nanos/1e6, 3)
	case nanos%1e3 == 0:
		return plain.AppendFraction(out, nanos/1e3, 6)
	}
	return plain.AppendFraction(out, nanos, 9)
}

// fieldMask prints nothing unless every path would come back as it is.
func (r *reader) fieldMask(paths chain) {
	out := r.out
	out = append(out, '"')
	for at := paths.first; at != 0; at = r.occurrences[at].next {
		path := r.bytesOf(at)
		if !isSnakeCase(path) {
			return
		}
		out = append(appendCamelCase(out, path), ',')
	}
	r.out = plain.Close(out, '"')
}

func isSnakeCase(path []byte) bool {
	isLetter := func(i int) bool { return i < len(path) && 'a' <= path[i] && path[i] <= 'z' }
	for i, c := range path {
		if fits := isLetter(i) || c == '.' || '0' <= c && c <= '9' || c == '_' && isLetter(i+1); !fits {
			return false
		}
	}
	return len(path) > 0
}

// dynamicValue prints a google.protobuf.Value.
func (r *reader) dynamicValue(in frame, depth int) error {
	const nullValue, numberValue = 0, 1
	kind := r.chainOf(in, len(in.fields)+1)
	number := math.Float64frombits(uint64(r.numberOf(in, numberValue)))
	switch {
	case kind.last == 0:
		return errors.New("it is a google.protobuf.Value of no kind")
	case math.IsNaN(number) || math.IsInf(number, 0):
		return errors.New("it is a google.protobuf.Value with a number that JSON does not have")
	case kind.first == nullValue:
		r.out = append(r.out, "null"...)
		return nil
	}
	return r.single(in.fields[kind.first], r.chainOf(in, int(kind.first)), depth)
}

// any prints the fields of the message inside beside its "@type", or its bytes if the schema lacks that type.
func (r *reader) any(in frame, depth int) (err error) {
	url := r.bytesOf(r.chainOf(in, 0).last)
	last := r.chainOf(in, 1).last
	content := chain{first: last, last: last}
	r.out, err = plain.AppendString(append(r.out, `{"@type":`...), url)
	if err != nil {
		return err
	}
	switch m := in.file.messages[string(url[bytes.LastIndexByte(url, '/')+1:])]; {
	case m == nil:
		r.out = appendBase64(append(r.out, `,"`+unknownKey+`":`...), r.bytesOf(last))
	case m.form != formObject:
		r.out = append(r.out, `,"value":`...)
		err = r.message(m, content, depth)
	default:
		brace := len(r.out)
		if err := r.message(m, content, depth); err != nil {
			return err
		}
		r.out[brace] = ','
		r.out = r.out[:len(r.out)-1]
	}
	r.out = plain.Close(r.out, '}')
	return err
}
