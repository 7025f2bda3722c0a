package perf

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/segmentio/kafka-go"

	"github.com/kgo-cli/kgo/internal/request/backoff"
	"github.com/kgo-cli/kgo/internal/request/grace"
	"github.com/kgo-cli/kgo/pkg/admin"
)

// scratchTopics are those that a benchmark makes for itself. It never removes one that was there before.
type scratchTopics struct {
	admin *admin.Admin
	names []string
}

func (s *scratchTopics) create(ctx context.Context, topics ...admin.NewTopic) error {
	if len(topics) == 0 {
		return nil
	}
	// An interrupt must not leave it unknown whether there is something to remove.
	ctx, stop := grace.Extend(ctx)
	defer stop()
	var failure error
	for _, result := range s.admin.CreateTopics(ctx, topics...) {
		if result.Err == nil || errors.Is(result.Err, context.Canceled) || errors.Is(result.Err, context.DeadlineExceeded) {
			s.names = append(s.names, result.Name)
		}
		if result.Err != nil && failure == nil {
			failure = fmt.Errorf("creating topic %s: %w", result.Name, result.Err)
		}
	}
	return failure
}

// remove goes on for a few seconds after ctx has ended.
func (s *scratchTopics) remove(ctx context.Context) error {
	if len(s.names) == 0 {
		return nil
	}
	ctx, stop := grace.Extend(ctx)
	defer stop()
	results := s.admin.DeleteTopics(ctx, s.names...)
	s.names = nil
	var failures []error
	for _, result := range results {
		if result.Err != nil && !errors.Is(result.Err, kafka.UnknownTopicOrPartition) {
			failures = append(failures, fmt.Errorf("topic %s may be left behind: %w", result.Name, result.Err))
		}
	}
	return errors.Join(failures...)
}

// awaitTopic returns once another worker has made the topic.
func awaitTopic(ctx context.Context, a *admin.Admin, name string, deadline time.Time) error {
	for {
		err := a.DescribeTopics(ctx, admin.TopicQuery{Names: []string{name}, WithoutConfigs: true})[0].Err
		if !errors.Is(err, kafka.UnknownTopicOrPartition) {
			return err
		}
		if time.Now().After(deadline) {
			return fmt.Errorf("worker 0 has not made the topic %s in time: %w", name, err)
		}
		if !backoff.Sleep(ctx, min(max(time.Until(deadline)/10, 10*time.Millisecond), 250*time.Millisecond)) {
			return ctx.Err()
		}
	}
}

// layoutSettings leaves out what is up to the cluster.
func layoutSettings(topic admin.NewTopic) map[string]string {
	settings := map[string]string{}
	if topic.Partitions > 0 {
		settings["partitions"] = decimalText(topic.Partitions)
	}
	if topic.ReplicationFactor > 0 {
		settings["replication.factor"] = decimalText(int(topic.ReplicationFactor))
	}
	for key, value := range topic.Configs {
		settings["topic."+key] = value
	}
	return settings
}
