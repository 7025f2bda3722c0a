package wire

import (
	"fmt"

	"github.com/twmb/franz-go/pkg/kmsg"
)

// ConsumerProtocol is the protocol type of consumer groups, as opposed to those of Connect and others.
const ConsumerProtocol = "consumer"

// DecodeAssignment reads what a classic group's leader gave one member. No bytes is no partitions.
// kafka-go's decoder fails on versions above 1.
func DecodeAssignment(data []byte) (assignment kmsg.ConsumerMemberAssignment, err error) {
	if len(data) > 0 && assignment.ReadFrom(data) != nil {
		return assignment, fmt.Errorf("a member's assignment: %w", ErrMalformed)
	}
	return assignment, nil
}
