package perf

import (
	"bytes"
	"encoding/binary"
	"errors"
	"math"
	"math/bits"
	"math/rand/v2"
	"strconv"
)

// Payload says what the records' values are. At most one of RandomBytes, Choices, Counter and Sample is set;
// with none they are empty.
type Payload struct {
	// RandomBytes is the size of values made of random letters from A to Z, which compress as those of
	// kafka-producer-perf-test do.
	RandomBytes int
	// Compressibility is the share of such a value, from 0 to 1, that is one letter repeated and so
	// compresses to nothing.
	Compressibility float64
	// Choices are values to draw from.
	Choices [][]byte
	// Counter makes each value the record's number, in decimal, from 0.
	Counter bool
	// Sample is sent over and over in its own order, with its keys unless the workload has others.
	Sample *Sample
}

// maxPayloadBytes is ten times the largest request that a broker takes by default.
const maxPayloadBytes = 1 << 30

func (p Payload) validate() error {
	set := 0
	for _, isSet := range []bool{p.RandomBytes > 0, len(p.Choices) > 0, p.Counter, p.Sample != nil} {
		if isSet {
			set++
		}
	}
	switch {
	case set > 1 || p.RandomBytes < 0:
		return errors.New("the payload takes one of a size, a list of choices, a counter and a sample")
	case p.Sample != nil && (len(p.Sample.Values) == 0 || len(p.Sample.Keys) != len(p.Sample.Values)):
		return errors.New("a sample needs records, each with a key and a value")
	case !(p.Compressibility >= 0 && p.Compressibility <= 1):
		return errors.New("the compressibility must be from 0 to 1")
	case p.RandomBytes > maxPayloadBytes:
		return errors.New("a record may have at most 1 GiB")
	}
	return nil
}

// source returns the key or value of the record with the given number. It is valid until the next call.
type source func(number int64) []byte

// source never repeats random letters within span bytes, or at all if span is 0.
func (p Payload) source(random *rand.Rand, span int) source {
	switch {
	case p.Counter:
		return decimal(func(number int64) int64 { return number })
	case p.Sample != nil:
		return inTurn(p.Sample.Values)
	case len(p.Choices) > 0:
		return drawFrom(p.Choices, random)
	case p.Compressibility > 0:
		value := bytes.Repeat([]byte{'A'}, p.RandomBytes)
		size := int(math.Round(float64(p.RandomBytes) * (1 - p.Compressibility)))
		letters := randomLetters(random.Uint64(), size, span)
		return func(number int64) []byte {
			copy(value, letters(number))
			return value
		}
	default:
		return randomLetters(random.Uint64(), p.RandomBytes, span)
	}
}

// drawFrom draws and touches several at a time, so that their cache misses overlap. One by one, those would take
// longer than the sends.
func drawFrom(choices [][]byte, random *rand.Rand) source {
	var drawn [32][]byte
	var touched byte
	next := len(drawn)
	return func(int64) []byte {
		if next == len(drawn) {
			var picks [len(drawn)]int
			for i := range picks {
				picks[i] = random.IntN(len(choices))
			}
			for i, pick := range picks {
				drawn[i] = choices[pick]
			}
			for _, choice := range drawn {
				if len(choice) > 0 {
					touched += choice[0] + choice[len(choice)/2] + choice[len(choice)-1]
				}
			}
			next = 0
		}
		next++
		return drawn[next-1]
	}
}

func inTurn(all [][]byte) source {
	return func(number int64) []byte { return all[number%int64(len(all))] }
}

func decimal(of func(number int64) int64) source {
	var digits [20]byte
	return func(number int64) []byte { return strconv.AppendInt(digits[:0], of(number), 10) }
}

// randomLetters cuts values from a ring that is small enough to stay in the processor's cache.
func randomLetters(seed uint64, size, span int) source {
	const leastRing = 64 << 10
	ring := make([]byte, (max(leastRing, span)+size+7)&^7)
	seed = fillWithLetters(ring, seed)
	rest := ring
	return func(int64) (value []byte) {
		if len(rest) < size {
			rest = ring
			if span == 0 {
				seed = fillWithLetters(ring, seed)
			}
		}
		value = rest[:size]
		rest = rest[size:]
		return value
	}
}

// fillWithLetters draws eight letters at a time, from the wyrand generator, and returns its new state.
func fillWithLetters(out []byte, state uint64) uint64 {
	const evenBytes, allA = 0x00ff00ff00ff00ff, 0x4141414141414141
	for ; len(out) >= 8; out = out[8:] {
		state += 0xa0761d6478bd642f
		high, low := bits.Mul64(state, state^0xe7037ed1a0b428db)
		drawn := high ^ low
		even := (drawn & evenBytes) * 26 >> 8 & evenBytes
		odd := (drawn >> 8 & evenBytes) * 26 &^ evenBytes
		binary.LittleEndian.PutUint64(out, (even|odd)+allA)
	}
	return state
}
