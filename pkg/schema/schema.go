// Package schema encodes and decodes records by their Avro, Protobuf or JSON schemas, in Confluent's wire format or
// bare, with schemas from a registry or from files.
//
// [Serializer] and [Deserializer] work with Go values. [Encoder] and [Decoder] work with JSON, and need no Go type for
// a schema. All of them, like [Registry] and [Schema], are safe for concurrent use.
//
// A record may nest 1000 levels deep, and become 128 MiB of JSON.
package schema

import (
	"fmt"

	"github.com/kgo-cli/kgo/internal/schema/codec"
)

// Format is a language of schemas, by the name that registries have for it.
type Format string

// The formats.
const (
	Avro       Format = "AVRO"
	Protobuf   Format = "PROTOBUF"
	JSONSchema Format = "JSON"
)

// Schema is a parsed schema, with all that it refers to.
//
// One that a [Registry] returned writes its id in front of each record. One from [Parse] or [ReadFile] has no id, and
// writes bare records.
type Schema struct {
	source     *codec.Source
	codec      codec.Codec
	id         int
	registered bool
}

// Parse reads a schema that refers to no others, but for Protobuf's well-known types. For Protobuf, text is that of a
// .proto file, or a FileDescriptorProto in base64.
func Parse(format Format, text string) (*Schema, error) {
	return compile(&codec.Source{Format: codec.Format(format), Text: text})
}

// ReadFile reads a schema of up to 8 MiB, whose format is told by .avsc or .proto, or else by its text.
//
// It follows Protobuf's imports from the file's folder and those above, JSON Schema's "$ref" to other files, and the
// names of Avro types to files such as Address.avsc beside it.
func ReadFile(path string) (*Schema, error) {
	source, err := codec.ReadFile(path, "", nil)
	if err != nil {
		return nil, err
	}
	schema, err := compile(source)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return schema, nil
}

func compile(source *codec.Source) (*Schema, error) {
	compiled, err := source.Compile()
	if err != nil {
		return nil, err
	}
	return &Schema{source: source, codec: compiled}, nil
}

// ID is the schema's id in its registry, or 0.
func (s *Schema) ID() int { return s.id }

// Format is the schema's language.
func (s *Schema) Format() Format { return Format(s.source.Format) }

// Options are what a schema leaves open. The zero value is for values, in plain JSON.
type Options struct {
	// Key is true for keys, which have a header of their own for a schema's GUID.
	Key bool
	// Message names a Protobuf message. By default it is the one that a record names, or else the schema's first.
	Message string
	// AvroJSON asks for the JSON encoding of Avro's specification, in which unions are tagged and logical types have
	// no form of their own. Encoders take it anyway, but for a decimal whose bytes read as text.
	AvroJSON bool
}
