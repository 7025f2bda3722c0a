package logfile

import (
	"errors"
	"fmt"

	"github.com/kgo-cli/kgo/internal/protocol/record"
)

const (
	// MaxBatchMiB is the largest batch, as stored or inflated, whose records are read. By default a broker takes no
	// request over 100 MiB.
	MaxBatchMiB = 256
	// maxDamagedMiB is that limit for a batch with a wrong checksum, whose length may be the damage.
	maxDamagedMiB = 16
)

// ErrRecords marks a batch whose records cannot all be read. The batches after it may be sound.
var ErrRecords = errors.New("the records cannot be read")

// Record is one record. Its bytes are valid until the next one is read.
type Record struct {
	record.Record
	// CRC and Valid are only in the older formats, where each record has a checksum.
	CRC   uint32
	Valid bool
}

// Records calls visit for each record of a batch that has been verified.
func (s *Segment) Records(b *Batch, visit func(*Record)) error {
	switch {
	case b.Size > MaxBatchMiB<<20:
		return unreadable(b, fmt.Errorf("the batch is larger than the limit of %d MiB", MaxBatchMiB))
	case b.Size > maxDamagedMiB<<20 && !b.Valid:
		return unreadable(b, fmt.Errorf("the batch is damaged, and larger than %d MiB", maxDamagedMiB))
	}
	data, err := s.window.at(b.Position, int(b.Size))
	if err != nil {
		return err
	}
	if b.IsLegacy() {
		return unreadable(b, s.legacyRecords(b, data, visit))
	}
	return unreadable(b, s.currentRecords(data, visit))
}

func unreadable(b *Batch, cause error) error {
	if errors.Is(cause, record.ErrTooLarge) {
		cause = fmt.Errorf("they inflate past the limit of %d MiB", MaxBatchMiB)
	}
	if cause == nil {
		return nil
	}
	return fmt.Errorf("%w at position %d: %w", ErrRecords, b.Position, cause)
}

func (s *Segment) currentRecords(batch record.Batch, visit func(*Record)) (err error) {
	if batch.Count() < 0 {
		return record.ErrCorrupt
	}
	plain := batch[record.HeaderSize:]
	if batch.Codec() != 0 && batch.Count() > 0 {
		plain, err = s.inflate(batch)
		if err != nil {
			return err
		}
	}
	cursor := batch.Records(plain)
	cursor.Names = s.names
	for cursor.More() {
		s.record.Headers = s.record.Headers[:0]
		if err := cursor.Next(&s.record.Record); err != nil {
			return err
		}
		visit(&s.record)
	}
	return nil
}

func (s *Segment) inflate(batch record.Batch) ([]byte, error) {
	plain, err := s.decompressor.Decompress(s.plain[:0], batch)
	if err == nil {
		s.plain = plain
	}
	return plain, err
}
