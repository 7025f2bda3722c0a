// Package logfile reads the files in a broker's log directory: segments, their indexes and producer snapshots.
//
// The files may come from a crashed broker or a bad disk, so no length in them is believed, and memory does not grow
// with their size.
package logfile

import (
	"errors"
	"io"
	"slices"
)

// readAhead is small enough for what was read to be in the processor's cache when its checksum is computed.
const readAhead = 256 << 10

// window is the part of a file that is in memory.
type window struct {
	file  io.ReaderAt
	size  int64 // of the file
	start int64 // of held in the file
	held  []byte
}

// at returns length bytes from a position, all of which must lie in the file. They are valid until the next call.
// It reads ahead only for a caller that goes on from where it was.
func (w *window) at(position int64, length int) ([]byte, error) {
	offset := position - w.start
	goesOn := offset >= 0 && offset <= int64(len(w.held))
	if goesOn && offset+int64(length) <= int64(len(w.held)) {
		return w.held[offset:][:length], nil
	}

	kept, wanted := 0, length
	if goesOn {
		kept = copy(w.held, w.held[offset:])
		wanted = max(length, int(min(readAhead, w.size-position)))
	}
	w.start = position
	w.held = slices.Grow(w.held[:kept], wanted-kept)[:wanted]
	read, err := w.file.ReadAt(w.held[kept:], position+int64(kept))
	w.held = w.held[:kept+read]
	switch {
	case len(w.held) >= length:
		return w.held[:length], nil
	case errors.Is(err, io.EOF):
		return nil, errors.New("the file became shorter while it was read")
	default:
		return nil, err
	}
}
