package perf

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/kgo-cli/kgo/pkg/client"
)

// diagnosisTimeout bounds the look-ups that say why no record came.
const diagnosisTimeout = 5 * time.Second

// checkIdle is called when no record has come for the timeout, and no consumer is polling. It returns nil if that time
// went on a rebalance or a quota, and else [ErrIdle] with what is known of the cause.
func (r *readRun) checkIdle(ctx context.Context) error {
	if r.config.Group != "" && r.rebalancing && time.Since(r.lastActive) < r.config.Client.APITimeout {
		return nil
	}
	cluster, err := client.New(r.config.Client)
	if err != nil {
		return err
	}
	defer cluster.Close()
	ctx, cancel := context.WithTimeout(ctx, diagnosisTimeout)
	defer cancel()

	positions := map[client.TopicPartition]client.Offset{}
	for _, consumer := range r.consumers {
		maps.Copy(positions, consumer.Positions())
	}
	if len(positions) == 0 {
		return r.explainNoPartitions(ctx, cluster)
	}
	ends, err := endOffsets(ctx, cluster, slices.Collect(maps.Keys(positions)), r.config.ReadCommitted)
	if err != nil {
		return fmt.Errorf("%w, and the ends of the partitions are unknown: %w", ErrIdle, err)
	}
	var left int64
	for partition, position := range positions {
		left += max(ends[partition]-position.Offset, 0)
	}
	switch {
	case left == 0:
		return ErrIdle
	case r.quota.within(r.IdleTimeout):
		return nil
	default:
		return fmt.Errorf("%w, although %d records are still to be read: "+
			"the brokers or their remote store need a longer timeout", ErrIdle, left)
	}
}

func (r *readRun) explainNoPartitions(ctx context.Context, cluster *client.Client) error {
	query := client.MetadataQuery{AllTopics: true}
	if r.Topic != "" {
		query = client.MetadataQuery{Topics: []string{r.Topic}}
	}
	metadata, err := cluster.Metadata(ctx, query)
	matches := func(topic client.TopicMetadata) bool { return r.Match(topic.Name) }
	switch {
	case err != nil:
		return fmt.Errorf("%w (%w)", ErrIdle, err)
	case r.Topic != "" && metadata.Topic(r.Topic).Err != nil:
		return fmt.Errorf("%w (%w)", ErrIdle, metadata.Topic(r.Topic).Err)
	case r.Topic == "" && !slices.ContainsFunc(metadata.Topics, matches):
		return fmt.Errorf("%w: no topic that this user may see matches", ErrIdle)
	case r.config.Group != "" && r.held == 0:
		return fmt.Errorf("%w: the group %s gave these consumers no partition", ErrIdle, r.config.Group)
	default:
		return ErrIdle
	}
}
