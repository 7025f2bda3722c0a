package filter

import (
	"slices"
	"strings"

	"github.com/itchyny/gojq"

	"github.com/kgo-cli/kgo/pkg/consume"
)

// pathOf returns the names of a term such as .value.a."b"["c"].
func pathOf(term *gojq.Term) (path []string, ok bool) {
	if term.Type != gojq.TermTypeIndex {
		return nil, false
	}
	indexes := []*gojq.Index{term.Index}
	for _, suffix := range term.SuffixList {
		indexes = append(indexes, suffix.Index)
	}
	for _, index := range indexes {
		name, ok := nameOf(index)
		if !ok || !isPlainName(name) {
			return nil, false
		}
		path = append(path, name)
	}
	return path, true
}

func nameOf(index *gojq.Index) (name string, ok bool) {
	switch {
	case index == nil || index.IsSlice:
		return "", false
	case index.Name != "":
		return index.Name, true
	case index.Str != nil:
		return index.Str.Str, len(index.Str.Queries) == 0
	default:
		constant := constantOf(plainTerm(index.Start))
		return string(constant.text), constant.kind == text
	}
}

// path is the shortcut to what lies at the names inside one of a record's fields. It agrees with input.of.
func (s shortcuts) path(field string, names []string) shortcut {
	switch {
	case field == "value":
		return func(r *consume.Record) value { return inside(r.Value, true, names) }
	case field == "key":
		return func(r *consume.Record) value { return inside(r.Key, keyMayBeJSON(r.Key, s.decoded), names) }
	case field == "headers" && len(names) == 1:
		return func(r *consume.Record) value { return headerValue(r, names[0]) }
	case len(names) > 0:
		return nil
	case field == "topic":
		return func(r *consume.Record) value { return value{kind: text, text: []byte(r.Topic)} }
	case field == "partition":
		return func(r *consume.Record) value { return integerValue(int64(r.Partition)) }
	case field == "offset":
		return func(r *consume.Record) value { return integerValue(r.Offset) }
	case field == "timestamp":
		return timestampValue
	default:
		return nil
	}
}

func inside(data []byte, mayBeJSON bool, names []string) value {
	const startsOfJSON = "{[\"-0123456789tfn \t\r\n"
	switch {
	case data == nil:
		return value{kind: null}
	case mayBeJSON && strings.IndexByte(startsOfJSON, byteAt(data, 0)) >= 0:
		if found, ok := find(data, names); ok {
			return jsonValue(found)
		}
	case len(names) == 0:
		return textValue(data)
	}
	return value{}
}

func headerValue(r *consume.Record, name string) value {
	for _, header := range slices.Backward(r.Headers) {
		if header.Key == name {
			return textValue(header.Value)
		}
	}
	return value{kind: null}
}

func timestampValue(r *consume.Record) value {
	if r.Timestamp.IsZero() {
		return value{kind: null}
	}
	return integerValue(r.Timestamp.UnixMilli())
}
