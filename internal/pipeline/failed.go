package pipeline

import (
	"bufio"
	"bytes"
	"container/list"
	"io"
	"sync"
)

// mostHeld bounds the bytes of failed lines that wait for the outcome of an earlier line.
const mostHeld = 32 << 20

// failedLines writes the lines that were not acknowledged in the input's order, so that sending them again leaves
// each key with its last value. Outcomes come in any order, so a line waits here until all before it have theirs.
type failedLines struct {
	mu      sync.Mutex
	out     *bufio.Writer // keeps its first error
	last    byte
	waiting list.List // of *sentLine, without those that were acknowledged
	held    int
}

type sentLine struct {
	text   []byte
	failed bool
}

func newFailedLines(out io.Writer) *failedLines {
	return &failedLines{out: bufio.NewWriterSize(out, 64<<10), last: '\n'}
}

// add takes a copy of the next line, which must then be settled. Crowded says to wait for the earlier lines first.
func (f *failedLines) add(text []byte) (place *list.Element, crowded bool) {
	line := &sentLine{text: bytes.Clone(text)}
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.waiting.PushBack(line), f.held > mostHeld
}

func (f *failedLines) settle(place *list.Element, failed bool) {
	const overhead = 100
	f.mu.Lock()
	defer f.mu.Unlock()
	if line := place.Value.(*sentLine); failed {
		line.failed = true
		f.held += len(line.text) + overhead
	} else {
		f.waiting.Remove(place)
	}
	for first := f.waiting.Front(); first != nil && first.Value.(*sentLine).failed; first = f.waiting.Front() {
		text := f.waiting.Remove(first).(*sentLine).text
		f.held -= len(text) + overhead
		f.write(text)
	}
	_ = f.out.Flush()
}

// keep writes text at once. No line may be waiting.
func (f *failedLines) keep(text []byte) error {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.write(text)
	_, err := f.out.Write(nil)
	return err
}

func (f *failedLines) write(text []byte) {
	if len(text) > 0 {
		_, _ = f.out.Write(text)
		f.last = text[len(text)-1]
	}
}

// flush writes what is buffered, and returns the first error of any write.
func (f *failedLines) flush() error {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.out.Flush()
}

// finish ends the last line, since another run may add to the file.
func (f *failedLines) finish() error {
	if f.last != '\n' {
		f.write([]byte("\n"))
	}
	return f.flush()
}
