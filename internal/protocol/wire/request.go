// Package wire turns Kafka requests into bytes and replies into values. It does no I/O.
//
// The table in table.go says of each message where it comes from, and why. A message is kafka-go's unless kafka-go
// lacks it or gets it wrong, and then it is kmsg's. Produce and Fetch are framed by hand, so that record batches are
// never copied.
package wire

import (
	"context"
	"errors"
	"fmt"
	"net"
	"time"

	"github.com/segmentio/kafka-go"
	"github.com/segmentio/kafka-go/protocol"
)

// ErrMalformed marks a reply that does not fit its own lengths or its request.
var ErrMalformed = errors.New("malformed reply")

// Header is what precedes every request's body, apart from its size and API key.
type Header struct {
	Version       int16
	CorrelationID int32
	ClientID      string
}

// Request is a message that can frame itself and read its reply.
type Request interface {
	protocol.Message
	// Versions is the range that the request can be sent in without losing any of its meaning.
	Versions() (oldest, newest int16)
	// HasResponse is false if the broker will not answer.
	HasResponse() bool
	Encode(out *Frames, header Header) error
	// Buffer returns the memory that a reply of the given size is read into.
	Buffer(size int) []byte
	// Decode reads a reply from which the size and the correlation id have been taken.
	Decode(reply []byte, version int16) (protocol.Message, error)
}

// Patient is a request that the broker may hold for a while. Its timeout is longer by as much.
type Patient interface{ Patience() time.Duration }

// Patiently makes message a Patient request.
func Patiently(message protocol.Message, patience time.Duration) Request {
	return patient{Request: For(message), patience: patience}
}

type patient struct {
	Request
	patience time.Duration
}

func (p patient) Patience() time.Duration { return p.patience }

// For returns message itself if it is a Request, and otherwise adapts it as one of kafka-go's.
func For(message protocol.Message) Request {
	if request, ok := message.(Request); ok {
		return request
	}
	return kafkaGoRequest{message}
}

// Call sends one of kafka-go's requests and returns the reply as R.
func Call[R protocol.Message](
	ctx context.Context, via kafka.RoundTripper, to net.Addr, request protocol.Message,
) (R, error) {
	reply, err := via.RoundTrip(ctx, to, request)
	typed, ok := reply.(R)
	if err == nil && !ok {
		err = fmt.Errorf("%w: %T answers %T", ErrMalformed, reply, request)
	}
	return typed, err
}
