package snapshot

import (
	"context"
	"fmt"
	"slices"

	"github.com/kgo-cli/kgo/pkg/admin"
)

// A partition's problems, the worst first. One whose replicas are all in sync has none, whatever min.insync.replicas.
const (
	Offline         = "offline"
	UnderMinISR     = "under-min-isr"
	UnderReplicated = "under-replicated"
)

// HiddenTopics is the problem of a snapshot whose TopicsHidden is set.
const HiddenTopics = "this user may not see all topics: the ACLs do not allow it Describe on them"

// MinISRs returns the min.insync.replicas of topics, and why that of the others cannot be read.
func MinISRs(ctx context.Context, a *admin.Admin, topics []string) (known map[string]int, failed map[string]error) {
	var resources []admin.Resource
	for _, name := range slices.Compact(slices.Sorted(slices.Values(topics))) {
		resources = append(resources, admin.Resource{Type: admin.TopicResource, Name: name})
	}
	known = map[string]int{}
	failed = map[string]error{}
	for _, found := range a.DescribeConfigs(ctx, resources...) {
		if found.Err != nil {
			failed[found.Name] = found.Err
		} else {
			known[found.Name] = admin.Topic{Configs: found.Configs}.MinISR()
		}
	}
	return known, failed
}

// markUnderMinISR leaves a partition under-replicated if its topic's settings cannot be read. Either is unhealthy.
func (s *Snapshot) markUnderMinISR(ctx context.Context, a *admin.Admin) {
	var topics []string
	for _, p := range s.Partitions {
		if p.Problem == UnderReplicated {
			topics = append(topics, p.Topic)
		}
	}
	minISR, _ := MinISRs(ctx, a, topics)
	for i, p := range s.Partitions {
		if p.Problem == UnderReplicated && len(p.ISR) < minISR[p.Topic] {
			s.Partitions[i].Problem = UnderMinISR
		}
	}
}

func (s *Snapshot) findProblems(survey admin.Survey, topicsErr error) {
	s.Problems = []string{}
	disputed := admin.Cluster{Brokers: survey.Disputed}.BrokerIDs()
	for _, id := range disputed {
		s.Problems = append(s.Problems, fmt.Sprintf("brokers disagree on whether broker %d is live", id))
	}
	for _, broker := range s.Brokers {
		switch {
		case slices.Contains(disputed, broker.ID):
		case !broker.Live:
			s.Problems = append(s.Problems, fmt.Sprintf("broker %d is down", broker.ID))
		case survey.Silent[broker.ID] != nil:
			s.Problems = append(s.Problems, fmt.Sprintf("broker %d does not answer (%v)", broker.ID, survey.Silent[broker.ID]))
		}
	}
	for _, dir := range s.Disks.Offline {
		s.Problems = append(s.Problems, "the log directory "+dir+" is offline")
	}

	counts := map[string]int{}
	for _, p := range s.Partitions {
		counts[p.Problem]++
	}
	for _, problem := range []string{Offline, UnderMinISR, UnderReplicated} {
		if n := counts[problem]; n == 1 {
			s.Problems = append(s.Problems, fmt.Sprintf("1 %s partition", problem))
		} else if n > 1 {
			s.Problems = append(s.Problems, fmt.Sprintf("%d %s partitions", n, problem))
		}
	}
	if topicsErr != nil {
		s.Problems = append(s.Problems, "some topics cannot be read")
	}
	if s.TopicsHidden {
		s.Problems = append(s.Problems, HiddenTopics)
	}
	s.Healthy = len(s.Problems) == 0
}
