package protobuf

import (
	"encoding/base64"
	"errors"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/kgo-cli/kgo/internal/schema/plain"
)

// asObject turns the JSON of a message that has a form of its own into that of its fields.
func (m *Message) asObject(v plain.Value) (plain.Value, error) {
	switch {
	case m.form == formValue:
		kinds := [...]int{plain.Null: 0, plain.Number: 1, plain.String: 2, plain.Bool: 3, plain.Object: 4, plain.Array: 5}
		v.Key = m.fields[kinds[v.Kind]].name
		return plain.Value{Kind: plain.Object, Items: []plain.Value{v}}, nil
	case v.Kind == plain.Object && m.form != formContainer || v.Kind == plain.Null || m.form == formAny:
		return v, nil
	case m.form == formTimestamp:
		at, ok := plain.ParseTime(time.RFC3339, v.Text)
		if !ok || at.Unix() < plain.FirstSecond || at.Unix() > plain.LastSecond {
			return v, v.Misfit(`written like "2026-03-01T09:30:00Z"`)
		}
		return m.objectOf(number(at.Unix()), number(int64(at.Nanosecond()))), nil
	case m.form == formDuration:
		return m.duration(v)
	case m.form == formFieldMask:
		return m.fieldMask(v)
	case m.form == formDecimal:
		d, err := v.Unquoted().Decimal()
		if err != nil {
			return v, err
		}
		unscaled := plain.Value{Kind: plain.String, Text: base64.StdEncoding.EncodeToString(d.Unscaled())}
		return m.objectOf(unscaled, number(int64(max(len(d.Digits), 1))), number(int64(d.Scale))), nil
	}
	return m.objectOf(v), nil
}

// objectOf names values after the message's fields.
func (m *Message) objectOf(values ...plain.Value) plain.Value {
	for i := range values {
		values[i].Key = m.fields[i].name
	}
	return plain.Value{Kind: plain.Object, Items: values}
}

func number(n int64) plain.Value {
	return plain.Value{Kind: plain.Number, Text: strconv.FormatInt(n, 10)}
}

func (m *Message) duration(v plain.Value) (plain.Value, error) {
	text, hasUnit := strings.CutSuffix(v.Text, "s")
	d, err := plain.Value{Kind: plain.String, Text: text}.Unquoted().Decimal()
	d, exact := d.Rescale(9)
	digits := strings.Repeat("0", 10) + d.Digits
	seconds, _ := strconv.ParseInt(digits[:len(digits)-9], 10, 64) // Too many digits give the largest number.
	nanos, _ := strconv.ParseInt(digits[len(digits)-9:], 10, 64)
	if !hasUnit || err != nil || !exact || seconds > maxDurationSeconds {
		return v, v.Misfit(`written like "1.5s"`)
	}
	if d.Negative {
		return m.objectOf(number(-seconds), number(-nanos)), nil
	}
	return m.objectOf(number(seconds), number(nanos)), nil
}

func (m *Message) fieldMask(v plain.Value) (plain.Value, error) {
	if v.Kind != plain.String {
		return v, v.Misfit("a string of paths with commas between")
	}
	paths := plain.Value{Kind: plain.Array}
	for path := range strings.FieldsFuncSeq(v.Text, func(c rune) bool { return c == ',' || c == ' ' }) {
		var snake []byte
		for _, c := range []byte(path) {
			if 'A' <= c && c <= 'Z' {
				snake = append(snake, '_')
				c += 'a' - 'A'
			}
			snake = append(snake, c)
		}
		paths.Items = append(paths.Items, plain.Value{Kind: plain.String, Text: string(snake)})
	}
	return m.objectOf(paths), nil
}

func (w *writer) any(m *Message, v plain.Value, depth int) error {
	url := v.Get("@type")
	if err := w.field(m.fields[0], url, depth); err != nil {
		return plain.InField("@type", err)
	}
	v.Items = slices.DeleteFunc(slices.Clone(v.Items), func(item plain.Value) bool { return item.Key == "@type" })
	inner := m.file.messages[url.Text[strings.LastIndexByte(url.Text, '/')+1:]]
	switch {
	case inner == nil && len(v.Items) == 1 && v.Items[0].Key == unknownKey:
		return w.field(m.fields[1], v.Items[0], depth)
	case inner == nil:
		return plain.InField("@type", url.Misfit("a message of the schema or its imports"))
	case inner.form == formObject:
	case len(v.Items) == 1 && v.Items[0].Key == "value":
		v = v.Items[0]
	default:
		return errors.New(`beside its "@type", it must have only a "value"`)
	}
	before := len(w.out)
	start := w.begin(m.fields[1].number)
	err := w.message(inner, v, depth)
	if len(w.out) == start {
		w.out = w.out[:before]
	} else {
		w.end(start)
	}
	return err
}
