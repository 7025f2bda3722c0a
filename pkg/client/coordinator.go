package client

import (
	"context"
	"errors"

	"github.com/segmentio/kafka-go"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/kgo-cli/kgo/internal/protocol/wire"
)

// Coordinator is the result of looking for one group's coordinator.
type Coordinator struct {
	Broker
	Err error
}

// GroupCoordinators looks up the coordinator of each group, once, in one request where the cluster allows it.
func (c *Client) GroupCoordinators(ctx context.Context, groups []string) map[string]Coordinator {
	return c.findCoordinators(ctx, groupCoordinator, groups)
}

func (c *Client) findCoordinators(ctx context.Context, role role, names []string) map[string]Coordinator {
	what := "the group id"
	if role == transactionCoordinator {
		what = "the transactional id"
	}
	found := make(map[string]Coordinator, len(names))
	var valid []string
	for _, name := range names {
		if err := wire.CheckString(what, name); err != nil {
			found[name] = Coordinator{Err: err}
		} else {
			valid = append(valid, name)
		}
	}
	if len(valid) == 0 {
		return found
	}

	answers, err := c.askForCoordinators(ctx, role, valid)
	if err == nil {
		err = &Error{Code: kafka.GroupCoordinatorNotAvailable} // for a name that the reply leaves out
	}
	for _, name := range valid {
		found[name] = Coordinator{Err: err}
	}

	c.mu.Lock()
	defer c.mu.Unlock()
	for _, answer := range answers {
		coordinator := Coordinator{Err: ErrorFor(answer.ErrorCode, wire.Text(answer.ErrorMessage))}
		if coordinator.Err == nil {
			coordinator.Broker = Broker{ID: answer.NodeID, Host: answer.Host, Port: answer.Port}
			c.routes[Route{role: role, name: answer.Key}] = coordinator.Broker
		}
		found[answer.Key] = coordinator
	}
	return found
}

func (c *Client) askForCoordinators(
	ctx context.Context, role role, names []string,
) ([]kmsg.FindCoordinatorResponseCoordinator, error) {
	const firstBatchedVersion = 4
	request := &kmsg.FindCoordinatorRequest{CoordinatorKeys: names}
	if role == transactionCoordinator {
		request.CoordinatorType = int8(kafka.CoordinatorKeyTypeTransaction)
	}
	batched := wire.Kmsg{Request: request, MinVersion: firstBatchedVersion}
	reply, err := wire.CallKmsg[*kmsg.FindCoordinatorResponse](ctx, c, AnyBroker(), batched)
	if err == nil {
		return reply.Coordinators, nil
	}
	if !errors.Is(err, kafka.UnsupportedVersion) {
		return nil, err
	}

	var answers []kmsg.FindCoordinatorResponseCoordinator
	for _, name := range names {
		request.CoordinatorKey = name
		reply, err := wire.CallKmsg[*kmsg.FindCoordinatorResponse](ctx, c, AnyBroker(), wire.Kmsg{Request: request})
		if err != nil {
			return answers, err
		}
		answers = append(answers, kmsg.FindCoordinatorResponseCoordinator{
			Key: name, NodeID: reply.NodeID, Host: reply.Host, Port: reply.Port,
			ErrorCode: reply.ErrorCode, ErrorMessage: reply.ErrorMessage,
		})
	}
	return answers, nil
}
