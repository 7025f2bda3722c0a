package usage

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/segmentio/kafka-go"

	"github.com/kgo-cli/kgo/pkg/admin"
)

// Groups returns the progress of all consumer groups. With an error some may be missing, as when ACLs hide them, and
// a topic that seems to be unused may not be.
func Groups(ctx context.Context, a *admin.Admin) (groups []admin.GroupProgress, err error) {
	listed, err := a.ListGroups(ctx, admin.GroupFilter{})
	if err == nil {
		err = a.CheckGroupsVisible(ctx)
	}
	var ids []string
	for _, group := range listed {
		ids = append(ids, group.ID)
	}
	for _, group := range a.DescribeProgress(ctx, ids...) {
		if group.Err == nil {
			groups = append(groups, group)
		} else if !errors.Is(group.Err, kafka.GroupIdNotFound) { // It has expired since it was listed.
			err = cmp.Or(err, group.Err)
		}
	}
	return groups, err
}

func readersOf(groups []admin.GroupProgress) map[string][]string {
	readers := map[string][]string{}
	for _, group := range groups {
		for _, p := range group.Partitions {
			if known := readers[p.Topic]; len(known) == 0 || known[len(known)-1] != group.ID {
				readers[p.Topic] = append(known, group.ID)
			}
		}
	}
	for _, ids := range readers {
		slices.Sort(ids)
	}
	return readers
}
