package format

import (
	"bytes"
	"encoding/json"
	"errors"
	"reflect"
	"testing"
	"time"

	"github.com/segmentio/kafka-go"
	"pgregory.net/rapid"

	"github.com/kgo-cli/kgo/internal/pipeline"
	"github.com/kgo-cli/kgo/pkg/consume"
	"github.com/kgo-cli/kgo/pkg/produce"
)

func anyRecord(t *rapid.T) *consume.Record {
	data := rapid.OneOf(
		rapid.Just([]byte(nil)),
		rapid.Map(rapid.SliceOf(rapid.Byte()), bytes.Clone),
		rapid.Map(rapid.String(), func(s string) []byte { return []byte(s) }),
	)
	r := &consume.Record{Key: data.Draw(t, "key"), Value: data.Draw(t, "value")}
	r.Timestamp = time.UnixMilli(rapid.Int64Range(0, 1<<50).Draw(t, "time"))
	for range rapid.IntRange(0, 3).Draw(t, "headers") {
		r.Headers = append(r.Headers, kafka.Header{Key: string(data.Draw(t, "name")), Value: data.Draw(t, "header")})
	}
	return r
}

func TestTheRecordFormatLosesNothing(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		in := anyRecord(t)
		line, err := JSON(pipeline.Parts{})(nil, in)
		var out produce.Record
		err = errors.Join(err, JSONParser(true, pipeline.Parts{})(line, &out))
		want := produce.Record{
			Partition: &in.Partition, Key: in.Key, Value: in.Value, Headers: in.Headers, Timestamp: in.Timestamp,
		}
		if err != nil || !reflect.DeepEqual(out, want) || bytes.Count(line, []byte("\n")) != 1 {
			t.Fatalf("%s gives %+v, %v", line, out, err)
		}
	})
}

func TestStringsAreQuotedAsByEncodingJSON(t *testing.T) {
	odd := rapid.RuneFrom([]rune("\u2028\u2029\u2027€<>&\"\\\x00\b\f\n\r\t\x1f\x7f"))
	rapid.Check(t, func(t *rapid.T) {
		text := rapid.StringOf(rapid.OneOf(rapid.Rune(), odd)).Draw(t, "text")
		var want bytes.Buffer
		encoder := json.NewEncoder(&want)
		encoder.SetEscapeHTML(false)
		err := encoder.Encode(text)
		if got := string(appendString(nil, []byte(text))) + "\n"; err != nil || got != want.String() {
			t.Fatalf("got %s, want %s", got, &want)
		}
	})
}

func BenchmarkJSON(b *testing.B) {
	r := &consume.Record{Key: []byte("4711"), Value: []byte(`{"id":4711,"state":"paid"}`), Timestamp: time.Now()}
	b.Run("by hand", func(b *testing.B) {
		format := JSON(pipeline.Parts{})
		for out := []byte(nil); b.Loop(); {
			out, _ = format(out[:0], r)
		}
	})
	b.Run("encoding/json", func(b *testing.B) {
		for b.Loop() {
			line := jsonRecord{Partition: &r.Partition, Timestamp: new(r.Timestamp.UnixMilli())}
			line.Key, _ = json.Marshal(string(r.Key))
			line.Value, _ = json.Marshal(string(r.Value))
			_, _ = json.Marshal(line)
		}
	})
}

func FuzzRecord(f *testing.F) {
	f.Add([]byte(`{"version":1,"timestamp_ms":5,"key":null,"value":"é","headers":[{"key":"h","value_base64":"gAA="}]}`))
	parse := JSONParser(false, pipeline.Parts{})
	f.Fuzz(func(t *testing.T, line []byte) {
		var first, second produce.Record
		if parse(line, &first) != nil {
			return
		}
		read := consume.Record{Key: first.Key, Value: first.Value, Headers: first.Headers, Timestamp: first.Timestamp}
		again, err := JSON(pipeline.Parts{})(nil, &read)
		err = errors.Join(err, parse(again, &second))
		if err != nil || !reflect.DeepEqual(first, second) {
			t.Errorf("%+v reads back as %+v, %v", first, second, err)
		}
	})
}

func FuzzLine(f *testing.F) {
	f.Add([]byte("a:1,b:-\tkey\tvalue"), "\t", ",")
	f.Fuzz(func(t *testing.T, line []byte, separator, between string) {
		parse, err := LineParser(map[string]string{
			"parse.key": "true", "parse.headers": "true", "null.marker": "-",
			"key.separator": separator, "headers.separator": between,
		})
		var record produce.Record
		if err != nil || parse(line, &record) != nil {
			return
		}
		if !bytes.HasSuffix(line, record.Value) || !bytes.Contains(line, record.Key) {
			t.Errorf("got %+v", record)
		}
	})
}
