package offsets

import (
	"context"
	"errors"

	"github.com/segmentio/kafka-go"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/kgo-cli/kgo/internal/protocol/wire"
	"github.com/kgo-cli/kgo/internal/request/bytopic"
	"github.com/kgo-cli/kgo/pkg/client"
	"github.com/kgo-cli/kgo/pkg/internal/each"
)

// Commits is what a group has committed. A partition without a commit is absent.
type Commits = map[client.TopicPartition]client.Offset

// FetchQuery narrows [Fetch].
type FetchQuery struct {
	// Partitions, if nil, is all that have a commit. The coordinator then leaves out, without a word, the topics
	// that the user may not describe.
	Partitions []client.TopicPartition
	// Stable waits for transactions that are about to commit offsets, on Kafka 2.5 and later.
	Stable bool
}

// Fetch reads the commits of groups. A failure for one partition fails its group, so that it can never pass
// for a partition without a commit.
func Fetch(ctx context.Context, c *client.Client, groups []string, query FetchQuery) map[string]each.Outcome[Commits] {
	return each.Group(ctx, c, groups, func(
		ctx context.Context, to client.Route, groups []string, report each.Report[string, Commits],
	) error {
		err := fetchTogether(ctx, c, to, groups, query, report)
		if !errors.Is(err, kafka.UnsupportedVersion) {
			return err
		}
		for _, group := range groups {
			commits, err := fetchAlone(ctx, c, to, group, query)
			report(group, commits, err)
		}
		return nil
	})
}

// FetchOnce is one attempt at [Fetch] for one group.
func FetchOnce(ctx context.Context, c *client.Client, group string, query FetchQuery) (Commits, error) {
	coordinator := c.GroupCoordinators(ctx, []string{group})[group]
	if coordinator.Err != nil {
		return nil, coordinator.Err
	}
	to := client.GroupCoordinator(group)
	var commits Commits
	var failure error = errLeftOut
	err := fetchTogether(ctx, c, to, []string{group}, query, func(_ string, found Commits, err error) {
		commits = found
		failure = err
	})
	switch {
	case errors.Is(err, kafka.UnsupportedVersion):
		return fetchAlone(ctx, c, to, group, query)
	case err != nil:
		return nil, err
	default:
		return commits, failure
	}
}

func fetchTogether(
	ctx context.Context, c *client.Client, to client.Route, groups []string,
	query FetchQuery, report each.Report[string, Commits],
) error {
	const firstBatchedVersion = 8
	var topics []kmsg.OffsetFetchRequestGroupTopic
	for name, ids := range bytopic.Group(query.Partitions) {
		topics = append(topics, kmsg.OffsetFetchRequestGroupTopic{Topic: name, Partitions: ids})
	}
	request := &kmsg.OffsetFetchRequest{RequireStable: query.Stable}
	for _, id := range groups {
		group := kmsg.OffsetFetchRequestGroup{Group: id, MemberEpoch: -1, Topics: topics}
		request.Groups = append(request.Groups, group)
	}
	message := wire.Kmsg{Request: request, MinVersion: firstBatchedVersion}
	response, err := wire.CallKmsg[*kmsg.OffsetFetchResponse](ctx, c, to, message)
	if err != nil {
		return err
	}
	for _, group := range response.Groups {
		fetched := newFetchedGroup(group.ErrorCode)
		for _, topic := range group.Topics {
			for _, p := range topic.Partitions {
				fetched.add(topic.Topic, p)
			}
		}
		commits, err := fetched.result(query)
		report(group.Group, commits, err)
	}
	return nil
}

func fetchAlone(
	ctx context.Context, c *client.Client, to client.Route, group string, query FetchQuery,
) (Commits, error) {
	request := &kmsg.OffsetFetchRequest{Group: group, RequireStable: query.Stable}
	for name, ids := range bytopic.Group(query.Partitions) {
		request.Topics = append(request.Topics, kmsg.OffsetFetchRequestTopic{Topic: name, Partitions: ids})
	}
	response, err := wire.CallKmsg[*kmsg.OffsetFetchResponse](ctx, c, to, wire.Kmsg{Request: request})
	if err != nil {
		return nil, err
	}
	fetched := newFetchedGroup(response.ErrorCode)
	for _, topic := range response.Topics {
		for _, p := range topic.Partitions {
			fetched.add(topic.Topic, kmsg.OffsetFetchResponseGroupTopicPartition(p))
		}
	}
	return fetched.result(query)
}

// fetchedGroup gathers one group's part of a response.
type fetchedGroup struct {
	commits Commits
	listed  map[client.TopicPartition]bool
	code    kafka.Error // of the group as a whole
	err     error       // of the group, or else of its first partition that has one
}

func newFetchedGroup(code int16) *fetchedGroup {
	return &fetchedGroup{
		commits: Commits{}, listed: map[client.TopicPartition]bool{},
		code: kafka.Error(code), err: client.ErrorFor(code, ""),
	}
}

func (g *fetchedGroup) add(topic string, p kmsg.OffsetFetchResponseGroupTopicPartition) {
	tp := client.TopicPartition{Topic: topic, Partition: p.Partition}
	g.listed[tp] = true
	if g.err == nil {
		g.err = partitionError(tp, p.ErrorCode)
	}
	if p.Offset >= 0 {
		g.commits[tp] = client.Offset{Offset: p.Offset, LeaderEpoch: p.LeaderEpoch, Metadata: wire.Text(p.Metadata)}
	}
}

func (g *fetchedGroup) result(query FetchQuery) (Commits, error) {
	if g.code == kafka.GroupIdNotFound {
		return Commits{}, nil
	}
	if g.err != nil {
		return nil, g.err
	}
	for _, tp := range query.Partitions {
		if !g.listed[tp] {
			return nil, errLeftOut
		}
	}
	return g.commits, nil
}
