// Package jsonfile reads the JSON files that users hand to commands, such as plans. It reads a list an entry at a
// time, so that a bad file is refused at its first bad entry, and memory follows what is kept.
package jsonfile

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/kgo-cli/kgo/internal/textfile"
)

// maxFileMiB holds a plan of over a million partitions.
const maxFileMiB = 512

// maxKeys bounds the keys of the document itself. Real ones have a dozen.
const maxKeys = 1000

// Field reads the value of one key of the document.
type Field func(*decoder) error

// Fields are the keys to read, in lower case. Others are passed over.
type Fields map[string]Field

// Value stores a field in target.
func Value[T any](target *T) Field {
	return func(d *decoder) error { return decodeValue(d, target) }
}

// List hands each entry of a field to take, whose first error ends the reading.
func List[T any](take func(entry T) error) Field {
	return func(d *decoder) error {
		isNull, err := d.open('[')
		if err != nil || isNull {
			return err
		}
		for d.More() {
			var entry T
			if err := decodeValue(d, &entry); err != nil {
				return err
			}
			if err := take(entry); err != nil {
				return err
			}
		}
		_, err = d.token()
		return err
	}
}

// Noting also sets found if the document has the field, which tells an empty list from a missing one.
func (f Field) Noting(found *bool) Field {
	return func(d *decoder) error {
		*found = true
		return f(d)
	}
}

// Read reads the file at path as [Decode] does, and then calls check. Errors name the file.
func Read(path string, fields Fields, check func() error) error {
	_, err := textfile.Stream(path, maxFileMiB, func(text io.Reader) (struct{}, error) {
		if err := Decode(text, fields); err != nil {
			return struct{}{}, err
		}
		return struct{}{}, check()
	})
	return err
}

// Decode reads one object of version 1, or without a version. Nothing may follow it.
func Decode(text io.Reader, fields Fields) error {
	d := &decoder{window: &window{source: text}}
	d.Decoder = json.NewDecoder(d.window)
	isNull, err := d.open('{')
	if err == nil && !isNull {
		err = d.readFields(fields)
	}
	if err != nil {
		return err
	}
	_, err = d.Token()
	if errors.Is(err, io.EOF) {
		return nil
	}
	return cmp.Or(d.window.failure, d.invalid(d.InputOffset(), errors.New("there is text after the document")))
}

type decoder struct {
	*json.Decoder
	window *window
	key    string // of the field being read
}

func (d *decoder) readFields(fields Fields) error {
	seen := map[string]bool{}
	for keys := 1; d.More(); keys++ {
		if keys > maxKeys {
			return fmt.Errorf("the document has more than %d keys", maxKeys)
		}
		token, err := d.token()
		if err != nil {
			return err
		}
		key, _ := token.(string)
		d.key = strings.ToLower(key)
		field, wanted := fields[d.key]
		switch {
		case seen[d.key]:
			return fmt.Errorf("line %d: %q is given twice", d.window.line(d.InputOffset()), key)
		case wanted:
			seen[d.key] = true
			err = field(d)
		case d.key == "version":
			err = d.checkVersion()
		default:
			err = decodeValue(d, new(json.RawMessage))
		}
		if err != nil {
			return err
		}
	}
	_, err := d.token()
	return err
}

func (d *decoder) checkVersion() error {
	version := 1
	if err := decodeValue(d, &version); err != nil {
		return err
	}
	if version != 1 {
		return fmt.Errorf("the file has version %d, and this kgo reads version 1", version)
	}
	return nil
}

func (d *decoder) token() (json.Token, error) {
	d.window.forget(d.InputOffset())
	token, err := d.Token()
	if err != nil {
		return nil, cmp.Or(d.window.failure, d.invalid(d.InputOffset(), err))
	}
	return token, nil
}

// open reads the start of a list or an object.
func (d *decoder) open(want json.Delim) (isNull bool, err error) {
	token, err := d.token()
	if err != nil || token == want {
		return false, err
	}
	var kind string
	switch token.(type) {
	case nil:
		return true, nil
	case json.Delim:
		kind = map[json.Delim]string{'{': "array", '[': "object"}[want]
	case string:
		kind = "string"
	case bool:
		kind = "bool"
	default:
		kind = "number"
	}
	return false, d.misfit(d.InputOffset(), kind, d.key)
}

func decodeValue[T any](d *decoder, target *T) error {
	d.window.forget(d.InputOffset())
	var raw json.RawMessage
	if err := d.Decode(&raw); err != nil {
		return cmp.Or(d.window.failure, d.invalid(d.faultOffset(err), err))
	}
	err := json.Unmarshal(raw, target)
	if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		start := d.InputOffset() - int64(len(raw))
		field := mismatch.Field[strings.LastIndex(mismatch.Field, ".")+1:] // The rest has Go's names.
		return d.misfit(start+mismatch.Offset, mismatch.Value, cmp.Or(strings.ToLower(field), d.key))
	}
	return err
}

// faultOffset reads a bad value again, since the offset in a Decoder's error leaves out what Token has read.
func (d *decoder) faultOffset(err error) int64 {
	if errors.Is(err, io.ErrUnexpectedEOF) {
		return d.window.end()
	}
	again := json.NewDecoder(d.Buffered()).Decode(new(json.RawMessage))
	if syntax, ok := errors.AsType[*json.SyntaxError](again); ok {
		return d.InputOffset() + syntax.Offset - 1
	}
	return d.InputOffset()
}

func (d *decoder) invalid(offset int64, cause error) error {
	if errors.Is(cause, io.EOF) || errors.Is(cause, io.ErrUnexpectedEOF) {
		cause = errors.New("unexpected end of JSON input")
	}
	return fmt.Errorf("line %d is not valid JSON: %w", d.window.line(offset), cause)
}

func (d *decoder) misfit(offset int64, kind, field string) error {
	return fmt.Errorf("line %d: a JSON %s does not fit %q", d.window.line(offset), kind, cmp.Or(field, "the document"))
}
