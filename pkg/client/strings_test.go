package client_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/segmentio/kafka-go/protocol"
	"github.com/segmentio/kafka-go/protocol/describegroups"
	"github.com/segmentio/kafka-go/protocol/heartbeat"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/kgo-cli/kgo/internal/protocol/wire"
	"github.com/kgo-cli/kgo/internal/testkit/kafkatest"
	"github.com/kgo-cli/kgo/pkg/client"
)

func requestsWith(text string) []protocol.Message {
	config := kmsg.CreateTopicsRequestTopicConfig{Name: "n", Value: &text}
	return []protocol.Message{
		&describegroups.Request{Groups: []string{text}},
		&heartbeat.Request{GroupID: "g", MemberID: text},
		&wire.Produce{TransactionalID: text, Acks: -1, Batches: []wire.ProduceBatch{{Topic: "t"}}},
		wire.Kmsg{Request: &kmsg.CreateTopicsRequest{
			Topics: []kmsg.CreateTopicsRequestTopic{{Configs: []kmsg.CreateTopicsRequestTopicConfig{config}}},
		}},
	}
}

func TestAStringThatTheProtocolCannotCarryIsRefused(t *testing.T) {
	addresses := kafkatest.Sandbox(t).Addresses()
	c := kafkatest.Client(t, kafkatest.Config(addresses))
	conn, err := c.Connect(t.Context(), client.BrokerID(1))
	kafkatest.Must(t, err)
	defer conn.Close()

	for _, text := range []string{strings.Repeat("secret", 5462), strings.Repeat("secret", 1<<15), "secret\xff"} {
		_, metadataErr := c.Metadata(t.Context(), client.MetadataQuery{Topics: []string{text}})
		_, groupErr := c.Locate(t.Context(), client.GroupCoordinator(text))
		_, transactionErr := c.Locate(t.Context(), client.TransactionCoordinator(text))
		failures := []error{metadataErr, groupErr, transactionErr}
		for _, request := range requestsWith(text) {
			_, err := conn.RoundTrip(t.Context(), request)
			failures = append(failures, err)
		}
		for i, err := range failures {
			if !errors.Is(err, wire.ErrInvalidString) || client.Retriable(err) || strings.Contains(err.Error(), "secret") {
				t.Errorf("request %d with %d bytes: %.200v", i, len(text), err)
			}
		}

		config := kafkatest.Config(addresses)
		config.ClientID = text
		_, err := client.New(config)
		wantError(t, err, "client.id")
	}

	longest := &describegroups.Request{Groups: []string{strings.Repeat("g", wire.MaxStringBytes)}}
	_, err = conn.RoundTrip(t.Context(), longest)
	kafkatest.Must(t, err)
}
