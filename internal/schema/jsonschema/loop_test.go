package jsonschema_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/kgo-cli/kgo/internal/schema/jsonschema"
)

const modern = `"$schema":"https://json-schema.org/draft/2020-12/schema",`

type references = map[string]string

func TestReferencesThatLoopAreRefused(t *testing.T) {
	for name, test := range map[string]struct {
		text       string
		references references
	}{
		"pointer":          {text: `{"not":{"$ref":"#"}}`},
		"encoded pointer":  {text: `{"$ref":"#/definitions/a%20b","definitions":{"a b":{"$ref":"#/definitions/a%20b"}}}`},
		"below a property": {text: `{"properties":{"a/b":{"if":{"$ref":"#/properties/a~1b"}}}}`},
		"own id":           {text: `{"$id":"http://example.com/a","allOf":[{"$ref":"a"}]}`},
		"inner id": {text: `{"items":{"$ref":"a"},"definitions":{"a":{"$id":"a",` +
			`"oneOf":[{"$ref":"#/definitions/b"}],"definitions":{"b":{"$ref":"#"}}}}}`},
		"id as an anchor": {text: `{"$ref":"#a","definitions":{"a":{"$id":"#a","dependencies":{"k":{"$ref":"#a"}}}}}`},
		"anchor":          {text: `{` + modern + `"$anchor":"a","dependentSchemas":{"k":{"$ref":"#a"}}}`},
		"dynamic anchor":  {text: `{` + modern + `"$dynamicAnchor":"a","anyOf":[{"$dynamicRef":"#a"}]}`},
		"outer dynamic anchor": {`{` + modern + `"$dynamicAnchor":"a","$ref":"b.json"}`, references{
			"b.json": `{` + modern + `"$dynamicRef":"#a","$defs":{"a":{"$dynamicAnchor":"a"}}}`,
		}},
		"two references": {`{"$ref":"a.json"}`, references{"a.json": `{"$ref":"b.json"}`, "b.json": `{"$ref":"a.json"}`}},
		"back to the root": {`{"$id":"http://example.com/r","allOf":[{"$ref":"a.json"}]}`, references{
			"a.json": `{"$ref":"http://example.com/r"}`,
		}},
		"ever longer names": {`{"$ref":"in/a.json"}`, references{"in/a.json": `{"$ref":"in/a.json"}`}},
	} {
		_, err := jsonschema.Parse(test.text, test.references)
		if !strings.Contains(fmt.Sprint(err), "leads back to itself") {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func TestReferencesThatTheLibraryCannotFollowAreRefused(t *testing.T) {
	others := references{"a.json": `{"$id":"#a","not":{"$ref":"b.json"}}`, "b.json": `{"$ref":"a.json#a"}`}
	for _, text := range []string{`{"$ref":"#/not"}`, `{"$ref":"a.json"}`} {
		if _, err := jsonschema.Parse(text, others); !strings.Contains(fmt.Sprint(err), "$ref") {
			t.Errorf("%s: got %v", text, err)
		}
	}
}

func TestRecursionThatGoesDownIntoTheRecordIsAllowed(t *testing.T) {
	others := references{
		"a.json":    `{"properties":{"next":{"$ref":"b.json"}}}`,
		"b.json":    `{"$ref":"a.json"}`,
		"tree.json": `{` + modern + `"$dynamicAnchor":"a","properties":{"next":{"$dynamicRef":"#a"}}}`,
	}
	for _, text := range []string{
		`{"properties":{"next":{"$ref":"#"}}}`,
		`{"$id":"http://example.com/a","additionalProperties":{"$ref":"a"}}`,
		`{"allOf":[{"$ref":"#/definitions/a"},{"$ref":"#/definitions/a"}],"definitions":{"a":{}}}`,
		`{"$ref":"#/definitions/a","not":{"$ref":"#"},"definitions":{"a":{}}}`, // Draft 7 ignores the "not".
		`{"examples":[{"$ref":"#/examples/0"}]}`,
		`{"$ref":"a.json"}`,
		`{` + modern + `"$dynamicAnchor":"a","$ref":"tree.json"}`,
	} {
		schema, err := jsonschema.Parse(text, others)
		if err == nil {
			_, err = schema.AppendRecord(nil, []byte(`{"next":{"next":{}}}`))
		}
		if err != nil {
			t.Errorf("%s: %v", text, err)
		}
	}
}
