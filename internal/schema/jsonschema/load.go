package jsonschema

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"strings"

	library "github.com/google/jsonschema-go/jsonschema"

	"github.com/kgo-cli/kgo/internal/schema/plain"
)

const (
	// base is what the names of references are relative to. Nothing is ever fetched from an address.
	base = "schema:///"

	draft7    = "http://json-schema.org/draft-07/schema#"
	draft2020 = "https://json-schema.org/draft/2020-12/schema"

	// maxAddresses is how many addresses one reference may be loaded under. If a/b.json refers to "a/b.json", that is
	// a/a/b.json, which refers to a/a/a/b.json, and so on without end.
	maxAddresses = 100
)

// document is a whole schema, and the address that it was loaded under.
type document struct {
	address *url.URL
	root    *library.Schema
}

// loader hands the library the schemas that it asks for, and keeps them.
type loader struct {
	references map[string]string
	loads      map[string]int
	documents  []document
	// endless is kept apart, since the library would put a hundred addresses before it.
	endless error
}

// resolve returns the library's form of a schema, and the documents that it consists of, with its own first.
func resolve(text string, references map[string]string) (resolved *library.Resolved, all []document, err error) {
	l := loader{references: references, loads: map[string]int{}}
	address := &url.URL{Scheme: "schema", Path: "/root"}
	root, err := l.add(address, text)
	if err != nil {
		return nil, nil, err
	}
	defer func() {
		// The library panics at an anchor in a schema that it has already loaded for another.
		if cause := recover(); cause != nil {
			err = fmt.Errorf("a $ref cannot be followed; use a JSON pointer in place of an anchor in another schema (%v)",
				cause)
		}
	}()
	resolved, err = root.Resolve(&library.ResolveOptions{BaseURI: address.String(), Loader: l.load})
	switch {
	case l.endless != nil:
		return nil, nil, l.endless
	case err != nil:
		return nil, nil, errors.New(strings.ReplaceAll(err.Error(), base, ""))
	}
	return resolved, l.documents, nil
}

func (l *loader) load(address *url.URL) (*library.Schema, error) {
	name := l.find(address.String())
	if name == "" {
		return nil, errors.New("it is not among the schema's references")
	}
	l.loads[name]++
	if l.loads[name] > maxAddresses {
		l.endless = fmt.Errorf("the $ref %q leads back to itself, one folder deeper each time", name)
		return nil, l.endless
	}
	return l.add(address, l.references[name])
}

// find takes the reference with the longest name that an address ends in, since names are mostly relative.
func (l *loader) find(address string) (longest string) {
	for name := range l.references {
		end := strings.TrimLeft(name, "./")
		if len(name) > len(longest) && (address == name || strings.HasSuffix(address, "/"+end)) {
			longest = name
		}
	}
	return longest
}

// add reads a schema as one of the two drafts that the library has. Without "$schema" it is draft 7, as in
// Confluent's registry.
func (l *loader) add(address *url.URL, text string) (*library.Schema, error) {
	schema := new(library.Schema)
	if err := json.Unmarshal([]byte(text), schema); err != nil {
		return nil, err
	}
	if err := plain.Check([]byte(text)); err != nil { // encoding/json takes text that is not UTF-8.
		return nil, err
	}
	if strings.Contains(schema.Schema, "/draft/20") {
		schema.Schema = draft2020
	} else {
		schema.Schema = draft7
	}
	l.documents = append(l.documents, document{address: address, root: schema})
	return schema, nil
}
