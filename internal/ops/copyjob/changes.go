package copyjob

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/segmentio/kafka-go"

	"github.com/kgo-cli/kgo/internal/ops/move"
	"github.com/kgo-cli/kgo/pkg/client"
)

// changed reports whether the source has other topics or partitions than were planned, or a target was replaced.
func (p *plan) changed(ctx context.Context) (bool, error) {
	catalog, err := p.job.Source.Describe(ctx)
	if err != nil {
		return false, err
	}
	same := slices.EqualFunc(catalog.Topics, p.routes, func(now move.Topic, r *route) bool {
		return now.Name == r.source.Name && now.ID == r.source.ID && now.Partitions == r.source.Partitions
	})
	if !same {
		return true, nil
	}
	err = p.checkUnchanged(ctx)
	if errors.Is(err, errReplaced) {
		return true, nil
	}
	return false, err
}

var errReplaced = errors.New("was deleted on the target while it was being written")

// checkUnchanged finds a target that a broker has created anew for the producer, without the records before.
func (p *plan) checkUnchanged(ctx context.Context) error {
	var names []string
	for _, r := range p.routes {
		names = append(names, r.target.name)
	}
	return p.job.Target.Client.Retry(ctx, func(ctx context.Context) error {
		metadata, err := p.job.Target.Client.Metadata(ctx, client.MetadataQuery{Topics: names})
		if err != nil {
			return err
		}
		for _, r := range p.routes {
			topic := metadata.Topic(r.target.name)
			if errors.Is(topic.Err, kafka.UnknownTopicOrPartition) || topic.Err == nil && move.IDText(topic.ID) != r.target.id {
				return fmt.Errorf("topic %q %w", r.target.name, errReplaced)
			}
		}
		return nil
	})
}
