package admin

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/segmentio/kafka-go"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/kgo-cli/kgo/internal/protocol/wire"
	"github.com/kgo-cli/kgo/pkg/client"
	"github.com/kgo-cli/kgo/pkg/internal/each"
)

// StreamsGroup is the type of the groups of Kafka Streams applications with group.protocol=streams (KIP-1071). They
// need Kafka 4.2.
const StreamsGroup GroupType = "Streams"

// GroupNotReady is the state of a streams group that lacks a topology, or one of its topics.
const GroupNotReady GroupState = "NotReady"

// StreamsGroupDescription describes a streams group, or says in Err why it cannot.
type StreamsGroupDescription struct {
	GroupListing
	Coordinator client.Broker
	// Assignor is empty before Kafka 4.4.
	Assignor string
	// TargetEpoch is that of the assignment being worked toward. TopologyEpoch is -1 if there is no topology.
	Epoch, TargetEpoch, TopologyEpoch int32
	Subtopologies                     []Subtopology
	Members                           []StreamsMember // by id
	Err                               error
}

// Subtopology is a part of an application whose tasks are assigned on their own, one for each partition.
type Subtopology struct {
	ID string
	// InputTopics are the user's. The application made the other two kinds.
	InputTopics, RepartitionTopics, ChangelogTopics []string
}

// StreamsMember is one thread of an application.
type StreamsMember struct {
	ID, ProcessID, ClientID, Host string
	// Type is ClassicGroup for a member that has yet to move to the streams protocol.
	Type               GroupType
	Epoch              int32
	Assignment, Target StreamsAssignment
}

// StreamsAssignment is a member's tasks. Each map has the partitions by subtopology.
type StreamsAssignment struct {
	Active, Standby, Warmup map[string][]int32
}

// InputTopics returns those of all subtopologies, sorted.
func (g StreamsGroupDescription) InputTopics() []string {
	return g.topics(func(s Subtopology) []string { return s.InputTopics })
}

// InternalTopics returns the repartition and changelog topics that belong to the application, sorted. An input topic
// that serves as a changelog does not, and nor does a topic with a name that Kafka Streams would not have given it.
func (g StreamsGroupDescription) InternalTopics() []string {
	inputs := g.InputTopics()
	isInternal := internalTopicsOf(g.ID)
	all := g.topics(func(s Subtopology) []string { return slices.Concat(s.RepartitionTopics, s.ChangelogTopics) })
	return slices.DeleteFunc(all, func(topic string) bool { return slices.Contains(inputs, topic) || !isInternal(topic) })
}

// readTopics are those in which the group commits.
func (g StreamsGroupDescription) readTopics() []string { return g.topics(Subtopology.readTopics) }

func (s Subtopology) readTopics() []string { return slices.Concat(s.InputTopics, s.RepartitionTopics) }

func (g StreamsGroupDescription) topics(of func(Subtopology) []string) (topics []string) {
	for _, subtopology := range g.Subtopologies {
		topics = append(topics, of(subtopology)...)
	}
	slices.Sort(topics)
	return slices.Compact(topics)
}

// internalTopicsOf tells by its name whether Kafka Streams made a topic for an application.
func internalTopicsOf(application string) func(topic string) bool {
	ending := regexp.MustCompile(`-(changelog|repartition|subscription-(registration|response)-topic|` +
		`KTABLE-FK-JOIN-SUBSCRIPTION-(REGISTRATION|RESPONSE)-\d+-topic)$`)
	return func(topic string) bool { return strings.HasPrefix(topic, application+"-") && ending.MatchString(topic) }
}

// DescribeStreamsGroups returns the groups sorted by id. The error of a group that does not exist, or is of another
// type, is kafka.GroupIdNotFound.
func (a *Admin) DescribeStreamsGroups(ctx context.Context, ids ...string) []StreamsGroupDescription {
	type report = each.Report[string, StreamsGroupDescription]
	ask := func(ctx context.Context, to client.Route, ids []string, report report) error {
		reply, err := call[*kmsg.StreamsGroupDescribeResponse](ctx, a, to, &kmsg.StreamsGroupDescribeRequest{Groups: ids})
		if err != nil {
			return err
		}
		for _, found := range reply.Groups {
			group := streamsGroupFrom(found)
			report(found.Group, group, groupError(found.Group, found.ErrorCode, wire.Text(found.ErrorMessage)))
		}
		return nil
	}
	return askCoordinators(ctx, a, ids, ask, StreamsGroupDescription.completed)
}

func (g StreamsGroupDescription) completed(id string, coordinator client.Broker, err error) StreamsGroupDescription {
	g.ID = id
	g.Coordinator = coordinator
	g.Err = err
	return g
}

func streamsGroupFrom(found kmsg.StreamsGroupDescribeResponseGroup) StreamsGroupDescription {
	group := StreamsGroupDescription{
		GroupListing: GroupListing{State: GroupState(found.State), Type: StreamsGroup},
		Assignor:     wire.Text(found.AssignorName),
		Epoch:        found.Epoch, TargetEpoch: found.AssignmentEpoch, TopologyEpoch: -1,
	}
	if found.Topology != nil {
		group.TopologyEpoch = found.Topology.Epoch
		for _, s := range found.Topology.Subtopologies {
			group.Subtopologies = append(group.Subtopologies, Subtopology{
				ID: s.SubtopologyID, InputTopics: s.SourceTopics,
				RepartitionTopics: namesOf(s.RepartitionSourceTopics), ChangelogTopics: namesOf(s.StateChangelogTopics),
			})
		}
	}
	for _, m := range found.Members {
		member := StreamsMember{
			ID: m.MemberID, ProcessID: m.ProcessID, ClientID: m.ClientID, Host: m.ClientHost,
			Type: StreamsGroup, Epoch: m.MemberEpoch,
			Assignment: streamsAssignmentFrom(m.Assignment), Target: streamsAssignmentFrom(m.TargetAssignment),
		}
		if m.IsClassic {
			member.Type = ClassicGroup
		}
		group.Members = append(group.Members, member)
	}
	slices.SortFunc(group.Members, func(a, b StreamsMember) int { return cmp.Compare(a.ID, b.ID) })
	return group
}

func namesOf(topics []kmsg.TopicInfo) (names []string) {
	for _, topic := range topics {
		names = append(names, topic.Topic)
	}
	return names
}

func streamsAssignmentFrom(found kmsg.StreamsAssignment) StreamsAssignment {
	bySubtopology := func(tasks []kmsg.TaskIDs) map[string][]int32 {
		partitions := make(map[string][]int32, len(tasks))
		for _, task := range tasks {
			partitions[task.SubtopologyID] = slices.Sorted(slices.Values(task.Partitions))
		}
		return partitions
	}
	return StreamsAssignment{
		Active:  bySubtopology(found.ActiveTasks),
		Standby: bySubtopology(found.StandbyTasks),
		Warmup:  bySubtopology(found.WarmupTasks),
	}
}

// DeleteStreamsGroups deletes streams groups that have no members, with their commits but without their topics. It
// leaves a group of another type alone, with the error kafka.GroupIdNotFound.
func (a *Admin) DeleteStreamsGroups(ctx context.Context, ids ...string) Results {
	refusals := map[string]error{}
	for _, group := range a.DescribeStreamsGroups(ctx, ids...) {
		refusals[group.ID] = group.checkDeletable()
	}
	return a.deleteUnrefused(ctx, refusals, a.mayOnGroups)
}

func (g StreamsGroupDescription) checkDeletable() error {
	switch {
	case isAny(g.Err, kafka.GroupIdNotFound):
		message := fmt.Sprintf("Group '%s' does not exist or is not a streams group.", g.ID)
		return &client.Error{Code: kafka.GroupIdNotFound, Message: message}
	case g.Err == nil && g.State != GroupEmpty:
		return &client.Error{Code: kafka.NonEmptyGroup, Message: fmt.Sprintf("Streams group '%s' is not EMPTY.", g.ID)}
	default:
		return g.Err
	}
}
