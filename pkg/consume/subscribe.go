package consume

import (
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/kgo-cli/kgo/pkg/client"
)

var errMixed = errors.New("a consumer either subscribes or is assigned partitions, not both")

type subscription struct {
	mode  subscriptionMode
	names []string // sorted
	match func(topic string) bool
	// serial counts the changes, so that a refresh that began before one is not taken for its result.
	serial int
	// topics are the names, or what matched in the last metadata. They are known once a refresh has ended.
	topics []string
	known  bool
}

type subscriptionMode int8

const (
	undecided subscriptionMode = iota
	subscribed
	assigned
)

// Subscribe makes topics the ones to read, in place of any earlier ones. A topic that does not exist is waited for.
func (c *Consumer) Subscribe(topics ...string) error {
	return c.subscribe(slices.Compact(slices.Sorted(slices.Values(topics))), nil)
}

// SubscribeMatching reads every topic for which match is true, as of the latest metadata. It is called on another
// goroutine; a regexp's MatchString fits.
func (c *Consumer) SubscribeMatching(match func(topic string) bool) error {
	return c.subscribe(nil, match)
}

func (c *Consumer) subscribe(names []string, match func(string) bool) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	s := &c.subscription
	switch {
	case c.closed:
		return ErrClosed
	case s.mode == assigned:
		return errMixed
	case s.mode == undecided && c.config.Group != "":
		c.member.lastPoll = time.Now()
		c.member.coordinator = newCoordinator(c)
		c.workers.Go(c.member.coordinator.keepMembership)
	}
	*s = subscription{mode: subscribed, names: names, match: match, serial: s.serial + 1, topics: s.topics}
	c.setStable(false)
	c.wantMetadata.Raise()
	return nil
}

// Assign makes partitions the ones to read, without joining a group. With a Group, they start at its commits.
// Those that were assigned before keep their positions.
func (c *Consumer) Assign(partitions ...client.TopicPartition) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	switch {
	case c.closed:
		return ErrClosed
	case c.subscription.mode == subscribed:
		return errMixed
	}
	c.subscription.mode = assigned
	c.subscription.serial++
	c.assignedAt = time.Now()
	c.remove(c.notAmong(partitions))
	c.add(partitions, c.firstPosition())
	c.wantMetadata.Raise()
	return nil
}

// Assignment returns the partitions being read, sorted.
func (c *Consumer) Assignment() []client.TopicPartition {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.owned()
}

func (c *Consumer) owned() []client.TopicPartition {
	return slices.SortedFunc(maps.Keys(c.partitions), client.TopicPartition.Compare)
}

// notAmong returns the assigned partitions that are not to be kept.
func (c *Consumer) notAmong(keep []client.TopicPartition) []client.TopicPartition {
	kept := make(map[client.TopicPartition]bool, len(keep))
	for _, tp := range keep {
		kept[tp] = true
	}
	return slices.DeleteFunc(c.owned(), func(tp client.TopicPartition) bool { return kept[tp] })
}

func (c *Consumer) firstPosition() Position {
	if c.config.Group != "" {
		return Position{kind: atCommit}
	}
	return c.config.Reset.fixed()
}
