package wire

import (
	"encoding/binary"
	"net"

	"github.com/segmentio/kafka-go/protocol"
)

// Frames gathers requests for one vectored write. Small fields are copied; record batches are borrowed.
type Frames struct {
	fields        []byte
	borrowed      []borrowedBytes
	borrowedBytes int
	vector        net.Buffers
}

type borrowedBytes struct {
	after int // how much of Frames.fields goes before
	data  []byte
}

// Reset empties f and keeps its memory.
func (f *Frames) Reset() {
	clear(f.borrowed)
	f.fields, f.borrowed, f.borrowedBytes = f.fields[:0], f.borrowed[:0], 0
}

// Write implements io.Writer, and never fails.
func (f *Frames) Write(data []byte) (int, error) {
	f.fields = append(f.fields, data...)
	return len(data), nil
}

// Vector returns everything written, in order. It is valid until f next changes.
func (f *Frames) Vector() net.Buffers {
	f.vector = f.vector[:0]
	from := 0
	for _, borrowed := range f.borrowed {
		f.vector = append(f.vector, f.fields[from:borrowed.after], borrowed.data)
		from = borrowed.after
	}
	if from < len(f.fields) {
		f.vector = append(f.vector, f.fields[from:])
	}
	return f.vector
}

// frameStart remembers where a request began, so that end can fill in its size.
type frameStart struct{ fields, borrowedBytes int }

func (f *Frames) begin(key protocol.ApiKey, header Header) frameStart {
	start := frameStart{len(f.fields), f.borrowedBytes}
	f.int32(0)
	f.int16(int16(key))
	f.int16(header.Version)
	f.int32(header.CorrelationID)
	f.string(header.ClientID)
	return start
}

func (f *Frames) end(start frameStart) {
	size := len(f.fields) - start.fields - 4 + f.borrowedBytes - start.borrowedBytes
	binary.BigEndian.PutUint32(f.fields[start.fields:], uint32(size))
}

func (f *Frames) int16(v int16) { f.fields = binary.BigEndian.AppendUint16(f.fields, uint16(v)) }
func (f *Frames) int32(v int32) { f.fields = binary.BigEndian.AppendUint32(f.fields, uint32(v)) }
func (f *Frames) int64(v int64) { f.fields = binary.BigEndian.AppendUint64(f.fields, uint64(v)) }

func (f *Frames) string(s string) {
	f.int16(int16(len(s)))
	f.fields = append(f.fields, s...)
}

func (f *Frames) borrow(data []byte) {
	f.int32(int32(len(data)))
	f.borrowed = append(f.borrowed, borrowedBytes{len(f.fields), data})
	f.borrowedBytes += len(data)
}

// writeByTopic writes an array of topics, with one entry for each run of items that have the same.
func writeByTopic[T any](out *Frames, items []T, topic func(*T) string, write func(*T)) {
	countAt, topics := len(out.fields), 0
	out.int32(0)
	for ; len(items) > 0; topics++ {
		name, n := topic(&items[0]), 1
		for n < len(items) && topic(&items[n]) == name {
			n++
		}
		out.string(name)
		out.int32(int32(n))
		for i := range n {
			write(&items[i])
		}
		items = items[n:]
	}
	binary.BigEndian.PutUint32(out.fields[countAt:], uint32(topics))
}
