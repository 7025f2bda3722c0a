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
	// Partitions, if nil, is all that have a commit.
	Partitions []client.TopicPartition
	// Stable waits for transactions that are about to commit offsets, on Kafka 2.5 and later.
	Stable bool
}

// Fetch reads the commits of groups. A failure for one partition fails its group, so that it can never pass
// for a partition without a commit.
func Fetch(ctx context.Context, c *client.Client, groups []string, query FetchQuery) map[string]each.Outcome[Commits] {
	return each.Group(ctx, c, groups, func(ctx context.Context, to client.Route, groups []string, report each.Report[string, Commits]) error {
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

func fetchTogether(ctx context.Context, c *client.Client, to client.Route, groups []string, query FetchQuery, report each.Report[string, Commits]) error {
	const firstBatchedVersion = 8
	var topics []kmsg.OffsetFetchRequestGroupTopic
	for name, ids := range bytopic.Group(query.Partitions) {
		topics = append(topics, kmsg.OffsetFetchRequestGroupTopic{Topic: name, Partitions: ids})
	}
	request := &kmsg.OffsetFetchRequest{RequireStable: query.Stable}
	for _, group := range groups {
		request.Groups = append(request.Groups, kmsg.OffsetFetchRequestGroup{Group: group, MemberEpoch: -1, Topics: topics})
	}
	reply, err := wire.CallKmsg[*kmsg.OffsetFetchResponse](ctx, c, to, wire.Kmsg{Request: request, MinVersion: firstBatchedVersion})
	if err != nil {
		return err
	}
	for _, group := range reply.Groups {
		answer := newFetchAnswer(group.ErrorCode)
		for _, topic := range group.Topics {
			for _, p := range topic.Partitions {
				answer.add(topic.Topic, p)
			}
		}
		commits, err := answer.result(query)
		report(group.Group, commits, err)
	}
	return nil
}

func fetchAlone(ctx context.Context, c *client.Client, to client.Route, group string, query FetchQuery) (Commits, error) {
	request := &kmsg.OffsetFetchRequest{Group: group, RequireStable: query.Stable}
	for name, ids := range bytopic.Group(query.Partitions) {
		request.Topics = append(request.Topics, kmsg.OffsetFetchRequestTopic{Topic: name, Partitions: ids})
	}
	reply, err := wire.CallKmsg[*kmsg.OffsetFetchResponse](ctx, c, to, wire.Kmsg{Request: request})
	if err != nil {
		return nil, err
	}
	answer := newFetchAnswer(reply.ErrorCode)
	for _, topic := range reply.Topics {
		for _, p := range topic.Partitions {
			answer.add(topic.Topic, kmsg.OffsetFetchResponseGroupTopicPartition(p))
		}
	}
	return answer.result(query)
}

type fetchAnswer struct {
	commits  Commits
	answered map[client.TopicPartition]bool
	err      error
}

func newFetchAnswer(code int16) *fetchAnswer {
	return &fetchAnswer{Commits{}, map[client.TopicPartition]bool{}, client.ErrorFor(code, "")}
}

func (a *fetchAnswer) add(topic string, p kmsg.OffsetFetchResponseGroupTopicPartition) {
	tp := client.TopicPartition{Topic: topic, Partition: p.Partition}
	a.answered[tp] = true
	if a.err == nil {
		a.err = partitionError(tp, p.ErrorCode)
	}
	if p.Offset >= 0 {
		a.commits[tp] = client.Offset{Offset: p.Offset, LeaderEpoch: p.LeaderEpoch, Metadata: wire.Text(p.Metadata)}
	}
}

func (a *fetchAnswer) result(query FetchQuery) (Commits, error) {
	if errors.Is(a.err, kafka.GroupIdNotFound) {
		return Commits{}, nil
	}
	for _, tp := range query.Partitions {
		if a.err == nil && !a.answered[tp] {
			a.err = errLeftOut
		}
	}
	if a.err != nil {
		return nil, a.err
	}
	return a.commits, nil
}
