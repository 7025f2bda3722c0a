package client

import (
	"context"
	"maps"
	"math/rand/v2"
	"slices"
	"sync"
	"time"
)

const (
	// viewsCompared is the fewest brokers that can outvote a stale one.
	viewsCompared = 3
	// otherBrokersWait bounds what a silent broker adds to a call that has an answer already.
	otherBrokersWait = 2 * time.Second
)

// askOtherBrokers returns the views of a few of the brokers that doubted lists, and at least one.
func (c *Client) askOtherBrokers(ctx context.Context, query MetadataQuery, doubted view) (_ []view, allAnswered bool) {
	var views []view
	var others []string
	for _, i := range rand.Perm(len(doubted.Brokers)) {
		// A view from a bootstrap address gets no vote, since that broker may be among the others under its own.
		if address := doubted.Brokers[i].Address(); address == doubted.from {
			views = []view{doubted}
		} else {
			others = append(others, address)
		}
	}
	others = others[:min(len(others), viewsCompared-len(views))]
	wanted := len(views) + len(others)

	ctx, cancel := context.WithTimeout(ctx, otherBrokersWait)
	defer cancel()
	query.CreateTopics = false
	var mu sync.Mutex
	var asking sync.WaitGroup
	for _, address := range others {
		asking.Go(func() {
			conn, err := c.sharedConnAt(ctx, address)
			if err != nil {
				return
			}
			if answer, err := conn.askView(ctx, query); err == nil {
				mu.Lock()
				defer mu.Unlock()
				views = append(views, answer)
			}
		})
	}
	asking.Wait()
	if len(views) == 0 {
		return []view{doubted}, false
	}
	return views, len(views) == wanted
}

// mergeTopics returns the newest state of each topic in the views, by name. The caller holds c.mu.
func (c *Client) mergeTopics(views []view) (merged []TopicMetadata) {
	listedBy := map[string]int{}
	for _, v := range views {
		for _, topic := range v.Topics {
			listedBy[topic.Name]++
		}
	}
	for _, name := range slices.Sorted(maps.Keys(listedBy)) {
		answers := make([]TopicMetadata, len(views))
		for i, v := range views {
			answers[i] = v.Topic(name)
		}
		// A reply lists a missing topic only if it was asked for by name, and then every reply does.
		if topic := mergeTopic(answers, c.topics[name]); !isMissing(topic) || listedBy[name] == len(views) {
			merged = append(merged, topic)
		}
	}
	return merged
}

// mergeTopic goes by the majority on whether the topic exists and with which id, since ids have no order. A tie leaves
// what is known. Each partition comes from the answer with its highest leader epoch.
func mergeTopic(answers []TopicMetadata, known *knownTopic) TopicMetadata {
	agree := func(a, b TopicMetadata) bool {
		return a.Err == nil && b.Err == nil && a.ID == b.ID || isMissing(a) && isMissing(b)
	}
	merged, best := answers[0], 0
	for _, candidate := range answers {
		halfVotes := 0
		for _, answer := range answers {
			if agree(candidate, answer) {
				halfVotes += 2
			}
		}
		if known != nil && candidate.Err == nil && known.mayBe(candidate.ID) {
			halfVotes++
		}
		if halfVotes > best {
			merged = candidate
			best = halfVotes
		}
	}

	merged.Partitions = slices.Clone(merged.Partitions)
	for _, answer := range answers {
		if !agree(merged, answer) {
			continue
		}
		for i, partition := range answer.Partitions {
			if i == len(merged.Partitions) {
				merged.Partitions = append(merged.Partitions, partition)
			} else if partition.LeaderEpoch > merged.Partitions[i].LeaderEpoch {
				merged.Partitions[i] = partition
			}
		}
	}
	return merged
}
