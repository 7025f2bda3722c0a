package admin

import (
	"context"
	"maps"
	"slices"

	"github.com/kgo-cli/kgo/pkg/client"
	"github.com/kgo-cli/kgo/pkg/internal/each"
	"github.com/kgo-cli/kgo/pkg/internal/offsets"
)

type foundOffsets = map[client.TopicPartition]each.Outcome[offsets.Found]

// logPositions has partitions' offsets by the time that ListOffsets was asked for.
type logPositions map[int64]foundOffsets

// readLogs asks the partitions' present leaders, once for each time.
func (a *Admin) readLogs(ctx context.Context, wanted map[int64][]client.TopicPartition) logPositions {
	failure := a.learnLeaders(ctx, slices.Concat(slices.Collect(maps.Values(wanted))...))
	logs := logPositions{}
	// The ends come before the times, so that no new record is skipped.
	for _, at := range slices.Sorted(maps.Keys(wanted)) {
		if failure == nil {
			logs[at] = offsets.List(ctx, a.client, wanted[at], offsets.Query{Time: at})
		} else {
			logs[at] = failAll(wanted[at], failure)
		}
	}
	return logs
}

// learnLeaders shows the client the newest leader epochs of the partitions, so that it takes no offset from a broker
// that wrongly believes it still leads.
func (a *Admin) learnLeaders(ctx context.Context, partitions []client.TopicPartition) error {
	if len(partitions) == 0 {
		return nil
	}
	_, err := a.Survey(ctx, SurveyQuery{Topics: topicsOf(partitions)})
	return err
}

func failAll(partitions []client.TopicPartition, err error) foundOffsets {
	failed := make(foundOffsets, len(partitions))
	for _, tp := range partitions {
		failed[tp] = each.Outcome[offsets.Found]{Err: err}
	}
	return failed
}
