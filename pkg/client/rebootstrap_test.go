package client_test

import (
	"context"
	"net"
	"sync/atomic"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/kgo-cli/kgo/internal/testkit/kafkatest"
	"github.com/kgo-cli/kgo/pkg/client"
)

// moving is a client whose bootstrap address leads to one cluster's proxy, and after move to another cluster.
type moving struct {
	*client.Client
	old  *kafkatest.Proxy
	move func()
}

func newMoving(t *testing.T, properties client.Properties) moving {
	const bootstrap = "127.0.0.1:1"
	old := kafkatest.NewProxy(t, kafkatest.Sandbox(t).Addresses())
	next := kafkatest.Sandbox(t).Addresses()[0]
	var moved atomic.Bool

	properties["bootstrap.servers"] = bootstrap
	properties["retries"] = "20"
	properties["retry.backoff.max.ms"] = "2"
	config, err := client.ConfigFromProperties(properties)
	kafkatest.Must(t, err)
	config.Dial = func(ctx context.Context, network, address string) (net.Conn, error) {
		switch {
		case address == bootstrap && moved.Load():
			address = next
		case address == bootstrap:
			address = old.Addresses[0]
		}
		return new(net.Dialer).DialContext(ctx, network, address)
	}
	c := kafkatest.Client(t, config)
	kafkatest.Must(t, ping(t.Context(), c))
	return moving{Client: c, old: old, move: func() { moved.Store(true) }}
}

func (m moving) wantNewBrokers(t *testing.T) {
	t.Helper()
	broker, err := m.Locate(t.Context(), client.BrokerID(2))
	kafkatest.Must(t, err)
	for _, address := range m.old.Addresses {
		if broker.Address() == address {
			t.Errorf("broker 2 is still at %s", address)
		}
	}
}

func TestABrokerCanAskForARebootstrap(t *testing.T) {
	m := newMoving(t, client.Properties{})
	m.old.Inject(kafkatest.Fault{Key: kmsg.Metadata, Do: kafkatest.Edit(func(reply *kmsg.MetadataResponse) {
		reply.ErrorCode = 129
	})})
	m.move()
	_, err := m.Metadata(t.Context(), client.MetadataQuery{})
	kafkatest.Must(t, err)
	m.wantNewBrokers(t)
}

func TestRebootstrapWhenEveryBrokerIsGone(t *testing.T) {
	for strategy, recovers := range map[string]bool{"rebootstrap": true, "none": false} {
		t.Run(strategy, func(t *testing.T) {
			m := newMoving(t, client.Properties{"metadata.recovery.strategy": strategy})
			m.old.Inject(kafkatest.Fault{Key: kafkatest.AnyKey, Do: (*kafkatest.Exchange).Cut})
			m.move()
			if err := ping(t.Context(), m.Client); (err == nil) != recovers {
				t.Fatalf("got %v", err)
			}
			if recovers {
				m.wantNewBrokers(t)
			}
		})
	}
}

func TestRebootstrapWhenNoBrokerGivesMetadata(t *testing.T) {
	m := newMoving(t, client.Properties{"metadata.recovery.rebootstrap.trigger.ms": "1"})
	if got := m.Config().RebootstrapTrigger; got != time.Millisecond {
		t.Errorf("the trigger is %v", got)
	}
	m.old.Inject(kafkatest.Fault{Key: kmsg.Metadata, Do: kafkatest.Edit(func(reply *kmsg.MetadataResponse) {
		reply.Brokers = nil
	})})
	m.move()
	kafkatest.Must(t, ping(t.Context(), m.Client))
	m.wantNewBrokers(t)
}
