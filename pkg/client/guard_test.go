package client_test

import (
	"errors"
	"testing"

	"github.com/segmentio/kafka-go"
	"github.com/twmb/franz-go/pkg/kfake"

	"github.com/kgo-cli/kgo/internal/testkit/kafkatest"
	"github.com/kgo-cli/kgo/pkg/client"
)

func TestTheGuardHearsTheIDOfTheBrokerThatWouldGetTheChange(t *testing.T) {
	errProtected := errors.New("protected")
	guard := func(clusterID string) error {
		if clusterID == "prod" {
			return errProtected
		}
		return nil
	}
	for id, want := range map[string]error{"prod": errProtected, "staging": nil} {
		config := kafkatest.Config(kafkatest.Sandbox(t, kfake.ClusterID(id)).Addresses())
		config.Guard = guard
		c := kafkatest.Client(t, config)
		theirs := &kafka.Client{Transport: c, Addr: client.BrokerID(2)}

		topic := kafka.TopicConfig{Topic: "a", NumPartitions: 1, ReplicationFactor: 1}
		request := &kafka.CreateTopicsRequest{Topics: []kafka.TopicConfig{topic}}
		_, err := theirs.CreateTopics(t.Context(), request)
		if !errors.Is(err, want) || client.Retriable(err) {
			t.Errorf("%s: creating: %v", id, err)
		}
		request.ValidateOnly = true
		_, err = theirs.CreateTopics(t.Context(), request)
		kafkatest.Must(t, err)

		_, err = c.Metadata(t.Context(), client.MetadataQuery{Topics: []string{"b"}, CreateTopics: true})
		kafkatest.Must(t, err)
		metadata, err := c.Metadata(t.Context(), client.MetadataQuery{AllTopics: true})
		kafkatest.Must(t, err)
		if want == nil && len(metadata.Topics) != 2 || want != nil && len(metadata.Topics) != 0 {
			t.Errorf("%s has the topics %+v", id, metadata.Topics)
		}
	}
}
