package console

import (
	"bytes"
	"errors"
	"io"
	"reflect"
	"strings"
	"testing"
	"testing/iotest"
	"time"

	"github.com/segmentio/kafka-go"
	"pgregory.net/rapid"

	"github.com/kgo-cli/kgo/pkg/consume"
	"github.com/kgo-cli/kgo/pkg/produce"
)

func TestTheRecordFormatLosesNothing(t *testing.T) {
	data := rapid.OneOf(rapid.Just([]byte(nil)), rapid.Map(rapid.SliceOf(rapid.Byte()), bytes.Clone), rapid.Map(rapid.String(), func(s string) []byte { return []byte(s) }))
	rapid.Check(t, func(t *rapid.T) {
		in := consume.Record{Key: data.Draw(t, "key"), Value: data.Draw(t, "value"), Timestamp: time.UnixMilli(rapid.Int64Range(0, 1<<50).Draw(t, "time"))}
		for range rapid.IntRange(0, 3).Draw(t, "headers") {
			in.Headers = append(in.Headers, kafka.Header{Key: string(data.Draw(t, "name")), Value: data.Draw(t, "header")})
		}
		line, err := formatJSON(nil, &in)
		var out produce.Record
		err = errors.Join(err, jsonParser(true)(withoutEnding(line), &out))
		want := produce.Record{Partition: &in.Partition, Key: in.Key, Value: in.Value, Headers: in.Headers, Timestamp: in.Timestamp}
		if err != nil || !reflect.DeepEqual(out, want) || bytes.Count(line, []byte("\n")) != 1 {
			t.Fatalf("%s gives %+v, %v", line, out, err)
		}
	})
}

func TestLinesOfAnyLengthKeepTheirBytes(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var want []string
		for _, size := range rapid.SliceOfN(rapid.SampledFrom([]int{0, 1, 2*inputChunk - 1, 2 * inputChunk, 7 * inputChunk}), 0, 3).Draw(t, "sizes") {
			want = append(want, strings.Repeat("\r", size)+"\n")
		}
		want = append(want, "last")
		lines, release := scanLines(t.Context(), iotest.HalfReader(strings.NewReader(strings.Join(want, ""))), 3*inputChunk)
		defer release()
		for i := range want {
			line, err := lines.next()
			rest, _ := io.ReadAll(lines.restOfLine())
			if string(line)+string(rest) != want[i] || errors.Is(err, errLongLine) != (len(want[i]) > 4*inputChunk) || lines.number != uint64(i+1) {
				t.Fatalf("line %d has %d and %d bytes, %v", i+1, len(line), len(rest), err)
			}
		}
		if _, err := lines.next(); !errors.Is(err, io.EOF) {
			t.Fatal(err)
		}
	})
}

func TestOnlyTheLineEndingIsDropped(t *testing.T) {
	for line, want := range map[string]string{"a\r\n": "a", "a\n": "a", "a\r": "a\r", "a\rb\r\r\n": "a\rb\r", "\n": "", "\ufeff a": "\ufeff a"} {
		if got := withoutEnding([]byte(line)); got == nil || string(got) != want {
			t.Errorf("%q gives %q", line, got)
		}
	}
}

func FuzzRecord(f *testing.F) {
	f.Add([]byte(`{"version":1,"partition":1,"timestamp_ms":5,"key":null,"value":"é","headers":[{"key":"h","value_base64":"gAA="}]}`))
	f.Fuzz(func(t *testing.T, line []byte) {
		var first, second produce.Record
		if jsonParser(false)(line, &first) != nil {
			return
		}
		again, err := formatJSON(nil, &consume.Record{Key: first.Key, Value: first.Value, Headers: first.Headers, Timestamp: first.Timestamp})
		if err = errors.Join(err, jsonParser(false)(withoutEnding(again), &second)); err != nil || !reflect.DeepEqual(first, second) {
			t.Errorf("%+v reads back as %+v, %v", first, second, err)
		}
	})
}

func FuzzLine(f *testing.F) {
	f.Add([]byte("a:1,b:-\tkey\tvalue"), "\t", ",")
	f.Fuzz(func(t *testing.T, line []byte, separator, between string) {
		parser, err := newLineParser(map[string]string{"parse.key": "true", "parse.headers": "true", "null.marker": "-", "key.separator": separator, "headers.separator": between})
		var record produce.Record
		if err == nil && parser.parse(line, &record) == nil && !(bytes.HasSuffix(line, record.Value) && bytes.Contains(line, record.Key)) {
			t.Errorf("got %+v", record)
		}
	})
}
