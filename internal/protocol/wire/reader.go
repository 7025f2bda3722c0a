package wire

import (
	"encoding/binary"
	"math"
)

// reader walks a reply where it lies. Once it has run short it stays failed and returns zeros.
type reader struct {
	rest   []byte
	failed bool
}

func (r *reader) fail() { r.rest, r.failed = nil, true }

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

func (r *reader) string() []byte { return r.take(int(r.int16())) }

// count checks the length of an array, whose elements take at least a byte each.
func (r *reader) count(n int) int {
	if n > len(r.rest) {
		r.fail()
		return 0
	}
	return n
}

func (r *reader) arrayLength() int { return r.count(int(r.int32())) }

func (r *reader) skipTags() {
	for range r.count(r.uvarint()) {
		r.uvarint()
		r.take(r.uvarint())
	}
}
