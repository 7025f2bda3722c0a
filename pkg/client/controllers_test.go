package client_test

import (
	"errors"
	"sync/atomic"
	"testing"

	"github.com/segmentio/kafka-go/protocol/describegroups"
	"github.com/segmentio/kafka-go/protocol/listpartitionreassignments"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/kgo-cli/kgo/internal/testkit/kafkatest"
	"github.com/kgo-cli/kgo/pkg/client"
)

func controllersAt(t *testing.T, address string) *client.Client {
	config, err := client.ConfigFromProperties(client.Properties{"bootstrap.controllers": address})
	kafkatest.Must(t, err)
	return kafkatest.Client(t, config)
}

func TestRequestsGoToTheActiveController(t *testing.T) {
	proxy := proxyByID(t)
	proxy.ActAsControllers(3)
	var reached atomic.Value
	proxy.Inject(kafkatest.Fault{Key: kmsg.ListPartitionReassignments, Do: func(e *kafkatest.Exchange) {
		reached.Store(e.Address())
		e.Reply(e.Request.ResponseKind())
	}})
	c := controllersAt(t, proxy.Addresses[0])
	for route, want := range map[client.Route]int{client.AnyBroker(): 3, client.BrokerID(2): 2} {
		_, err := c.RoundTrip(t.Context(), route, &listpartitionreassignments.Request{})
		if err != nil || reached.Load() != proxy.Addresses[want-1] {
			t.Errorf("%v: reached %v of %v, %v", route, reached.Load(), proxy.Addresses, err)
		}
	}

	_, err := c.RoundTrip(t.Context(), client.BrokerID(1), &describegroups.Request{})
	if !errors.Is(err, client.ErrUnsupported) {
		t.Errorf("a request that only brokers serve: %v", err)
	}
	_, err = c.Metadata(t.Context(), client.MetadataQuery{AllTopics: true})
	wantError(t, err, "controllers do not serve Metadata")
}

func TestTheWrongKindOfListenerIsNamed(t *testing.T) {
	proxy := proxyByID(t)
	wantError(t, ping(t.Context(), controllersAt(t, proxy.Addresses[0])), "is a broker, not a KRaft controller")
	proxy.ActAsControllers(1)
	c := kafkatest.Client(t, kafkatest.Config(proxy.Addresses))
	wantError(t, ping(t.Context(), c), "is a KRaft controller, not a broker")
}
