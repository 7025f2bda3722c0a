package client

import (
	"context"
	"log/slog"
	"time"
)

// Hooks are told what a client does, for metrics and tracing. Any of them may be nil, and then costs nothing.
//
// They are called from several goroutines at once, in the path of requests. They must return quickly, and must not
// call the client, producer or consumer that they watch. No event holds a secret, a record or a request's content.
type Hooks struct {
	OnConnect    func(ConnectEvent)
	OnDisconnect func(DisconnectEvent)
	OnRequest    func(RequestEvent)
	OnThrottle   func(ThrottleEvent)
	OnRetry      func(RetryEvent)
	OnRebalance  func(RebalanceEvent)
}

// ConnectEvent is the end of an attempt to connect, TLS and SASL included.
type ConnectEvent struct {
	Address  string
	Duration time.Duration
	Err      error
}

// DisconnectEvent is the end of a connection. Err is [ErrClosed] if its owner closed it.
type DisconnectEvent struct {
	Address string
	Err     error
}

// RequestEvent is the end of one request to one broker.
type RequestEvent struct {
	Address string
	// API is the request's name in Kafka's protocol, such as "Produce".
	API      string
	Version  int16
	Duration time.Duration
	// Err says why no reply came. Error codes inside a reply are not looked at.
	Err error
}

// ThrottleEvent is a reply in which the broker says that a quota was exceeded. The broker reads nothing more from
// that connection for Duration.
type ThrottleEvent struct {
	Address  string
	API      string
	Duration time.Duration
}

// RetryEvent is a failure that will be tried again.
type RetryEvent struct {
	// Operation says what failed, such as "request" or "produce to orders-3".
	Operation string
	// Failures is how many times in a row it has failed.
	Failures int
	Backoff  time.Duration
	Err      error
}

// RebalanceEvent is a change to the partitions that a member of a consumer group holds.
type RebalanceEvent struct {
	Member GroupMember
	// Assigned are the partitions gained, Revoked those given up in good order, and Lost those that the group took
	// away before the member could commit.
	Assigned, Revoked, Lost []TopicPartition
	// Err says why partitions were lost.
	Err error
}

func (c *Config) notifyRetry(e RetryEvent) {
	if c.Hooks.OnRetry != nil {
		c.Hooks.OnRetry(e)
	}
	if c.Logger != nil {
		c.debug("retry", e.Err, slog.String("operation", e.Operation),
			slog.Int("failures", e.Failures), slog.Duration("backoff", e.Backoff))
	}
}

func (c *Config) notifyConnect(e ConnectEvent) {
	if c.Hooks.OnConnect != nil {
		c.Hooks.OnConnect(e)
	}
	if c.Logger != nil {
		c.debug("connect", e.Err, slog.String("address", e.Address), slog.Duration("duration", e.Duration))
	}
}

func (c *Config) notifyDisconnect(e DisconnectEvent) {
	if c.Hooks.OnDisconnect != nil {
		c.Hooks.OnDisconnect(e)
	}
	if c.Logger != nil {
		c.debug("disconnect", e.Err, slog.String("address", e.Address))
	}
}

func (c *Config) notifyRequest(e RequestEvent) {
	if c.Hooks.OnRequest != nil {
		c.Hooks.OnRequest(e)
	}
	if c.Logger != nil {
		c.debug("request", e.Err, slog.String("address", e.Address), slog.String("api", e.API),
			slog.Int("version", int(e.Version)), slog.Duration("duration", e.Duration))
	}
}

func (c *Config) notifyThrottle(e ThrottleEvent) {
	if c.Hooks.OnThrottle != nil {
		c.Hooks.OnThrottle(e)
	}
	if c.Logger != nil {
		c.debug("throttle", nil,
			slog.String("address", e.Address), slog.String("api", e.API), slog.Duration("duration", e.Duration))
	}
}

// debug logs at level Debug, if there is a logger.
func (c *Config) debug(message string, err error, attrs ...slog.Attr) {
	if c.Logger == nil {
		return
	}
	if err != nil {
		attrs = append(attrs, slog.String("error", err.Error()))
	}
	c.Logger.LogAttrs(context.Background(), slog.LevelDebug, message, attrs...)
}
