package wire

import (
	"reflect"

	"github.com/segmentio/kafka-go"
	"github.com/segmentio/kafka-go/protocol"
)

// Target is the broker that a request belongs to.
type Target struct {
	Route Route
	// Name is the topic, group or transactional id.
	Name      string
	Partition int32
}

// TargetOf applies a request's route in the table to its content. A request that names several partitions belongs to
// the leader of the first. One that names nothing to be routed by belongs to any broker.
func TargetOf(request protocol.Message) Target {
	api, _ := Lookup(request.ApiKey())
	target := Target{Route: api.Route}
	switch api.Route {
	case Controller:
		return target
	case GroupCoordinator:
		// The empty group id is valid for commits.
		for _, name := range []string{"GroupID", "Group"} {
			if group := reflect.Indirect(field(request, name)); group.IsValid() {
				target.Name = group.String()
				return target
			}
		}
	case TransactionCoordinator:
		if id := reflect.Indirect(field(request, "TransactionalID")); id.IsValid() && id.String() != "" {
			target.Name = id.String()
			return target
		}
	case Leader:
		topic := first(field(request, "Topics"))
		name, partition := fieldOf(topic, "Topic"), fieldOf(first(fieldOf(topic, "Partitions")), "Partition")
		if name.IsValid() && partition.CanInt() {
			return Target{Route: Leader, Name: name.String(), Partition: int32(partition.Int())}
		}
	}
	return Target{Route: AnyBroker}
}

func first(list reflect.Value) reflect.Value {
	if list.Kind() != reflect.Slice || list.Len() == 0 {
		return reflect.Value{}
	}
	return list.Index(0)
}

// Misrouted reports whether an error code anywhere in a reply says that the request belongs to another broker.
func Misrouted(reply protocol.Message) bool {
	return hasRoutingError(reflect.Indirect(reflect.ValueOf(content(reply))))
}

func hasRoutingError(value reflect.Value) bool {
	switch {
	case value.Kind() == reflect.Slice && value.Type().Elem().Kind() == reflect.Struct:
		for i := range value.Len() {
			if hasRoutingError(value.Index(i)) {
				return true
			}
		}
	case value.Kind() == reflect.Struct:
		if code := value.FieldByName("ErrorCode"); code.CanInt() && isRoutingError(kafka.Error(code.Int())) {
			return true
		}
		for i := range value.NumField() {
			if hasRoutingError(value.Field(i)) {
				return true
			}
		}
	}
	return false
}

func isRoutingError(code kafka.Error) bool {
	switch code {
	case kafka.UnknownTopicOrPartition, kafka.LeaderNotAvailable, kafka.NotLeaderForPartition, kafka.FencedLeaderEpoch,
		kafka.KafkaStorageError, kafka.NotController, kafka.NotCoordinatorForGroup, kafka.GroupCoordinatorNotAvailable:
		return true
	default:
		return false
	}
}
