package jsonschema

import (
	"net/url"
	"strings"

	library "github.com/google/jsonschema-go/jsonschema"
)

// index tells where references lead. The library knows that too, but keeps it to itself.
type index struct {
	// named may have several schemas under one name, since the library lets ids and anchors be repeated.
	named map[location][]*library.Schema
	// dynamic has the schemas with each "$dynamicAnchor".
	dynamic map[string][]*library.Schema
	// bases has the address that each schema's references are relative to.
	bases map[*library.Schema]*url.URL
}

// location is an address, and below it a JSON pointer or an anchor.
type location struct{ address, fragment string }

// newIndex takes documents that the library has resolved, so their addresses and ids are known to parse.
func newIndex(documents []document) index {
	x := index{
		named:   map[location][]*library.Schema{},
		dynamic: map[string][]*library.Schema{},
		bases:   map[*library.Schema]*url.URL{},
	}
	for _, d := range documents {
		x.add(d.root, d.address, []location{{address: d.address.String()}}, d.root.Schema == draft7)
	}
	return x
}

// add enters a schema and those inside it. It has a pointer from its document, and from each "$id" around it.
func (x index) add(s *library.Schema, base *url.URL, pointers []location, isDraft7 bool) {
	var anchors []string
	id, err := url.Parse(s.ID)
	switch {
	case err != nil || s.ID == "" || isDraft7 && s.Ref != "":
	case id.Fragment != "":
		anchors = append(anchors, strings.TrimPrefix(s.ID, "#"))
	default:
		base = base.ResolveReference(id)
		pointers = append(pointers, location{address: base.String()})
	}
	if !isDraft7 {
		anchors = append(anchors, s.Anchor, s.DynamicAnchor)
		x.dynamic[s.DynamicAnchor] = append(x.dynamic[s.DynamicAnchor], s)
	}
	x.bases[s] = base
	for _, pointer := range pointers {
		x.named[pointer] = append(x.named[pointer], s)
	}
	for _, anchor := range anchors {
		if anchor != "" {
			at := location{address: base.String(), fragment: anchor}
			x.named[at] = append(x.named[at], s)
		}
	}
	for _, sub := range subschemasOf(s) {
		inner := make([]location, len(pointers))
		for i, pointer := range pointers {
			inner[i] = location{address: pointer.address, fragment: pointer.fragment + sub.pointer}
		}
		x.add(sub.schema, base, inner, isDraft7)
	}
}

// targets returns each schema that a reference in from may lead to.
func (x index) targets(from *library.Schema, reference string) []*library.Schema {
	address, err := x.bases[from].Parse(reference)
	if err != nil {
		return nil
	}
	fragment := address.Fragment
	address.Fragment = ""
	if strings.HasPrefix(fragment, "/") {
		steps := strings.Split(fragment, "/")
		for i, step := range steps {
			steps[i] = escape(unescape(step)) // The library takes a lone ~ for itself.
		}
		return x.named[location{address: address.String(), fragment: strings.Join(steps, "/")}]
	}
	if fragment == "" {
		return x.named[location{address: address.String()}]
	}
	// A document may be named by its address, while its anchors are under its "$id".
	var all []*library.Schema
	for _, resource := range x.named[location{address: address.String()}] {
		all = append(all, x.named[location{address: x.bases[resource].String(), fragment: fragment}]...)
	}
	return all
}

// dynamicTargets is [index.targets] for a "$dynamicRef". The outermost schema with its anchor counts, which depends
// on the way that led to it unless the root has one.
func (x index) dynamicTargets(root, from *library.Schema) []*library.Schema {
	targets := x.targets(from, from.DynamicRef)
	_, anchor, _ := strings.Cut(from.DynamicRef, "#")
	if anchor == "" || len(targets) == 1 && targets[0].DynamicAnchor != anchor {
		return targets
	}
	for _, candidate := range x.dynamic[anchor] {
		if x.bases[candidate] == x.bases[root] {
			return []*library.Schema{candidate}
		}
	}
	return append(targets[:len(targets):len(targets)], x.dynamic[anchor]...)
}
