package pipeline

import (
	"bytes"
	"context"
	"errors"
	"io"
	"os"
)

const inputChunk = 256 << 10

// Lines cuts an input into lines where they lie.
type Lines struct {
	input   io.Reader
	isFile  bool // a regular one, whose reads do not block
	longest int

	buffer  []byte
	unread  []byte          // the part of buffer that has not been returned
	reading chan readResult // not nil while a read into the rest of buffer is under way
	ended   error

	number uint64 // of the last line returned
	cut    bool   // that line has more to come
}

type readResult struct {
	size int
	err  error
}

// NewLines returns lines that are longer than longest in pieces, so that memory stays bounded.
func NewLines(input io.Reader, longest int) *Lines {
	l := &Lines{input: input, longest: longest}
	if file, ok := input.(*os.File); ok {
		info, err := file.Stat()
		l.isFile = err == nil && info.Mode().IsRegular()
	}
	return l
}

// next returns a line with its ending, or a piece of one, which is valid until the next call. What has been read is
// returned even after ctx has ended. Nothing is lost to ctx: a call with another context goes on.
func (l *Lines) next(ctx context.Context) ([]byte, error) {
	for searched := 0; ; {
		if at := bytes.IndexByte(l.unread[searched:], '\n'); at >= 0 {
			return l.take(searched+at+1, false), nil
		}
		searched = len(l.unread)
		switch {
		case errors.Is(l.ended, io.EOF) && (searched > 0 || l.cut):
			return l.take(searched, false), nil
		case l.ended != nil:
			return nil, l.ended
		case searched > max(l.longest, inputChunk):
			return l.take(searched, true), nil
		}
		if err := l.fill(ctx); err != nil {
			return nil, err
		}
	}
}

// hasLine reports whether next will return without reading.
func (l *Lines) hasLine() bool { return bytes.IndexByte(l.unread, '\n') >= 0 }

func (l *Lines) take(size int, cut bool) []byte {
	if !l.cut {
		l.number++
	}
	l.cut = cut
	line := l.unread[:size:size]
	l.unread = l.unread[size:]
	return line
}

// fill reads once. A read of a terminal or a pipe cannot be interrupted, so it is left to a goroutine.
func (l *Lines) fill(ctx context.Context) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	if l.isFile {
		l.add(l.read(l.makeRoom()))
		return nil
	}
	if l.reading == nil {
		room := l.makeRoom()
		reading := make(chan readResult, 1)
		go func() { reading <- l.read(room) }()
		l.reading = reading
	}
	select {
	case result := <-l.reading:
		l.reading = nil
		l.add(result)
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

// makeRoom returns the free space behind l.unread.
func (l *Lines) makeRoom() []byte {
	if cap(l.unread)-len(l.unread) < inputChunk/2 {
		if len(l.buffer)-len(l.unread) < inputChunk/2 {
			l.buffer = make([]byte, max(2*len(l.buffer), inputChunk))
		}
		l.unread = append(l.buffer[:0], l.unread...)
	}
	return l.unread[len(l.unread):cap(l.unread)]
}

func (l *Lines) read(room []byte) (result readResult) {
	result.size, result.err = l.input.Read(room)
	return result
}

func (l *Lines) add(result readResult) {
	l.unread = l.unread[:len(l.unread)+result.size]
	l.ended = result.err
}

// withoutEnding drops LF or CRLF.
func withoutEnding(line []byte) []byte {
	end := len(line) - 1
	if end < 0 || line[end] != '\n' {
		return line
	}
	if end > 0 && line[end-1] == '\r' {
		end--
	}
	return line[:end]
}
