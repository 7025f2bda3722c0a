package pipeline

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"pgregory.net/rapid"

	"github.com/kgo-cli/kgo/pkg/produce"
)

// shuffler is a producer that gives its outcomes late and in any order. It fails the values that start with !.
type shuffler struct {
	pick    func(count int) int
	onSend  func()
	pending []func()
	written []string
}

func (s *shuffler) Send(_ context.Context, record produce.Record, done func(produce.Result)) error {
	result := produce.Result{Outcome: produce.Unknown, Err: errBad, Tag: record.Tag}
	if !bytes.HasPrefix(record.Value, []byte("!")) {
		result = produce.Result{Outcome: produce.Acknowledged, Tag: record.Tag}
		s.written = append(s.written, string(record.Value))
	}
	s.pending = append(s.pending, func() { done(result) })
	if s.onSend != nil {
		s.onSend()
	}
	return nil
}

func (s *shuffler) Flush(context.Context) error {
	for len(s.pending) > 0 {
		at := 0
		if s.pick != nil {
			at = s.pick(len(s.pending))
		}
		s.pending[at]()
		s.pending = slices.Delete(s.pending, at, at+1)
	}
	return nil
}

func (s *shuffler) Close(ctx context.Context) error { return s.Flush(ctx) }

// newLoader refuses the lines that start with ?.
func newLoader(input io.Reader, producer Producer, failed io.Writer) *Loader {
	parse := func(line []byte, record *produce.Record) error {
		record.Value = line
		if bytes.HasPrefix(line, []byte("?")) {
			return errBad
		}
		return nil
	}
	return &Loader{
		Lines: NewLines(input, inputChunk), Template: produce.Record{Topic: "t"}, Parse: parse, Producer: producer,
		Report: func(*LineError) {}, FailedTo: failed,
	}
}

func TestFailedLinesKeepTheirOrderAndTheirBytes(t *testing.T) {
	long := strings.Repeat("\r", 3*inputChunk)
	rapid.Check(t, func(rt *rapid.T) {
		var input, want, failed strings.Builder
		var acknowledged int64
		for i, start := range rapid.SliceOfN(rapid.SampledFrom([]string{"", "!", "?", long}), 0, 8).Draw(rt, "lines") {
			line := fmt.Sprint(start, i, rapid.SampledFrom([]string{"\n", "\r\n"}).Draw(rt, "ending"))
			input.WriteString(line)
			if start == "" {
				acknowledged++
			} else {
				want.WriteString(line)
			}
		}
		producer := &shuffler{pick: func(count int) int { return rapid.IntRange(0, count-1).Draw(rt, "next") }}
		loader := newLoader(iotest.HalfReader(strings.NewReader(input.String()+"!last")), producer, &failed)
		err := loader.Run(t.Context())
		err = errors.Join(err, loader.Finish(t.Context(), false))
		if err != nil || failed.String() != want.String()+"!last\n" || loader.Acknowledged != acknowledged {
			rt.Fatalf("%v, %+v, %.200q", err, loader.LineCounts, strings.ReplaceAll(failed.String(), long, "LONG"))
		}
	})
}

func TestAnInterruptLosesNoLineOfAFile(t *testing.T) {
	var text strings.Builder
	for i := range 200_000 {
		fmt.Fprintln(&text, i)
	}
	path := filepath.Join(t.TempDir(), "input")
	if err := os.WriteFile(path, []byte(text.String()), 0o600); err != nil {
		t.Fatal(err)
	}
	for _, sync := range []bool{false, true} {
		input, err := os.Open(path)
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { _ = input.Close() })
		ctx, interrupt := context.WithCancel(t.Context())
		var failed strings.Builder
		producer := &shuffler{onSend: interrupt, pick: func(count int) int { return count - 1 }}
		loader := newLoader(input, producer, &failed)
		loader.Sync = sync
		stopped := loader.Run(ctx)
		err = loader.Finish(ctx, true)
		whole := strings.Join(producer.written, "\n") + "\n" + failed.String()
		if !errors.Is(stopped, context.Canceled) || err != nil || whole != text.String() || failed.Len() == 0 {
			t.Errorf("%v, %v: %d sent, %d bytes kept", stopped, err, len(producer.written), failed.Len())
		}
		if sync && len(producer.written) > 1 {
			t.Errorf("--sync went on for %d records", len(producer.written))
		}
	}
}

func TestABadTopicIsReportedWithoutInput(t *testing.T) {
	silent, _ := io.Pipe()
	loader := newLoader(silent, &shuffler{}, io.Discard)
	loader.Template.Topic = "bad name"
	if err := loader.Run(t.Context()); err == nil || !strings.Contains(err.Error(), `"bad name"`) {
		t.Error(err)
	}
}

func TestOnlyTheLineEndingIsDropped(t *testing.T) {
	for line, want := range map[string]string{
		"a\r\n": "a", "a\n": "a", "a\r": "a\r", "a\rb\r\r\n": "a\rb\r", "\n": "", "\ufeff a": "\ufeff a",
	} {
		if got := withoutEnding([]byte(line)); got == nil || string(got) != want {
			t.Errorf("%q gives %q", line, got)
		}
	}
}
