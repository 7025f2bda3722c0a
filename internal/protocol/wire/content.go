package wire

import (
	"reflect"
	"slices"
	"time"

	"github.com/segmentio/kafka-go/protocol"
	"github.com/segmentio/kafka-go/protocol/metadata"
	"github.com/twmb/franz-go/pkg/kmsg"
)

// content returns the struct of kafka-go, kmsg or this package that holds a message's fields.
func content(message protocol.Message) any {
	switch m := message.(type) {
	case patient:
		return content(m.Request)
	case kafkaGoRequest:
		return m.Message
	case Kmsg:
		return m.Request
	case kmsgResponse:
		return m.Response
	default:
		return message
	}
}

// field returns a message's top-level field of that name, or the zero Value.
func field(message protocol.Message, name string) reflect.Value {
	return fieldOf(reflect.Indirect(reflect.ValueOf(content(message))), name)
}

func fieldOf(fields reflect.Value, name string) reflect.Value {
	if fields.Kind() != reflect.Struct {
		return reflect.Value{}
	}
	return fields.FieldByName(name)
}

// Changes reports whether a request would change the cluster. One that the table does not list is taken to.
func Changes(request protocol.Message) bool {
	api, listed := Lookup(request.ApiKey())
	switch api.Effect {
	case Never:
		return !listed
	case UnlessValidating:
		validateOnly := field(request, "ValidateOnly")
		return !validateOnly.IsValid() || !validateOnly.Bool()
	case IfCreatingTopics:
		return createsTopics(request)
	default:
		return true
	}
}

func createsTopics(request protocol.Message) bool {
	switch m := content(request).(type) {
	case *kmsg.MetadataRequest:
		return m.AllowAutoTopicCreation && len(m.Topics) > 0
	case *metadata.Request:
		return m.AllowAutoTopicCreation && len(m.TopicNames) > 0
	default:
		return true
	}
}

// neededVersion is the first version that carries everything in a request. An older one would drop a field in
// silence, and so ask for something else.
func neededVersion(request any) int16 {
	var needed int16
	need := func(version int16, used bool) {
		if used {
			needed = max(needed, version)
		}
	}
	switch r := request.(type) {
	case *kmsg.MetadataRequest: // Before v4, naming a topic may create it.
		need(4, !r.AllowAutoTopicCreation && len(r.Topics) > 0)
	case *metadata.Request:
		need(4, !r.AllowAutoTopicCreation && len(r.TopicNames) > 0)
	case *kmsg.ListOffsetsRequest:
		need(2, r.IsolationLevel != 0)
	case *kmsg.OffsetFetchRequest:
		need(2, r.Topics == nil)
	case *kmsg.OffsetCommitRequest:
		need(7, r.InstanceID != nil)
	case *kmsg.HeartbeatRequest:
		need(3, r.InstanceID != nil)
	case *kmsg.LeaveGroupRequest: // Before v3 the one member is in MemberID.
		need(3, r.MemberID == "")
	case *kmsg.FindCoordinatorRequest:
		need(1, r.CoordinatorType != 0)
	case *kmsg.CreateTopicsRequest:
		need(4, slices.ContainsFunc(r.Topics, usesBrokerDefaults))
	case *kmsg.UpdateFeaturesRequest:
		need(1, r.ValidateOnly)
	}
	return needed
}

func usesBrokerDefaults(topic kmsg.CreateTopicsRequestTopic) bool {
	return len(topic.ReplicaAssignment) == 0 && (topic.NumPartitions == -1 || topic.ReplicationFactor == -1)
}

// Throttled is a hand-framed reply that has a throttle time.
type Throttled interface{ ThrottleTime() time.Duration }

// ThrottleTime is how long the broker reads nothing more from the connection after this reply (KIP-219).
func ThrottleTime(reply protocol.Message) time.Duration {
	switch r := content(reply).(type) {
	case Throttled:
		return r.ThrottleTime()
	case kmsg.ThrottleResponse:
		millis, _ := r.Throttle()
		return time.Duration(millis) * time.Millisecond
	}
	for _, name := range []string{"ThrottleTimeMs", "ThrottleTimeMS", "ThrottleTime"} { // kafka-go has all three.
		if millis := field(reply, name); millis.CanInt() {
			return time.Duration(millis.Int()) * time.Millisecond
		}
	}
	return 0
}
