package avro

import (
	"encoding/binary"
	"encoding/hex"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	library "github.com/twmb/avro"

	"github.com/kgo-cli/kgo/internal/schema/plain"
)

type logical uint8

const (
	notLogical logical = iota
	logicalDecimal
	logicalBigDecimal
	logicalUUID
	logicalDuration
	logicalDate
	logicalTime
	logicalTimestamp
	logicalLocalTimestamp
)

// logicalType is what a type's bytes or number mean.
type logicalType struct {
	logical   logical
	precision int
	// scale is the number of digits after the point, in a decimal or in the seconds of a time.
	scale     int
	perSecond int64
}

func logicalTypeOf(from *library.SchemaNode) logicalType {
	if !from.OkLogicalType() {
		return logicalType{}
	}
	t := logicalType{precision: from.Precision, scale: from.Scale, perSecond: 1}
	name := from.LogicalType
	for i, unit := range []string{"-millis", "-micros", "-nanos"} {
		if base, ok := strings.CutSuffix(name, unit); ok {
			name = base
			t.scale = 3 * (i + 1)
			t.perSecond = []int64{1e3, 1e6, 1e9}[i]
		}
	}
	names := []string{"decimal", "big-decimal", "uuid", "duration", "date", "time", "timestamp", "local-timestamp"}
	t.logical = logical(slices.Index(names, name) + 1)
	return t
}

func (t *logicalType) isDecimal() bool {
	return t.logical == logicalDecimal || t.logical == logicalBigDecimal
}

// appendBinary appends the value of a bytes or a fixed.
func (t *logicalType) appendBinary(out, data []byte, style Style) ([]byte, error) {
	switch {
	case style == Tagged || t.logical == notLogical:
		return plain.AppendLatin1(out, data, style == Plain), nil
	case t.logical == logicalDecimal:
		return plain.AppendDecimal(out, data, t.scale)
	case t.logical == logicalBigDecimal:
		return appendBigDecimal(out, data)
	case t.logical == logicalUUID:
		return append(plain.AppendUUID(append(out, '"'), [16]byte(data)), '"'), nil
	}
	for i, key := range [...]string{`{"months":`, `,"days":`, `,"milliseconds":`} {
		out = strconv.AppendUint(append(out, key...), uint64(binary.LittleEndian.Uint32(data[4*i:])), 10)
	}
	return append(out, '}'), nil
}

func appendBigDecimal(out, data []byte) ([]byte, error) {
	r := reader{data: data}
	unscaled, err := r.bytes()
	if err != nil {
		return out, err
	}
	scale, err := r.long()
	if err != nil || len(r.data) > 0 || scale != int64(int32(scale)) {
		return out, errors.New("its bytes are not a big-decimal")
	}
	return plain.AppendDecimal(out, unscaled, int(scale))
}

// parseBinary is the reverse of appendBinary, for both styles.
func (n *node) parseBinary(v plain.Value) ([]byte, error) {
	switch {
	case n.isDecimal() && v.Kind != plain.String:
		return n.parseDecimal(v)
	case n.logical == logicalDuration && v.Kind == plain.Object:
		return parseDuration(v)
	case v.Kind != plain.String:
		return nil, v.Misfit("a string")
	case n.logical == logicalUUID && parseUUID(v.Text) != nil:
		return parseUUID(v.Text), nil
	}
	data := make([]byte, 0, len(v.Text))
	for _, c := range v.Text {
		if c > 0xff {
			return nil, v.Misfit(`bytes, which are written as the characters \u0000 to \u00FF`)
		}
		data = append(data, byte(c))
	}
	return data, nil
}

func (n *node) parseDecimal(v plain.Value) ([]byte, error) {
	d, err := v.Decimal()
	if err != nil {
		return nil, err
	}
	if n.logical == logicalBigDecimal {
		return appendLong(appendBytes(nil, d.Unscaled()), int64(d.Scale)), nil
	}
	d, exact := d.Rescale(n.scale)
	if !exact || len(d.Digits) > n.precision {
		return nil, v.Misfit(fmt.Sprintf("a decimal of up to %d digits, %d of them after the point", n.precision, n.scale))
	}
	unscaled := d.Unscaled()
	if padding := n.size - len(unscaled); padding > 0 {
		sign := byte(int8(unscaled[0]) >> 7)
		unscaled = append(slices.Repeat([]byte{sign}, padding), unscaled...)
	}
	return unscaled, nil
}

func parseDuration(v plain.Value) ([]byte, error) {
	data := make([]byte, 12)
	for _, item := range v.Items {
		at := slices.Index([]string{"months", "days", "milliseconds"}, item.Key)
		if at < 0 {
			return nil, plain.InField(item.Key, errors.New("a duration has months, days and milliseconds"))
		}
		count, err := item.Uint(32)
		if err != nil {
			return nil, plain.InField(item.Key, err)
		}
		binary.LittleEndian.PutUint32(data[4*at:], uint32(count))
	}
	return data, nil
}

// parseUUID returns nil for any other text.
func parseUUID(text string) []byte {
	id, err := hex.DecodeString(strings.ReplaceAll(text, "-", ""))
	if err != nil || len(id) != 16 || !strings.EqualFold(string(plain.AppendUUID(nil, [16]byte(id))), text) {
		return nil
	}
	return id
}
