package client

import (
	"errors"
	"fmt"
	"time"
)

var errIdle = errors.New("the connection was idle for connections.max.idle.ms")

// setAlarm makes the watchdog fire no later than at. It is seldom moved, so that a busy connection does not
// pay for a timer on each request. The caller holds c.mu.
func (c *Conn) setAlarm(at time.Time) {
	if !c.alarm.IsZero() && !at.Before(c.alarm) {
		return
	}
	c.alarm = at
	if c.watchdog == nil {
		c.watchdog = time.AfterFunc(time.Until(at), c.watch)
	} else {
		c.watchdog.Reset(time.Until(at))
	}
}

// checkEvery is the soonest that a connection in use could become overdue or idle.
func (c *Conn) checkEvery() time.Duration {
	if c.config.MaxIdle > 0 {
		return min(c.config.MaxIdle, c.config.RequestTimeout)
	}
	return c.config.RequestTimeout
}

// watch ends a connection that is overdue or idle, and otherwise sets the next alarm.
func (c *Conn) watch() {
	c.mu.Lock()
	c.alarm = time.Time{}
	due, cause := c.nextDeadline()
	overdue := cause != nil && !time.Now().Before(due)
	if cause != nil && !overdue {
		c.setAlarm(time.Now().Add(min(time.Until(due), c.checkEvery())))
	}
	c.mu.Unlock()
	if overdue {
		_ = c.fail(cause)
	}
}

func (c *Conn) nextDeadline() (due time.Time, cause error) {
	silent := fmt.Errorf("no reply within request.timeout.ms (%v)", c.config.RequestTimeout)
	switch {
	case c.err != nil:
		return time.Time{}, nil
	case len(c.pending) > 0:
		return c.unmuted(c.pending[0].sent).Add(c.pending[0].timeout), silent
	case c.writing:
		return c.unmuted(c.lastUse).Add(c.config.RequestTimeout), silent
	case c.config.MaxIdle > 0:
		return c.lastUse.Add(c.config.MaxIdle), errIdle
	default:
		return time.Time{}, nil
	}
}

// mute notes that the broker reads nothing from the connection for a while, to hold the client to a quota (KIP-219).
func (c *Conn) mute(throttle time.Duration) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.mutedUntil = time.Now().Add(throttle)
}

// unmuted is the soonest that the broker can have read a request sent at that time. The caller holds c.mu.
func (c *Conn) unmuted(sent time.Time) time.Time {
	if sent.Before(c.mutedUntil) {
		return c.mutedUntil
	}
	return sent
}
