package protobuf

import (
	"encoding/base64"
	"math"
	"slices"
	"strconv"

	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/kgo-cli/kgo/internal/schema/plain"
)

// AppendJSON appends the message that is all of data. On failure it returns out as it was.
func (m *Message) AppendJSON(out, data []byte) ([]byte, error) {
	if len(data) > plain.MaxBytes {
		return out, plain.ErrTooLarge
	}
	r, ok := m.file.readers.Get().(*reader)
	if !ok {
		r = new(reader)
	}
	r.data = data
	r.out = out
	r.limit = len(out) + plain.MaxBytes
	r.chains = r.chains[:0]
	r.occurrences = append(r.occurrences[:0], occurrence{}, occurrence{value: span(0, len(data))})
	err := r.message(m, chain{first: 1, last: 1}, 0)
	if err == nil && len(r.out) > r.limit {
		err = plain.ErrTooLarge
	}
	if err == nil {
		out = r.out
	}
	r.data = nil
	r.out = nil
	m.file.readers.Put(r)
	return out, err
}

// reader moves one record from data to out. Its slices are stacks, with a frame for each message that is open.
type reader struct {
	data, out   []byte
	limit       int // of len(out)
	occurrences []occurrence
	chains      []chain
	unknown     []byte
}

func (r *reader) message(m *Message, parts chain, depth int) error {
	switch {
	case depth >= plain.MaxDepth:
		return plain.ErrTooDeep
	case len(r.out) > r.limit:
		return plain.ErrTooLarge
	}
	in, err := r.open(m, parts)
	switch {
	case err != nil:
	case m.form == formObject:
		err = r.object(in, depth+1)
	default:
		err = r.wellKnown(in, depth+1)
	}
	r.close(in)
	return err
}

func (r *reader) object(in frame, depth int) error {
	r.out = append(r.out, '{')
	for _, f := range in.fields {
		found := r.chainOf(in, f.index)
		if found.first == 0 && f.optional {
			continue
		}
		r.out = append(r.out, f.key...)
		if err := r.field(f, found, depth); err != nil {
			return plain.InField(f.name, err)
		}
		r.out = append(r.out, ',')
	}
	if unknown := r.unknownOf(in); unknown.first != 0 {
		r.unknown = r.unknown[:0]
		for at := unknown.first; at != 0; at = r.occurrences[at].next {
			r.unknown = append(r.unknown, r.bytesOf(at)...)
		}
		r.out = appendBase64(append(r.out, `"`+unknownKey+`":`...), r.unknown)
	}
	r.out = plain.Close(r.out, '}')
	return nil
}

func (r *reader) field(f *field, found chain, depth int) error {
	switch {
	case !f.repeated:
		return r.single(f, found, depth)
	case f.isMap():
		r.out = append(r.out, '{')
		for at := found.first; at != 0; at = r.occurrences[at].next {
			if err := r.entry(f.message, at, depth); err != nil {
				return err
			}
		}
		r.out = plain.Close(r.out, '}')
		return nil
	}
	r.out = append(r.out, '[')
	for i, at := 0, found.first; at != 0; i, at = i+1, r.occurrences[at].next {
		if r.occurrences[at].packed {
			if err := r.run(f, r.bytesOf(at)); err != nil {
				return err
			}
			continue
		}
		if err := r.single(f, chain{first: at, last: at}, depth); err != nil {
			return plain.InItem(i, err)
		}
		r.out = append(r.out, ',')
	}
	r.out = plain.Close(r.out, ']')
	return nil
}

// single prints one value. The parts of a message are merged, and of any other value the last counts.
func (r *reader) single(f *field, found chain, depth int) (err error) {
	switch {
	case f.message != nil:
		return r.message(f.message, found, depth)
	case f.kind == protoreflect.StringKind:
		r.out, err = plain.AppendString(r.out, r.bytesOf(found.last))
	case f.kind == protoreflect.BytesKind:
		r.out = appendBase64(r.out, r.bytesOf(found.last))
	default:
		r.out = f.appendNumber(r.out, r.occurrences[found.last].value)
	}
	if len(r.out) > r.limit {
		return plain.ErrTooLarge
	}
	return err
}

// run prints packed numbers.
func (r *reader) run(f *field, data []byte) error {
	for len(data) > 0 {
		value, size := valueAt(data, 0, f.number, f.wire)
		switch {
		case size < 0:
			return plain.ErrCutShort
		case len(r.out) > r.limit:
			return plain.ErrTooLarge
		}
		r.out = append(f.appendNumber(r.out, value), ',')
		data = data[size:]
	}
	return nil
}

func (r *reader) entry(pair *Message, at int32, depth int) error {
	in, err := r.open(pair, chain{first: at, last: at})
	if err != nil {
		return err
	}
	start := len(r.out)
	if err := r.single(pair.fields[0], r.chainOf(in, 0), depth); err != nil {
		return err
	}
	if r.out[start] != '"' {
		r.out = append(slices.Insert(r.out, start, '"'), '"')
	}
	key := r.out[start+1 : len(r.out)-1]
	r.out = append(r.out, ':')
	if err := r.single(pair.fields[1], r.chainOf(in, 1), depth); err != nil {
		return plain.InField(string(key), err)
	}
	r.out = append(r.out, ',')
	r.close(in)
	return nil
}

func (f *field) appendNumber(out []byte, value uint64) []byte {
	switch f.kind {
	case protoreflect.BoolKind:
		return strconv.AppendBool(out, value != 0)
	case protoreflect.FloatKind:
		return plain.AppendFloat(out, float64(math.Float32frombits(uint32(value))), 32)
	case protoreflect.DoubleKind:
		return plain.AppendFloat(out, math.Float64frombits(value), 64)
	case protoreflect.Uint32Kind, protoreflect.Fixed32Kind:
		return strconv.AppendUint(out, uint64(uint32(value)), 10)
	case protoreflect.Uint64Kind, protoreflect.Fixed64Kind:
		return strconv.AppendUint(out, value, 10)
	case protoreflect.Int64Kind, protoreflect.Sfixed64Kind:
		return strconv.AppendInt(out, int64(value), 10)
	case protoreflect.Sint32Kind:
		return strconv.AppendInt(out, protowire.DecodeZigZag(value&math.MaxUint32), 10)
	case protoreflect.Sint64Kind:
		return strconv.AppendInt(out, protowire.DecodeZigZag(value), 10)
	case protoreflect.EnumKind:
		if f.enum.isNull && int32(value) == 0 {
			return append(out, "null"...)
		}
		if quoted, ok := f.enum.quoted[int32(value)]; ok {
			return append(out, quoted...)
		}
	}
	return strconv.AppendInt(out, int64(int32(value)), 10)
}

func appendBase64(out, data []byte) []byte {
	return append(base64.StdEncoding.AppendEncode(append(out, '"'), data), '"')
}
