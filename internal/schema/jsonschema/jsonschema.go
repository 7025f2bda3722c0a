// Package jsonschema checks records against a JSON Schema.
package jsonschema

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	library "github.com/google/jsonschema-go/jsonschema"

	"github.com/kgo-cli/kgo/internal/schema/plain"
)

// Schema is safe for concurrent use.
type Schema struct{ resolved *library.Resolved }

// Parse reads a schema, with the schemas that it refers to by their names.
func Parse(text string, references map[string]string) (*Schema, error) {
	resolved, documents, err := resolve(text, references)
	if err != nil {
		return nil, err
	}
	if err := checkLoops(documents); err != nil {
		return nil, err
	}
	return &Schema{resolved: resolved}, nil
}

// References returns the names of the other schemas that a schema refers to.
func References(text string) []string {
	root, _ := plain.Parse([]byte(text)) // Parse reports what is wrong with it.
	var names, own []string
	var visit func(plain.Value)
	visit = func(v plain.Value) {
		name, _, _ := strings.Cut(v.Text, "#")
		switch {
		case v.Key == "$ref" && name != "":
			names = append(names, name)
		case v.Key == "$id":
			own = append(own, name)
		}
		for _, item := range v.Items {
			visit(item)
		}
	}
	visit(root)
	slices.Sort(names)
	return slices.DeleteFunc(slices.Compact(names), func(name string) bool { return slices.Contains(own, name) })
}

// AppendJSON appends a record on one line. As in Confluent's deserializer for Java, it is not checked against its
// schema. On failure it returns out as it was.
func AppendJSON(out, data []byte) ([]byte, error) {
	if len(data) > plain.MaxBytes {
		return out, plain.ErrTooLarge
	}
	buffer := bytes.NewBuffer(out)
	if json.Compact(buffer, data) != nil || !utf8.Valid(data) {
		return out, plain.Check(data)
	}
	return buffer.Bytes(), nil
}

// AppendRecord appends JSON without its spaces, if it fits the schema. On failure it returns out as it was.
func (s *Schema) AppendRecord(out, text []byte) ([]byte, error) {
	v, err := plain.Parse(text)
	if err != nil {
		return out, err
	}
	instance, err := instanceOf(v, 0)
	if err != nil {
		return out, err
	}
	if err := s.resolved.Validate(instance); err != nil {
		return out, explain(err)
	}
	return AppendJSON(out, text)
}

// instanceOf is what encoding/json would give, except that whole numbers are exact.
func instanceOf(v plain.Value, depth int) (instance any, err error) {
	switch {
	case v.Kind == plain.Null:
		return nil, nil
	case v.Kind == plain.Bool:
		return v.Text == "true", nil
	case v.Kind == plain.String:
		return v.Text, nil
	case v.Kind == plain.Number:
		if whole, err := strconv.ParseInt(v.Text, 10, 64); err == nil {
			return whole, nil
		}
		return v.Float(64)
	case depth >= plain.MaxDepth:
		return nil, plain.ErrTooDeep
	case v.Kind == plain.Array:
		items := make([]any, len(v.Items))
		for i, item := range v.Items {
			if items[i], err = instanceOf(item, depth+1); err != nil {
				return nil, plain.InItem(i, err)
			}
		}
		return items, nil
	}
	members := make(map[string]any, len(v.Items))
	for _, item := range v.Items {
		if _, repeated := members[item.Key]; repeated { // Readers disagree on which of them counts.
			return nil, plain.InField(item.Key, plain.ErrRepeated)
		}
		if members[item.Key], err = instanceOf(item, depth+1); err != nil {
			return nil, plain.InField(item.Key, err)
		}
	}
	return members, nil
}

// explain turns the library's chain of places in the schema into the path of a field.
func explain(err error) error {
	inner := errors.Unwrap(err)
	place, isStep := strings.CutPrefix(err.Error(), "validating ")
	if inner == nil || !isStep {
		return fmt.Errorf("%.300s", strings.ReplaceAll(err.Error(), "\n", "; "))
	}
	steps := strings.Split(strings.TrimSuffix(place, ": "+inner.Error()), "/")
	if last := len(steps) - 1; last > 0 && steps[last-1] == "properties" {
		return plain.InField(unescape(steps[last]), explain(inner))
	}
	return explain(inner)
}
