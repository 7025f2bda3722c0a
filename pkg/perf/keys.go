package perf

import (
	"errors"
	"math/rand/v2"
)

// KeyOrder is how keys are picked.
type KeyOrder int8

// The orders of keys.
const (
	NoKeys KeyOrder = iota
	KeysInTurn
	UniformKeys
)

// Keys says what the records' keys are: decimal numbers from 0 to below Count.
type Keys struct {
	Order KeyOrder
	Count int64
}

func (k Keys) validate() error {
	if k.Order != NoKeys && k.Count < 1 {
		return errors.New("the number of keys must be above 0")
	}
	return nil
}

func (k Keys) source(random *rand.Rand) source {
	switch k.Order {
	case KeysInTurn:
		return decimal(func(number int64) int64 { return number % k.Count })
	case UniformKeys:
		return decimal(func(int64) int64 { return random.Int64N(k.Count) })
	default:
		return func(int64) []byte { return nil }
	}
}
