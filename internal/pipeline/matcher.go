package pipeline

import (
	"context"
	"errors"
	"fmt"

	"github.com/kgo-cli/kgo/pkg/consume"
)

// Matcher takes one record at a time through the stages before Format. It is for one goroutine.
type Matcher struct {
	FilterFailures

	stages  Stages
	decoded consume.Record
	json    []byte
}

// FilterFailures counts the records that did not match because a filter failed on them.
type FilterFailures struct {
	FilterFailed       int64
	FirstFilterFailure error
}

// Add counts later failures too.
func (f *FilterFailures) Add(later FilterFailures) {
	if f.FilterFailed == 0 {
		f.FirstFilterFailure = later.FirstFilterFailure
	}
	f.FilterFailed += later.FilterFailed
}

// NewMatcher returns a matcher for the stages as they are now.
func (s *Stages) NewMatcher() *Matcher { return &Matcher{stages: *s} }

// Match returns the record as a formatter sees it, which is valid until the next call, or nil if it is filtered out.
// An error says that the record cannot be decoded, or that ctx has ended.
func (m *Matcher) Match(ctx context.Context, record *consume.Record) (*consume.Record, error) {
	if passed, err := m.test(ctx, m.stages.Prefilter, record); !passed {
		return nil, err
	}
	if m.stages.Decodes() {
		if err := m.decode(ctx, record); err != nil {
			return nil, located(record, err)
		}
		record = &m.decoded
	}
	if passed, err := m.test(ctx, m.stages.Filter, record); !passed {
		return nil, err
	}
	return record, nil
}

// test counts a filter's failure. It returns an error only if the filter was interrupted.
func (m *Matcher) test(ctx context.Context, filter Filter, record *consume.Record) (bool, error) {
	if filter == nil {
		return true, nil
	}
	passed, err := filter(ctx, record)
	if err == nil {
		return passed, nil
	}
	if ctx.Err() != nil {
		return false, Fatal(ctx.Err())
	}
	if m.FilterFailed == 0 {
		m.FirstFilterFailure = located(record, err)
	}
	m.FilterFailed++
	return false, nil
}

// decode makes m.decoded the record with JSON for its key or value.
func (m *Matcher) decode(ctx context.Context, record *consume.Record) (err error) {
	m.decoded = *record
	m.json = m.json[:0]
	m.decoded.Key, err = m.decodePart(ctx, m.stages.DecodeKey, record.Key, record)
	if err != nil {
		return fmt.Errorf("decoding the key: %w", err)
	}
	m.decoded.Value, err = m.decodePart(ctx, m.stages.DecodeValue, record.Value, record)
	if err != nil {
		return fmt.Errorf("decoding the value: %w", err)
	}
	return nil
}

func (m *Matcher) decodePart(ctx context.Context, decode Decoder, data []byte, record *consume.Record) ([]byte, error) {
	if decode == nil || data == nil {
		return data, nil
	}
	start := len(m.json)
	json, err := decode(ctx, m.json, data, record)
	if err != nil {
		return nil, err
	}
	m.json = json
	return json[start:], nil
}

// recordError is a stage's failure on one record.
type recordError struct{ error }

func (e recordError) Unwrap() error { return e.error }

func located(record *consume.Record, err error) error {
	return recordError{fmt.Errorf("%v at offset %d: %w", record.TopicPartition, record.Offset, err)}
}

// Skippable reports whether a run that ended with err would have gone on with [Pipeline.Skip].
func Skippable(err error) bool { return errors.As(err, new(recordError)) && !isFatal(err) }
