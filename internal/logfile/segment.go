package logfile

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"slices"

	"github.com/kgo-cli/kgo/internal/protocol/record"
)

var (
	// ErrTorn marks a batch that the file ends in, as after a crash in the middle of a write.
	ErrTorn = errors.New("the file ends inside a batch")
	// ErrNoBatch marks bytes that cannot begin a batch, such as the zeros that a file system leaves after a crash.
	ErrNoBatch = errors.New("no batch begins")
)

// Segment reads a .log file, or a KRaft snapshot. It is not safe for concurrent use.
type Segment struct {
	window window

	// These are kept from one batch to the next, to spare allocations.
	decompressor record.Decompressor
	plain        []byte
	names        record.Names
	record       Record

	// marks are batches at least markInterval apart, up to the one before markedTo.
	marks    []Batch
	markedTo int64
}

// NewSegment reads the first size bytes of file.
func NewSegment(file io.ReaderAt, size int64) *Segment {
	return &Segment{
		window:       window{file: file, size: size},
		decompressor: record.Decompressor{Limit: MaxBatchMiB << 20},
		names:        record.Names{},
	}
}

// Size is that of the file.
func (s *Segment) Size() int64 { return s.window.size }

// Header reads the header of the batch at a position into b. [Segment.Verify] sets b.Valid.
func (s *Segment) Header(position int64, b *Batch) error {
	left := s.Size() - position
	if position < 0 || left <= 0 {
		return fmt.Errorf("%w at position %d, which is outside the file", ErrNoBatch, position)
	}
	if left <= magicAt {
		return fmt.Errorf("%w at position %d", ErrTorn, position)
	}
	header, err := s.window.at(position, int(min(left, record.HeaderSize)))
	if err != nil {
		return err
	}
	*b = Batch{Position: position, Size: logOverhead + int64(int32At(header, 8)), Magic: int8(header[magicAt])}
	switch {
	case b.Size < b.smallestSize():
		return fmt.Errorf("%w at position %d", ErrNoBatch, position)
	case b.Size > left:
		return fmt.Errorf("%w at position %d, after %d of its %d bytes", ErrTorn, position, left, b.Size)
	case b.IsLegacy():
		b.readLegacyHeader(header)
	default:
		b.readHeader(header)
	}
	return nil
}

func (b *Batch) smallestSize() int64 {
	if b.IsLegacy() {
		return legacyKeyAt(b.Magic) + 8 // the lengths of the key and the value
	}
	return record.HeaderSize
}

// Verify sets b.Valid. It reads a large batch in pieces, since a damaged length may claim the rest of the file.
func (s *Segment) Verify(b *Batch) error {
	const attributesAt = 21
	table, from := crc32.MakeTable(crc32.Castagnoli), attributesAt
	if b.IsLegacy() {
		table = crc32.IEEETable
		from = magicAt
	}
	var sum uint32
	for position := b.Position; position < b.End(); position += readAhead {
		piece, err := s.window.at(position, int(min(b.End()-position, readAhead)))
		if err != nil {
			return err
		}
		sum = crc32.Update(sum, table, piece[from:])
		from = 0
	}
	// A record batch's checksum does not cover its magic.
	b.Valid = sum == b.CRC && (b.IsLegacy() || b.Magic == currentMagic)
	return nil
}

// markInterval bounds both the memory of [Segment.Find], to 4 MB for the largest segment, and the work of each call.
const markInterval = 64 << 10

// Find reads into b the header of the first batch that ends at or after an offset. It needs no index, since the
// index may be what is damaged. Nothing is found beyond a torn tail.
func (s *Segment) Find(ctx context.Context, offset int64, b *Batch) (found bool, err error) {
	var position int64
	byOffset := func(mark Batch, offset int64) int { return cmp.Compare(mark.LastOffset, offset) }
	if before, _ := slices.BinarySearchFunc(s.marks, offset, byOffset); before > 0 {
		position = s.marks[before-1].End()
	}
	for ; position < s.Size() && ctx.Err() == nil; position = b.End() {
		err := s.Header(position, b)
		if errors.Is(err, ErrTorn) || errors.Is(err, ErrNoBatch) {
			break
		}
		if err != nil {
			return false, err
		}
		if b.End() >= s.markedTo+markInterval {
			s.marks = append(s.marks, *b)
			s.markedTo = b.End()
		}
		if b.LastOffset >= offset {
			return true, nil
		}
	}
	return false, ctx.Err()
}
