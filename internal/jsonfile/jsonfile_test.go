package jsonfile_test

import (
	"encoding/json"
	"io"
	"strings"
	"testing"

	"github.com/kgo-cli/kgo/internal/jsonfile"
	"github.com/kgo-cli/kgo/pkg/client"
)

func decode(text io.Reader) (entries int, err error) {
	err = jsonfile.Decode(text, jsonfile.Fields{
		"partitions": jsonfile.Partitions(func(client.TopicPartition, jsonfile.Partition) error {
			entries++
			return nil
		}),
	})
	return entries, err
}

func TestErrorsNameTheLineAndTheCause(t *testing.T) {
	const good = `{"topic":"t","partition":0}`
	for text, want := range map[string]string{
		"":                                  "line 1 is not valid JSON: unexpected end",
		"\n[]":                              `line 2: a JSON array does not fit "the document"`,
		"{}\n\nx":                           "line 3 is not valid JSON: there is text after",
		"{} {}":                             "there is text after",
		`{"version":2}`:                     "has version 2",
		`{"version":"1"}`:                   `a JSON string does not fit "version"`,
		`{"partitions":{}}`:                 `a JSON object does not fit "partitions"`,
		`{"partitions":[],"partitions":[]}`: `"partitions" is given twice`,
		"{\"partitions\":[\n" + good + ",\n{\n\"topic\":x}]}":   "line 4 is not valid JSON",
		"{\"partitions\":[\n" + good + ",\n{\n\"topic\":7}]}":   `line 4: a JSON number does not fit "topic"`,
		"{\"partitions\":[\n" + good + ",\n{\n\"topic\":":       "line 4 is not valid JSON: unexpected end",
		"{\"partitions\":[\n" + good + ",\n]}":                  "line 3 is not valid JSON",
		"{\"partitions\":[\n" + good + "\n" + good + "]}":       "line 3 is not valid JSON",
		`{"partitions":[` + good + "," + good + "]}":            "duplicate topic partitions: t-0",
		`{"partitions":[` + good + `,{"topic":"t"}]}`:           "entry 2 needs",
		`{"x":` + strings.Repeat("[", 20000) + `,"version":1}}`: "exceeded max depth",
	} {
		if _, err := decode(strings.NewReader(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.60q: got %v, want %q", text, err, want)
		}
	}
}

// endless repeats its text for ever, and counts what was read.
type endless struct {
	text string
	read int
}

func (e *endless) Read(p []byte) (int, error) {
	for i := range p {
		p[i] = e.text[(e.read+i)%len(e.text)]
	}
	e.read += len(p)
	return len(p), nil
}

func TestAnEndlessFileIsRefusedEarly(t *testing.T) {
	for start, repeated := range map[string]string{
		`{"partitions":[`:              "{},",
		`{"partitions":[{"topic":"`:    "a",
		`{"partitions":[{"replicas":[`: "1,",
		`{"other":[`:                   "{},",
		`{`:                            `"k":1,`,
		`{"`:                           "k",
		``:                             "\x00",
	} {
		tail := &endless{text: repeated}
		if _, err := decode(io.MultiReader(strings.NewReader(start), tail)); err == nil || tail.read > 5<<20 {
			t.Errorf("%s%s...: %v after %d bytes", start, repeated, err, tail.read)
		}
	}
}

func FuzzDecodeAgreesWithUnmarshal(f *testing.F) {
	f.Add(`{"Version":1,"x":[{}],"Partitions":[{"topic":"t","partition":0},{"topic":"t","partition":1}]}`)
	f.Add(`{"partitions":null}`)
	f.Fuzz(func(t *testing.T, text string) {
		entries, err := decode(strings.NewReader(text))
		if err == nil && !json.Valid([]byte(text)) {
			t.Errorf("took invalid JSON, with %d entries", entries)
		}
		if err != nil && json.Valid([]byte(text)) && strings.Contains(err.Error(), "not valid JSON: invalid") {
			t.Errorf("refused valid JSON: %v", err)
		}
	})
}
