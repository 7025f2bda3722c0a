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
		return c.pending[0].deadline, silent
	case !c.writeBy.IsZero():
		return c.writeBy, silent
	case c.config.MaxIdle > 0:
		return c.lastUse.Add(c.config.MaxIdle), errIdle
	default:
		return time.Time{}, nil
	}
}
