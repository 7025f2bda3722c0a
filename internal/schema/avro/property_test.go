package avro_test

import (
	"bytes"
	"encoding/json"
	"math/big"
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"
	"time"

	library "github.com/twmb/avro"

	"github.com/kgo-cli/kgo/internal/schema/avro"
	"github.com/kgo-cli/kgo/internal/schema/plain"
)

func parse(t testing.TB, text string) *avro.Schema {
	t.Helper()
	schema, err := avro.Parse(text)
	if err != nil {
		t.Fatalf("%s: %v", text, err)
	}
	return schema
}

func encode(schema *avro.Schema, text []byte, style avro.Style) ([]byte, error) {
	value, err := plain.Parse(text)
	if err != nil {
		return nil, err
	}
	return schema.AppendRecord(nil, value, style)
}

func TestWhatIsPrintedBecomesTheSameBytes(t *testing.T) {
	for seed := range uint64(1500) {
		m := &maker{Rand: rand.New(rand.NewPCG(seed, 1)), extremes: true}
		made := m.any(3)
		schema := parse(t, made.schema)
		for range 8 {
			data := made.value(nil)
			for _, style := range []avro.Style{avro.Plain, avro.Tagged} {
				printed, err := schema.AppendJSON(nil, data, style)
				again, encodeErr := encode(schema, printed, style)
				if err != nil || encodeErr != nil || !bytes.Equal(again, data) {
					t.Fatalf("seed %d: %s\n%x became %s, and then %x: %v, %v",
						seed, made.schema, data, printed, again, err, encodeErr)
				}
			}
		}
	}
}

func TestAvroJSONAgreesWithTheLibrary(t *testing.T) {
	for seed := range uint64(1500) {
		m := &maker{Rand: rand.New(rand.NewPCG(seed, 2))}
		made := m.any(3)
		schema := parse(t, made.schema)
		data := made.value(nil)
		var want, got any
		if _, err := schema.Parsed.Decode(data, &want, library.TaggedUnions()); err != nil {
			t.Fatalf("seed %d: %s\nthe library refuses %x: %v", seed, made.schema, data, err)
		}
		printed, _ := schema.AppendJSON(nil, data, avro.Tagged)
		err := schema.Parsed.DecodeJSON(printed, &got, library.TaggedUnions())
		if err != nil || !reflect.DeepEqual(got, want) {
			t.Fatalf("seed %d: %s\nthe library reads %s as %v, want %v: %v", seed, made.schema, printed, got, want, err)
		}
		// Without being told of the style, the encoder may refuse a decimal, but never misreads one.
		again, err := encode(schema, printed, avro.Plain)
		if !bytes.Equal(again, data) && (err == nil || !strings.Contains(err.Error(), "without quotes")) {
			t.Fatalf("seed %d: %s\n%s became %x, want %x: %v", seed, made.schema, printed, again, data, err)
		}
	}
}

func TestTimesAndDecimalsAgreeWithTheLibrary(t *testing.T) {
	for seed := range uint64(1500) {
		m := &maker{Rand: rand.New(rand.NewPCG(seed, 3))}
		made := pick(m, m.time, m.logical)()
		schema := parse(t, made.schema)
		data := made.value(nil)
		var value any
		_, err := schema.Parsed.Decode(data, &value)
		printed, _ := schema.AppendJSON(nil, data, avro.Plain)
		text := strings.Trim(string(printed), `"Z`)
		agrees := err == nil
		switch want := value.(type) {
		case *big.Rat:
			got, _ := new(big.Rat).SetString(text)
			agrees = got.Cmp(want) == 0
		case time.Time:
			agrees = strings.HasPrefix(want.UTC().Format("2006-01-02T15:04:05.000000000"), text)
		case time.Duration:
			agrees = strings.HasPrefix(time.Time{}.Add(want).Format("15:04:05.000000"), text)
		case library.Duration:
			var got library.Duration
			agrees = json.Unmarshal(printed, &got) == nil && got == want
		}
		if !agrees {
			t.Fatalf("seed %d: %s\n%x became %s, want %v: %v", seed, made.schema, data, printed, value, err)
		}
	}
}

// FuzzRecord takes any bytes as a record, and as JSON, of the schema that the seed makes.
func FuzzRecord(f *testing.F) {
	schemaOf := func(seed uint8) made { return (&maker{Rand: rand.New(rand.NewPCG(uint64(seed), 4))}).record(3) }
	var schemas [64]*avro.Schema
	for seed := range uint8(len(schemas)) {
		schemas[seed] = parse(f, schemaOf(seed).schema)
		data := schemaOf(seed).value(nil)
		printed, _ := schemas[seed].AppendJSON(nil, data, avro.Plain)
		f.Add(seed, data)
		f.Add(seed, printed)
	}
	f.Fuzz(func(t *testing.T, seed uint8, data []byte) {
		schema := schemas[int(seed)%len(schemas)]
		if encoded, err := encode(schema, data, avro.Plain); err == nil {
			if _, err := schema.AppendJSON(nil, encoded, avro.Tagged); err != nil {
				t.Fatalf("%s became %x: %v", data, encoded, err)
			}
		}
		if printed, err := schema.AppendJSON(nil, data, avro.Plain); err == nil && !json.Valid(printed) {
			t.Fatalf("%x became %s", data, printed)
		}
		printed, err := schema.AppendJSON(nil, data, avro.Tagged)
		if err != nil {
			return
		}
		encoded, err := encode(schema, printed, avro.Tagged)
		again, _ := schema.AppendJSON(nil, encoded, avro.Tagged)
		if err != nil || !bytes.Equal(again, printed) {
			t.Fatalf("%x became %s, and then %s: %v", data, printed, again, err)
		}
	})
}
