package client

import (
	"context"
	"fmt"
	"net"
	"sync"
	"sync/atomic"
	"time"

	"github.com/segmentio/kafka-go/protocol"

	"github.com/kgo-cli/kgo/internal/protocol/socket"
	"github.com/kgo-cli/kgo/internal/protocol/wire"
)

// Conn is a pipelined connection to one broker: requests go out without waiting for earlier replies.
// It is safe for concurrent use. Any failure, a timed-out request included, ends it for good.
type Conn struct {
	socket       net.Conn
	stream       socket.Stream
	address      string
	config       *Config
	capabilities Capabilities  // fixed once dial returns
	established  atomic.Bool   // whether dial has succeeded
	served       atomic.Int64  // replies so far
	stopped      chan struct{} // closed when every call is done

	writer  chan struct{} // held by whoever writes; guards the next four
	renewAt time.Time     // when to authenticate again; zero for never
	lastID  int32
	frames  wire.Frames
	staged  []pendingCall

	mu        sync.Mutex
	err       error
	pending   []pendingCall // oldest first
	unwritten int           // how many of the newest pending calls are still being written
	written   sync.Cond     // signals that unwritten is 0
	lastUse   time.Time
	writeBy   time.Time // zero unless a write is under way
	watchdog  *time.Timer
	alarm     time.Time // when the watchdog fires; zero if it is not set
}

// Call is a request with the function that takes its outcome.
type Call struct {
	Request protocol.Message
	// Done is called once, when the connection no longer uses the request. Replies arrive in order on one
	// goroutine, which Done must not block. The reply is nil for a request that the broker does not answer.
	Done func(reply protocol.Message, err error)
}

type pendingCall struct {
	request  wire.Request
	done     func(protocol.Message, error)
	id       int32
	version  int16
	sent     time.Time
	deadline time.Time
}

func newConn(transport net.Conn, address string, config *Config) *Conn {
	c := &Conn{
		socket: transport, stream: socket.New(transport), address: address, config: config,
		stopped: make(chan struct{}), writer: make(chan struct{}, 1),
	}
	c.written.L = &c.mu
	go c.receive()
	return c
}

// Send writes the calls in one go, and does not wait for their replies. If it returns an error, nothing was
// written and no Done is called. After that point a failure goes to each Done, and the broker may or may not
// have acted. If ctx ends during the write, so does the connection.
func (c *Conn) Send(ctx context.Context, calls ...Call) error {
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
	defer func() {
		clear(c.staged)
		c.frames.Reset()
	}()
	if err := ctx.Err(); err != nil {
		return err
	}
	if err := c.stage(calls); err != nil {
		return err
	}
	if err := c.enqueue(); err != nil {
		return err
	}
	err := c.write(ctx)
	for _, call := range c.staged {
		if !call.request.HasResponse() {
			c.finish(call, nil, err)
		}
	}
	return nil
}

func (c *Conn) stage(calls []Call) error {
	c.staged = c.staged[:0]
	for _, call := range calls {
		request := wire.For(call.Request)
		version, err := c.versionFor(request)
		if err != nil {
			return err
		}
		c.lastID++
		header := wire.Header{Version: version, CorrelationID: c.lastID, ClientID: c.config.ClientID}
		if err = request.Encode(&c.frames, header); err == nil {
			err = c.frames.Err()
		}
		if err != nil {
			return fmt.Errorf("encoding a %s request: %w", wire.Name(request.ApiKey()), err)
		}
		c.staged = append(c.staged, pendingCall{request: request, done: call.Done, id: c.lastID, version: version})
	}
	return nil
}

func (c *Conn) enqueue() error {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.err != nil {
		return c.err
	}
	c.lastUse = time.Now()
	c.writeBy = c.lastUse.Add(c.config.RequestTimeout)
	for i := range c.staged {
		c.staged[i].sent = c.lastUse
		if call := c.staged[i]; call.request.HasResponse() {
			call.deadline = c.writeBy
			if patient, ok := call.request.(wire.Patient); ok {
				call.deadline = call.deadline.Add(patient.Patience())
			}
			c.pending = append(c.pending, call)
			c.unwritten++
		}
	}
	c.setAlarm(c.lastUse.Add(c.checkEvery()))
	return nil
}

func (c *Conn) write(ctx context.Context) error {
	if ctx.Done() != nil {
		defer context.AfterFunc(ctx, func() { _ = c.fail(errInterrupted) })()
	}
	err := c.stream.WriteVector(c.frames.Vector())
	if err != nil {
		err = c.fail(err)
	}
	c.mu.Lock()
	c.unwritten, c.writeBy = 0, time.Time{}
	c.mu.Unlock()
	c.written.Signal()
	return err
}

// RoundTrip sends one request and waits for its reply.
func (c *Conn) RoundTrip(ctx context.Context, request protocol.Message) (protocol.Message, error) {
	return c.roundTrip(ctx, request, c.Send)
}

func (c *Conn) roundTrip(ctx context.Context, request protocol.Message, send func(context.Context, ...Call) error) (protocol.Message, error) {
	type outcome struct {
		reply protocol.Message
		err   error
	}
	done := make(chan outcome, 1)
	err := send(ctx, Call{request, func(reply protocol.Message, err error) { done <- outcome{reply, err} }})
	if err != nil {
		return nil, err
	}
	select {
	case result := <-done:
		return result.reply, result.err
	case <-ctx.Done():
		return nil, fmt.Errorf("waiting for the broker at %s: %w", c.address, ctx.Err())
	}
}

// Err returns what ended the connection, or nil while it is usable.
func (c *Conn) Err() error {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.err
}

// Close ends the connection, and returns when every pending call is done. It must not be called from a Done.
func (c *Conn) Close() {
	c.end(ErrClosed)
	<-c.stopped
}

func (c *Conn) waiting() int {
	c.mu.Lock()
	defer c.mu.Unlock()
	return len(c.pending)
}

// fail ends the connection, and returns the first reason that it was given.
func (c *Conn) fail(cause error) error {
	c.end(&connectionError{c.address, cause})
	return c.Err()
}

func (c *Conn) end(err error) {
	c.mu.Lock()
	if c.err == nil {
		c.err = err
	}
	if c.watchdog != nil {
		c.watchdog.Stop()
	}
	c.mu.Unlock()
	_ = c.socket.Close()
}
