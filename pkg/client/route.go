package client

import (
	"fmt"

	"github.com/segmentio/kafka-go/protocol"

	"github.com/kgo-cli/kgo/internal/protocol/wire"
)

// Route names a broker by its id or by its role. It is a net.Addr, to fit kafka-go's requests.
type Route struct {
	role role
	name string // of the topic, group or transaction
	id   int32  // of the broker or partition
}

type role int8

const (
	anyBroker role = iota
	brokerByID
	controller
	leader
	groupCoordinator
	transactionCoordinator
)

// AnyBroker is whichever broker answers, and the zero Route.
func AnyBroker() Route { return Route{} }

// BrokerID is the broker with that id.
func BrokerID(id int32) Route { return Route{role: brokerByID, id: id} }

// Controller is the broker that takes changes to topics and partitions. With [Config.BootstrapControllers], it is the
// active controller.
func Controller() Route { return Route{role: controller} }

// Leader is the broker that leads a partition.
func Leader(topic string, partition int32) Route {
	return Route{role: leader, name: topic, id: partition}
}

// GroupCoordinator is the broker that manages a group.
func GroupCoordinator(group string) Route { return Route{role: groupCoordinator, name: group} }

// TransactionCoordinator is the broker that manages a transactional id.
func TransactionCoordinator(id string) Route { return Route{role: transactionCoordinator, name: id} }

// Network implements net.Addr.
func (Route) Network() string { return "kafka" }

func (r Route) String() string {
	switch r.role {
	case brokerByID:
		return fmt.Sprintf("broker %d", r.id)
	case controller:
		return "the controller"
	case leader:
		return fmt.Sprintf("the leader of %s-%d", r.name, r.id)
	case groupCoordinator:
		return fmt.Sprintf("the coordinator of group %q", r.name)
	case transactionCoordinator:
		return fmt.Sprintf("the coordinator of transactional id %q", r.name)
	default:
		return "any broker"
	}
}

// routeOf is where a request belongs by its content.
func routeOf(request protocol.Message) Route {
	switch target := wire.TargetOf(request); target.Route {
	case wire.Controller:
		return Controller()
	case wire.Leader:
		return Leader(target.Name, target.Partition)
	case wire.GroupCoordinator:
		return GroupCoordinator(target.Name)
	case wire.TransactionCoordinator:
		return TransactionCoordinator(target.Name)
	default:
		return AnyBroker()
	}
}
