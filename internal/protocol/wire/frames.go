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
	flexible      bool // whether the request being written has compact lengths and tagged fields
	err           error
}

type borrowedBytes struct {
	after int // how much of Frames.fields goes before
	data  []byte
}

// Reset empties f and keeps its memory.
func (f *Frames) Reset() {
	clear(f.borrowed)
	*f = Frames{fields: f.fields[:0], borrowed: f.borrowed[:0], vector: f.vector}
}

// Err is the first [ErrInvalidString] since the last Reset. After one, nothing in f may be sent.
func (f *Frames) Err() error { return f.err }

// Write implements io.Writer, and never fails.
func (f *Frames) Write(data []byte) (int, error) {
	f.fields = append(f.fields, data...)
	return len(data), nil
}

// Len is the number of bytes written.
func (f *Frames) Len() int { return len(f.fields) + f.borrowedBytes }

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

// beginFlexible writes a request's header. Until the next one, strings, bytes, array lengths and tags are written
// in the flexible encoding (KIP-482) if flexible is true.
func (f *Frames) beginFlexible(key protocol.ApiKey, header Header, flexible bool) frameStart {
	start := frameStart{fields: len(f.fields), borrowedBytes: f.borrowedBytes}
	f.int32(0)
	f.int16(int16(key))
	f.int16(header.Version)
	f.int32(header.CorrelationID)
	f.flexible = false // The client id is never compact.
	f.string(header.ClientID)
	f.flexible = flexible
	f.noTags()
	return start
}

func (f *Frames) end(start frameStart) {
	size := len(f.fields) - start.fields - 4 + f.borrowedBytes - start.borrowedBytes
	binary.BigEndian.PutUint32(f.fields[start.fields:], uint32(size))
}

func (f *Frames) int16(v int16) { f.fields = binary.BigEndian.AppendUint16(f.fields, uint16(v)) }
func (f *Frames) int32(v int32) { f.fields = binary.BigEndian.AppendUint32(f.fields, uint32(v)) }
func (f *Frames) int64(v int64) { f.fields = binary.BigEndian.AppendUint64(f.fields, uint64(v)) }

func (f *Frames) int8(v int8)     { f.fields = append(f.fields, byte(v)) }
func (f *Frames) uuid(v [16]byte) { f.fields = append(f.fields, v[:]...) }
func (f *Frames) uvarint(v int)   { f.fields = binary.AppendUvarint(f.fields, uint64(v)) }

// noTags ends a struct that has no tagged fields.
func (f *Frames) noTags() {
	if f.flexible {
		f.uvarint(0)
	}
}

// arrayLength also serves for the length of bytes. Null is -1.
func (f *Frames) arrayLength(n int) {
	if f.flexible {
		f.uvarint(n + 1)
	} else {
		f.int32(int32(n))
	}
}

func (f *Frames) stringLength(n int) {
	if f.flexible {
		f.uvarint(n + 1)
	} else {
		f.int16(int16(n))
	}
}

func (f *Frames) string(s string) {
	if f.err == nil {
		f.err = CheckString("a name", s)
	}
	f.stringLength(len(s))
	f.fields = append(f.fields, s...)
}

// nullableString writes an empty string as null.
func (f *Frames) nullableString(s string) {
	if s == "" {
		f.stringLength(-1)
	} else {
		f.string(s)
	}
}

func (f *Frames) borrow(data []byte) {
	f.arrayLength(len(data))
	f.borrowed = append(f.borrowed, borrowedBytes{after: len(f.fields), data: data})
	f.borrowedBytes += len(data)
}

// writeTopics writes an array of topics, with one entry for each run of items that have the same. writeTopic writes
// the topic's name or id, given the run's first item. writeItem writes one partition, with its tags.
func writeTopics[T any](out *Frames, items []T, topic func(*T) string, writeTopic, writeItem func(*T)) {
	topics := 0
	for i := range items {
		if i == 0 || topic(&items[i]) != topic(&items[i-1]) {
			topics++
		}
	}
	out.arrayLength(topics)
	for len(items) > 0 {
		run := 1
		for run < len(items) && topic(&items[run]) == topic(&items[0]) {
			run++
		}
		writeTopic(&items[0])
		out.arrayLength(run)
		for i := range run {
			writeItem(&items[i])
		}
		out.noTags()
		items = items[run:]
	}
}
