package consume

import (
	"context"
	"net"
	"time"

	kafkaprotocol "github.com/segmentio/kafka-go/protocol"

	"github.com/kgo-cli/kgo/internal/protocol/wire"
	"github.com/kgo-cli/kgo/internal/request/grace"
	"github.com/kgo-cli/kgo/pkg/client"
)

// coordinator is the connection for joins and heartbeats, which must not wait behind commits, nor commits behind a join.
type coordinator struct {
	*Consumer
	protocol
	conn *client.Conn
}

func newCoordinator(c *Consumer) *coordinator {
	co := &coordinator{Consumer: c}
	if c.config.Protocol == ConsumerProtocol {
		co.protocol = &serverSide{co: co}
	} else {
		co.protocol = newClassic(co)
	}
	return co
}

// RoundTrip implements kafka.RoundTripper. A request that the coordinator answers at once gets a third of the
// session, so that there is time to try another connection.
func (co *coordinator) RoundTrip(ctx context.Context, _ net.Addr, request kafkaprotocol.Message) (reply kafkaprotocol.Message, err error) {
	if co.conn == nil {
		if err := co.client.GroupCoordinators(ctx, []string{co.config.Group})[co.config.Group].Err; err != nil {
			return nil, err
		}
		if co.conn, err = co.client.Connect(ctx, client.GroupCoordinator(co.config.Group)); err != nil {
			return nil, err
		}
	}
	bounded := ctx
	if _, patient := request.(wire.Patient); !patient {
		var cancel context.CancelFunc
		bounded, cancel = context.WithTimeout(ctx, max(co.config.SessionTimeout/3, time.Second))
		defer cancel()
	}
	if reply, err = co.conn.RoundTrip(bounded, request); err != nil {
		if co.disconnect(); ctx.Err() == nil && bounded.Err() != nil {
			err = errNoAnswer
		}
	}
	return reply, err
}

func (co *coordinator) disconnect() {
	if co.conn != nil {
		co.conn.Close()
		co.conn = nil
	}
}

// sayGoodbye tries twice, briefly. If that fails, the coordinator finds out when the session ends.
func (co *coordinator) sayGoodbye(ctx context.Context, send func(context.Context) error) {
	ctx, cancel := context.WithTimeout(ctx, grace.Period)
	defer cancel()
	if client.Retriable(send(ctx)) {
		co.disconnect()
		_ = send(ctx)
	}
}
