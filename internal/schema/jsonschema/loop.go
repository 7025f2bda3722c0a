package jsonschema

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/kgo-cli/kgo/internal/schema/plain"
)

// loopFinder looks for a "$ref" that leads back to itself without going down into the record. The library would
// follow it until the program's stack runs out. Only pointers within one schema are followed.
type loopFinder struct {
	root plain.Value
	// done is false for the references that are being followed.
	done map[string]bool
}

func checkLoops(text string) error {
	root, err := plain.Parse([]byte(text))
	if err != nil {
		return err
	}
	return loopFinder{root: root, done: map[string]bool{}}.everywhere(root)
}

func (f loopFinder) everywhere(v plain.Value) error {
	if v.Key == "$ref" {
		return f.follow(v.Text)
	}
	for _, item := range v.Items {
		if err := f.everywhere(item); err != nil {
			return err
		}
	}
	return nil
}

func (f loopFinder) follow(reference string) error {
	done, seen := f.done[reference]
	switch {
	case seen && !done:
		return fmt.Errorf("the $ref %q leads back to itself", reference)
	case seen || reference != "#" && !strings.HasPrefix(reference, "#/"):
		return nil
	}
	target := f.root
	for _, step := range strings.Split(reference, "/")[1:] {
		if i, err := strconv.Atoi(step); err == nil && target.Kind == plain.Array && 0 <= i && i < len(target.Items) {
			target = target.Items[i]
		} else {
			target = target.Get(unescape(step))
		}
	}
	f.done[reference] = false
	err := f.inPlace(target)
	f.done[reference] = true
	return err
}

// inPlace visits the schemas that apply to the same value as schema does.
func (f loopFinder) inPlace(schema plain.Value) error {
	var inner []plain.Value
	for _, keyword := range schema.Items {
		switch keyword.Key {
		case "not", "if", "then", "else":
			inner = append(inner, keyword)
		case "allOf", "anyOf", "oneOf", "dependencies", "dependentSchemas":
			inner = append(inner, keyword.Items...)
		}
	}
	for _, schema := range inner {
		if err := f.inPlace(schema); err != nil {
			return err
		}
	}
	return f.follow(schema.Get("$ref").Text)
}

// unescape reads a step of a JSON pointer.
func unescape(step string) string { return strings.NewReplacer("~1", "/", "~0", "~").Replace(step) }
