package wire

import (
	"github.com/segmentio/kafka-go/protocol"
	"github.com/twmb/franz-go/pkg/kmsg"
)

// FirstRelease names the first release of Kafka to serve that version of a request. It is empty for what 2.4 has.
func FirstRelease(key protocol.ApiKey, version int16) string {
	type request struct {
		key     kmsg.Key
		version int16
	}
	return map[request]string{
		{kmsg.DescribeClientQuotas, 0}: "2.6", {kmsg.AlterClientQuotas, 0}: "2.6", {kmsg.ListGroups, 4}: "2.6",
		{kmsg.DescribeUserSCRAMCredentials, 0}: "2.7", {kmsg.AlterUserSCRAMCredentials, 0}: "2.7",
		{kmsg.ListOffsets, 7}: "3.0", {kmsg.ListOffsets, 8}: "3.5", {kmsg.ListOffsets, 9}: "3.9", {kmsg.ListOffsets, 11}: "4.2",
		{kmsg.ListConfigResources, 0}: "3.7", {kmsg.ListConfigResources, 1}: "4.1", {kmsg.ConsumerGroupHeartbeat, 0}: "4.0",
	}[request{kmsg.Key(key), version}]
}
