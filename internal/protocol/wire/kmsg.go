package wire

import (
	"context"
	"fmt"
	"net"

	"github.com/segmentio/kafka-go"
	"github.com/segmentio/kafka-go/protocol"
	"github.com/twmb/franz-go/pkg/kmsg"
)

// kmsgVersions is the list of the messages taken from kmsg, each with the reason that kafka-go's will not do.
// The newest version is pinned, because a later one may change what a field means.
func kmsgVersions(key kmsg.Key) (oldest, newest int16, listed bool) {
	switch key {
	case kmsg.Metadata: // kafka-go stops before topic ids (v10).
		return 4, 12, true
	case kmsg.DescribeTopicPartitions: // Not in kafka-go; the only source of eligible leader replicas.
		return 0, 0, true
	case kmsg.CreateTopics: // kafka-go sends an empty config value as null.
		return 4, 7, true
	case kmsg.FindCoordinator: // kafka-go stops before batched look-ups (v4).
		return 1, 4, true
	case kmsg.ListGroups: // kafka-go stops before states (v4) and types (v5).
		return 0, 5, true
	case kmsg.OffsetFetch: // kafka-go stops before batched groups (v8).
		return 2, 8, true
	case kmsg.OffsetCommit: // kafka-go stops before KIP-848's member epochs (v9).
		return 7, 9, true
	case kmsg.Heartbeat: // kafka-go reads the error code and the throttle time in each other's place.
		return 3, 4, true
	case kmsg.LeaveGroup: // As for Heartbeat.
		return 3, 5, true
	case kmsg.ListOffsets: // kafka-go stops before the special times from -3 on (v7).
		return 4, 11, true
	case kmsg.DescribeConfigs: // kafka-go reads a null value as an empty one.
		return 1, 4, true
	case kmsg.IncrementalAlterConfigs: // kafka-go sends an empty value as null.
		return 0, 1, true
	case kmsg.AlterPartitionAssignments: // kafka-go cannot send the null replicas that cancel.
		return 0, 0, true
	case kmsg.ElectLeaders: // kafka-go cannot send the null list that means all partitions.
		return 1, 2, true
	case kmsg.OffsetForLeaderEpoch: // Not in kafka-go, like the next three cases.
		return 3, 4, true
	case kmsg.DeleteRecords, kmsg.AlterReplicaLogDirs:
		return 1, 2, true
	case kmsg.DescribeLogDirs:
		return 1, 4, true
	case kmsg.DescribeQuorum, kmsg.ListConfigResources:
		return 0, 1, true
	case kmsg.ConsumerGroupDescribe, kmsg.ConsumerGroupHeartbeat: // KIP-848 is not in kafka-go.
		return 0, 1, true
	default:
		return 0, 0, false
	}
}

// Kmsg adapts one of the requests listed in kmsgVersions.
type Kmsg struct {
	Request kmsg.Request
	// MinVersion is the first version that has every field that the request relies on.
	MinVersion int16
}

type kmsgResponse struct{ kmsg.Response }

func (r kmsgResponse) ApiKey() protocol.ApiKey { return protocol.ApiKey(r.Key()) }

// CallKmsg sends request and returns the reply as R, which must be its kind of response.
func CallKmsg[R kmsg.Response](ctx context.Context, via kafka.RoundTripper, to net.Addr, request Kmsg) (R, error) {
	reply, err := Call[kmsgResponse](ctx, via, to, request)
	typed, _ := reply.Response.(R)
	return typed, err
}

// Name is the name of an API. kafka-go knows only the older ones.
func Name(key protocol.ApiKey) string { return kmsg.NameForKey(int16(key)) }

// ApiKey implements Request.
func (k Kmsg) ApiKey() protocol.ApiKey { return protocol.ApiKey(k.Request.Key()) }

// Versions implements Request.
func (k Kmsg) Versions() (oldest, newest int16) {
	oldest, newest, _ = kmsgVersions(kmsg.Key(k.Request.Key()))
	return max(oldest, k.MinVersion), newest
}

// HasResponse implements Request.
func (Kmsg) HasResponse() bool { return true }

// Encode implements Request. It sets the request's version, so a request goes to one broker at a time.
func (k Kmsg) Encode(out *Frames, header Header) error {
	if _, _, listed := kmsgVersions(kmsg.Key(k.Request.Key())); !listed {
		return fmt.Errorf("%s is not among the messages taken from kmsg", Name(k.ApiKey()))
	}
	k.Request.SetVersion(header.Version)
	start := out.begin(k.ApiKey(), header)
	if k.Request.IsFlexible() {
		out.fields = append(out.fields, 0) // no tagged fields
	}
	out.fields = k.Request.AppendTo(out.fields)
	out.end(start)
	return nil
}

// Buffer implements Request.
func (Kmsg) Buffer(size int) []byte { return make([]byte, size) }

// Decode implements Request.
func (k Kmsg) Decode(reply []byte, version int16) (protocol.Message, error) {
	response := kmsg.ResponseForKey(k.Request.Key())
	response.SetVersion(version)
	r := reader{rest: reply}
	if response.IsFlexible() {
		r.skipTags()
	}
	if r.failed || response.ReadFrom(r.rest) != nil {
		return nil, ErrMalformed
	}
	return kmsgResponse{response}, nil
}

// Text is the value of one of kmsg's nullable strings, empty for null.
func Text(nullable *string) string {
	if nullable == nil {
		return ""
	}
	return *nullable
}

// Nullable is null for an empty text.
func Nullable(text string) *string {
	if text == "" {
		return nil
	}
	return &text
}
