package protobuf

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"slices"

	"google.golang.org/protobuf/encoding/protowire"

	"github.com/kgo-cli/kgo/internal/schema/plain"
)

// A message's fields may come in any order, and more than once. So the reader first chains the occurrences of each
// field, and then prints field by field.

// occurrence is a field's value on the wire.
type occurrence struct {
	// value is a number, or else where bytes start in the record (high half) and end (low half).
	value uint64
	// next is the same field's next occurrence. The occurrence 0 ends a chain, and is the zero value of any type.
	next int32
	// packed is true for bytes that hold a run of numbers.
	packed bool
}

type chain struct{ first, last int32 }

// frame is where a message's chains begin: one for each field, one for the unknown fields, and one for each oneof,
// whose first is the index of the field that is set.
type frame struct {
	*Message
	at          int
	occurrences int // how many there were before
}

func span(start, end int) uint64 { return uint64(start)<<32 | uint64(end) }

func (r *reader) bytesOf(at int32) []byte {
	value := r.occurrences[at].value
	return r.data[value>>32 : uint32(value)]
}

func (r *reader) chainOf(in frame, index int) chain { return r.chains[in.at+index] }

func (r *reader) unknownOf(in frame) chain { return r.chainOf(in, len(in.fields)) }

// open indexes the message that the occurrences of parts add up to. [reader.close] frees the frame.
func (r *reader) open(m *Message, parts chain) (frame, error) {
	in := frame{Message: m, at: len(r.chains), occurrences: len(r.occurrences)}
	count := len(m.fields) + 1 + m.oneofs
	r.chains = slices.Grow(r.chains, count)[:in.at+count]
	clear(r.chains[in.at:])
	for at := parts.first; ; at = r.occurrences[at].next {
		value := r.occurrences[at].value
		if err := r.index(in, int(value>>32), int(uint32(value))); err != nil || at == parts.last {
			return in, err
		}
	}
}

func (r *reader) close(in frame) {
	r.chains = r.chains[:in.at]
	r.occurrences = r.occurrences[:in.occurrences]
}

func (r *reader) index(in frame, at, end int) error {
	data := r.data[:end]
	chains := r.chains[in.at:]
	for at < end {
		start := at
		tag, size := varint(data[at:])
		number, wire := protowire.DecodeTag(tag)
		if size < 0 || number < protowire.MinValidNumber || number > protowire.MaxValidNumber {
			return fmt.Errorf("byte %d does not begin a field", at)
		}
		at += size
		f := in.fieldAt(number)
		value, size := valueAt(data, at, number, wire)
		if size < 0 {
			return malformed(f, number, size)
		}
		at += size

		found := occurrence{value: value}
		index := len(in.fields)
		switch {
		case f != nil && f.wire == wire:
			index = f.index
		case f != nil && wire == protowire.BytesType && f.packable():
			index = f.index
			found.packed = true
		default:
			found.value = span(start, at)
		}
		if index < len(in.fields) && f.oneof >= 0 {
			chooseMember(chains, &chains[len(in.fields)+1+f.oneof], index)
		}
		r.extend(&chains[index], found)
	}
	return nil
}

// chooseMember forgets the member of a oneof that was set before.
func chooseMember(chains []chain, oneof *chain, index int) {
	if oneof.last != 0 && int(oneof.first) != index {
		chains[oneof.first] = chain{}
	}
	*oneof = chain{first: int32(index), last: 1}
}

func (r *reader) extend(c *chain, found occurrence) {
	at := int32(len(r.occurrences))
	r.occurrences = append(r.occurrences, found)
	if c.first == 0 {
		c.first = at
	} else {
		r.occurrences[c.last].next = at
	}
	c.last = at
}

// varint is [protowire.ConsumeVarint] with the commonest case inlined.
func varint(data []byte) (value uint64, size int) {
	if len(data) > 0 && data[0] < 0x80 {
		return uint64(data[0]), 1
	}
	return protowire.ConsumeVarint(data)
}

// valueAt returns what [occurrence.value] holds, and a size that is negative for an error, as protowire's are.
func valueAt(data []byte, at int, number protowire.Number, wire protowire.Type) (value uint64, size int) {
	rest := data[at:]
	switch {
	case wire == protowire.VarintType:
		return varint(rest)
	case wire == protowire.Fixed64Type && len(rest) >= 8:
		return binary.LittleEndian.Uint64(rest), 8
	case wire == protowire.Fixed32Type && len(rest) >= 4:
		return uint64(binary.LittleEndian.Uint32(rest)), 4
	case wire == protowire.BytesType:
		if length, size := varint(rest); size > 0 && length <= uint64(len(rest)-size) {
			return span(at+size, at+size+int(length)), size + int(length)
		}
	case wire == protowire.StartGroupType:
		inner, size := protowire.ConsumeGroup(number, rest)
		return span(at, at+len(inner)), size
	}
	return 0, protowire.ConsumeFieldValue(number, wire, rest)
}

func malformed(f *field, number protowire.Number, code int) error {
	cause := errors.New("its bytes are not Protobuf")
	if errors.Is(protowire.ParseError(code), io.ErrUnexpectedEOF) {
		cause = plain.ErrCutShort
	}
	if f == nil {
		return plain.InField(fmt.Sprint("#", number), cause)
	}
	return plain.InField(f.name, cause)
}
