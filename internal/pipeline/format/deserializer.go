package format

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"

	"golang.org/x/text/encoding/unicode"

	"github.com/kgo-cli/kgo/internal/java/javafloat"
)

// deserializer appends data as Java prints the object that it stands for.
type deserializer func(out, data []byte) ([]byte, error)

// deserializers are those of a record's three parts.
type deserializers struct{ key, value, header deserializer }

func newDeserializers(settings map[string]string) (deserializers, error) {
	null := nullLiteral(settings)
	key, keyErr := newDeserializer(settings, "key", null)
	value, valueErr := newDeserializer(settings, "value", null)
	header, headerErr := newDeserializer(settings, "headers", null)
	return deserializers{key: key, value: value, header: header}, errors.Join(keyErr, valueErr, headerErr)
}

func nullLiteral(settings map[string]string) []byte {
	return verbatim(settings, "null.literal", "null")
}

func asItIs(null []byte) deserializer {
	return func(out, data []byte) ([]byte, error) {
		if data == nil {
			data = null
		}
		return append(out, data...), nil
	}
}

// newDeserializer reads the property that names the class for a part of a record.
func newDeserializer(settings map[string]string, part string, null []byte) (deserializer, error) {
	key := part + ".deserializer"
	for name, value := range settings {
		isEncoding := strings.HasPrefix(name, key+".") && strings.HasSuffix(name, "encoding")
		if isEncoding && !strings.EqualFold(strings.ReplaceAll(value, "-", ""), "utf8") {
			return nil, fmt.Errorf("%s=%s: only UTF-8 is supported", name, value)
		}
	}
	if settings[key] == "" {
		return asItIs(null), nil
	}
	read := deserializerFor(strings.TrimSuffix(KafkaClass(settings[key]), "Deserializer"))
	if read == nil {
		return nil, fmt.Errorf("%s=%s: kgo has only Kafka's deserializers for String, Short, Integer, Long, Float, "+
			"Double, Boolean, UUID, Bytes, ByteArray, ByteBuffer and Void", key, settings[key])
	}
	return func(out, data []byte) (_ []byte, err error) {
		if data == nil {
			return append(out, null...), nil
		}
		out, err = read(out, data)
		if err != nil {
			return nil, fmt.Errorf("org.apache.kafka.common.errors.SerializationException: %s: %w", key, err)
		}
		return out, nil
	}, nil
}

func deserializerFor(kind string) deserializer {
	switch strings.ToLower(kind) {
	case "bytearray", "bytebuffer":
		return func(out, data []byte) ([]byte, error) { return append(out, data...), nil }
	case "string":
		return func(out, data []byte) ([]byte, error) {
			text, err := unicode.UTF8.NewDecoder().Bytes(data)
			return append(out, text...), err
		}
	case "short":
		return fixedSize(2, func(bits uint64) string { return strconv.Itoa(int(int16(bits))) })
	case "integer":
		return fixedSize(4, func(bits uint64) string { return strconv.Itoa(int(int32(bits))) })
	case "long":
		return fixedSize(8, func(bits uint64) string { return strconv.FormatInt(int64(bits), 10) })
	case "float":
		return fixedSize(4, func(bits uint64) string {
			return javafloat.Format(float64(math.Float32frombits(uint32(bits))), 32)
		})
	case "double":
		return fixedSize(8, func(bits uint64) string { return javafloat.Format(math.Float64frombits(bits), 64) })
	case "boolean":
		return appendBoolean
	case "uuid":
		return uuidDeserializer()
	case "bytes":
		return appendEscaped
	case "void":
		return func(_, _ []byte) ([]byte, error) { return nil, errors.New("the data is not null") }
	default:
		return nil
	}
}

func fixedSize(size int, text func(bits uint64) string) deserializer {
	return func(out, data []byte) ([]byte, error) {
		if len(data) != size {
			return nil, fmt.Errorf("the data has %d bytes, not %d", len(data), size)
		}
		var padded [8]byte
		copy(padded[8-size:], data)
		return append(out, text(binary.BigEndian.Uint64(padded[:]))...), nil
	}
}

func appendBoolean(out, data []byte) ([]byte, error) {
	if len(data) != 1 || data[0] > 1 {
		return nil, errors.New("the data is not one byte of 0 or 1")
	}
	return strconv.AppendBool(out, data[0] == 1), nil
}

func uuidDeserializer() deserializer {
	shape := regexp.MustCompile(`^[[:xdigit:]]{8}(-[[:xdigit:]]{4}){3}-[[:xdigit:]]{12}$`)
	return func(out, data []byte) ([]byte, error) {
		if !shape.Match(data) {
			return nil, errors.New("the data is not the text of a UUID")
		}
		return append(out, strings.ToLower(string(data))...), nil
	}
}

func appendEscaped(out, data []byte) ([]byte, error) {
	for _, c := range data {
		if c >= ' ' && c <= '~' && c != '\\' {
			out = append(out, c)
		} else {
			out = fmt.Appendf(out, `\x%02X`, c)
		}
	}
	return out, nil
}
