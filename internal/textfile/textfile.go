// Package textfile reads the files that users write by hand. Text comes without its byte order mark, and as UTF-8 if
// it had one. A file over its limit is refused by its size, and a pipe as soon as it passes the limit.
package textfile

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// NewReader returns the text of file as a stream, which fails once it has passed limitMiB.
func NewReader(file io.Reader, limitMiB int) (io.Reader, error) {
	limit := int64(limitMiB) << 20
	tooLarge := fmt.Errorf("the file is larger than the limit of %d MiB", limitMiB)
	if sizeOf(file) > limit {
		return nil, tooLarge
	}
	limited := &limitedReader{file: file, left: limit, tooLarge: tooLarge}
	return transform.NewReader(limited, unicode.BOMOverride(transform.Nop)), nil
}

// Read returns all the text of file.
func Read(file io.Reader, limitMiB int) ([]byte, error) {
	text, err := NewReader(file, limitMiB)
	if err != nil {
		return nil, err
	}
	// io.ReadAll would hold a file twice, and copy all of a pipe before it reports that the limit was passed.
	const smallestChunk, largestChunk = 512, 1 << 20
	var full [][]byte
	chunk := make([]byte, 0, sizeOf(file)+smallestChunk)
	for {
		n, err := text.Read(chunk[len(chunk):cap(chunk)])
		chunk = chunk[:len(chunk)+n]
		switch {
		case errors.Is(err, io.EOF) && full == nil:
			return chunk, nil
		case errors.Is(err, io.EOF):
			return bytes.Join(append(full, chunk), nil), nil
		case err != nil:
			return nil, err
		case len(chunk) == cap(chunk):
			full = append(full, chunk)
			chunk = make([]byte, 0, min(2*len(chunk), largestChunk))
		}
	}
}

// Parse hands all the text of the file at path to parse. Every error names the file.
func Parse[T any](path string, limitMiB int, parse func(text []byte) (T, error)) (T, error) {
	return withFile(path, func(file *os.File) (parsed T, err error) {
		text, err := Read(file, limitMiB)
		if err != nil {
			return parsed, err
		}
		return parse(text)
	})
}

// Stream is [Parse] for a parser that reads as it goes, and so can stop at the first bad entry. The parser must return
// any error that it reads, since that is how a pipe is refused.
func Stream[T any](path string, limitMiB int, parse func(text io.Reader) (T, error)) (T, error) {
	return withFile(path, func(file *os.File) (parsed T, err error) {
		text, err := NewReader(file, limitMiB)
		if err != nil {
			return parsed, err
		}
		return parse(text)
	})
}

func withFile[T any](path string, parse func(*os.File) (T, error)) (parsed T, err error) {
	file, err := os.Open(path)
	if err != nil {
		return parsed, err
	}
	defer func() { _ = file.Close() }()
	parsed, err = parse(file)
	if err != nil {
		return parsed, fmt.Errorf("%s: %w", path, err)
	}
	return parsed, nil
}

// sizeOf is 0 for anything but a regular file.
func sizeOf(file io.Reader) int64 {
	opened, ok := file.(fs.File)
	if !ok {
		return 0
	}
	info, err := opened.Stat()
	if err != nil || !info.Mode().IsRegular() {
		return 0
	}
	return info.Size()
}

// limitedReader fails past its limit, where io.LimitedReader would feign the end.
type limitedReader struct {
	file     io.Reader
	left     int64
	tooLarge error
}

func (r *limitedReader) Read(into []byte) (int, error) {
	n, err := r.file.Read(into[:min(int64(len(into)), r.left+1)])
	if int64(n) > r.left {
		return 0, r.tooLarge
	}
	r.left -= int64(n)
	return n, err
}
