// Package codec is what the three formats of schemas have in common: a schema's text with its references, from a file
// or a registry, and its compiled form.
package codec

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/kgo-cli/kgo/internal/schema/avro"
	"github.com/kgo-cli/kgo/internal/schema/jsonschema"
	"github.com/kgo-cli/kgo/internal/schema/plain"
	"github.com/kgo-cli/kgo/internal/schema/protobuf"
)

// Format is a registry's schemaType.
type Format string

// The formats.
const (
	Avro       Format = "AVRO"
	Protobuf   Format = "PROTOBUF"
	JSONSchema Format = "JSON"
)

const (
	// MaxMiB limits the text of a schema. Confluent's registry takes about 1 MiB.
	MaxMiB = 8
	// MaxSchemas limits how many others a schema may refer to, directly or not.
	MaxSchemas = 1000
)

// ErrTooManySchemas is for a schema past [MaxSchemas].
var ErrTooManySchemas = errors.New("it refers to more than the limit of 1000 schemas")

// Source is a schema as it was written.
type Source struct {
	Format     Format
	Text       string
	References []Reference
}

// Reference is another schema, under the name that a schema knows it by. References form no cycles.
type Reference struct {
	Name string `json:"name"`
	// Subject is empty for a schema that came from a file.
	Subject string  `json:"subject"`
	Version int     `json:"version"`
	Source  *Source `json:"-"`
}

// Codec is a compiled schema. Exactly one of its fields is set.
type Codec struct {
	Avro     *avro.Schema
	Protobuf *protobuf.File
	// JSON compiles on first use. Decoding does not need it, and so works with any draft or regex.
	JSON func() (*jsonschema.Schema, error)
}

// Compile parses a schema and all that it refers to.
func (s *Source) Compile() (c Codec, err error) {
	if len(s.Text) > MaxMiB<<20 {
		return c, fmt.Errorf("the schema is larger than the limit of %d MiB", MaxMiB)
	}
	var texts []string
	byName := map[string]string{}
	for _, reference := range s.dependencies(map[*Source]bool{}) {
		texts = append(texts, reference.Source.Text)
		byName[reference.Name] = reference.Source.Text
	}
	switch s.Format {
	case Avro:
		c.Avro, err = avro.Parse(s.Text, texts...)
	case Protobuf:
		c.Protobuf, err = protobuf.Parse(s.Text, byName)
	case JSONSchema:
		c.JSON = sync.OnceValues(func() (*jsonschema.Schema, error) { return jsonschema.Parse(s.Text, byName) })
		err = plain.Check([]byte(s.Text))
	default:
		err = fmt.Errorf("the format %q is not %s, %s or %s", s.Format, Avro, Protobuf, JSONSchema)
	}
	if err != nil && (s.Format == Avro || s.Format == JSONSchema) {
		err = cmp.Or(syntaxError(s.Text), err)
	}
	return c, err
}

// syntaxError names the line at which a text stops being JSON, where the parsers give at best a byte's offset.
func syntaxError(text string) error {
	if strings.TrimSpace(text) == "" {
		return errors.New("the schema is empty")
	}
	syntax, found := errors.AsType[*json.SyntaxError](plain.Check([]byte(text)))
	if !found {
		return nil
	}
	line := 1 + strings.Count(text[:max(syntax.Offset-1, 0)], "\n")
	return fmt.Errorf("line %d is not valid JSON: %w", line, syntax)
}

// Check is [Source.Compile] with nothing left for later.
func (s *Source) Check() error {
	c, err := s.Compile()
	if err == nil && c.JSON != nil {
		_, err = c.JSON()
	}
	return err
}

// dependencies lists each reference after those that it needs.
func (s *Source) dependencies(seen map[*Source]bool) (all []Reference) {
	for _, reference := range s.References {
		if !seen[reference.Source] {
			seen[reference.Source] = true
			all = append(all, reference.Source.dependencies(seen)...)
		}
		all = append(all, reference)
	}
	return all
}

// Guess tells a schema's format by its text, for files and for registries that do not say. A few texts, such as
// {"type": "string"}, are both Avro and JSON Schema, and count as Avro.
func Guess(text string) Format {
	if start := strings.TrimSpace(text); start != "" && !strings.ContainsAny(start[:1], `{["`) && start != "true" {
		return Protobuf
	}
	schema, _ := plain.Parse([]byte(text)) // What does not parse counts as Avro, whose parser will say why.
	for schema.Get("type").Text == "array" && schema.Get("items").Kind == plain.Object && !hasJSONKeyword(schema) {
		schema = schema.Get("items")
	}
	switch name := schema.Get("type").Text; {
	case schema.Kind == plain.Bool || name == "object" || name == "integer" || name == "number":
		return JSONSchema
	case schema.Kind != plain.Object || !slices.Contains([]string{"", "array", "string", "boolean", "null"}, name):
		return Avro
	case name == "" || hasJSONKeyword(schema) || name == "array" && schema.Get("items").Kind == plain.Null:
		return JSONSchema
	}
	return Avro
}

func hasJSONKeyword(schema plain.Value) bool {
	return slices.ContainsFunc(schema.Items, func(member plain.Value) bool {
		return slices.Contains([]string{"$schema", "$id", "title", "description", "pattern", "enum"}, member.Key)
	})
}
