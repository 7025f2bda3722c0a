package jsonschema

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	library "github.com/google/jsonschema-go/jsonschema"
)

// scope says what a subschema is applied to.
type scope int8

const (
	sameValue scope = iota
	// innerValue is an item, a member or a member's name.
	innerValue
	// noValue is for definitions, which apply only where a reference leads to them.
	noValue
)

// subschema is a schema that is written directly inside another.
type subschema struct {
	schema *library.Schema
	// pointer leads to it from the other.
	pointer string
	scope   scope
}

// subschemasOf lists them in a fixed order, so that a schema always gets the same error.
func subschemasOf(s *library.Schema) (all []subschema) {
	one := func(scope scope, path string, schema *library.Schema) {
		if schema != nil {
			all = append(all, subschema{schema: schema, pointer: "/" + path, scope: scope})
		}
	}
	list := func(scope scope, keyword string, schemas []*library.Schema) {
		for i, schema := range schemas {
			one(scope, keyword+"/"+strconv.Itoa(i), schema)
		}
	}
	named := func(scope scope, keyword string, schemas map[string]*library.Schema) {
		for _, name := range slices.Sorted(maps.Keys(schemas)) {
			one(scope, keyword+"/"+escape(name), schemas[name])
		}
	}
	list(sameValue, "allOf", s.AllOf)
	list(sameValue, "anyOf", s.AnyOf)
	list(sameValue, "oneOf", s.OneOf)
	one(sameValue, "not", s.Not)
	one(sameValue, "if", s.If)
	one(sameValue, "then", s.Then)
	one(sameValue, "else", s.Else)
	named(sameValue, "dependencies", s.DependencySchemas)
	named(sameValue, "dependentSchemas", s.DependentSchemas)

	list(innerValue, "prefixItems", s.PrefixItems)
	list(innerValue, "items", s.ItemsArray)
	one(innerValue, "items", s.Items)
	one(innerValue, "additionalItems", s.AdditionalItems)
	one(innerValue, "unevaluatedItems", s.UnevaluatedItems)
	one(innerValue, "contains", s.Contains)
	named(innerValue, "properties", s.Properties)
	named(innerValue, "patternProperties", s.PatternProperties)
	one(innerValue, "additionalProperties", s.AdditionalProperties)
	one(innerValue, "unevaluatedProperties", s.UnevaluatedProperties)
	one(innerValue, "propertyNames", s.PropertyNames)

	named(noValue, "$defs", s.Defs)
	named(noValue, "definitions", s.Definitions)
	one(noValue, "contentSchema", s.ContentSchema)
	return all
}

// escape writes a name as a step of a JSON pointer.
func escape(name string) string {
	return strings.ReplaceAll(strings.ReplaceAll(name, "~", "~0"), "/", "~1")
}

// unescape reads a step of a JSON pointer.
func unescape(step string) string {
	return strings.ReplaceAll(strings.ReplaceAll(step, "~1", "/"), "~0", "~")
}
