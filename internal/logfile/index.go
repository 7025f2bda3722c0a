package logfile

import (
	"fmt"
	"io"
)

// IndexEntry maps an offset to a Position in an offset index, and a Timestamp to an offset in a time index.
type IndexEntry struct {
	Offset    int64
	Position  int64
	Timestamp int64
}

// Index reads a .index or a .timeindex file.
type Index struct {
	window     window
	baseOffset int64
	entrySize  int
}

const offsetEntrySize, timeEntrySize = 8, 12

// NewOffsetIndex reads a .index file. Its name has the base offset.
func NewOffsetIndex(file io.ReaderAt, size, baseOffset int64) *Index {
	return &Index{window: window{file: file, size: size}, baseOffset: baseOffset, entrySize: offsetEntrySize}
}

// NewTimeIndex reads a .timeindex file.
func NewTimeIndex(file io.ReaderAt, size, baseOffset int64) *Index {
	return &Index{window: window{file: file, size: size}, baseOffset: baseOffset, entrySize: timeEntrySize}
}

// Len counts unused entries too. A broker fills the index of an active segment with zeros in advance.
func (x *Index) Len() int64 { return x.window.size / int64(x.entrySize) }

// Entry returns the one at i, counting from 0.
func (x *Index) Entry(i int64) (IndexEntry, error) {
	data, err := x.window.at(i*int64(x.entrySize), x.entrySize)
	switch {
	case err != nil:
		return IndexEntry{}, err
	case x.entrySize == offsetEntrySize:
		return IndexEntry{Offset: x.baseOffset + int64(int32At(data, 0)), Position: int64(int32At(data, 4))}, nil
	default:
		return IndexEntry{Timestamp: int64At(data, 0), Offset: x.baseOffset + int64(int32At(data, 8))}, nil
	}
}

// IsUnused is true for an entry of zeros.
func (x *Index) IsUnused(entry IndexEntry) bool { return entry == IndexEntry{Offset: x.baseOffset} }

// CheckLength fails for a file that ends inside an entry.
func (x *Index) CheckLength() error {
	if x.window.size%int64(x.entrySize) != 0 {
		return fmt.Errorf("it has %d bytes, which is not a multiple of an entry's %d", x.window.size, x.entrySize)
	}
	return nil
}

// SanityCheck is the check by which a starting broker decides to rebuild an index. It looks only at both ends.
func (x *Index) SanityCheck() error {
	if x.Len() == 0 {
		return x.CheckLength()
	}
	first, err := x.Entry(0)
	if err != nil {
		return err
	}
	last, err := x.Entry(x.Len() - 1)
	switch {
	case err != nil:
		return err
	case last.Timestamp < first.Timestamp && x.IsUnused(last):
		return fmt.Errorf("it ends in zeros after the timestamp %d, as that of an active segment does", first.Timestamp)
	case last.Timestamp < first.Timestamp:
		return fmt.Errorf("its last timestamp, %d, is less than its first, %d", last.Timestamp, first.Timestamp)
	case last.Offset < x.baseOffset:
		return fmt.Errorf("its last offset, %d, is less than its base offset, %d", last.Offset, x.baseOffset)
	default:
		return x.CheckLength()
	}
}
