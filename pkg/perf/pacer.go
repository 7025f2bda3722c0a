package perf

import "time"

// pacer is a rate in records a second. It reads no clock, so lateness never shifts the plan.
type pacer float64

// due is the time after the start at which the record with the given number is to be sent.
func (p pacer) due(number int64) time.Duration {
	const century = 100 * 365 * 24 * time.Hour
	return time.Duration(min(float64(number)/float64(p)*float64(time.Second), float64(century)))
}
