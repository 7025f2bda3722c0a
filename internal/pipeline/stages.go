// Package pipeline moves records between Kafka and the commands that show, search or load them.
//
//	Pipeline: Source -> Decoder -> Filter -> Formatter -> Sink
//	Loader:   Lines  -> Parser  -> Encoder             -> Producer
//
// A stage that is not set costs nothing. Stages append to buffers that are used again, and records stay where they
// were fetched, so nothing is allocated or synchronised for each record.
package pipeline

import (
	"context"
	"errors"

	"github.com/kgo-cli/kgo/pkg/consume"
	"github.com/kgo-cli/kgo/pkg/produce"
)

// Source is where a pipeline's records come from. [Reader] is the one for a consumer.
type Source interface {
	// Poll waits for at least one record, and returns up to limit, in order within each partition. They are valid
	// until the next Poll, which also says that they are dealt with. After the last record it returns io.EOF.
	Poll(ctx context.Context, limit int) ([]consume.Record, error)
	// TakeBack says that these last records of the latest poll are not dealt with, and must not be committed.
	TakeBack([]consume.Record)
}

// Stages are what a pipeline does to each record, in this order. Any may be nil. Decoding and filtering are spread
// over all cores, so every stage must be safe for concurrent use.
type Stages struct {
	// Prefilter sees the record as it was read, and spares those that it drops their decoding.
	Prefilter              Filter
	DecodeKey, DecodeValue Decoder
	// Filter and Format see the decoded JSON in place of the key or the value.
	Filter Filter
	Format Formatter
}

// Decoder appends the JSON that data stands for, on one line. Data is the record's key or value, and is not null.
// An error concerns that record alone, unless it is [Fatal].
type Decoder func(ctx context.Context, out, data []byte, record *consume.Record) ([]byte, error)

// Filter reports whether a record goes on. One on which it fails does not, and is counted.
type Filter func(context.Context, *consume.Record) (bool, error)

// Formatter appends a record's text. After an error, what it returns is of no use.
type Formatter func(out []byte, record *consume.Record) ([]byte, error)

// Sink is where a pipeline's records go. It gets one batch at a time, in each source's order. [Writer] is the one
// for text.
type Sink interface {
	// Write deals with all of a batch, or fails. It must not keep the batch's memory.
	Write(context.Context, Batch) error
}

// Batch is records that have passed the filters.
type Batch struct {
	// Records are as they were read, and not decoded.
	Records []consume.Record
	// Text is what the formatter made of them.
	Text []byte
}

// Parser fills in a record from a line without its ending. The record may point into the line.
type Parser func(line []byte, record *produce.Record) error

// ErrNoRecord is a parser's answer for a line that is to be passed over.
var ErrNoRecord = errors.New("the line holds no record")

// Encoder appends the bytes that text stands for. Text is the record's key or value, and is not null. An encoder may
// add headers to the record, and returns nil to make that part null. An error concerns that line alone, unless it is
// [Fatal].
type Encoder func(ctx context.Context, out, text []byte, record *produce.Record) ([]byte, error)

// Parts names the key, the value, both or neither: those that are decoded or encoded.
type Parts struct{ Key, Value bool }

// Decoded returns the parts that later stages see as JSON.
func (s *Stages) Decoded() Parts { return Parts{Key: s.DecodeKey != nil, Value: s.DecodeValue != nil} }

// Filters reports whether some records may not pass.
func (s *Stages) Filters() bool { return s.Prefilter != nil || s.Filter != nil }

// Decodes reports whether the key or the value is decoded.
func (s *Stages) Decodes() bool { return s.DecodeKey != nil || s.DecodeValue != nil }

type fatalError struct{ error }

func (e fatalError) Unwrap() error { return e.error }

// Fatal marks a stage's error as no fault of the record, such as a registry that is down. It always ends the run.
func Fatal(err error) error { return fatalError{err} }

func isFatal(err error) bool { return errors.As(err, new(fatalError)) }
