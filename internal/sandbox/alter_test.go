package sandbox_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/segmentio/kafka-go"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/kgo-cli/kgo/internal/testkit/kafkatest"
	"github.com/kgo-cli/kgo/pkg/admin"
	"github.com/kgo-cli/kgo/pkg/client"
)

func topicResource() admin.Resource { return admin.Resource{Type: admin.TopicResource, Name: "t"} }

func set(t *testing.T, addresses []string, resource admin.Resource, settings map[string]string) error {
	t.Helper()
	changes := map[admin.Resource]admin.ConfigChange{resource: {Set: settings}}
	return kafkatest.Admin(t, addresses).AlterConfigs(kafkatest.Context(t), changes)[resource]
}

func setting(t *testing.T, addresses []string, name string) string {
	t.Helper()
	for _, config := range kafkatest.Admin(t, addresses).DescribeConfigs(t.Context(), topicResource())[0].Configs {
		if config.Name == name {
			return config.Value
		}
	}
	return ""
}

func TestChangedSettingsTakeEffect(t *testing.T) {
	peer, addresses, _ := withTopic(t)
	kafkatest.Must(t, set(t, addresses, topicResource(), map[string]string{"max.message.bytes": "10"}))
	err := peer.ProduceSync(t.Context(), kafkatest.Record("t", "big")).FirstErr()
	if !errors.Is(err, kerr.MessageTooLarge) {
		t.Errorf("a record over the limit got %v", err)
	}
	kafkatest.Must(t, set(t, addresses, topicResource(), map[string]string{"retention.ms": "1"}))
	a := kafkatest.Admin(t, addresses)
	kafkatest.Eventually(t, "the records are gone", func() bool {
		return a.ListOffsets(t.Context(), admin.EarliestOffset, client.TopicPartition{Topic: "t"})[0].Offset == 3
	})
}

func TestARefusedChangeChangesNothing(t *testing.T) {
	_, addresses, _ := withTopic(t)
	for _, c := range []struct {
		resource   admin.Resource
		key, value string
		want       kafka.Error
	}{
		{topicResource(), "compression.type", "zstd", kafka.InvalidConfiguration},
		{topicResource(), "segment.bytes", "2147483648", kafka.InvalidConfiguration},
		{topicResource(), "retention.bytes", "much", kafka.InvalidConfiguration},
		{admin.Resource{Type: admin.BrokerResource, Name: "1"}, "log.retention.ms", "1", kafka.InvalidRequest},
	} {
		err := set(t, addresses, c.resource, map[string]string{c.key: c.value, "retention.ms": "5000"})
		if !errors.Is(err, c.want) {
			t.Errorf("%s=%s: got %v", c.key, c.value, err)
		}
	}
	if got := setting(t, addresses, "retention.ms"); got != "604800000" {
		t.Errorf("retention.ms is %s", got)
	}
}

func TestAListIsChangedFromItsDefault(t *testing.T) {
	peer, addresses, _ := withTopic(t)
	for _, c := range []struct {
		op           kmsg.IncrementalAlterConfigOp
		value, want  string
		validateOnly bool
	}{
		{kmsg.IncrementalAlterConfigOpAppend, "compact", "delete", true},
		{kmsg.IncrementalAlterConfigOpAppend, "compact, delete", "delete,compact", false},
		{kmsg.IncrementalAlterConfigOpSubtract, "delete", "compact", false},
		{kmsg.IncrementalAlterConfigOpDelete, "", "delete", false},
	} {
		change := kmsg.IncrementalAlterConfigsRequestResourceConfig{Name: "cleanup.policy", Op: c.op, Value: &c.value}
		request := &kmsg.IncrementalAlterConfigsRequest{ValidateOnly: c.validateOnly}
		request.Resources = []kmsg.IncrementalAlterConfigsRequestResource{{
			ResourceType: kmsg.ConfigResourceTypeTopic, ResourceName: "t",
			Configs: []kmsg.IncrementalAlterConfigsRequestResourceConfig{change},
		}}
		code := ask[*kmsg.IncrementalAlterConfigsResponse](t, peer, request).Resources[0].ErrorCode
		if got := setting(t, addresses, "cleanup.policy"); code != 0 || got != c.want {
			t.Errorf("%+v: error %d, and the policy is %s", c, code, got)
		}
	}
}

func TestACLsAndQuotasAreRefused(t *testing.T) {
	peer, addresses, _ := withTopic(t)
	create := &kmsg.CreateACLsRequest{Creations: make([]kmsg.CreateACLsRequestCreation, 1)}
	remove := &kmsg.DeleteACLsRequest{Filters: make([]kmsg.DeleteACLsRequestFilter, 1)}
	for name, code := range map[string]int16{
		"create":   ask[*kmsg.CreateACLsResponse](t, peer, create).Results[0].ErrorCode,
		"delete":   ask[*kmsg.DeleteACLsResponse](t, peer, remove).Results[0].ErrorCode,
		"describe": ask[*kmsg.DescribeACLsResponse](t, peer, kmsg.NewPtrDescribeACLsRequest()).ErrorCode,
	} {
		if code != kerr.SecurityDisabled.Code {
			t.Errorf("%s: error %d", name, code)
		}
	}

	quota := admin.Quota{Entity: admin.QuotaEntity{"user": "u"}, Limits: map[string]float64{"producer_byte_rate": 1}}
	err := kafkatest.Admin(t, addresses).AlterQuota(kafkatest.Context(t), quota)
	if err == nil || !strings.Contains(err.Error(), "takes no quotas") {
		t.Errorf("a quota got %v", err)
	}
	quotas := ask[*kmsg.DescribeClientQuotasResponse](t, peer, kmsg.NewPtrDescribeClientQuotasRequest())
	if quotas.ErrorCode != 0 || len(quotas.Entries) > 0 {
		t.Errorf("the quotas are %+v", quotas)
	}
}
