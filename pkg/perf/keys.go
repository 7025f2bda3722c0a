package perf

import (
	"bytes"
	"errors"
	"fmt"
	"math/rand/v2"
)

// KeyOrder is how keys are picked.
type KeyOrder int8

// The orders of keys.
const (
	NoKeys KeyOrder = iota
	KeysInTurn
	UniformKeys
	// ZipfKeys makes key n come in proportion to 1/(n+1)^Exponent.
	ZipfKeys
	// OneKey is the same key of Count letters on every record.
	OneKey
)

// Keys says what the records' keys are: decimal numbers from 0 to below Count.
type Keys struct {
	Order KeyOrder
	Count int64
	// Exponent must be above 1.
	Exponent float64
}

func (k Keys) String() string {
	switch k.Order {
	case NoKeys:
		return "none"
	case KeysInTurn:
		return fmt.Sprint(k.Count, " in turn")
	case UniformKeys:
		return fmt.Sprint(k.Count, " uniform")
	case ZipfKeys:
		return fmt.Sprint(k.Count, " Zipf ", k.Exponent)
	case OneKey:
		return fmt.Sprint("one of ", k.Count, " bytes")
	default:
		return "unknown"
	}
}

func (k Keys) validate() error {
	switch {
	case k.Order < NoKeys || k.Order > OneKey || k.Order == OneKey && (k.Count < 0 || k.Count > maxPayloadBytes):
		return errors.New("the order or size of keys is impossible")
	case k.Order != NoKeys && k.Order != OneKey && k.Count < 1:
		return errors.New("the number of keys must be above 0")
	case k.Order == ZipfKeys && !(k.Exponent > 1 && k.Exponent <= 100):
		return errors.New("the Zipf exponent must be above 1, and at most 100")
	}
	return nil
}

func (k Keys) source(random *rand.Rand) source {
	switch k.Order {
	case KeysInTurn:
		return decimal(func(number int64) int64 { return number % k.Count })
	case UniformKeys:
		return decimal(func(int64) int64 { return random.Int64N(k.Count) })
	case ZipfKeys:
		zipf := rand.NewZipf(random, k.Exponent, 1, uint64(k.Count-1))
		return decimal(func(int64) int64 { return int64(zipf.Uint64()) })
	case OneKey:
		key := bytes.Repeat([]byte{'K'}, int(k.Count))
		return func(int64) []byte { return key }
	default:
		return func(int64) []byte { return nil }
	}
}
