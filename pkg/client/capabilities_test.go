package client_test

import (
	"slices"
	"sync"
	"testing"

	"github.com/segmentio/kafka-go/protocol"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/kgo-cli/kgo/internal/testkit/kafkatest"
	"github.com/kgo-cli/kgo/pkg/client"
)

func TestTheHandshakeUsesTheNewestAPIVersionsOnOffer(t *testing.T) {
	for offered, want := range map[int16][]int16{4: {4}, 3: {4, 3}, 1: {4, 3, 0}} {
		proxy := kafkatest.NewProxy(t, kafkatest.Sandbox(t).Addresses())
		proxy.Offer(kafkatest.Versions{kmsg.ApiVersions: offered, kmsg.Fetch: 6, kmsg.DescribeConfigs: kafkatest.Hidden})
		proxy.Inject(kafkatest.Fault{Key: kmsg.ApiVersions, Do: func(e *kafkatest.Exchange) {
			if request := e.Request.(*kmsg.ApiVersionsRequest); request.Version >= 3 && request.ClientSoftwareName != "kgo" {
				t.Errorf("the software is named %q", request.ClientSoftwareName)
			}
			kafkatest.Edit(func(reply *kmsg.ApiVersionsResponse) {
				reply.FinalizedFeatures = []kmsg.ApiVersionsResponseFinalizedFeature{{Name: "f", MaxVersionLevel: 2}}
			})(e)
		}})

		var mu sync.Mutex
		var sent []int16
		config := kafkatest.Config(proxy.Addresses[:1])
		config.Hooks.OnRequest = func(e client.RequestEvent) {
			mu.Lock()
			defer mu.Unlock()
			sent = append(sent, e.Version)
		}
		capabilities, err := kafkatest.Client(t, config).Capabilities(t.Context(), client.AnyBroker())
		kafkatest.Must(t, err)
		if !slices.Equal(sent, want) {
			t.Errorf("offered v%d: sent %v, want %v", offered, sent, want)
		}
		if capabilities.MaxVersion(protocol.Fetch) != 6 || capabilities.MaxVersion(protocol.DescribeConfigs) != -1 ||
			(capabilities.Feature("f") == 2) != (offered >= 3) {
			t.Errorf("offered v%d: got %+v", offered, capabilities)
		}
	}
}
