package schema_test

import (
	"encoding/hex"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
	"github.com/segmentio/kafka-go"
	"github.com/twmb/franz-go/pkg/sr"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/durationpb"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/kgo-cli/kgo/internal/sandbox"
	"github.com/kgo-cli/kgo/pkg/schema"
)

func must[T any](value T, err error) T {
	check(err)
	return value
}

func newRegistry(t *testing.T) (_ *schema.Registry, url string) {
	server := must(sandbox.StartRegistry(0))
	t.Cleanup(server.Close)
	return connect(t, map[string]string{"schema.registry.url": server.URL}), server.URL
}

func connect(t *testing.T, properties map[string]string) *schema.Registry {
	registry := must(schema.NewRegistry(must(schema.ConfigFromProperties(properties))))
	t.Cleanup(registry.Close)
	return registry
}

func register(t *testing.T, r *schema.Registry, subject string, format schema.Format, text string) *schema.Schema {
	return must(r.Register(t.Context(), subject, must(schema.Parse(format, text))))
}

func encode(s *schema.Schema, message, json string) []byte {
	return must(must(s.Encoder(schema.Options{Message: message})).AppendRecord(nil, []byte(json)))
}

// decode returns the JSON, or the error's text.
func decode(t *testing.T, d *schema.Decoder, data []byte, headers ...kafka.Header) string {
	json, err := d.AppendJSON(t.Context(), nil, data, headers)
	if err != nil {
		return err.Error()
	}
	return string(json)
}

const twoMessages = `syntax = "proto3"; message A { int32 a = 1; } message B { message C { int32 c = 1; } }`

func TestWireFormat(t *testing.T) {
	registry, _ := newRegistry(t)
	decoder := registry.Decoder(schema.Options{})
	for i, c := range []struct {
		format                    schema.Format
		text, message, json, want string
	}{
		{schema.Avro, `"string"`, "", `"a"`, "00 00000001 0261"},
		{schema.Avro, `"bytes"`, "", `"a"`, "00 00000002 61"},
		{schema.JSONSchema, `{"type":"object"}`, "", `{"a":1}`, "00 00000003 7b2261223a317d"},
		{schema.Protobuf, twoMessages, "", `{"a":1}`, "00 00000004 00 0801"},
		{schema.Protobuf, twoMessages, "C", `{"c":1}`, "00 00000004 040200 0801"},
	} {
		registered := register(t, registry, fmt.Sprint("s", i), c.format, c.text)
		record := encode(registered, c.message, c.json)
		if hex.EncodeToString(record) != strings.ReplaceAll(c.want, " ", "") {
			t.Errorf("%s became %x, want %s", c.json, record, c.want)
		}
		local := must(must(schema.Parse(c.format, c.text)).Decoder(schema.Options{}))
		for _, d := range []*schema.Decoder{decoder, local} {
			if got := decode(t, d, record); got != c.json {
				t.Errorf("%x became %s, want %s", record, got, c.json)
			}
		}
		if id, _ := decoder.SchemaID(record, nil); id != fmt.Sprint(registered.ID()) {
			t.Errorf("%x names schema %s", record, id)
		}
	}

	for data, want := range map[string]string{
		"":                             "it does not begin with a schema's id",
		"plain text":                   "it does not begin with a schema's id",
		"\x00\x00\x00\x00\x63":         "schema 99: not found in the schema registry",
		"\x00\x00\x00\x00\x01\x04a":    "by schema 1: it takes 2 bytes, and 1 are left",
		"\x00\x00\x00\x00\x03{":        "by schema 3: it is not JSON",
		"\x00\x00\x00\x00\x04":         "by schema 4: it has no message indexes",
		"\x00\x00\x00\x00\x04\x7e\x00": "by schema 4: it has no message indexes",
		"\x00\x00\x00\x00\x04\x02\x0e": "by schema 4: the schema has no message at the indexes [7]",
	} {
		if got := decode(t, decoder, []byte(data)); !strings.HasPrefix(got, want) {
			t.Errorf("%q: got %s, want %s", data, got, want)
		}
	}
	if got := decode(t, decoder, nil); got != "null" {
		t.Errorf("a tombstone became %s", got)
	}
}

func TestGUIDInAHeader(t *testing.T) {
	registry, url := newRegistry(t)
	register(t, registry, "s", schema.Protobuf, twoMessages)
	guid := must(must(sr.NewClient(sr.URLs(url))).SchemaByVersion(t.Context(), "s", 1)).GUID
	header := kafka.Header{Key: "__key_schema_id", Value: must(hex.DecodeString(
		"01" + strings.ReplaceAll(guid, "-", "") + "040200"))}

	keys := registry.Decoder(schema.Options{Key: true})
	if got := decode(t, keys, []byte{8, 1}, header); got != `{"c":1}` {
		t.Errorf("got %s", got)
	}
	if got, _ := keys.SchemaID([]byte{}, []kafka.Header{header}); got != guid {
		t.Errorf("got the GUID %s, want %s", got, guid)
	}
	if got := decode(t, registry.Decoder(schema.Options{}), []byte{8, 1}, header); !strings.Contains(got, "not begin") {
		t.Errorf("the key's header made %s of a value", got)
	}
}

func TestFilesWithReferences(t *testing.T) {
	dir := t.TempDir()
	for _, file := range must(txtar.ParseFile("testdata/references.txtar")).Files {
		check(os.MkdirAll(filepath.Join(dir, filepath.Dir(file.Name)), 0o700))
		saved := "\ufeff" + strings.ReplaceAll(string(file.Data), "\n", "\r\n")
		check(os.WriteFile(filepath.Join(dir, file.Name), []byte(saved), 0o600))
	}
	const json = `{"to":{"city":"Oslo"}}`
	for _, name := range []string{"order.avsc", "shop/order.proto", "order.json"} {
		registry, url := newRegistry(t)
		local := must(schema.ReadFile(filepath.Join(dir, name)))
		if got := decode(t, must(local.Decoder(schema.Options{})), encode(local, "", json)); got != json {
			t.Errorf("%s: got %s without a registry", name, got)
		}
		if _, err := registry.Lookup(t.Context(), "orders", local); !errors.Is(err, schema.ErrNotFound) {
			t.Errorf("%s: got %v before it was registered", name, err)
		}
		must(registry.Register(t.Context(), "orders", local))

		other := connect(t, map[string]string{"schema.registry.url": url})
		latest := must(other.Latest(t.Context(), "orders"))
		if got := decode(t, other.Decoder(schema.Options{}), encode(latest, "", json)); got != json {
			t.Errorf("%s: got %s", name, got)
		}
		_, err := must(latest.Encoder(schema.Options{})).AppendRecord(nil, []byte(`{"to":{"city":1}}`))
		if !strings.HasPrefix(fmt.Sprint(err), "field to.city: ") {
			t.Errorf("%s: got %v", name, err)
		}
	}
	if _, err := schema.ReadFile(filepath.Join(dir, "a.proto")); !strings.Contains(fmt.Sprint(err), "need each other") {
		t.Errorf("got %v for imports in a circle", err)
	}
}

func TestAFileThatIsNoSchemaIsRefusedByItsLine(t *testing.T) {
	for _, test := range []struct{ name, text, want string }{
		{"a.avsc", "{\"type\": \"enum\",\n\"name\": \"A\",\n}", "line 3 is not valid JSON"},
		{"a.avsc", "// A comment\n\"string\"", "line 1 is not valid JSON"},
		{"a.json", "// A comment\n{}", "line 1 is not valid JSON"},
		{"a.json", "{\"type\": \"object\",\n}", "line 2 is not valid JSON"},
		{"a.avsc", " \n", "the schema is empty"},
		{"a.json", "", "the schema is empty"},
	} {
		path := filepath.Join(t.TempDir(), test.name)
		if err := os.WriteFile(path, []byte(test.text), 0o600); err != nil {
			t.Fatal(err)
		}
		if _, err := schema.ReadFile(path); !strings.Contains(fmt.Sprint(err), test.want) {
			t.Errorf("%s with %q: got %v, want %s", test.name, test.text, err, test.want)
		}
	}
}

func TestTextWithRegisteredReferences(t *testing.T) {
	registry, _ := newRegistry(t)
	register(t, registry, "states", schema.Avro, `{"type":"enum","name":"State","symbols":["NEW"]}`)
	reference := schema.Reference{Name: "State", Subject: "states", Version: 1}
	parsed := must(registry.Parse(t.Context(), schema.Avro, `["null","State"]`, reference))
	record := encode(must(registry.Register(t.Context(), "orders", parsed)), "", `"NEW"`)
	if got := decode(t, registry.Decoder(schema.Options{AvroJSON: true}), record); got != `{"State":"NEW"}` {
		t.Errorf("got %s", got)
	}
}

func TestJSONSchemasThatCannotEncodeStillDecode(t *testing.T) {
	for text, want := range map[string]string{
		`{"type":"string","pattern":"(?=a)"}`:                                     "regexp",
		`{"anyOf":[{"$ref":"#/definitions/a"}],"definitions":{"a":{"$ref":"#"}}}`: "leads back to itself",
		`{"$ref":"http://127.0.0.1:1/other.json"}`:                                "not among the schema's references",
	} {
		local := must(schema.Parse(schema.JSONSchema, text))
		if _, err := local.Encoder(schema.Options{}); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%s: got %v, want %s", text, err, want)
		}
		if got := decode(t, must(local.Decoder(schema.Options{})), []byte("[1,\n 2.50]")); got != "[1,2.50]" {
			t.Errorf("%s: got %s", text, got)
		}
	}
}

func TestGoValues(t *testing.T) {
	registry, _ := newRegistry(t)
	decoder := registry.Decoder(schema.Options{})

	generated := register(t, registry, "generated", schema.Protobuf, `syntax = "proto3"; package google.protobuf;
		message First {} message Duration { int64 seconds = 1; int32 nanos = 2; }`)
	serialize := must(schema.Serializer[*durationpb.Duration](generated, schema.Options{}))
	record := must(serialize("t", durationpb.New(1500e6)))
	read := must(schema.Deserializer[*durationpb.Duration](decoder)(t.Context(), record, nil))
	if !proto.Equal(read, durationpb.New(1500e6)) || must(serialize("t", nil)) != nil {
		t.Errorf("%x became %v, or nil is no tombstone", record, read)
	}
	if _, err := schema.Deserializer[*timestamppb.Timestamp](decoder)(t.Context(), record, nil); err == nil {
		t.Error("a record was read as another message")
	}

	type account struct {
		Balance int64 `json:"balance"`
	}
	checked := register(t, registry, "json", schema.JSONSchema, `{"properties":{"balance":{"minimum":0}}}`)
	toJSON := must(schema.Serializer[account](checked, schema.Options{}))
	got := must(schema.Deserializer[*account](decoder)(t.Context(), must(toJSON("t", account{1<<62 + 1})), nil))
	if _, err := toJSON("t", account{-1}); got.Balance != 1<<62+1 || !strings.HasPrefix(fmt.Sprint(err), "field balance") {
		t.Errorf("got %v, and %v for a misfit", got, err)
	}
}

func TestAnEmptyMessageIsNoTombstone(t *testing.T) {
	if encode(must(schema.Parse(schema.Protobuf, twoMessages)), "", "{}") == nil {
		t.Error("got nil")
	}
}
