package avro_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/kgo-cli/kgo/internal/schema/avro"
)

func logical(base, name string) string {
	return fmt.Sprintf(`{"type":%q,"logicalType":%q}`, base, name)
}

const (
	price = `{"type":"bytes","logicalType":"decimal","precision":6,"scale":2}`
	list  = `{"type":"record","name":"L","fields":[{"name":"next","type":["null","L"]}]}`
	event = `[{"type":"record","name":"Made","fields":[{"name":"id","type":"int"}]},
		{"type":"record","name":"Gone","fields":[{"name":"id","type":"int"}]},
		{"type":"record","name":"Paid","fields":[{"name":"id","type":"int"},{"name":"sum","type":"int"}]}]`
	order = `{"type":"record","name":"Order","namespace":"shop","fields":[
		{"name":"id","type":"long"},
		{"name":"at","type":{"type":"long","logicalType":"timestamp-millis"},"default":1000},
		{"name":"state","type":{"type":"enum","name":"State","symbols":["NEW","PAID"]},"default":"NEW"},
		{"name":"was","type":["State","null"],"default":"PAID"},
		{"name":"note","type":["null","string"]},
		{"name":"items","default":[{"sku":"é","price":"\u0001"}],"type":{"type":"array","items":{"type":"record",
			"name":"Item","fields":[{"name":"sku","type":"string"},{"name":"price","type":` + price + `}]}}}]}`
)

func TestHowValuesArePrinted(t *testing.T) {
	for _, c := range []struct{ schema, typed, plain, tagged string }{
		{`"long"`, `9007199254740993`, `9007199254740993`, `9007199254740993`},
		{`"double"`, `1e10`, `10000000000.0`, `1.0E10`},
		{`"float"`, `"NaN"`, `"NaN"`, `"NaN"`},
		{`"bytes"`, `"a\u0000ÿ"`, `"a\u0000\u00FF"`, `"a\u0000ÿ"`},
		{price, `-1.5`, `-1.50`, `"ÿj"`},
		{logical("int", "date"), `"1969-12-31"`, `"1969-12-31"`, `-1`},
		{logical("int", "time-millis"), `"09:30:00"`, `"09:30:00.000"`, `34200000`},
		{logical("long", "timestamp-millis"), `"1970-01-01 01:00:01.5+01:00"`, `"1970-01-01T00:00:01.500Z"`, `1500`},
		{logical("long", "local-timestamp-micros"), `-1`, `"1969-12-31T23:59:59.999999"`, `-1`},
		{logical("long", "timestamp-millis"), `1e18`, `1000000000000000000`, `1000000000000000000`},
		{logical("string", "date"), `"any"`, `"any"`, `"any"`},
		{`["null","string"]`, `{"string":"a"}`, `"a"`, `{"string":"a"}`},
		{`["string","long","double"]`, `2.0`, `2.0`, `{"double":2.0}`},
		{`["int","long"]`, `4294967296`, `4294967296`, `{"long":4294967296}`},
		{`["int","long"]`, `{"long":1}`, `{"long":1}`, `{"long":1}`},
		{`["null","double"]`, `2`, `2.0`, `{"double":2.0}`},
		{event, `{"sum":2,"id":1}`, `{"id":1,"sum":2}`, `{"Paid":{"id":1,"sum":2}}`},
		{event, `{"Gone":{"id":1}}`, `{"Gone":{"id":1}}`, `{"Gone":{"id":1}}`},
		{`{"type":"array","items":["null",` + price + `]}`, `[{"bytes":"ab"}]`, `[249.30]`, `[{"bytes":"ab"}]`},
		{order, `{"id":1}`,
			`{"id":1,"at":"1970-01-01T00:00:01.000Z","state":"NEW","was":"PAID","note":null,` +
				`"items":[{"sku":"é","price":0.01}]}`,
			`{"id":1,"at":1000,"state":"NEW","was":{"shop.State":"PAID"},"note":null,` +
				`"items":[{"sku":"é","price":"\u0001"}]}`},
	} {
		schema := parse(t, c.schema)
		data, err := encode(schema, []byte(c.typed), avro.Plain)
		plain, _ := schema.AppendJSON(nil, data, avro.Plain)
		tagged, _ := schema.AppendJSON(nil, data, avro.Tagged)
		if err != nil || string(plain) != c.plain || string(tagged) != c.tagged {
			t.Errorf("%s became %s and %s, want %s and %s: %v", c.typed, plain, tagged, c.plain, c.tagged, err)
		}
	}
}

func TestMisfitsNameTheirField(t *testing.T) {
	item := func(price string) string {
		return `{"id":1,"items":[{"sku":"a","price":1},{"sku":"b","price":` + price + `}]}`
	}
	for _, c := range []struct{ schema, typed, want string }{
		{order, `{}`, `field id: it is missing`},
		{order, `{"id":1,"id":2}`, `field id: it is given twice`},
		{order, `{"id":1,"nte":""}`, `field nte: the schema has no such field`},
		{order, `{"id":1.5}`, `field id: 1.5 is not a whole number of 64 bits`},
		{order, `{"id":1,"note":7}`, `field note: 7 is not a string`},
		{order, `{"id":1,"state":"new"}`, `field state: "new" is not a symbol of the enum shop.State`},
		{order, `{"id":1,"at":"2026-03-01"}`, `field at: "2026-03-01" is not written like "2026-03-01T09:30:00Z"`},
		{order, `{"id":1,"at":"2026-03-01T00:00:00.0001Z"}`, `up to 3 digits after the point`},
		{order, item(`1.005`), `field items[1].price: 1.005 is not a decimal of up to 6 digits, 2 of them after`},
		{order, item(`10000`), `field items[1].price: 10000 is not a decimal of up to 6 digits`},
		{order, item(`"1.50"`), `field items[1].price: a decimal is a number without quotes, not "1.50"`},
		{order, item(`"n/a"`), `a decimal is a number without quotes, not "n/a"`},
		{order, item(`""`), `a decimal is a number without quotes`},
		{order, item(`"£1.50"`), `"£1.50", read as the bytes of a decimal: `},
		{order, `{"id":1} x`, `it is not JSON`},
		{event, `{"id":1,"sum":"2"}`, `field sum: "2" is not a whole number`},
		{event, `true`, `true is not of any type in ["Made", "Gone", "Paid"]`},
		{`"float"`, `1e39`, `is not a floating-point number of 32 bits`},
		{logical("string", "uuid"), `"abc"`, `"abc" is not a UUID`},
		{logical("long", "timestamp-nanos"), `"2300-01-01T00:00:00Z"`, `within the years`},
		{list, strings.Repeat(`{"next":`, 1001) + "null" + strings.Repeat("}", 1001), `deeper than the limit`},
	} {
		_, err := encode(parse(t, c.schema), []byte(c.typed), avro.Plain)
		if err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%.80s: got %v, want %s", c.typed, err, c.want)
		}
	}
}

func TestBadRecordsAreRefused(t *testing.T) {
	doubling := `{"type":"record","name":"D0","fields":[{"name":"` + strings.Repeat("a", 5000) + `","type":"null"}]}`
	for i := range 40 {
		doubling = fmt.Sprintf(`{"type":"record","name":"D%d","fields":[{"name":"a","type":%s},{"name":"b","type":"D%d"}]}`,
			i+1, doubling, i)
	}
	for _, c := range []struct {
		schema string
		data   []byte
		want   string
	}{
		{`{"type":"array","items":"int"}`, long(nil, 1e9), "it claims 1000000000 items, and 0 bytes are left"},
		{`{"type":"array","items":"null"}`, long(nil, 1e9), "a record may have 1000000"},
		{`{"type":"array","items":"null"}`, bytes.Repeat(long(nil, 1e5), 20), "a record may have 1000000"},
		{`{"type":"map","values":"null"}`, long(long(nil, -1<<63), 0), "it claims"},
		{list, bytes.Repeat([]byte{2}, 1e6), "field next.next.next.next.next.next...next.next.next.next.next.next: the " +
			"record nests deeper than the limit of 1000 levels"},
		{doubling, []byte{}, "larger than the limit of 128 MiB"},
		{`"string"`, long(nil, 1<<40), "it takes 1099511627776 bytes, and 0 are left"},
		{`"string"`, long(nil, -1), "it takes -1 bytes"},
		{`"string"`, sized(nil, "\xff"), "not UTF-8"},
		{`"int"`, long(nil, 1<<31), "too large for an int"},
		{`"int"`, []byte{0, 0}, "1 of its 2 bytes are left over"},
		{order, []byte{2, 2, 4}, "field state: it is symbol number 2, and the schema has 2"},
		{order, []byte{2}, "field at: the bytes end too soon"},
	} {
		out, err := parse(t, c.schema).AppendJSON([]byte("kept"), c.data, avro.Plain)
		if err == nil || !strings.Contains(err.Error(), c.want) || string(out) != "kept" {
			t.Errorf("%.60s: got %.20s, %.300v, want %s", c.schema, out, err, c.want)
		}
	}
}

func TestBlocksWithSizesAreRead(t *testing.T) {
	printed, err := parse(t, `{"type":"array","items":"int"}`).AppendJSON(nil, []byte{3, 4, 2, 4, 2, 6, 0}, avro.Plain)
	if string(printed) != "[1,2,3]" {
		t.Errorf("got %s, %v", printed, err)
	}
}

func TestReferences(t *testing.T) {
	const state = `{"type":"enum","name":"shop.State","symbols":["NEW"]}`
	const user = `{"type":"record","name":"shop.U","fields":[{"name":"a","type":"State","default":"NEW"},
		{"name":"b","type":{"type":"array","items":["shop.State","U","other.Thing"]}}]}`
	if got := avro.Undefined(user); !slices.Equal(got, []string{"shop.State", "other.Thing"}) {
		t.Errorf("undefined are %v", got)
	}
	schema, err := avro.Parse(user, state, `{"type":"fixed","name":"other.Thing","size":1}`, state)
	if err != nil {
		t.Fatal(err)
	}
	data, err := encode(schema, []byte(`{"b":["NEW","x"]}`), avro.Plain)
	printed, _ := schema.AppendJSON(nil, data, avro.Plain)
	if string(printed) != `{"a":"NEW","b":["NEW",{"other.Thing":"x"}]}` {
		t.Errorf("got %s, %v", printed, err)
	}
}

// BenchmarkDecode compares with the library's generic values.
func BenchmarkDecode(b *testing.B) {
	schema := parse(b, order)
	data, _ := encode(schema, []byte(`{"id":4711,"at":"2026-03-01T09:30:00Z","note":"leave it at the door, please",
		"items":[{"sku":"KB-1042-BLACK","price":79.9},{"sku":"MOUSE-77","price":24.5}]}`), avro.Plain)
	b.Run("kgo", func(b *testing.B) {
		b.ReportAllocs()
		var out []byte
		for b.Loop() {
			out, _ = schema.AppendJSON(out[:0], data, avro.Plain)
		}
	})
	b.Run("library", func(b *testing.B) {
		for b.Loop() {
			var value any
			_, _ = schema.Parsed.Decode(data, &value)
			_, _ = json.Marshal(value)
		}
	})
}
