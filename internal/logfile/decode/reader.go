package decode

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"slices"
)

var errShort = errors.New("the data ends inside a field")

// reader takes fields off a message, and appends them to out as JSON. Once it has run short it stays failed.
type reader struct {
	rest     []byte
	failed   bool
	version  int16
	flexible bool

	out []byte
	// ofConsumers is true in a classic group whose members' bytes are subscriptions and assignments.
	ofConsumers bool
}

// read appends a message of that version.
func (r *reader) read(m message, version int16) error {
	if !r.failed && (version < 0 || version > m.newest) {
		return fmt.Errorf("version %d is unknown", version)
	}
	r.version = version
	r.flexible = version >= m.flexibleFrom
	r.object(m.fields)
	if r.failed {
		return errShort
	}
	return nil
}

// take returns no bytes for more than are left.
func (r *reader) take(n int) []byte {
	if n > len(r.rest) {
		r.fail()
		return nil
	}
	taken := r.rest[:n]
	r.rest = r.rest[n:]
	return taken
}

func (r *reader) fail() {
	r.rest = nil
	r.failed = true
}

func (r *reader) unsigned(size int) (n uint64) {
	for _, b := range r.take(size) {
		n = n<<8 | uint64(b)
	}
	return n
}

func (r *reader) int16() int16 { return int16(r.unsigned(2)) }

func (r *reader) uvarint() int {
	n, size := binary.Uvarint(r.rest)
	if size <= 0 || n > math.MaxInt32 {
		r.fail()
		return 0
	}
	r.rest = r.rest[size:]
	return int(n)
}

// length is that of a string, bytes or an array, and negative for null.
func (r *reader) length(of kind) int {
	switch {
	case r.flexible:
		return r.uvarint() - 1
	case of == stringKind:
		return int(r.int16())
	default:
		return int(int32(r.unsigned(4)))
	}
}

// gap is where in the JSON a tagged field belongs. Such fields are stored last, but shown in their place.
type gap struct {
	field  *field
	at     int
	member []byte
}

func (r *reader) object(fields []field) {
	start := len(r.out)
	var gaps []gap
	for i := range fields {
		switch f := &fields[i]; {
		case r.version < f.oldest || r.version > f.newest:
		case f.tag == untagged:
			r.member(f)
		default:
			gaps = append(gaps, gap{field: f, at: len(r.out)})
		}
	}
	if r.flexible {
		r.tags(gaps)
	}
	for _, gap := range slices.Backward(gaps) {
		r.out = slices.Insert(r.out, gap.at, gap.member...)
	}
	r.enclose(start, '{', '}')
}

// member appends a field after a comma.
func (r *reader) member(f *field) {
	r.out = append(r.out, `,"`...)
	r.out = append(r.out, f.name...)
	r.out = append(r.out, `":`...)
	r.value(f)
}

// enclose puts brackets around what was appended since start. The opening one takes the first comma's place.
func (r *reader) enclose(start int, opening, closing byte) {
	if len(r.out) == start {
		r.out = append(r.out, opening)
	}
	r.out[start] = opening
	r.out = append(r.out, closing)
}

// tags fills the gaps of the tagged fields that are there. Those that are unknown are passed over.
func (r *reader) tags(gaps []gap) {
	for count := r.uvarint(); count > 0 && !r.failed; count-- {
		tag := r.uvarint()
		inner := reader{rest: r.take(r.uvarint()), version: r.version, flexible: true}
		at := slices.IndexFunc(gaps, func(g gap) bool { return g.field.tag == tag })
		if at < 0 {
			continue
		}
		inner.member(gaps[at].field)
		gaps[at].member = inner.out
		if inner.failed {
			r.fail()
		}
	}
}

func (r *reader) array(element *field, count int) {
	start := len(r.out)
	for ; count > 0 && !r.failed; count-- { // Every element takes at least a byte.
		r.out = append(r.out, ',')
		r.value(element)
	}
	r.enclose(start, '[', ']')
}
