package jsonfile

import (
	"bytes"
	"errors"
	"fmt"
	"io"
)

// maxValueMiB bounds an entry of a list, and any other value. Real ones have a few hundred bytes.
const maxValueMiB = 4

// window is a reader that keeps the text of the value being read, to bound its size and to find its lines.
type window struct {
	source      io.Reader
	text        []byte
	start       int64 // the offset of text in the file
	linesBefore int
	// failure is why the file could not be read, which says more than what the decoder makes of that.
	failure error
}

func (w *window) Read(p []byte) (int, error) {
	if len(w.text) > maxValueMiB<<20 {
		w.failure = fmt.Errorf("line %d: a value is larger than the limit of %d MiB", w.line(w.start), maxValueMiB)
		return 0, w.failure
	}
	const readAhead = 64 << 10
	n, err := w.source.Read(p[:min(len(p), readAhead)])
	w.text = append(w.text, p[:n]...)
	if err != nil && !errors.Is(err, io.EOF) {
		w.failure = err
	}
	return n, err
}

func (w *window) end() int64 { return w.start + int64(len(w.text)) }

// forget drops the text before an offset.
func (w *window) forget(offset int64) {
	w.linesBefore = w.line(offset) - 1
	w.text = w.text[offset-w.start:]
	w.start = offset
}

// line counts from 1.
func (w *window) line(offset int64) int {
	before := w.text[:max(min(offset, w.end())-w.start, 0)]
	return 1 + w.linesBefore + bytes.Count(before, []byte("\n"))
}
