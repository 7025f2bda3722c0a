package admin_test

import (
	"testing"

	"github.com/segmentio/kafka-go"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/kgo-cli/kgo/internal/testkit/kafkatest"
	"github.com/kgo-cli/kgo/pkg/admin"
)

// hideTopics has that many answers about topics say code, or all if times is 0.
func hideTopics(proxy *kafkatest.Proxy, code kafka.Error, times int) *kafkatest.Injected {
	return proxy.Inject(kafkatest.Fault{
		Key: kmsg.Metadata, Times: times,
		When: func(request kmsg.Request) bool {
			metadata, ok := request.(*kmsg.MetadataRequest)
			return ok && len(metadata.Topics) > 0
		},
		Do: kafkatest.Edit(func(reply *kmsg.MetadataResponse) {
			for i := range reply.Topics {
				reply.Topics[i].ErrorCode = int16(code)
				reply.Topics[i].Partitions = nil
			}
		}),
	})
}

// A broker that is removing thousands of logs answers at once, and shows a new topic only seconds later.
func TestCreatingWaitsForABrokerThatAnswersButLags(t *testing.T) {
	t.Parallel()
	proxy := kafkatest.NewProxy(t, kafkatest.Sandbox(t).Addresses())
	answers := 40 * len(proxy.Addresses)
	hidden := hideTopics(proxy, kafka.UnknownTopicOrPartition, answers)
	kafkatest.Must(t, kafkatest.Admin(t, proxy.Addresses).CreateTopics(t.Context(), admin.NewTopic{Name: "t"}).Err())
	if hidden.Fired() < answers {
		t.Errorf("it returned after %d of %d answers without the topic", hidden.Fired(), answers)
	}
}

func TestCreatingDoesNotWaitForATopicThatTheUserMayNotSee(t *testing.T) {
	proxy := kafkatest.NewProxy(t, kafkatest.Sandbox(t).Addresses())
	hidden := hideTopics(proxy, kafka.TopicAuthorizationFailed, 0)
	kafkatest.Must(t, kafkatest.Admin(t, proxy.Addresses).CreateTopics(t.Context(), admin.NewTopic{Name: "t"}).Err())
	if hidden.Fired() > len(proxy.Addresses) {
		t.Errorf("%d brokers were asked %d times", len(proxy.Addresses), hidden.Fired())
	}
}
