package format

import (
	"encoding/binary"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/kgo-cli/kgo/internal/pipeline"
	"github.com/kgo-cli/kgo/pkg/consume"
)

// TemplateHelp lists the verbs of [Template].
const TemplateHelp = `%t topic, %p partition, %o offset, %T timestamp in milliseconds, %k key, %s value,
%h headers, %K and %S the sizes of key and value (-1 for null), %R the value's size in four bytes, %% a percent sign`

type verb func(out []byte, r *consume.Record) []byte

// Template prints records by a format string of kcat's -f. A null key or value prints as nothing.
func Template(text string) (pipeline.Formatter, error) {
	var verbs []verb
	var literal []byte
	for text != "" {
		next, rest, err := cutPiece(text, &literal)
		if err != nil {
			return nil, err
		}
		text = rest
		if len(literal) > 0 && (next != nil || text == "") {
			verbs = append(verbs, literalVerb(literal))
			literal = nil
		}
		if next != nil {
			verbs = append(verbs, next)
		}
	}
	return func(out []byte, r *consume.Record) ([]byte, error) {
		for _, verb := range verbs {
			out = verb(out, r)
		}
		return out, nil
	}, nil
}

// cutPiece returns the verb that text starts with, or else adds its first character to literal.
func cutPiece(text string, literal *[]byte) (next verb, rest string, err error) {
	const escapes, escaped = `nrt\`, "\n\r\t\\"
	switch first := text[0]; {
	case text == "%":
		return nil, "", errors.New("it ends in a lone %; write %% for a percent sign")
	case strings.HasPrefix(text, "%%"):
		*literal = append(*literal, '%')
		return nil, text[2:], nil
	case first == '%':
		next, err = verbFor(text[1])
		return next, text[2:], err
	case strings.HasPrefix(text, `\x`):
		digits := text[2:min(len(text), 4)]
		code, err := strconv.ParseUint(digits, 16, 8)
		if err != nil {
			return nil, "", errors.New(`\x needs two hexadecimal digits`)
		}
		*literal = append(*literal, byte(code))
		return nil, text[2+len(digits):], nil
	case first == '\\' && len(text) > 1 && strings.IndexByte(escapes, text[1]) >= 0:
		*literal = append(*literal, escaped[strings.IndexByte(escapes, text[1])])
		return nil, text[2:], nil
	default:
		*literal = append(*literal, first)
		return nil, text[1:], nil
	}
}

func literalVerb(text []byte) verb {
	return func(out []byte, _ *consume.Record) []byte { return append(out, text...) }
}

func verbFor(letter byte) (verb, error) {
	switch letter {
	case 't':
		return func(out []byte, r *consume.Record) []byte { return append(out, r.Topic...) }, nil
	case 'p':
		return numberVerb(func(r *consume.Record) int64 { return int64(r.Partition) }), nil
	case 'o':
		return numberVerb(func(r *consume.Record) int64 { return r.Offset }), nil
	case 'T':
		return numberVerb(millis), nil
	case 'k':
		return func(out []byte, r *consume.Record) []byte { return append(out, r.Key...) }, nil
	case 's':
		return func(out []byte, r *consume.Record) []byte { return append(out, r.Value...) }, nil
	case 'K':
		return numberVerb(func(r *consume.Record) int64 { return sizeOf(r.Key) }), nil
	case 'S':
		return numberVerb(func(r *consume.Record) int64 { return sizeOf(r.Value) }), nil
	case 'R':
		return func(out []byte, r *consume.Record) []byte {
			return binary.BigEndian.AppendUint32(out, uint32(sizeOf(r.Value)))
		}, nil
	case 'h':
		return headersVerb, nil
	default:
		return nil, fmt.Errorf("%q is not one of the verbs: %s", []byte{'%', letter}, TemplateHelp)
	}
}

func numberVerb(number func(*consume.Record) int64) verb {
	return func(out []byte, r *consume.Record) []byte { return strconv.AppendInt(out, number(r), 10) }
}

func sizeOf(data []byte) int64 {
	if data == nil {
		return -1
	}
	return int64(len(data))
}

func headersVerb(out []byte, r *consume.Record) []byte {
	for i, header := range r.Headers {
		if i > 0 {
			out = append(out, ',')
		}
		out = append(append(append(out, header.Key...), '='), header.Value...)
		if header.Value == nil {
			out = append(out, "NULL"...)
		}
	}
	return out
}
