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

// coordinator is the goroutine and the connection for joins and heartbeats. Those must not wait behind commits, nor
// commits behind a join.
type coordinator struct {
	*Consumer
	protocol
	conn *client.Conn

	// How often in a row the group has been described as not reconciled, and when to ask again.
	descriptions    int
	nextDescription time.Time
}

func newCoordinator(c *Consumer) *coordinator {
	co := &coordinator{Consumer: c}
	if c.config.Protocol == ConsumerProtocol {
		co.protocol = &consumerProtocol{co: co}
	} else {
		co.protocol = newClassic(co)
	}
	return co
}

// RoundTrip implements kafka.RoundTripper. A request that the coordinator answers at once gets a third of the
// session, so that there is time to try another connection.
func (co *coordinator) RoundTrip(
	ctx context.Context, _ net.Addr, request kafkaprotocol.Message,
) (kafkaprotocol.Message, error) {
	if err := co.connect(ctx); err != nil {
		return nil, err
	}
	bounded := ctx
	if _, patient := request.(wire.Patient); !patient {
		var cancel context.CancelFunc
		bounded, cancel = context.WithTimeout(ctx, max(co.config.SessionTimeout/3, time.Second))
		defer cancel()
	}
	response, err := co.conn.RoundTrip(bounded, request)
	if err == nil {
		return response, nil
	}
	co.disconnect()
	if ctx.Err() == nil && bounded.Err() != nil {
		return nil, errNoResponse
	}
	return nil, err
}

// connect looks the coordinator up afresh, unless there is a connection.
func (co *coordinator) connect(ctx context.Context) (err error) {
	if co.conn != nil {
		return nil
	}
	group := co.config.Group
	if err := co.client.GroupCoordinators(ctx, []string{group})[group].Err; err != nil {
		return err
	}
	co.conn, err = co.client.Connect(ctx, client.GroupCoordinator(group))
	return err
}

func (co *coordinator) disconnect() {
	if co.conn != nil {
		co.conn.Close()
		co.conn = nil
	}
}

// sendLeave tries twice, briefly. If that fails, the coordinator finds out when the session ends.
func (co *coordinator) sendLeave(ctx context.Context, send func(context.Context) error) {
	ctx, cancel := context.WithTimeout(ctx, grace.Period)
	defer cancel()
	if err := send(ctx); client.Retriable(err) {
		co.disconnect()
		_ = send(ctx)
	}
}
