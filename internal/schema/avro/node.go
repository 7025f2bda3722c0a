package avro

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"sync"

	library "github.com/twmb/avro"

	"github.com/kgo-cli/kgo/internal/schema/plain"
)

type kind uint8

const (
	kindNull kind = iota
	kindBoolean
	kindInt
	kindLong
	kindFloat
	kindDouble
	kindString
	kindBytes
	kindFixed
	kindEnum
	kindRecord
	kindArray
	kindMap
	kindUnion
)

func primitiveKind(name string) (kind, bool) {
	at := slices.Index([]string{"null", "boolean", "int", "long", "float", "double", "string", "bytes"}, name)
	return kind(at), at >= 0
}

// bits is the size of a number.
func (k kind) bits() int {
	if k == kindInt || k == kindFloat {
		return 32
	}
	return 64
}

// node is a type, with all that can be worked out before the first record. Nodes of recursive types form cycles.
type node struct {
	kind kind
	// name is the type's full name, by which a union's tag knows it.
	name string
	logicalType

	size    int            // of a fixed
	symbols []string       // of an enum, in quotes
	fields  []field        // of a record
	index   map[string]int // of each symbol or field
	items   *node          // of an array or a map
	union   *union
	// empty is true if the type's values take no bytes.
	empty bool
}

type field struct {
	name string
	key  string // in quotes, with the colon
	node *node
	// fallback returns the bytes for a field that is not given. It is nil if the field is required.
	fallback func() ([]byte, error)
}

// compiler has the named types so far.
type compiler map[string]*node

func (c compiler) compile(from *library.SchemaNode, namespace string) (n *node, err error) {
	n = &node{name: from.Type, logicalType: logicalTypeOf(from)}
	if primitive, ok := primitiveKind(from.Type); ok {
		n.kind = primitive
		n.empty = primitive == kindNull
		return n, nil
	}
	switch {
	case from.Type == "array" && from.Items != nil:
		n.kind = kindArray
		n.items, err = c.compile(from.Items, namespace)
	case from.Type == "map" && from.Values != nil:
		n.kind = kindMap
		n.items, err = c.compile(from.Values, namespace)
	case from.Type == "union" && from.Branches != nil:
		n.kind = kindUnion
		n.union, err = c.compileUnion(from.Branches, namespace)
	case from.Name != "" && slices.Contains([]string{"record", "error", "enum", "fixed"}, from.Type):
		err = c.define(n, from)
	default:
		n = cmp.Or(c[fullName(from.Type, namespace)], c[from.Type])
		if n == nil {
			err = fmt.Errorf("unknown type %q", from.Type)
		}
	}
	return n, err
}

func (c compiler) define(n *node, from *library.SchemaNode) error {
	n.name = fullName(from.Name, from.Namespace)
	n.index = map[string]int{}
	c[n.name] = n
	switch from.Type {
	case "fixed":
		n.kind = kindFixed
		n.size = from.Size
		n.empty = from.Size == 0
	case "enum":
		n.kind = kindEnum
		for i, symbol := range from.Symbols {
			n.index[symbol] = i
			n.symbols = append(n.symbols, plain.Quote(symbol))
		}
	default:
		return c.defineRecord(n, from.Fields)
	}
	return nil
}

func (c compiler) defineRecord(n *node, fields []library.SchemaField) error {
	n.kind = kindRecord
	// A union inside the record may hold the record, and needs its field names.
	for i, from := range fields {
		n.index[from.Name] = i
		n.fields = append(n.fields, field{name: from.Name, key: plain.Quote(from.Name) + ":"})
	}
	for i := range fields {
		child, err := c.compile(&fields[i].Type, namespaceOf(n.name))
		if err != nil {
			return err
		}
		n.fields[i].node = child
		n.fields[i].fallback = fallbackOf(&fields[i], child)
	}
	n.empty = !slices.ContainsFunc(n.fields, func(f field) bool { return !f.node.empty })
	return nil
}

// fallbackOf gives the field's default, or else null if the field may be null.
func fallbackOf(from *library.SchemaField, n *node) func() ([]byte, error) {
	if from.HasDefault {
		return sync.OnceValues(func() ([]byte, error) {
			own, err := from.Type.Schema(library.WithLaxNames(nil))
			if err != nil {
				return nil, err
			}
			return own.Encode(from.Default)
		})
	}
	if n.kind == kindUnion && n.union.first(kindNull) != nil {
		null := appendLong(nil, n.union.first(kindNull).number)
		return func() ([]byte, error) { return null, nil }
	}
	return nil
}

func fullName(name, namespace string) string {
	if namespace == "" || strings.Contains(name, ".") {
		return strings.TrimPrefix(name, ".")
	}
	return namespace + "." + name
}

func namespaceOf(name string) string { return name[:max(strings.LastIndexByte(name, '.'), 0)] }
