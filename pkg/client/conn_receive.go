package client

import (
	"bufio"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/segmentio/kafka-go/protocol"

	"github.com/kgo-cli/kgo/internal/protocol/wire"
)

// maxReplyBytes is several times the metadata of a million partitions.
const maxReplyBytes = 256 << 20

var (
	errTLSAlert    = errors.New("the reply is a TLS alert")
	errHungUp      = errors.New("the connection was closed from the other end")
	errInterrupted = errors.New("a write was interrupted")
)

// receive hands each reply to its call until the connection ends, and then fails the calls that are left.
func (c *Conn) receive() {
	defer close(c.stopped)
	in := bufio.NewReader(c.stream)
	var err error
	for err == nil {
		err = c.receiveOne(in)
	}
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		err = errHungUp
	}
	err = c.fail(err)
	for c.waiting() > 0 {
		c.finish(c.dequeue(), nil, err)
	}
	if c.established.Load() {
		c.config.notifyDisconnect(DisconnectEvent{Address: c.address, Err: err})
	}
}

func (c *Conn) receiveOne(in *bufio.Reader) error {
	const sizeAndID = 8
	head, err := in.Peek(sizeAndID)
	if len(head) >= 2 && head[0] == 0x15 && head[1] == 0x03 {
		return errTLSAlert
	}
	if err != nil {
		return err
	}
	size, id := int32(binary.BigEndian.Uint32(head)), int32(binary.BigEndian.Uint32(head[4:]))
	call, expected := c.oldestCall()
	switch {
	case !expected || call.id != id:
		return fmt.Errorf("%w: it answers no request that is waiting", wire.ErrMalformed)
	case size < 4 || size > maxReplyBytes:
		return fmt.Errorf("%w: it claims %d bytes, and the limit is %d MiB",
			wire.ErrMalformed, size, maxReplyBytes>>20)
	}

	_, _ = in.Discard(sizeAndID) // cannot fail after Peek
	body := call.request.Buffer(int(size) - 4)
	if _, err := io.ReadFull(in, body); err != nil {
		return err
	}
	reply, err := call.request.Decode(body, call.version)
	if err != nil {
		return fmt.Errorf("%s: %w", wire.Name(call.request.ApiKey()), err)
	}
	c.served.Add(1)
	if throttle := wire.ThrottleTime(reply); throttle > 0 {
		c.mute(throttle)
		c.config.notifyThrottle(ThrottleEvent{Address: c.address, API: wire.Name(reply.ApiKey()), Duration: throttle})
	}
	c.finish(c.dequeue(), reply, nil)
	return nil
}

// finish gives a call its outcome. The hooks come first, because the call's owner may reuse the request at once.
func (c *Conn) finish(call pendingCall, reply protocol.Message, err error) {
	if c.config.Hooks.OnRequest != nil || c.config.Logger != nil {
		c.config.notifyRequest(RequestEvent{
			Address: c.address, API: wire.Name(call.request.ApiKey()), Version: call.version,
			Duration: time.Since(call.sent), Err: err,
		})
	}
	call.done(reply, err)
}

func (c *Conn) oldestCall() (pendingCall, bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if len(c.pending) == 0 {
		return pendingCall{}, false
	}
	return c.pending[0], true
}

// dequeue takes the oldest call. It waits for that call's write to return, because the owner of a request
// may reuse its bytes as soon as it is done.
func (c *Conn) dequeue() pendingCall {
	c.mu.Lock()
	defer c.mu.Unlock()
	for len(c.pending) <= c.unwritten {
		c.written.Wait()
	}
	call := c.pending[0]
	c.pending = slices.Delete(c.pending, 0, 1)
	return call
}
