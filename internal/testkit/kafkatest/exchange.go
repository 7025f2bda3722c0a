package kafkatest

import (
	"encoding/binary"
	"io"
	"net"

	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/kgo-cli/kgo/internal/protocol/frame"
)

type connection struct {
	proxy                *Proxy
	downstream, upstream net.Conn
}

func (c *connection) cut() {
	_ = c.downstream.Close()
	_ = c.upstream.Close()
}

// Exchange is one request that has reached the proxy.
type Exchange struct {
	Request kmsg.Request

	*connection
	id    int32
	whole []byte
}

// Pass is what happens without a fault.
func (e *Exchange) Pass() {
	if reply := e.Forward(); reply != nil {
		e.Reply(reply)
	}
}

// Forward returns the broker's reply. That is nil if none is due, or if the broker hung up, as the proxy then does.
func (e *Exchange) Forward() kmsg.Response {
	_, err := e.upstream.Write(e.whole)
	if produce, ok := e.Request.(*kmsg.ProduceRequest); ok && produce.Acks == 0 && err == nil {
		return nil
	}
	whole, err := readFrame(e.upstream)
	if err != nil {
		e.Cut()
		return nil
	}
	reply, err := frame.ParseReply(whole, e.Request)
	if err != nil {
		e.proxy.t.Errorf("the broker's reply does not parse: %v", err)
	}
	e.proxy.advertise(reply)
	return reply
}

// CutInside gives the broker half of the request, and hangs up on both sides.
func (e *Exchange) CutInside() {
	_, _ = e.upstream.Write(e.whole[:len(e.whole)/2])
	e.Cut()
}

// Cut hangs up on both sides.
func (e *Exchange) Cut() { e.cut() }

// Stall reads nothing more of the connection's requests, and returns when the client or the proxy hangs up.
func (e *Exchange) Stall() { _, _ = io.Copy(io.Discard, e.downstream) }

// Await returns when released is closed, or the test ends.
func (e *Exchange) Await(released <-chan struct{}) {
	select {
	case <-released:
	case <-e.proxy.closing.Done():
	}
}

// Reply answers the client.
func (e *Exchange) Reply(reply kmsg.Response) { e.Write(e.Bytes(reply)) }

// Bytes is the frame that Reply would write.
func (e *Exchange) Bytes(reply kmsg.Response) []byte { return frame.ReplyBytes(e.id, reply) }

// Write sends the client any bytes.
func (e *Exchange) Write(data []byte) { _, _ = e.downstream.Write(data) }

func readFrame(conn net.Conn) ([]byte, error) {
	whole := make([]byte, 4)
	if _, err := io.ReadFull(conn, whole); err != nil {
		return nil, err
	}
	whole = append(whole, make([]byte, binary.BigEndian.Uint32(whole))...)
	_, err := io.ReadFull(conn, whole[4:])
	return whole, err
}

// Address is the one among [Proxy.Addresses] that the request came to.
func (e *Exchange) Address() string { return e.downstream.LocalAddr().String() }
