package avro

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/kgo-cli/kgo/internal/java/javafloat"
	"github.com/kgo-cli/kgo/internal/schema/plain"
)

// maxEmptyItems limits the array items that take no bytes, such as nulls. A record's length limits all others.
const maxEmptyItems = 1_000_000

// AppendJSON appends the record that is all of data. On failure it returns out as it was.
func (s *Schema) AppendJSON(out, data []byte, style Style) ([]byte, error) {
	r := reader{data: data, out: out, limit: len(out) + plain.MaxBytes, style: style}
	if err := r.value(s.root, 0); err != nil {
		return out, err
	}
	if len(r.data) > 0 {
		return out, fmt.Errorf("%d of its %d bytes are left over after the last field", len(r.data), len(data))
	}
	if len(r.out) > r.limit {
		return out, plain.ErrTooLarge
	}
	return r.out, nil
}

// reader moves one record from data to out.
type reader struct {
	data, out  []byte
	limit      int // of len(out)
	emptyItems int64
	style      Style
}

func (r *reader) value(n *node, depth int) error {
	switch n.kind {
	case kindNull:
		r.out = append(r.out, "null"...)
		return nil
	case kindBoolean:
		return r.boolean()
	case kindInt, kindLong:
		return r.integer(n)
	case kindFloat, kindDouble:
		return r.float(n.kind)
	case kindString:
		return r.string()
	case kindBytes, kindFixed:
		return r.binary(n)
	case kindEnum:
		at, err := r.choice(len(n.symbols), "symbol")
		if err == nil {
			r.out = append(r.out, n.symbols[at]...)
		}
		return err
	case kindUnion:
		return r.union(n.union, depth)
	}
	switch {
	case depth >= plain.MaxDepth:
		return plain.ErrTooDeep
	case len(r.out) > r.limit:
		return plain.ErrTooLarge
	case n.kind == kindRecord:
		return r.record(n, depth+1)
	}
	return r.blocks(n, depth+1)
}

func (r *reader) long() (int64, error) {
	n, size := binary.Varint(r.data)
	switch {
	case size == 0:
		return 0, plain.ErrCutShort
	case size < 0:
		return 0, errors.New("a number has more than 64 bits")
	}
	r.data = r.data[size:]
	return n, nil
}

func (r *reader) take(size int64) ([]byte, error) {
	if size < 0 || size > int64(len(r.data)) {
		return nil, fmt.Errorf("it takes %d bytes, and %d are left", size, len(r.data))
	}
	taken := r.data[:size]
	r.data = r.data[size:]
	return taken, nil
}

func (r *reader) bytes() ([]byte, error) {
	size, err := r.long()
	if err != nil {
		return nil, err
	}
	return r.take(size)
}

func (r *reader) choice(count int, noun string) (int64, error) {
	at, err := r.long()
	if err == nil && (at < 0 || at >= int64(count)) {
		return 0, fmt.Errorf("it is %s number %d, and the schema has %d", noun, at, count)
	}
	return at, err
}

func (r *reader) boolean() error {
	data, err := r.take(1)
	if err != nil {
		return err
	}
	if data[0] > 1 {
		return fmt.Errorf("the byte %d is not a boolean", data[0])
	}
	r.out = strconv.AppendBool(r.out, data[0] == 1)
	return nil
}

func (r *reader) integer(n *node) error {
	number, err := r.long()
	switch {
	case err != nil:
		return err
	case n.kind == kindInt && number != int64(int32(number)):
		return fmt.Errorf("%d is too large for an int", number)
	case n.logical != notLogical && r.style == Plain:
		r.out = n.appendTime(r.out, number)
	default:
		r.out = strconv.AppendInt(r.out, number, 10)
	}
	return nil
}

func (r *reader) float(k kind) error {
	bits := k.bits()
	data, err := r.take(int64(bits / 8))
	if err != nil {
		return err
	}
	x := float64(math.Float32frombits(binary.LittleEndian.Uint32(data)))
	if k == kindDouble {
		x = math.Float64frombits(binary.LittleEndian.Uint64(data))
	}
	// Java differs only where it uses an exponent.
	if size := math.Abs(x); r.style == Tagged && (0 < size && size < 1e-3 || 1e7 <= size && size <= math.MaxFloat64) {
		r.out = append(r.out, javafloat.Format(x, bits)...)
	} else {
		r.out = plain.AppendFloat(r.out, x, bits)
	}
	return nil
}

func (r *reader) string() error {
	text, err := r.bytes()
	if err == nil {
		r.out, err = plain.AppendString(r.out, text)
	}
	return err
}

func (r *reader) binary(n *node) (err error) {
	var data []byte
	if n.kind == kindFixed {
		data, err = r.take(int64(n.size))
	} else {
		data, err = r.bytes()
	}
	if err == nil {
		r.out, err = n.appendBinary(r.out, data, r.style)
	}
	return err
}

func (r *reader) union(u *union, depth int) error {
	at, err := r.choice(len(u.branches), "branch")
	if err != nil {
		return err
	}
	b := u.branches[at]
	tagFirst := b.kind != kindNull && (r.style == Tagged || b.shadowed)
	if tagFirst {
		r.out = append(r.out, b.tag...)
	}
	start := len(r.out)
	encoded := r.data
	if err := r.value(b.node, depth); err != nil {
		return err
	}
	if tagFirst {
		r.out = append(r.out, '}')
	} else if u.needsTag(b, encoded, r.out[start:]) {
		r.out = append(slices.Insert(r.out, start, []byte(b.tag)...), '}')
	}
	return nil
}

func (r *reader) record(n *node, depth int) error {
	r.out = append(r.out, '{')
	for i := range n.fields {
		f := &n.fields[i]
		r.out = append(r.out, f.key...)
		if err := r.value(f.node, depth); err != nil {
			return plain.InField(f.name, err)
		}
		r.out = append(r.out, ',')
	}
	r.out = plain.Close(r.out, '}')
	return nil
}

// blocks reads an array or a map.
func (r *reader) blocks(n *node, depth int) error {
	brackets := "[]"
	if n.kind == kindMap {
		brackets = "{}"
	}
	r.out = append(r.out, brackets[0])
	for index := 0; ; {
		count, err := r.blockSize(n.kind == kindArray && n.items.empty)
		if err != nil {
			return err
		}
		if count == 0 {
			r.out = plain.Close(r.out, brackets[1])
			return nil
		}
		for range count {
			if err := r.item(n, index, depth); err != nil {
				return err
			}
			r.out = append(r.out, ',')
			index++
		}
	}
}

func (r *reader) blockSize(emptyItems bool) (int64, error) {
	count, err := r.long()
	if count < 0 { // The block's size in bytes follows, for readers that skip it.
		count = -max(count, -math.MaxInt64)
		_, err = r.long()
	}
	switch {
	case err != nil:
		return 0, err
	case !emptyItems && count > int64(len(r.data)):
		return 0, fmt.Errorf("it claims %d items, and %d bytes are left", count, len(r.data))
	case emptyItems && count > maxEmptyItems-r.emptyItems:
		return 0, fmt.Errorf("it claims %d items of no bytes, and a record may have %d", count, maxEmptyItems)
	case emptyItems:
		r.emptyItems += count
	}
	return count, nil
}

func (r *reader) item(n *node, index, depth int) error {
	if len(r.out) > r.limit {
		return plain.ErrTooLarge
	}
	if n.kind == kindArray {
		if err := r.value(n.items, depth); err != nil {
			return plain.InItem(index, err)
		}
		return nil
	}
	key, err := r.bytes()
	if err == nil {
		r.out, err = plain.AppendString(r.out, key)
	}
	if err != nil {
		return fmt.Errorf("a key: %w", err)
	}
	r.out = append(r.out, ':')
	if err := r.value(n.items, depth); err != nil {
		return plain.InField(string(key), err)
	}
	return nil
}
