package admin

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/segmentio/kafka-go"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/kgo-cli/kgo/internal/protocol/wire"
	"github.com/kgo-cli/kgo/pkg/client"
	"github.com/kgo-cli/kgo/pkg/internal/offsets"
)

// ApplicationReset has a stopped Kafka Streams application start afresh, whichever protocol its group uses. The
// application's local state is not touched: KafkaStreams#cleanUp removes that.
type ApplicationReset struct {
	// ID is the application.id, which is also its group's.
	ID string
	// InputTopics are reset To a target, and IntermediateTopics to their end.
	InputTopics, IntermediateTopics []string
	To                              OffsetTarget
	// InternalTopics are deleted. If it is nil, they are all whose names say that the application made them.
	InternalTopics []string
	// Force first removes the members of a classic or consumer group, which linger after their application has stopped.
	Force bool
}

// ApplicationChanges is the outcome of an [ApplicationReset].
type ApplicationChanges struct {
	RemovedMembers []string
	// A topic that does not exist stands as its partition -1, and does not hold up the rest.
	Input, Intermediate []ResetPartition
	InternalTopics      Results
}

// ResetApplication checks all that it can before the first change, and deletes no topic unless the offsets are reset.
// The error of an application that still has members is kafka.NonEmptyGroup.
//
// Unless InternalTopics names them, it refuses topics that may be another application's: orders-eu-store-changelog
// looks like a topic of "orders" too.
func (a *Admin) ResetApplication(ctx context.Context, reset ApplicationReset) (changes ApplicationChanges, err error) {
	members, err := a.lingeringMembers(ctx, reset)
	if err != nil {
		return changes, err
	}
	internal, err := a.internalTopics(ctx, reset)
	if err != nil {
		return changes, err
	}
	input, intermediate, err := a.planApplicationReset(ctx, reset)
	if err != nil {
		return changes, err
	}

	if err := a.removeMembers(ctx, reset.ID, members); err != nil {
		return changes, err
	}
	for _, member := range members {
		changes.RemovedMembers = append(changes.RemovedMembers, member.ID)
	}
	group := ResetGroup{Group: reset.ID, Partitions: slices.Concat(input, intermediate)}
	a.finishReset(ctx, OffsetReset{}, &group)
	changes.Input = group.Partitions[:len(input):len(input)]
	changes.Intermediate = group.Partitions[len(input):]
	if err := firstFailure(group.Partitions); err != nil {
		return changes, err
	}
	changes.InternalTopics = a.DeleteTopics(ctx, internal...)
	return changes, nil
}

// lingeringMembers returns those that Force has to remove.
func (a *Admin) lingeringMembers(ctx context.Context, reset ApplicationReset) ([]Member, error) {
	const stillActive = "Consumer group '%s' is still active and has %d members. Stop all instances of the application"
	streams := a.DescribeStreamsGroups(ctx, reset.ID)[0]
	switch {
	case streams.Err == nil && len(streams.Members) > 0:
		message := fmt.Sprintf(stillActive+"; the members of a streams group cannot be removed by force.",
			reset.ID, len(streams.Members))
		return nil, &client.Error{Code: kafka.NonEmptyGroup, Message: message}
	case !isAny(streams.Err, kafka.GroupIdNotFound, kafka.UnsupportedVersion):
		return nil, streams.Err
	}

	group := a.DescribeGroups(ctx, reset.ID)[0]
	switch {
	case isAny(group.Err, kafka.GroupIdNotFound):
		return nil, nil
	case len(group.Members) > 0 && !reset.Force:
		message := fmt.Sprintf(stillActive+", and wait for their sessions to end or force them out.",
			reset.ID, len(group.Members))
		return nil, &client.Error{Code: kafka.NonEmptyGroup, Message: message}
	}
	return group.Members, group.Err
}

func (a *Admin) internalTopics(ctx context.Context, reset ApplicationReset) (inferred []string, err error) {
	topics, err := a.ListTopics(ctx)
	if err != nil {
		return nil, err
	}
	isInternal := internalTopicsOf(reset.ID)
	named := slices.Concat(reset.InputTopics, reset.IntermediateTopics)
	for _, topic := range topics {
		if isInternal(topic.Name) && !slices.Contains(named, topic.Name) {
			inferred = append(inferred, topic.Name)
		}
	}
	for _, topic := range reset.InternalTopics {
		if !slices.Contains(inferred, topic) {
			return nil, fmt.Errorf("%q is not among the internal topics of %q, which are %v", topic, reset.ID, inferred)
		}
	}
	switch {
	case reset.InternalTopics != nil:
		return reset.InternalTopics, nil
	case inferred == nil:
		return nil, a.CheckTopicsVisible(ctx, reset.ID+"-any-changelog")
	}
	return inferred, a.checkSoleOwner(ctx, reset.ID, inferred)
}

// checkSoleOwner looks for a group whose id is a longer start of one of the topics' names.
func (a *Admin) checkSoleOwner(ctx context.Context, id string, topics []string) error {
	groups, err := a.ListAllGroups(ctx)
	for _, group := range groups {
		if !strings.HasPrefix(group.ID, id+"-") {
			continue
		}
		if at := slices.IndexFunc(topics, internalTopicsOf(group.ID)); at >= 0 {
			return fmt.Errorf("the topic %q may belong to the application %q, and not to %q; "+
				"name the internal topics to delete, from %v", topics[at], group.ID, id, topics)
		}
	}
	return err
}

func (a *Admin) planApplicationReset(
	ctx context.Context, reset ApplicationReset,
) (input, intermediate []ResetPartition, err error) {
	commits := offsets.Fetch(ctx, a.client, []string{reset.ID}, offsets.FetchQuery{})[reset.ID]
	if commits.Err != nil {
		return nil, nil, commits.Err
	}
	others := slices.DeleteFunc(slices.Clone(reset.IntermediateTopics), func(topic string) bool {
		return slices.Contains(reset.InputTopics, topic)
	})
	input = a.planReset(ctx, OffsetReset{Selection: Selection{Topics: reset.InputTopics}, To: reset.To}, commits.Value)
	intermediate = a.planReset(ctx, OffsetReset{Selection: Selection{Topics: others}, To: ToLatest()}, commits.Value)
	return input, intermediate, firstFailure(slices.Concat(input, intermediate))
}

// firstFailure passes over topics that do not exist.
func firstFailure(partitions []ResetPartition) error {
	for _, p := range partitions {
		if p.Err != nil && (p.Partition >= 0 || !errors.Is(p.Err, kafka.UnknownTopicOrPartition)) {
			return fmt.Errorf("resetting %v: %w", p.TopicPartition, p.Err)
		}
	}
	return nil
}

// removeMembers needs Kafka 2.4. A member that has gone meanwhile is no failure.
func (a *Admin) removeMembers(ctx context.Context, group string, members []Member) error {
	if len(members) == 0 {
		return nil
	}
	if a.dryRun {
		return a.mayOnGroups(ctx, kmsg.ACLOperationRead, group)[group]
	}
	const firstWithSeveral = 3
	leave := &kmsg.LeaveGroupRequest{Group: group}
	for _, member := range members {
		leaving := kmsg.LeaveGroupRequestMember{MemberID: member.ID, Reason: new("the application is being reset")}
		if member.InstanceID != "" {
			leaving.InstanceID = &member.InstanceID
		}
		leave.Members = append(leave.Members, leaving)
	}
	request := wire.Kmsg{Request: leave, MinVersion: firstWithSeveral}
	return a.client.Retry(ctx, func(ctx context.Context) error {
		reply, err := wire.CallKmsg[*kmsg.LeaveGroupResponse](ctx, a.transport(), client.GroupCoordinator(group), request)
		if err != nil {
			return err
		}
		for _, member := range reply.Members {
			if member.ErrorCode != 0 && kafka.Error(member.ErrorCode) != kafka.UnknownMemberId {
				return groupError(group, member.ErrorCode, "")
			}
		}
		return groupError(group, reply.ErrorCode, "")
	})
}
