package record

import (
	"encoding/binary"
	"errors"

	"github.com/segmentio/kafka-go"
)

var (
	// ErrCorrupt marks a batch that does not fit its own lengths or checksum.
	ErrCorrupt = errors.New("the batch is corrupt")
	// ErrTooLarge marks a batch that inflates past the caller's limit.
	ErrTooLarge = errors.New("the records inflate past the limit")
)

// Record is one record of a batch. Its bytes lie in the batch's memory.
type Record struct {
	Offset    int64
	Timestamp int64
	Content
}

// Cursor walks the records of a batch.
type Cursor struct {
	rest          []byte
	left          int32
	baseOffset    int64
	baseTimestamp int64
	logAppendTime bool

	// Names, if set, spares an allocation for each header whose name has been seen.
	Names Names
}

// Names remembers the names of headers.
type Names map[string]string

func (n Names) of(raw []byte) string {
	const mostNames, longestName = 1024, 256
	name, known := n[string(raw)]
	if !known {
		name = string(raw)
		if n != nil && len(n) < mostNames && len(name) <= longestName {
			n[name] = name
		}
	}
	return name
}

// Records returns a cursor over plain, which is what follows b's header, decompressed if b has a codec.
func (b Batch) Records(plain []byte) Cursor {
	c := Cursor{rest: plain, left: b.Count(), baseOffset: b.BaseOffset(), baseTimestamp: b.FirstTimestamp()}
	if b.LogAppendTime() {
		c.logAppendTime = true
		c.baseTimestamp = b.MaxTimestamp()
	}
	return c
}

// More reports whether a record is left.
func (c *Cursor) More() bool { return c.left > 0 }

// Next reads a record into r, and appends its headers to r.Headers.
func (c *Cursor) Next(r *Record) error {
	in := fields{rest: c.rest}
	body := fields{rest: in.nullable()}
	if len(body.rest) == 0 {
		return ErrCorrupt
	}
	c.rest = in.rest
	c.left--
	body.rest = body.rest[1:] // a record has no attributes

	r.Timestamp = c.baseTimestamp
	delta := body.varint()
	if !c.logAppendTime {
		r.Timestamp += delta
	}
	r.Offset = c.baseOffset + body.varint()
	r.Key = body.nullable()
	r.Value = body.nullable()
	for n := body.varint(); n > 0 && !body.failed; n-- {
		r.Headers = append(r.Headers, kafka.Header{Key: c.Names.of(body.nullable()), Value: body.nullable()})
	}
	if body.failed {
		return ErrCorrupt
	}
	return nil
}

// fields reads the varint-framed fields of a record. Once it has run short it stays failed.
type fields struct {
	rest   []byte
	failed bool
}

func (f *fields) varint() int64 {
	if rest := f.rest; len(rest) >= 2 && rest[0]&rest[1] < 0x80 { // Nearly all have one or two bytes.
		long := uint64(rest[0] >> 7)
		zigzag := uint64(rest[0]&0x7f) | uint64(rest[1])<<7*long
		f.rest = rest[1+long:]
		return int64(zigzag>>1) ^ -int64(zigzag&1)
	}
	v, n := binary.Varint(f.rest)
	if n <= 0 {
		*f = fields{failed: true}
		return 0
	}
	f.rest = f.rest[n:]
	return v
}

func (f *fields) nullable() []byte {
	size := f.varint()
	if size > int64(len(f.rest)) {
		*f = fields{failed: true}
	}
	if size < 0 || f.failed {
		return nil
	}
	data := f.rest[:size:size]
	f.rest = f.rest[size:]
	return data
}
