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
// It is safe for concurrent use. Any failure, a timed-out request included, ends it for good. The time for which the
// broker throttles the connection does not count against request.timeout.ms.
type Conn struct {
	socket       net.Conn
	stream       socket.Stream
	address      string
	config       *Config
	capabilities Capabilities  // fixed once dial returns
	established  atomic.Bool   // whether dial has succeeded
	served       atomic.Int64  // replies so far
	stopped      chan struct{} // closed when every call is done

	clusterID atomic.Pointer[string] // nil until the broker has told it

	writer  chan struct{} // held by whoever writes; guards the next five
	renewAt time.Time     // when to authenticate again; zero for never
	lastID  int32
	staged  []pendingCall
	frames  []wire.Frames // of each staged call
	vector  net.Buffers   // of one write

	mu         sync.Mutex
	err        error
	pending    []pendingCall // oldest first
	unwritten  int           // how many of the newest pending calls are still being written
	written    sync.Cond     // signals that unwritten has fallen
	lastUse    time.Time
	writing    bool
	mutedUntil time.Time // when the broker's last throttle time ends
	watchdog   *time.Timer
	alarm      time.Time // when the watchdog fires; zero if it is not set
}

// Call is a request with the function that takes its outcome.
type Call struct {
	Request protocol.Message
	// Done is called once, when the connection no longer uses the request. Replies arrive in order on one
	// goroutine, which Done must not block. The reply is nil for a request that the broker does not answer.
	Done func(reply protocol.Message, err error)
}

type pendingCall struct {
	request wire.Request
	done    func(protocol.Message, error)
	id      int32
	version int16
	sent    time.Time
	timeout time.Duration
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

// RoundTrip sends one request and waits for its reply.
func (c *Conn) RoundTrip(ctx context.Context, request protocol.Message) (protocol.Message, error) {
	return c.roundTrip(ctx, request, c.Send)
}

func (c *Conn) roundTrip(
	ctx context.Context, request protocol.Message, send func(context.Context, ...Call) error,
) (protocol.Message, error) {
	type outcome struct {
		reply protocol.Message
		err   error
	}
	done := make(chan outcome, 1)
	onDone := func(reply protocol.Message, err error) { done <- outcome{reply: reply, err: err} }
	if err := send(ctx, Call{Request: request, Done: onDone}); err != nil {
		return nil, unsent(ctx, err)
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

// backlog is how many replies a new request would wait for. Being throttled counts as one.
func (c *Conn) backlog() int {
	c.mu.Lock()
	defer c.mu.Unlock()
	if time.Now().Before(c.mutedUntil) {
		return len(c.pending) + 1
	}
	return len(c.pending)
}

// fail ends the connection, and returns the first reason that it was given.
func (c *Conn) fail(cause error) error {
	c.end(&connectionError{address: c.address, cause: cause})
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

// onlyTo is a kafka.RoundTripper over one connection.
type onlyTo struct{ conn *Conn }

func (o onlyTo) RoundTrip(ctx context.Context, _ net.Addr, request protocol.Message) (protocol.Message, error) {
	return o.conn.RoundTrip(ctx, request)
}
