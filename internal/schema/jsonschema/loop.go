package jsonschema

import (
	"fmt"

	library "github.com/google/jsonschema-go/jsonschema"
)

// loopFinder looks for a reference that leads back to itself without going down into the record. The library would
// follow it until the program's stack runs out.
type loopFinder struct {
	index index
	root  *library.Schema
	// done is false for the schemas on the way from one that starts on a value to the one in hand.
	done map[*library.Schema]bool
	// waiting are schemas that start on a value, and have not been looked at.
	waiting []*library.Schema
}

// checkLoops looks at all that a record can reach from the first document.
func checkLoops(documents []document) error {
	root := documents[0].root
	f := loopFinder{
		index: newIndex(documents), root: root, done: map[*library.Schema]bool{}, waiting: []*library.Schema{root},
	}
	for len(f.waiting) > 0 {
		next := f.waiting[0]
		f.waiting = f.waiting[1:]
		if err := f.visit(next, ""); err != nil {
			return err
		}
	}
	return nil
}

// visit goes through the schemas that apply to the same value as s. via is the last reference that was followed.
func (f *loopFinder) visit(s *library.Schema, via string) error {
	done, seen := f.done[s]
	if done {
		return nil
	}
	if seen {
		return fmt.Errorf("the $ref %q leads back to itself", via)
	}
	f.done[s] = false
	defer func() { f.done[s] = true }()

	if s.Ref != "" {
		err := f.follow(s.Ref, f.index.targets(s, s.Ref))
		if err != nil || f.root.Schema == draft7 { // That draft ignores all that is beside a "$ref".
			return err
		}
	}
	if s.DynamicRef != "" {
		if err := f.follow(s.DynamicRef, f.index.dynamicTargets(f.root, s)); err != nil {
			return err
		}
	}
	for _, sub := range subschemasOf(s) {
		switch sub.scope {
		case sameValue:
			if err := f.visit(sub.schema, via); err != nil {
				return err
			}
		case innerValue:
			f.waiting = append(f.waiting, sub.schema)
		case noValue:
		}
	}
	return nil
}

func (f *loopFinder) follow(reference string, targets []*library.Schema) error {
	if len(targets) == 0 { // The library lets a pointer to a missing keyword pass, and panics at the first record.
		return fmt.Errorf("the $ref %q leads to no schema", reference)
	}
	for _, target := range targets {
		if err := f.visit(target, reference); err != nil {
			return err
		}
	}
	return nil
}
