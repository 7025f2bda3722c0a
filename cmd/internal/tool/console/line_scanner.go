package console

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"io"

	"github.com/segmentio/kafka-go"

	"github.com/kgo-cli/kgo/pkg/client"
)

const inputChunk = 256 << 10

var errLongLine = &client.Error{Code: kafka.MessageSizeTooLarge, Message: "the line is too long for max.request.size"}

// lineScanner cuts its input into lines where they lie.
type lineScanner struct {
	in      *bufio.Reader
	longest int
	long    []byte // a line that is larger than the buffer
	partial bool   // the last line returned has more to come
	number  uint64 // of the last line returned
}

// scanLines stops with ctx even while the input is silent, which a read of a terminal or pipe would not.
func scanLines(ctx context.Context, input io.Reader, longest int) (lines *lineScanner, release func()) {
	reader, writer := io.Pipe()
	go func() {
		_, err := io.CopyBuffer(writer, struct{ io.Reader }{input}, make([]byte, inputChunk)) // A file's own WriteTo reads little at a time.
		writer.CloseWithError(err)
	}()
	stop := context.AfterFunc(ctx, func() { writer.CloseWithError(ctx.Err()) })
	return &lineScanner{in: bufio.NewReaderSize(reader, 2*inputChunk), longest: longest}, func() {
		stop()
		_ = reader.Close()
	}
}

// next returns a line with its ending, valid until the next call. With errLongLine it is only the start, and
// restOfLine must be read.
func (s *lineScanner) next() ([]byte, error) {
	line, err := s.in.ReadSlice('\n')
	if err == nil {
		s.number++
		return line, nil
	}
	for s.long = append(s.long[:0], line...); errors.Is(err, bufio.ErrBufferFull); s.long = append(s.long, line...) {
		if len(s.long) > s.longest {
			s.number, s.partial = s.number+1, true
			return s.long, errLongLine
		}
		line, err = s.in.ReadSlice('\n')
	}
	if err == nil || errors.Is(err, io.EOF) && len(s.long) > 0 {
		s.number++
		return s.long, nil
	}
	return nil, err
}

func (s *lineScanner) rest() io.Reader { return s.in }

func (s *lineScanner) restOfLine() io.Reader { return lineTail{s} }

type lineTail struct{ *lineScanner }

func (t lineTail) Read(out []byte) (int, error) {
	if !t.partial {
		return 0, io.EOF
	}
	if _, err := t.in.Peek(1); err != nil {
		return 0, err
	}
	ready, _ := t.in.Peek(min(t.in.Buffered(), len(out)))
	if end := bytes.IndexByte(ready, '\n'); end >= 0 {
		ready, t.partial = ready[:end+1], false
	}
	return t.in.Discard(copy(out, ready))
}

func withoutEnding(line []byte) []byte {
	if end := len(line) - 1; end >= 0 && line[end] == '\n' {
		if end > 0 && line[end-1] == '\r' {
			end--
		}
		return line[:end]
	}
	return line
}
