package consume

import (
	"cmp"
	"errors"
	"fmt"
	"time"

	"github.com/segmentio/kafka-go"

	"github.com/kgo-cli/kgo/pkg/client"
)

// What keeps records from coming. All are retriable.
var (
	errNoResponse = &client.Error{Code: kafka.NetworkException, Message: "the cluster has not answered yet"}
	errNoLeader   = &client.Error{Code: kafka.LeaderNotAvailable, Message: "there is no leader"}
	errJoining    = &client.Error{Code: kafka.GroupLoadInProgress, Message: "the group is still rebalancing"}
	errLookingUp  = &client.Error{Code: kafka.OffsetNotAvailable, Message: "the position is still being looked up"}
	errThrottled  = &client.Error{Code: kafka.ThrottlingQuotaExceeded, Message: "a quota holds fetches back"}
	errWithheld   = &client.Error{
		Code:    kafka.OffsetNotAvailable,
		Message: "the broker has more records but sends none; its remote store may be slow or throttled",
	}
	errStalled = &client.Error{Code: kafka.RequestTimedOut, Message: "reading is held up"}
)

// Status tells a consumer that has nothing to read from one that cannot read.
type Status struct {
	// AssignedAt is when the assignment last came into force. It is zero while partitions may be about to come.
	AssignedAt time.Time
	// CaughtUp is true if the assignment is in force, and the brokers' latest responses show nothing to read in any
	// partition that is not paused. A topic that does not exist has nothing to read.
	CaughtUp bool
	// Throttled is true if a quota or a slow remote store holds records back.
	Throttled bool
	// Trouble is a failure that the consumer is waiting out, such as a leader that is missing or cannot be reached.
	Trouble error
}

// Status may be called from any goroutine. It takes time in proportion to the assignment, unless all is idle.
func (c *Consumer) Status() Status {
	c.mu.Lock()
	defer c.mu.Unlock()
	status, _ := c.status()
	return status
}

// status also returns a cause of delay that is no failure, if there is one.
func (c *Consumer) status() (status Status, delay error) {
	status.Trouble = cmp.Or(c.layout.trouble, c.member.trouble)
	switch {
	case c.subscription.mode == undecided:
	case !c.layout.seen:
		delay = errNoResponse
	case c.assignmentIsFinal():
		status.AssignedAt = c.assignedAt
	case c.member.coordinator != nil:
		delay = errJoining
	}

	if !c.isStillCalm() {
		partitions, cause := c.partitionStatus()
		c.calm = partitions.CaughtUp
		status.Throttled = partitions.Throttled
		status.Trouble = cmp.Or(status.Trouble, partitions.Trouble)
		delay = cmp.Or(delay, cause)
	}
	status.CaughtUp = c.calm && !status.AssignedAt.IsZero() && c.mayDeliver() && status.Trouble == nil
	return status, delay
}

// isStillCalm spares an idle consumer the look at each partition.
func (c *Consumer) isStillCalm() bool {
	now := time.Now()
	for _, f := range c.fetchers {
		if overdue(f.broker, f.dueBy, now) != nil {
			return false
		}
	}
	return c.calm
}

// partitionStatus is the share of status that comes from the partitions.
func (c *Consumer) partitionStatus() (status Status, delay error) {
	caughtUp := true
	now := time.Now()
	for _, part := range c.partitions {
		if part.paused || part.finished || part.leader == nil && c.isAbsent(part) {
			continue
		}
		if status.Trouble == nil {
			status.Trouble = part.failure(now)
		}
		cause := part.delay()
		status.Throttled = status.Throttled || cause != nil && cause != errLookingUp
		if cause != nil && delay == nil {
			delay = part.wrap(cause)
		}
		caughtUp = caughtUp && part.responded && max(part.position.Offset, part.gapTo) >= part.logEnd
		caughtUp = caughtUp && part.position.Offset >= part.fetchFrom
	}
	status.CaughtUp = caughtUp && status.Trouble == nil && delay == nil
	return status, delay
}

func (c *Consumer) isAbsent(part *partition) bool {
	_, err := c.layout.Partition(part.TopicPartition)
	return errors.Is(err, kafka.UnknownTopicOrPartition)
}

func (part *partition) failure(now time.Time) error {
	source := part.source
	switch {
	case source == nil:
		return fmt.Errorf("%v: %w", part.TopicPartition, errNoLeader)
	case part.trouble != nil:
		return part.trouble
	case part.needsLookUp():
		return nil
	case source.trouble != nil:
		return source.trouble
	case source.throttled:
		return nil
	default:
		return overdue(source.broker, source.dueBy, now)
	}
}

// overdue is the failure of a broker that should have responded to a fetch by now.
func overdue(broker int32, dueBy, now time.Time) error {
	if dueBy.IsZero() || now.Before(dueBy) {
		return nil
	}
	message := fmt.Sprintf("broker %d is slow to respond to a fetch", broker)
	return &client.Error{Code: kafka.RequestTimedOut, Message: message}
}

func (part *partition) delay() *client.Error {
	switch {
	case part.needsLookUp():
		return errLookingUp
	case part.source != nil && part.source.throttled:
		return errThrottled
	case part.withheld:
		return errWithheld
	default:
		return nil
	}
}

func (c *Consumer) withCause(ended error) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	status, delay := c.status()
	return withCause(ended, status, delay)
}

// withCause adds to the end of a context what has kept records from coming, if anything has.
func withCause(ended error, status Status, delay error) error {
	switch cause := cmp.Or(status.Trouble, delay); {
	case cause == nil:
		return ended
	case client.Retriable(cause):
		return fmt.Errorf("%w: %w", ended, cause)
	default:
		return fmt.Errorf("%w: %w: %w", ended, errStalled, cause)
	}
}

// warn queues something for Config.OnWarning. The caller holds c.mu.
func (c *Consumer) warn(err error) {
	c.warnings = append(c.warnings, err)
	c.wantPoll.Raise()
}

func (c *Consumer) reportWarnings() {
	c.mu.Lock()
	warnings := c.warnings
	c.warnings = nil
	c.mu.Unlock()
	for _, warning := range warnings {
		if logger := c.config.Client.Logger; logger != nil {
			logger.Warn("consumer", "error", warning.Error())
		}
		if c.config.OnWarning != nil {
			c.config.OnWarning(warning)
		}
	}
}
