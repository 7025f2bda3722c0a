package protobuf

import (
	"encoding/base64"
	"encoding/binary"
	"fmt"
	"math"
	"slices"
	"strings"

	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/kgo-cli/kgo/internal/schema/plain"
)

// AppendRecord appends the message that a JSON value stands for, with its fields in the order of their numbers.
// Protobuf's own JSON is taken too. On failure it returns out as it was.
func (m *Message) AppendRecord(out []byte, v plain.Value) ([]byte, error) {
	w := writer{out: out}
	if err := w.message(m, v, 0); err != nil {
		return out, err
	}
	return w.out, nil
}

type writer struct{ out []byte }

func (w *writer) message(m *Message, v plain.Value, depth int) (err error) {
	if depth >= plain.MaxDepth {
		return plain.ErrTooDeep
	}
	if m.form == formAny && v.Get("@type").Kind != plain.Null {
		return w.any(m, v, depth+1)
	}
	if m.form != formObject {
		v, err = m.asObject(v)
	}
	switch {
	case err != nil:
		return err
	case v.Kind != plain.Object:
		return v.Misfit("an object")
	}
	return w.object(m, v, depth+1)
}

func (w *writer) object(m *Message, v plain.Value, depth int) error {
	given, err := m.match(v)
	if err != nil {
		return err
	}
	for _, f := range m.sorted {
		switch {
		case given[f.index] != nil:
			err = w.field(f, *given[f.index], depth)
		case f.required:
			err = plain.ErrMissing
		}
		switch {
		case err != nil && m.form >= formWrapper: // The JSON has no such key.
			return err
		case err != nil:
			return plain.InField(f.name, err)
		}
	}
	return w.unknown(v.Get(unknownKey))
}

// match returns each field's value, or nil. Null stands for a field that is not set.
func (m *Message) match(v plain.Value) ([]*plain.Value, error) {
	given := make([]*plain.Value, len(m.fields)+m.oneofs)
	oneofs := given[len(m.fields):]
	for i, item := range v.Items {
		f := m.byName[item.Key]
		switch {
		case item.Key == unknownKey:
			continue
		case f == nil:
			return nil, plain.InField(item.Key, plain.ErrNoField)
		case given[f.index] != nil:
			return nil, plain.InField(item.Key, plain.ErrRepeated)
		case item.Kind == plain.Null && !f.takesNull():
			continue
		case f.oneof >= 0 && oneofs[f.oneof] != nil:
			return nil, plain.InField(item.Key, fmt.Errorf("%s is set, and is in the same oneof", oneofs[f.oneof].Key))
		case f.oneof >= 0:
			oneofs[f.oneof] = &v.Items[i]
		}
		given[f.index] = &v.Items[i]
	}
	return given, nil
}

func (f *field) takesNull() bool {
	return !f.repeated && (f.enum != nil && f.enum.isNull || f.message != nil && f.message.form == formValue)
}

func (w *writer) unknown(v plain.Value) error {
	if v.Kind == plain.Null {
		return nil
	}
	data, err := parseBytes(v)
	for rest := data; len(rest) > 0; {
		_, _, size := protowire.ConsumeField(rest)
		if size < 0 {
			err = v.Misfit("fields of Protobuf in base64")
			break
		}
		rest = rest[size:]
	}
	if err != nil {
		return plain.InField(unknownKey, err)
	}
	w.out = append(w.out, data...)
	return nil
}

func (w *writer) field(f *field, v plain.Value, depth int) error {
	switch {
	case !f.repeated:
		start := len(w.out)
		err := w.tagged(f, v, depth)
		isSet := func(c byte) bool { return c != 0 }
		if !f.optional && !slices.ContainsFunc(w.out[start+protowire.SizeTag(f.number):], isSet) {
			w.out = w.out[:start] // The zero of every type is all zero bytes, and is left out.
		}
		return err
	case f.isMap():
		return w.entries(f, v, depth)
	case v.Kind != plain.Array:
		return v.Misfit("an array")
	case f.packed && len(v.Items) > 0:
		start := w.begin(f.number)
		for i, item := range v.Items {
			if err := w.number(f, item); err != nil {
				return plain.InItem(i, err)
			}
		}
		w.end(start)
		return nil
	}
	for i, item := range v.Items {
		if err := w.tagged(f, item, depth); err != nil {
			return plain.InItem(i, err)
		}
	}
	return nil
}

func (w *writer) entries(f *field, v plain.Value, depth int) error {
	if v.Kind != plain.Object {
		return v.Misfit("an object")
	}
	keyField := f.message.fields[0]
	for _, item := range v.Items {
		key := plain.Value{Kind: plain.String, Text: item.Key}
		if keyField.kind == protoreflect.BoolKind && (item.Key == "true" || item.Key == "false") {
			key.Kind = plain.Bool
		}
		start := w.begin(f.number)
		err := w.tagged(keyField, key, depth)
		if err == nil {
			err = w.tagged(f.message.fields[1], item, depth)
		}
		if err != nil {
			return plain.InField(item.Key, err)
		}
		w.end(start)
	}
	return nil
}

// begin starts a field whose length is not known yet, and returns what [writer.end] needs to put it in.
func (w *writer) begin(number protowire.Number) int {
	w.out = append(protowire.AppendTag(w.out, number, protowire.BytesType), 0)
	return len(w.out)
}

func (w *writer) end(start int) {
	var storage [binary.MaxVarintLen64]byte
	length := protowire.AppendVarint(storage[:0], uint64(len(w.out)-start))
	w.out = slices.Replace(w.out, start-1, start, length...)
}

// tagged writes one value after its field's tag.
func (w *writer) tagged(f *field, v plain.Value, depth int) error {
	if f.kind == protoreflect.MessageKind {
		start := w.begin(f.number)
		err := w.message(f.message, v, depth)
		w.end(start)
		return err
	}
	w.out = protowire.AppendTag(w.out, f.number, f.wire)
	switch f.kind {
	case protoreflect.GroupKind:
		err := w.message(f.message, v, depth)
		w.out = protowire.AppendTag(w.out, f.number, protowire.EndGroupType)
		return err
	case protoreflect.BytesKind:
		data, err := parseBytes(v)
		w.out = protowire.AppendBytes(w.out, data)
		return err
	case protoreflect.StringKind:
		if v.Kind != plain.String {
			return v.Misfit("a string")
		}
		w.out = protowire.AppendString(w.out, v.Text)
		return nil
	}
	return w.number(f, v)
}

func (w *writer) number(f *field, v plain.Value) error {
	value, err := f.parseNumber(v)
	switch f.wire {
	case protowire.Fixed32Type:
		w.out = protowire.AppendFixed32(w.out, uint32(value))
	case protowire.Fixed64Type:
		w.out = protowire.AppendFixed64(w.out, value)
	default:
		w.out = protowire.AppendVarint(w.out, value)
	}
	return err
}

func (f *field) parseNumber(v plain.Value) (uint64, error) {
	bits := 64
	switch f.kind {
	case protoreflect.Int32Kind, protoreflect.Sint32Kind, protoreflect.Sfixed32Kind, protoreflect.Uint32Kind,
		protoreflect.Fixed32Kind:
		bits = 32
	}
	switch f.kind {
	case protoreflect.BoolKind:
		if v.Kind != plain.Bool {
			return 0, v.Misfit("true or false")
		}
		return protowire.EncodeBool(v.Text == "true"), nil
	case protoreflect.EnumKind:
		return f.enum.parse(v)
	case protoreflect.FloatKind:
		x, err := v.Unquoted().Float(32)
		return uint64(math.Float32bits(float32(x))), err
	case protoreflect.DoubleKind:
		x, err := v.Unquoted().Float(64)
		return math.Float64bits(x), err
	case protoreflect.Uint32Kind, protoreflect.Fixed32Kind, protoreflect.Uint64Kind, protoreflect.Fixed64Kind:
		return v.Unquoted().Uint(bits)
	case protoreflect.Sint32Kind, protoreflect.Sint64Kind:
		n, err := v.Unquoted().Int(bits)
		return protowire.EncodeZigZag(n), err
	}
	n, err := v.Unquoted().Int(bits)
	return uint64(n), err
}

func (e *enum) parse(v plain.Value) (uint64, error) {
	if number, known := e.numbers[v.Text]; known && v.Kind == plain.String {
		return uint64(number), nil
	}
	number, err := v.Int(32)
	if err != nil && !(e.isNull && v.Kind == plain.Null) {
		return 0, v.Misfit("a value of the enum " + e.name)
	}
	return uint64(number), nil
}

// parseBytes takes either alphabet of base64, with or without padding.
func parseBytes(v plain.Value) ([]byte, error) {
	encoding := base64.RawStdEncoding
	if strings.ContainsAny(v.Text, "-_") {
		encoding = base64.RawURLEncoding
	}
	data, err := encoding.DecodeString(strings.TrimRight(v.Text, "="))
	if v.Kind != plain.String || err != nil {
		return nil, v.Misfit("bytes in base64")
	}
	return data, nil
}
