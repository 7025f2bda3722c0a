package schema

import (
	"encoding/binary"
	"fmt"
	"slices"

	"github.com/kgo-cli/kgo/internal/schema/avro"
	"github.com/kgo-cli/kgo/internal/schema/jsonschema"
	"github.com/kgo-cli/kgo/internal/schema/plain"
	"github.com/kgo-cli/kgo/internal/schema/protobuf"
)

// Encoder turns JSON into records. It takes what a [Decoder] prints, and the JSON encodings of Avro and Protobuf.
type Encoder struct {
	schema *Schema
	prefix []byte

	style   avro.Style
	message *protobuf.Message
	json    *jsonschema.Schema
}

// Encoder encodes by this schema.
func (s *Schema) Encoder(options Options) (*Encoder, error) {
	message, err := s.message(options.Message)
	if err != nil {
		return nil, err
	}
	prefix, err := s.prefix(message)
	if err != nil {
		return nil, err
	}
	e := &Encoder{schema: s, prefix: prefix, style: options.style(), message: message}
	if s.codec.JSON != nil {
		e.json, err = s.codec.JSON()
	}
	if err != nil {
		return nil, fmt.Errorf("the schema cannot be used: %w", err)
	}
	return e, nil
}

// AppendRecord appends to out the key or value that one JSON value stands for. On failure it returns out as it was,
// and an error that names the field. Null is a value like any other: a tombstone needs no encoder.
func (e *Encoder) AppendRecord(out, json []byte) ([]byte, error) {
	return e.appendFramed(out, func(record []byte) ([]byte, error) { return e.appendBody(record, json) })
}

func (e *Encoder) appendBody(out, json []byte) ([]byte, error) {
	if e.json != nil {
		return e.json.AppendRecord(out, json)
	}
	value, err := plain.Parse(json)
	switch {
	case err != nil:
		return out, err
	case e.message != nil:
		return e.message.AppendRecord(out, value)
	}
	return e.schema.codec.Avro.AppendRecord(out, value, e.style)
}

func (e *Encoder) appendFramed(out []byte, appendBody func([]byte) ([]byte, error)) ([]byte, error) {
	start := len(out) + len(e.prefix)
	record, err := appendBody(append(out, e.prefix...))
	switch {
	case err != nil:
		return out, err
	case record == nil: // A message without fields is empty, not a tombstone.
		return []byte{}, nil
	case e.schema.registered && e.schema.codec.Avro != nil && e.schema.codec.Avro.IsBytes():
		_, lengthSize := binary.Varint(record[start:])
		return slices.Delete(record, start, start+lengthSize), nil
	}
	return record, nil
}
