package client_test

import (
	"context"
	"encoding/binary"
	"io"
	"net"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/segmentio/kafka-go/protocol"
	"github.com/segmentio/kafka-go/protocol/syncgroup"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/kgo-cli/kgo/internal/protocol/frame"
	"github.com/kgo-cli/kgo/internal/protocol/wire"
	"github.com/kgo-cli/kgo/internal/testkit/kafkatest"
	"github.com/kgo-cli/kgo/pkg/client"
)

// socketBuffer takes up to 64 KiB of requests while the broker reads nothing, as a socket does and a pipe does not.
type socketBuffer struct {
	chunks chan []byte
	rest   []byte
}

func buffer(ctx context.Context, conn net.Conn) io.Reader {
	b := &socketBuffer{chunks: make(chan []byte, 16)}
	go func() {
		defer close(b.chunks)
		for {
			chunk := make([]byte, 4<<10)
			n, err := conn.Read(chunk)
			if err != nil {
				return
			}
			select {
			case b.chunks <- chunk[:n]:
			case <-ctx.Done():
				return
			}
		}
	}()
	return b
}

func (b *socketBuffer) Read(into []byte) (int, error) {
	if len(b.rest) == 0 {
		b.rest = <-b.chunks
	}
	if b.rest == nil {
		return 0, io.EOF
	}
	n := copy(into, b.rest)
	b.rest = b.rest[n:]
	return n, nil
}

// serveMuting is a broker on a pipe, which fake time can drive. After each reply but those of the handshake it reads
// nothing for the time of muted, of which the reply admits the time of said.
func serveMuting(ctx context.Context, conn net.Conn, said, muted time.Duration) {
	defer func() { _ = conn.Close() }()
	in := buffer(ctx, conn)
	for ctx.Err() == nil {
		whole := make([]byte, 4)
		_, _ = io.ReadFull(in, whole)
		whole = append(whole, make([]byte, binary.BigEndian.Uint32(whole))...)
		_, _ = io.ReadFull(in, whole[4:])
		request, err := frame.ParseRequest(whole)
		if err != nil {
			return
		}
		var pause time.Duration
		reply := request.Body.ResponseKind()
		switch reply := reply.(type) {
		case *kmsg.ApiVersionsResponse:
			for key := range int16(kmsg.MaxKey) {
				reply.ApiKeys = append(reply.ApiKeys, kmsg.ApiVersionsResponseApiKey{ApiKey: key, MaxVersion: 12})
			}
		case *kmsg.MetadataResponse:
			reply.Brokers = []kmsg.MetadataResponseBroker{{NodeID: 1, Host: "127.0.0.1", Port: 1}}
		case kmsg.SetThrottleResponse:
			reply.SetThrottle(int32(said.Milliseconds()))
			pause = muted
		}
		_, _ = conn.Write(frame.ReplyBytes(request.CorrelationID, reply))
		select {
		case <-time.After(pause):
		case <-ctx.Done():
		}
	}
}

// sendToMuting sends four requests at once, and returns the first failure and the throttle time that the hook saw.
func sendToMuting(t *testing.T, request func() protocol.Message, said, muted time.Duration) (time.Duration, error) {
	var throttled atomic.Int64
	config := client.DefaultConfig("127.0.0.1:1")
	config.Hooks.OnThrottle = func(e client.ThrottleEvent) { throttled.Add(int64(e.Duration)) }
	config.Dial = func(context.Context, string, string) (net.Conn, error) {
		near, far := net.Pipe()
		go serveMuting(t.Context(), far, said, muted)
		return near, nil
	}
	conn, err := kafkatest.Client(t, config).Connect(t.Context(), client.BrokerID(1))
	kafkatest.Must(t, err)
	defer conn.Close()

	calls, outcomes := make([]client.Call, 4), make(chan error, 4)
	for i := range calls {
		calls[i] = client.Call{Request: request(), Done: func(_ protocol.Message, err error) { outcomes <- err }}
	}
	kafkatest.Must(t, conn.Send(t.Context(), calls...))
	for range calls {
		if err := <-outcomes; err != nil {
			return 0, err
		}
	}
	return time.Duration(throttled.Load()), nil
}

func TestThrottleTimeDoesNotCountAgainstRequestsInFlight(t *testing.T) {
	large := make([]byte, 1<<20)
	made := 0
	for name, request := range map[string]func() protocol.Message{
		"kmsg":     func() protocol.Message { return wire.Kmsg{Request: &kmsg.HeartbeatRequest{}} },
		"kafka-go": func() protocol.Message { return &syncgroup.Request{} },
		"small ones before a large one": func() protocol.Message {
			made++
			return &syncgroup.Request{Assignments: []syncgroup.RequestAssignment{{Assignment: large[:made/4<<20]}}}
		},
		"large": func() protocol.Message {
			return &syncgroup.Request{Assignments: []syncgroup.RequestAssignment{{Assignment: large}}}
		},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				if throttled, err := sendToMuting(t, request, time.Minute, time.Minute); throttled != 4*time.Minute {
					t.Errorf("throttled for %v: %v", throttled, err)
				}
			})
		})
	}
}

func TestSilenceAfterTheThrottleTimeIsATimeout(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		began := time.Now()
		_, err := sendToMuting(t, func() protocol.Message { return &syncgroup.Request{} }, time.Minute, time.Hour)
		if err == nil || !strings.Contains(err.Error(), "request.timeout.ms") || time.Since(began) != 90*time.Second {
			t.Errorf("after %v: %v", time.Since(began), err)
		}
	})
}
