package perf

import (
	"math/rand/v2"
	"time"
)

const century = 100 * 365 * 24 * time.Hour

// pacer is a rate in records a second. It reads no clock, so lateness never shifts the plan.
type pacer float64

// due is the time after the start at which the record with the given number is to be sent.
func (p pacer) due(number int64) time.Duration { return p.after(float64(number)) }

func (p pacer) after(records float64) time.Duration {
	return time.Duration(min(records/float64(p)*float64(time.Second), float64(century)))
}

// schedule returns when each record of one of that many senders is due. It is asked in order, by the records'
// numbers in the whole run.
func (p pacer) schedule(poisson bool, senders int64, random *rand.Rand) func(number int64) time.Duration {
	if !poisson {
		return p.due
	}
	var turns float64 // Independent Poisson processes add up to one.
	return func(int64) time.Duration {
		turns += random.ExpFloat64() * float64(senders)
		return p.after(turns)
	}
}
