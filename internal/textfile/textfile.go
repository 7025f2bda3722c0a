// Package textfile reads the files that users write by hand.
package textfile

import (
	"fmt"
	"io"
	"os"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Read returns all of file, without a byte order mark and as UTF-8 if it had one. It refuses more than limitMiB.
func Read(file io.Reader, limitMiB int) ([]byte, error) {
	limit := int64(limitMiB) << 20
	text, err := io.ReadAll(io.LimitReader(transform.NewReader(file, unicode.BOMOverride(transform.Nop)), limit+1))
	if err == nil && int64(len(text)) > limit {
		return nil, fmt.Errorf("the file is larger than the limit of %d MiB", limitMiB)
	}
	return text, err
}

// Parse reads the file at path as [Read] does, and hands it to parse. Every error names the file.
func Parse[T any](path string, limitMiB int, parse func(text []byte) (T, error)) (parsed T, err error) {
	file, err := os.Open(path)
	if err != nil {
		return parsed, err
	}
	defer func() { _ = file.Close() }()
	text, err := Read(file, limitMiB)
	if err == nil {
		parsed, err = parse(text)
	}
	if err != nil {
		return parsed, fmt.Errorf("%s: %w", path, err)
	}
	return parsed, nil
}
