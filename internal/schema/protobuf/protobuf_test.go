package protobuf_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/dynamicpb"

	"github.com/kgo-cli/kgo/internal/schema/protobuf"
)

func withField(declaration string) string {
	return `syntax = "proto3"; import "google/protobuf/any.proto"; import "confluent/type/decimal.proto";
		import "google/type/money.proto"; import "options/missing.proto"; option (missing.option) = 1;
		message M { ` + declaration + ` = 1; } enum E { A = 0; }`
}

func TestHowValuesArePrinted(t *testing.T) {
	for _, c := range []struct{ field, typed, want string }{
		{"int64 order_id", `{"orderId":"9007199254740993"}`, `{"order_id":9007199254740993}`},
		{"int32 a", `{}`, `{"a":0}`},
		{"optional int32 a", `{"a":null}`, `{}`},
		{"optional int32 a", `{"a":0}`, `{"a":0}`},
		{"repeated E a", `{"a":["A",7]}`, `{"a":["A",7]}`},
		{"bytes a", `{"a":"-_8"}`, `{"a":"+/8="}`},
		{"int32 a", `{"@unknown":"EAU="}`, `{"a":0,"@unknown":"EAU="}`},
		{"confluent.type.Decimal a", `{"a":-12.50}`, `{"a":-12.50}`},
		{"google.type.Money a", `{"a":{"units":3}}`, `{"a":{"currency_code":"","units":3,"nanos":0}}`},
		{"google.protobuf.Timestamp a", `{"a":"2026-03-01T10:30:00.5+01:00"}`, `{"a":"2026-03-01T09:30:00.500Z"}`},
		{"google.protobuf.Timestamp a", `{"a":{"seconds":1e15}}`, `{"a":{"seconds":1000000000000000,"nanos":0}}`},
		{"google.protobuf.Duration a", `{"a":"-0.5s"}`, `{"a":"-0.500s"}`},
		{"google.protobuf.FieldMask a", `{"a":{"paths":["Odd"]}}`, `{"a":{"paths":["Odd"]}}`},
		{"google.protobuf.Any a", `{"a":{"@type":"x/y.Z","@unknown":"CAE="}}`, `{"a":{"@type":"x/y.Z","@unknown":"CAE="}}`},
	} {
		message := first(t, withField(c.field))
		data, err := encode(message, []byte(c.typed))
		if got, _ := message.AppendJSON(nil, data); err != nil || string(got) != c.want {
			t.Errorf("%s became %s, want %s: %v", c.typed, got, c.want, err)
		}
	}
}

func TestMisfitsNameTheirField(t *testing.T) {
	message := newJudge(t, "proto3.proto").fromText
	for typed, want := range map[string]string{
		`{"child":{"leaves":[{},{"nam":""}]}}`: `field child.leaves[1].nam: the schema has no such field`,
		`{"an_int32":2147483648}`:              `field an_int32: 2147483648 is not a whole number of 32 bits`,
		`{"a_uint64":-1}`:                      `field a_uint64: -1 is not a whole number of 64 bits, 0 or more`,
		`{"text":"a","words":"b"}`:             `field words: it is given twice`,
		`{"word":"a","count":1}`:               `field count: word is set, and is in the same oneof`,
		`{"colour":"BLUE"}`:                    `field colour: "BLUE" is not a value of the enum test.All.Colour`,
		`{"by_number":{"x":1}}`:                `field by_number.x: "x" is not a whole number`,
		`{"times":["today"]}`:                  `field times[0]: "today" is not written like`,
		`{"duration":"1h"}`:                    `field duration: "1h" is not written like "1.5s"`,
		`{"duration":"1 s"}`:                   `field duration: "1 s" is not written like "1.5s"`,
		`{"w8":1}`:                             `field w8: 1 is not a string`,
		`{"data":"!"}`:                         `field data: "!" is not bytes in base64`,
		`{"any":{"@type":"x/Y","a":1}}`:        `field any.@type: "x/Y" is not a message of the schema`,
		`{"@unknown":"CA=="}`:                  `field @unknown: "CA==" is not fields of Protobuf`,
		`[]`:                                   `an array is not an object`,
	} {
		if _, err := encode(message, []byte(typed)); err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", typed, err, want)
		}
	}
}

func TestBadRecordsAreRefused(t *testing.T) {
	var deep []byte
	for range 2000 {
		deep = protowire.AppendBytes([]byte{10}, deep)
	}
	wide := "repeated M a = 1; string " + strings.Repeat("b", 10_000) + " = 2"
	for _, c := range []struct{ fields, data, want string }{
		{"M a = 1", string(deep), "deeper than the limit of 1000 levels"},
		{"M a = 1", strings.Repeat("\x13", 1e6), "field #2: its bytes are not Protobuf"},
		{wide, strings.Repeat("\x0a\x00", 20_000), "larger than the limit of 128 MiB"},
		{"string a = 1", "\x0a\xff\xff\xff\xff\x0f", "field a: the bytes end too soon"},
		{"string a = 1", "\x0a\x01\xff", "field a: the text is not UTF-8"},
		{"repeated fixed32 a = 1", "\x0a\x01\x00", "field a: the bytes end too soon"},
		{"string a = 1", "\x00", "byte 0 does not begin a field"},
	} {
		message := first(t, `syntax = "proto3"; message M { `+c.fields+`; }`)
		out, err := message.AppendJSON([]byte("kept"), []byte(c.data))
		if err == nil || !strings.Contains(err.Error(), c.want) || string(out) != "kept" {
			t.Errorf("%.40s: got %.20s, %.300v, want %s", c.fields, out, err, c.want)
		}
	}
}

func TestBadSchemasAreRefused(t *testing.T) {
	for text, want := range map[string]string{
		"syntax = \"proto3\";\nmessage M { int32 a = ; }":             "line 2: syntax error",
		`syntax = "proto3"; message M { int32 a = 1; int32 b = 1; }`:  "both have the same tag 1",
		`syntax = "proto3"; import "n.proto"; message M { N a = 1; }`: "field M.a: unknown type N; these imports were not",
		`syntax = "proto3"; message M {} message M {}`:                "M is defined twice",
		`syntax = "proto3"; message M { option map_entry = true; }`:   "M is not the key and the value of a map",
	} {
		if _, err := protobuf.Parse(text, nil); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", text, err, want)
		}
	}
}

// Confluent's registry writes a map so when it turns a descriptor into text.
func TestMapEntriesMayBeSpeltOut(t *testing.T) {
	message := first(t, `syntax = "proto3"; message M { repeated .M.AEntry a = 1;
		message AEntry { option map_entry = true; string key = 1; int32 value = 2; } }`)
	if got, err := message.AppendJSON(nil, []byte("\x0a\x05\x0a\x01k\x10\x07")); string(got) != `{"a":{"k":7}}` {
		t.Errorf("got %s, %v", got, err)
	}
}

func TestMessageIndexes(t *testing.T) {
	file, err := protobuf.Parse(`syntax = "proto3"; package p; message A {}
		message B { map<string, string> m = 1; message C {} }`, nil)
	must(t, err)
	for want, paths := range map[string][][]int{"p.A": {{0}}, "p.B.C": {{1, 0}, {1, 1}}, "": {{2}, {-1}, {1, 2}}} {
		for _, path := range paths {
			if got, err := file.MessageAt(path); (err != nil) != (want == "") || err == nil && got.Name() != want {
				t.Errorf("%v: got %v, want %s", path, err, want)
			}
		}
	}
	inner, err := file.Message("C")
	must(t, err)
	if !slices.Equal(inner.Path(), []int{1, 0}) {
		t.Errorf("got the path %v, want Java's", inner.Path())
	}
	if _, err := file.Message("D"); !strings.HasSuffix(fmt.Sprint(err), "it has p.A, p.B, p.B.C") {
		t.Errorf("got %v", err)
	}
}

// BenchmarkDecode compares with the library's dynamic messages.
func BenchmarkDecode(b *testing.B) {
	j := newJudge(b, "proto3.proto")
	data, err := encode(j.fromText, []byte(`{"an_int64":4711,"times":["2026-03-01T09:30:00Z"],"colour":"RED",
		"text":"leave it at the door, please","leaves":[{"name":"KB-1042-BLACK"},{"name":"MOUSE-77"}]}`))
	must(b, err)
	b.Run("kgo", func(b *testing.B) {
		b.ReportAllocs()
		var out []byte
		for b.Loop() {
			out, _ = j.fromText.AppendJSON(out[:0], data)
		}
	})
	b.Run("library", func(b *testing.B) {
		for b.Loop() {
			message := dynamicpb.NewMessage(j.theirs)
			_ = proto.Unmarshal(data, message)
			_, _ = protojson.Marshal(message)
		}
	})
}
