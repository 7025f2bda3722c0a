// Package plain writes and reads the JSON that stands for a record, whatever the format of its schema.
//
// Its writers append and allocate nothing. Its reader keeps what encoding/json's generic values lose: the order of
// keys, keys that are repeated, and every digit of a number.
package plain

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

const (
	// MaxDepth is how deep the records, messages, arrays and maps of one Kafka record may nest.
	MaxDepth = 1000
	// MaxBytes is how much JSON one Kafka record may become.
	MaxBytes = 128 << 20
)

// The causes that all formats share.
var (
	ErrTooDeep  = errors.New("the record nests deeper than the limit of 1000 levels")
	ErrTooLarge = errors.New("the record is larger than the limit of 128 MiB of JSON")
	ErrCutShort = errors.New("the bytes end too soon")
	ErrNotUTF8  = errors.New("the text is not UTF-8")
	ErrNoField  = errors.New("the schema has no such field")
	ErrRepeated = errors.New("it is given twice")
	ErrMissing  = errors.New("it is missing, and the schema requires it")
)

// fieldError says where in a record a cause lies. Its steps run from the inside out.
type fieldError struct {
	steps []string
	cause error
}

// InField adds to the path of err the field or map key that it came from.
func InField(name string, err error) error {
	const longest = 100
	if name == "" || len(name) > longest || strconv.Quote(name) != `"`+name+`"` {
		name = fmt.Sprintf("%.*q", longest, name)
	}
	return addStep("."+name, err)
}

// InItem adds to the path of err the place in an array that it came from.
func InItem(index int, err error) error { return addStep("["+strconv.Itoa(index)+"]", err) }

func addStep(step string, err error) error {
	field, ok := errors.AsType[*fieldError](err)
	if !ok {
		field = &fieldError{cause: err}
	}
	field.steps = append(field.steps, step)
	return field
}

func (e *fieldError) Error() string {
	const shownAtEachEnd = 6
	steps := slices.Clone(e.steps)
	slices.Reverse(steps)
	if len(steps) > 2*shownAtEachEnd {
		steps = slices.Replace(steps, shownAtEachEnd, len(steps)-shownAtEachEnd, "..")
	}
	return "field " + strings.TrimPrefix(strings.Join(steps, ""), ".") + ": " + e.cause.Error()
}

func (e *fieldError) Unwrap() error { return e.cause }
