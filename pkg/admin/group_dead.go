package admin

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/segmentio/kafka-go"

	"github.com/kgo-cli/kgo/pkg/client"
	"github.com/kgo-cli/kgo/pkg/internal/each"
	"github.com/kgo-cli/kgo/pkg/internal/offsets"
)

// explainDead finds out what is behind the state Dead. DescribeGroups gives it to a group that does not exist, to a
// share or streams group, and on Azure Event Hubs to an idle one.
func (a *Admin) explainDead(ctx context.Context, groups []Group) {
	dead := map[string]*Group{}
	var coordinators []int32
	for i, group := range groups {
		if group.State == GroupDead && group.Err == nil {
			dead[group.ID] = &groups[i]
			coordinators = append(coordinators, group.Coordinator.ID)
		}
	}

	types := each.Of(ctx, a.client, coordinators, a.groupTypes)
	var unexplained []string
	for id, group := range dead {
		listed := types[group.Coordinator.ID]
		switch kind := listed.Value[id]; {
		case listed.Err != nil && !isAny(listed.Err, kafka.UnsupportedVersion, kafka.ClusterAuthorizationFailed):
			group.Err = fmt.Errorf("finding the type of group %q: %w", id, listed.Err)
		case !slices.Contains([]string{"", "classic", "consumer"}, kind):
			group.Err = fmt.Errorf("group %q is a %s group, not a consumer group", id, kind)
		default:
			unexplained = append(unexplained, id)
		}
	}

	for id, commits := range offsets.Fetch(ctx, a.client, unexplained, offsets.FetchQuery{}) {
		switch group := dead[id]; {
		case group == nil:
		case commits.Err != nil:
			group.Err = commits.Err
		case len(commits.Value) > 0:
			group.State = GroupEmpty
		default:
			group.Err = &client.Error{Code: kafka.GroupIdNotFound, Message: fmt.Sprintf("Group %s not found.", id)}
		}
	}
}

// groupTypes returns the types of a broker's groups by id, in lower case. They are empty before Kafka 3.8.
func (a *Admin) groupTypes(ctx context.Context, broker client.Route) (map[string]string, error) {
	groups, err := a.askGroups(ctx, broker, groupQuery{})
	types := make(map[string]string, len(groups))
	for _, group := range groups {
		types[group.ID] = strings.ToLower(string(group.Type))
	}
	return types, err
}
