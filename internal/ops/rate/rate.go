// Package rate turns readings of counters, such as offsets, into rates.
package rate

import "time"

// Window is the least time that a rate is taken over, once that much has passed. It spans three automatic commits,
// so that a group's rate does not jump with each.
const Window = 15 * time.Second

// Meter follows some counters. Its zero value is ready, and its memory does not grow with the number of readings.
type Meter[K comparable] struct{ counters map[K]counter }

type counter struct {
	// The rate is taken from oldest to latest. When middle is a Window old, it becomes the oldest.
	oldest, middle, latest reading
	changed                time.Time
}

type reading struct {
	at    time.Time
	value int64
}

// Read takes the counters' values at one time. A counter that is left out, or that went back, starts anew.
func (m *Meter[K]) Read(at time.Time, values map[K]int64) {
	next := make(map[K]counter, len(values))
	for key, value := range values {
		now := reading{at, value}
		c, known := m.counters[key]
		if !known || value < c.latest.value {
			c = counter{oldest: now, middle: now, latest: now, changed: at}
		}
		if value != c.latest.value {
			c.changed = at
		}
		if at.Sub(c.middle.at) >= Window {
			c.oldest = c.middle
			c.middle = now
		}
		c.latest = now
		next[key] = c
	}
	m.counters = next
}

// PerSecond adds up the rates of counters. It is nil unless each has had two readings.
func (m *Meter[K]) PerSecond(keys ...K) *float64 {
	var sum float64
	for _, key := range keys {
		c := m.counters[key]
		elapsed := c.latest.at.Sub(c.oldest.at)
		if elapsed <= 0 {
			return nil
		}
		sum += float64(c.latest.value-c.oldest.value) / elapsed.Seconds()
	}
	return &sum
}

// Still is how long a counter has been seen not to move.
func (m *Meter[K]) Still(key K) time.Duration {
	c := m.counters[key]
	return c.latest.at.Sub(c.changed)
}
