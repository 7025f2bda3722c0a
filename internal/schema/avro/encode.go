package avro

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"strings"

	"github.com/kgo-cli/kgo/internal/schema/plain"
)

// AppendRecord appends the record that a JSON value stands for. On failure it returns out as it was.
//
// Both styles are taken. But the tagged one has a decimal as a string of its bytes, by which "n/a" is 72211.85. So
// unless that style is asked for, a decimal that reads as text needs a tag in the record that only that style has.
func (s *Schema) AppendRecord(out []byte, v plain.Value, style Style) ([]byte, error) {
	w := writer{out: out, style: style}
	err := w.value(s.root, v, 0)
	if errors.Is(err, errTextForDecimal) {
		w = writer{out: out, style: style, takesText: true}
		if w.value(s.root, v, 0) == nil && w.sawTag {
			err = nil
		}
	}
	if err != nil {
		return out, err
	}
	return w.out, nil
}

var errTextForDecimal = errors.New("a decimal is a number without quotes")

type writer struct {
	out               []byte
	style             Style
	takesText, sawTag bool
}

func appendLong(out []byte, n int64) []byte { return binary.AppendVarint(out, n) }

func appendBytes[T string | []byte](out []byte, data T) []byte {
	return append(appendLong(out, int64(len(data))), data...)
}

func (w *writer) value(n *node, v plain.Value, depth int) error {
	switch n.kind {
	case kindUnion:
		return w.union(n.union, v, depth)
	case kindRecord, kindArray, kindMap:
		return w.container(n, v, depth+1)
	case kindInt, kindLong:
		return w.integer(n, v)
	case kindFloat, kindDouble:
		return w.float(n.kind, v)
	case kindBytes, kindFixed:
		return w.binary(n, v)
	case kindString:
		return w.string(n, v)
	case kindEnum:
		at, known := n.index[v.Text]
		if v.Kind != plain.String || !known {
			return v.Misfit("a symbol of the enum " + n.name)
		}
		w.out = appendLong(w.out, int64(at))
	case kindBoolean:
		if v.Kind != plain.Bool {
			return v.Misfit("true or false")
		}
		w.out = append(w.out, 0)
		if v.Text == "true" {
			w.out[len(w.out)-1] = 1
		}
	case kindNull:
		if v.Kind != plain.Null {
			return v.Misfit("null")
		}
	}
	return nil
}

func (w *writer) union(u *union, v plain.Value, depth int) error {
	b := u.tagOf(v)
	if b != nil {
		v = v.Items[0]
		w.sawTag = w.sawTag || b == u.sole
	} else {
		b = u.choose(v, w.style)
	}
	if b == nil {
		return v.Misfit("of any type in " + u.String())
	}
	w.out = appendLong(w.out, b.number)
	return w.value(b.node, v, depth)
}

func (w *writer) integer(n *node, v plain.Value) (err error) {
	var number int64
	if n.logical != notLogical && v.Kind != plain.Number {
		number, err = n.parseTime(v)
	} else {
		number, err = v.Int(n.kind.bits())
	}
	w.out = appendLong(w.out, number)
	return err
}

func (w *writer) float(k kind, v plain.Value) error {
	x, err := v.Float(k.bits())
	if k == kindFloat {
		w.out = binary.LittleEndian.AppendUint32(w.out, math.Float32bits(float32(x)))
	} else {
		w.out = binary.LittleEndian.AppendUint64(w.out, math.Float64bits(x))
	}
	return err
}

func (w *writer) string(n *node, v plain.Value) error {
	if v.Kind != plain.String {
		return v.Misfit("a string")
	}
	if n.logical == logicalUUID && w.style == Plain && parseUUID(v.Text) == nil {
		return v.Misfit("a UUID")
	}
	w.out = appendBytes(w.out, v.Text)
	return nil
}

func (w *writer) binary(n *node, v plain.Value) error {
	data, err := n.parseBinary(v)
	if err == nil && n.isDecimal() && v.Kind == plain.String && w.style == Plain {
		err = w.checkDecimalBytes(n, v, data)
	}
	switch {
	case err != nil:
		return err
	case n.kind == kindBytes:
		w.out = appendBytes(w.out, data)
	case len(data) != n.size:
		return fmt.Errorf("it has %d bytes, and %s has %d", len(data), n.name, n.size)
	default:
		w.out = append(w.out, data...)
	}
	return nil
}

func (w *writer) checkDecimalBytes(n *node, v plain.Value, data []byte) error {
	isText := !strings.ContainsFunc(v.Text, func(c rune) bool { return c < ' ' || c > '~' })
	if v.Text == "" || v.Unquoted().Kind == plain.Number || isText && !w.takesText {
		return fmt.Errorf("%w, not %.60q", errTextForDecimal, v.Text)
	}
	printed, err := n.appendBinary(nil, data, Plain)
	if err == nil { // The precision catches much that is not meant as bytes.
		_, err = n.parseDecimal(plain.Value{Kind: plain.Number, Text: string(printed)})
	}
	if err != nil {
		return fmt.Errorf("%.60q, read as the bytes of a decimal: %w", v.Text, err)
	}
	return nil
}

func (w *writer) container(n *node, v plain.Value, depth int) error {
	switch {
	case depth > plain.MaxDepth:
		return plain.ErrTooDeep
	case n.kind == kindArray && v.Kind != plain.Array:
		return v.Misfit("an array")
	case n.kind != kindArray && v.Kind != plain.Object:
		return v.Misfit("an object")
	case n.kind == kindRecord:
		return w.record(n, v, depth)
	case len(v.Items) > 0:
		w.out = appendLong(w.out, int64(len(v.Items)))
	}
	for i, item := range v.Items {
		if n.kind == kindMap {
			w.out = appendBytes(w.out, item.Key)
		}
		switch err := w.value(n.items, item, depth); {
		case err != nil && n.kind == kindMap:
			return plain.InField(item.Key, err)
		case err != nil:
			return plain.InItem(i, err)
		}
	}
	w.out = append(w.out, 0)
	return nil
}

func (w *writer) record(n *node, v plain.Value, depth int) error {
	given := make([]*plain.Value, len(n.fields))
	for i, item := range v.Items {
		at, known := n.index[item.Key]
		switch {
		case !known:
			return plain.InField(item.Key, plain.ErrNoField)
		case given[at] != nil:
			return plain.InField(item.Key, plain.ErrRepeated)
		}
		given[at] = &v.Items[i]
	}
	for i, f := range n.fields {
		if err := w.field(f, given[i], depth); err != nil {
			return plain.InField(f.name, err)
		}
	}
	return nil
}

func (w *writer) field(f field, given *plain.Value, depth int) error {
	if given != nil {
		return w.value(f.node, *given, depth)
	}
	if f.fallback == nil {
		return plain.ErrMissing
	}
	encoded, err := f.fallback()
	w.out = append(w.out, encoded...)
	return err
}
