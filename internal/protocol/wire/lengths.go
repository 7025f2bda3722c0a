package wire

import (
	"io"
	"reflect"
	"strconv"
	"strings"
)

// checkLengths walks a reply as kafka-go's decoder will, led by the same struct tags, and fails if a length
// reaches past the end. The decoder allocates whatever a length claims, so it must not see such a reply.
func checkLengths(reply []byte, response reflect.Type, version int16) error {
	layout := layout{version: version}
	for field := range response.Fields() {
		if _, tagged := layout.presence(field); tagged {
			layout.flexible = true
		}
	}
	r := &reader{rest: reply}
	if layout.flexible {
		r.skipTags()
	}
	layout.skipper(response)(r)
	return r.err()
}

// layout is the encoding of one version of a message.
type layout struct {
	version  int16
	flexible bool
}

func (l layout) skipper(t reflect.Type) func(*reader) {
	switch {
	case reflect.PointerTo(t).Implements(reflect.TypeFor[io.ReaderFrom]()), t == reflect.TypeFor[[]byte]():
		return func(r *reader) { r.take(l.length(r)) }
	case t.Kind() == reflect.String && l.flexible:
		return func(r *reader) { r.take(l.length(r)) }
	case t.Kind() == reflect.String:
		return func(r *reader) { r.string() }
	case t.Kind() == reflect.Slice:
		skipElement := l.skipper(t.Elem())
		return func(r *reader) {
			for n := r.count(l.length(r)); n > 0 && !r.failed; n-- {
				skipElement(r)
			}
		}
	case t.Kind() == reflect.Struct:
		return l.structSkipper(t)
	default:
		size := int(t.Size())
		return func(r *reader) { r.take(size) }
	}
}

func (l layout) structSkipper(t reflect.Type) func(*reader) {
	var fields []func(*reader)
	for field := range t.Fields() {
		if present, tagged := l.presence(field); present && !tagged {
			fields = append(fields, l.skipper(field.Type))
		}
	}
	return func(r *reader) {
		for _, skip := range fields {
			skip(r)
		}
		if l.flexible {
			r.skipTags()
		}
	}
}

func (l layout) length(r *reader) int {
	if l.flexible {
		return r.uvarint() - 1
	}
	return int(r.int32())
}

// presence reads a tag such as `kafka:"min=v0,max=v4|min=v5,max=v5,tag"`.
func (l layout) presence(field reflect.StructField) (present, tagged bool) {
	for alternative := range strings.SplitSeq(field.Tag.Get("kafka"), "|") {
		oldest, newest, tagged := -1, -1, false
		for option := range strings.SplitSeq(alternative, ",") {
			name, value, _ := strings.Cut(option, "=")
			version, _ := strconv.Atoi(strings.TrimPrefix(value, "v"))
			switch name {
			case "min":
				oldest = version
			case "max":
				newest = version
			case "tag":
				tagged = true
			}
		}
		if oldest <= int(l.version) && int(l.version) <= newest {
			return true, tagged
		}
	}
	return false, false
}
