package wire

import (
	"encoding/binary"
	"math"
)

// reader walks a reply where it lies. Once it has run short it stays failed and returns zeros.
type reader struct {
	rest     []byte
	failed   bool
	flexible bool // whether lengths are compact, and structs end with tagged fields
}

// newReader skips the tagged fields of a flexible reply's header.
func newReader(reply []byte, flexible bool) reader {
	r := reader{rest: reply, flexible: flexible}
	r.endStruct()
	return r
}

func (r *reader) fail() {
	r.rest = nil
	r.failed = true
}

func (r *reader) err() error {
	if r.failed {
		return ErrMalformed
	}
	return nil
}

// take returns the next n bytes. A negative n is Kafka's null.
func (r *reader) take(n int) []byte {
	if n > len(r.rest) {
		r.fail()
	}
	if n < 0 || r.failed {
		return nil
	}
	taken := r.rest[:n:n]
	r.rest = r.rest[n:]
	return taken
}

func (r *reader) int16() int16 {
	if b := r.take(2); b != nil {
		return int16(binary.BigEndian.Uint16(b))
	}
	return 0
}

func (r *reader) int32() int32 {
	if b := r.take(4); b != nil {
		return int32(binary.BigEndian.Uint32(b))
	}
	return 0
}

func (r *reader) int64() int64 {
	if b := r.take(8); b != nil {
		return int64(binary.BigEndian.Uint64(b))
	}
	return 0
}

func (r *reader) uvarint() int {
	v, n := binary.Uvarint(r.rest)
	if n <= 0 || v > math.MaxInt32 {
		r.fail()
		return 0
	}
	r.rest = r.rest[n:]
	return int(v)
}

func (r *reader) uuid() (id [16]byte) {
	copy(id[:], r.take(len(id)))
	return id
}

func (r *reader) string() []byte {
	if r.flexible {
		return r.take(r.uvarint() - 1)
	}
	return r.take(int(r.int16()))
}

func (r *reader) bytes() []byte { return r.take(r.arrayLength()) }

// count checks the length of an array, whose elements take at least a byte each.
func (r *reader) count(n int) int {
	if n > len(r.rest) {
		r.fail()
		return 0
	}
	return n
}

// arrayLength is -1 for null.
func (r *reader) arrayLength() int {
	if r.flexible {
		return r.count(r.uvarint() - 1)
	}
	return r.count(int(r.int32()))
}

// endStruct skips a struct's tagged fields, if the version has them.
func (r *reader) endStruct() {
	if r.flexible {
		r.skipTags()
	}
}

func (r *reader) skipTags() {
	for range r.count(r.uvarint()) {
		r.uvarint()
		r.take(r.uvarint())
	}
}

// tags ends a struct like endStruct, and calls read for each tagged field with r narrowed to that field.
// What read leaves of the field is skipped.
func (r *reader) tags(read func(tag int)) {
	if !r.flexible {
		return
	}
	for n := r.count(r.uvarint()); n > 0 && !r.failed; n-- {
		tag := r.uvarint()
		field := r.take(r.uvarint())
		after := r.rest
		r.rest = field
		read(tag)
		if !r.failed {
			r.rest = after
		}
	}
}

// NodeEndpoint is the address of a broker that a leader hint names (KIP-951).
type NodeEndpoint struct {
	ID   int32
	Host string
	Port int32
	Rack string
}

// nodeEndpoints reads the tagged field that Produce and Fetch replies share.
func (r *reader) nodeEndpoints() (nodes []NodeEndpoint) {
	for n := r.arrayLength(); n > 0 && !r.failed; n-- {
		node := NodeEndpoint{ID: r.int32(), Host: string(r.string()), Port: r.int32(), Rack: string(r.string())}
		nodes = append(nodes, node)
		r.endStruct()
	}
	return nodes
}
