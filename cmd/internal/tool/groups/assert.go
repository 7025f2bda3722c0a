package groups

import (
	"fmt"

	"github.com/kgo-cli/kgo/pkg/admin"
)

// misses names each assertion that does not hold. A figure that cannot be known does not pass.
func (o *options) misses(groups []admin.GroupProgress) (misses []string) {
	for _, group := range groups {
		for _, assertion := range o.assertions {
			value, err := int64(len(group.Members)), group.Err
			if assertion.Name == "lag" {
				value, err = group.Backlog()
			}
			if err != nil {
				misses = append(misses, fmt.Sprintf("%v, but the %s of group %q cannot be told: %v", assertion, assertion.Name, group.ID, err))
			} else if !assertion.Holds(float64(value)) {
				misses = append(misses, fmt.Sprintf("%v, but group %q has %s=%d", assertion, group.ID, assertion.Name, value))
			}
		}
	}
	return misses
}
