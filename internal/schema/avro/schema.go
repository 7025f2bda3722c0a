// Package avro turns Avro's binary encoding into JSON and back.
//
// The library parses schemas and handles Go values. Records go straight between bytes and JSON, led by the parsed
// schema, because the library's generic values take several times as long: see BenchmarkDecode.
package avro

import (
	"fmt"

	library "github.com/twmb/avro"

	"github.com/kgo-cli/kgo/internal/schema/plain"
)

// Style is a way to write a record as JSON.
type Style uint8

const (
	// Plain has unions unwrapped, decimals as numbers, and times as in RFC 3339.
	Plain Style = iota
	// Tagged is the JSON encoding of Avro's specification, as Java prints it.
	Tagged
)

// Schema is safe for concurrent use.
type Schema struct {
	// Parsed encodes and decodes Go values.
	Parsed *library.Schema
	root   *node
}

// Parse reads a schema. It may use the types that references define, each of which may use those before it.
func Parse(text string, references ...string) (*Schema, error) {
	var cache library.SchemaCache
	anyName := library.WithLaxNames(nil) // Registries hold names that the specification forbids.
	for _, reference := range references {
		if _, err := cache.Parse(reference, anyName); err != nil {
			return nil, fmt.Errorf("a schema that it refers to: %w", err)
		}
	}
	parsed, err := cache.Parse(text, anyName)
	if err != nil {
		return nil, err
	}
	root, err := compiler{}.compile(parsed.Root(), "")
	return &Schema{Parsed: parsed, root: root}, err
}

// IsBytes is true for the schema "bytes", whose records Confluent's serializers write without a length.
func (s *Schema) IsBytes() bool { return s.root.kind == kindBytes }

// CanRead says what keeps a reader with this schema from reading the records of another.
func (s *Schema) CanRead(writer *Schema) error {
	return library.CheckCompatibility(writer.Parsed, s.Parsed)
}

// Undefined returns the full names of the types that a schema uses and does not define.
func Undefined(text string) []string {
	root, _ := plain.Parse([]byte(text)) // Parse reports what is wrong with it.
	finder := nameFinder{known: map[string]bool{}}
	finder.visit(root, "")
	return finder.undefined
}

type nameFinder struct {
	known     map[string]bool
	undefined []string
}

func (f *nameFinder) visit(schema plain.Value, namespace string) {
	switch schema.Kind {
	case plain.String:
		_, primitive := primitiveKind(schema.Text)
		if name := fullName(schema.Text, namespace); !primitive && !f.known[name] && !f.known[schema.Text] {
			f.known[name] = true
			f.undefined = append(f.undefined, name)
		}
	case plain.Array:
		for _, branch := range schema.Items {
			f.visit(branch, namespace)
		}
	case plain.Object:
		f.visitObject(schema, namespace)
	}
}

func (f *nameFinder) visitObject(schema plain.Value, namespace string) {
	switch schema.Get("type").Text {
	case "array":
		f.visit(schema.Get("items"), namespace)
	case "map":
		f.visit(schema.Get("values"), namespace)
	case "record", "error", "enum", "fixed":
		if own := schema.Get("namespace"); own.Kind == plain.String {
			namespace = own.Text
		}
		name := fullName(schema.Get("name").Text, namespace)
		f.known[name] = true
		for _, field := range schema.Get("fields").Items {
			f.visit(field.Get("type"), namespaceOf(name))
		}
	default:
		f.visit(schema.Get("type"), namespace)
	}
}
