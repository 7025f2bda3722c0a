package assign

import (
	"fmt"
	"strings"
)

// Named returns a built-in assignor by its name, or by that of Kafka's class for it.
func Named(name string) (Assignor, error) {
	short := strings.TrimSuffix(strings.TrimPrefix(name, "org.apache.kafka.clients.consumer."), "Assignor")
	for _, assignor := range []Assignor{Range(), RoundRobin(), Sticky(), CooperativeSticky()} {
		if strings.EqualFold(strings.ReplaceAll(short, "-", ""), strings.ReplaceAll(assignor.Name, "-", "")) {
			return assignor, nil
		}
	}
	return Assignor{}, fmt.Errorf(
		"%q is not range, roundrobin, sticky, cooperative-sticky or one of Kafka's own classes", name)
}
