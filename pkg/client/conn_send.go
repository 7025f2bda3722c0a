package client

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/kgo-cli/kgo/internal/protocol/wire"
)

// writeBytes is the most that several requests put into one write. A call is done only when its write has returned,
// and a broker that throttles stops reading between two requests. In one long write, the first call's reply, and the
// throttle times behind it, would wait for the last request.
const writeBytes = 64 << 10

// Send writes the calls in one go, and does not wait for their replies. If it returns an error, nothing was
// written and no Done is called. After that point a failure goes to each Done, and the broker may or may not
// have acted. If ctx ends during the write, so does the connection.
func (c *Conn) Send(ctx context.Context, calls ...Call) error {
	if err := c.guard(ctx, calls); err != nil {
		return err
	}
	select {
	case c.writer <- struct{}{}:
	case <-ctx.Done():
		return ctx.Err()
	}
	defer func() { <-c.writer }()
	if err := c.renewSession(ctx); err != nil {
		return err
	}
	return c.sendAsWriter(ctx, calls...)
}

func (c *Conn) sendAsWriter(ctx context.Context, calls ...Call) error {
	defer c.unstage()
	if err := ctx.Err(); err != nil {
		return err
	}
	for _, call := range calls {
		if err := c.stage(call); err != nil {
			return err
		}
	}
	if err := c.enqueue(); err != nil {
		return err
	}
	err := c.writeStaged(ctx)
	for _, call := range c.staged {
		if !call.request.HasResponse() {
			c.finish(call, nil, err)
		}
	}
	return nil
}

func (c *Conn) stage(call Call) error {
	request := wire.For(call.Request)
	version, err := c.versionFor(request)
	if err != nil {
		return err
	}
	n := len(c.frames)
	c.frames = slices.Grow(c.frames, 1)[:n+1] // Not appended, so that the memory of an earlier request is reused.
	frames := &c.frames[n]

	c.lastID++
	header := wire.Header{Version: version, CorrelationID: c.lastID, ClientID: c.config.ClientID}
	err = request.Encode(frames, header)
	if err == nil {
		err = frames.Err()
	}
	if err != nil {
		return fmt.Errorf("the %s request was not sent: %w", wire.Name(request.ApiKey()), err)
	}
	c.staged = append(c.staged, pendingCall{request: request, done: call.Done, id: c.lastID, version: version})
	return nil
}

func (c *Conn) unstage() {
	clear(c.staged)
	c.staged = c.staged[:0]
	for i := range c.frames {
		c.frames[i].Reset()
	}
	c.frames = c.frames[:0]
}

// enqueue makes the staged calls pending.
func (c *Conn) enqueue() error {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.err != nil {
		return c.err
	}
	c.lastUse = time.Now()
	c.writing = len(c.staged) > 0
	for i := range c.staged {
		call := &c.staged[i]
		call.sent = c.lastUse
		if call.request.HasResponse() {
			call.timeout = c.config.RequestTimeout
			if patient, ok := call.request.(wire.Patient); ok {
				call.timeout += patient.Patience()
			}
			c.pending = append(c.pending, *call)
			c.unwritten++
		}
	}
	c.setAlarm(c.lastUse.Add(c.checkEvery()))
	return nil
}

func (c *Conn) writeStaged(ctx context.Context) (err error) {
	if ctx.Done() != nil {
		stop := context.AfterFunc(ctx, func() { _ = c.fail(errInterrupted) })
		defer stop()
	}
	for next := 0; next < len(c.staged); {
		calls, replies := c.gather(next)
		next += calls
		if err == nil {
			err = c.writeGathered()
		}
		c.mu.Lock()
		c.unwritten -= replies
		c.writing = next < len(c.staged)
		c.mu.Unlock()
		c.written.Signal()
	}
	return err
}

// gather puts staged calls into c.vector, from the first on, while they fit one write. It returns how many it took, and
// how many of those the broker answers.
func (c *Conn) gather(first int) (calls, replies int) {
	c.vector = c.vector[:0]
	size := 0
	for i := first; i < len(c.staged); i++ {
		size += c.frames[i].Len()
		if calls > 0 && size > writeBytes {
			break
		}
		c.vector = append(c.vector, c.frames[i].Vector()...)
		calls++
		if c.staged[i].request.HasResponse() {
			replies++
		}
	}
	return calls, replies
}

func (c *Conn) writeGathered() error {
	defer clear(c.vector)
	if err := c.stream.WriteVector(c.vector); err != nil {
		return c.fail(err)
	}
	return nil
}
