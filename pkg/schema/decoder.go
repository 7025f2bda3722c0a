package schema

import (
	"context"
	"encoding/binary"
	"fmt"

	"github.com/segmentio/kafka-go"

	"github.com/kgo-cli/kgo/internal/schema/avro"
	"github.com/kgo-cli/kgo/internal/schema/jsonschema"
	"github.com/kgo-cli/kgo/internal/schema/protobuf"
)

// Decoder turns records into JSON that an [Encoder] turns into equal records.
//
// Unions are unwrapped, unless the value would not tell its branch. Decimals and 64-bit integers are exact numbers, and
// times are as in RFC 3339. Protobuf's fields have the names of the .proto file, and are printed even if they are zero.
type Decoder struct {
	options Options
	// It has either a registry, or one schema.
	registry *Registry
	schema   *Schema
	message  *protobuf.Message
}

// Decoder decodes each record by the schema that it names, whatever the format. It ignores [Options.Message].
func (r *Registry) Decoder(options Options) *Decoder { return &Decoder{options: options, registry: r} }

// Decoder decodes all records by this schema. They may be bare, or begin with the id of any schema.
func (s *Schema) Decoder(options Options) (*Decoder, error) {
	message, err := s.message(options.Message)
	if err != nil {
		return nil, err
	}
	return &Decoder{options: options, schema: s, message: message}, nil
}

// message is nil for other formats than Protobuf.
func (s *Schema) message(name string) (*protobuf.Message, error) {
	if s.codec.Protobuf != nil {
		return s.codec.Protobuf.Message(name)
	}
	if name != "" {
		return nil, fmt.Errorf("the message %q is asked for, but the schema is %s, not Protobuf", name, s.Format())
	}
	return nil, nil
}

// AppendJSON appends a record's key or value to out, on one line, or null for nil. On failure it returns out as it
// was. It allocates nothing once it has met the schema, and only before that does it wait, for the registry.
func (d *Decoder) AppendJSON(ctx context.Context, out, data []byte, headers []kafka.Header) ([]byte, error) {
	if data == nil {
		return append(out, "null"...), nil
	}
	result := out
	err := d.decode(ctx, data, headers, func(b body) (err error) {
		result, err = b.appendJSON(out, d.options.style())
		return err
	})
	return result, err
}

// SchemaID returns the id or the GUID that a record names, as text.
func (d *Decoder) SchemaID(data []byte, headers []kafka.Header) (id string, ok bool) {
	f, err := readFrame(data, headers, d.options.Key)
	if err != nil || data == nil {
		return "", false
	}
	return f.id.String(), true
}

// body is a record without its frame.
type body struct {
	schema  *Schema
	message *protobuf.Message
	data    []byte
}

// decode hands the record's body to read, and another reading of it if the first fails and there is one.
func (d *Decoder) decode(ctx context.Context, data []byte, headers []kafka.Header, read func(body) error) error {
	f, err := readFrame(data, headers, d.options.Key)
	if d.schema != nil {
		return d.decodeLocally(f, err == nil, read)
	}
	if err != nil {
		return err
	}
	schema, err := d.registry.schemaOf(ctx, f.id)
	if err != nil {
		return err
	}
	if err := readFramed(f, schema, nil, read); err != nil {
		return fmt.Errorf("by schema %v: %w", f.id, err)
	}
	return nil
}

// decodeLocally tries a record as bare first, because Avro's may begin with anything.
func (d *Decoder) decodeLocally(f frame, looksFramed bool, read func(body) error) error {
	var bareErr error
	if !looksFramed || d.schema.codec.Avro != nil && !f.inHeader {
		bareErr = read(body{schema: d.schema, message: d.message, data: f.record})
		if bareErr == nil || !looksFramed {
			return bareErr
		}
	}
	message := d.message
	if d.options.Message == "" {
		message = nil
	}
	err := readFramed(f, d.schema, message, read)
	if err != nil && bareErr != nil {
		return fmt.Errorf("%w; or, if it begins with the id of schema %v: %w", bareErr, f.id, err)
	}
	return err
}

func readFramed(f frame, schema *Schema, message *protobuf.Message, read func(body) error) error {
	data, message, err := f.payload(schema, message)
	if err != nil {
		return err
	}
	if schema.codec.Avro != nil && schema.codec.Avro.IsBytes() {
		data = append(binary.AppendVarint(nil, int64(len(data))), data...)
	}
	return read(body{schema: schema, message: message, data: data})
}

func (b body) appendJSON(out []byte, style avro.Style) ([]byte, error) {
	switch {
	case b.schema.codec.Avro != nil:
		return b.schema.codec.Avro.AppendJSON(out, b.data, style)
	case b.message != nil:
		return b.message.AppendJSON(out, b.data)
	}
	return jsonschema.AppendJSON(out, b.data)
}

func (o Options) style() avro.Style {
	if o.AvroJSON {
		return avro.Tagged
	}
	return avro.Plain
}
