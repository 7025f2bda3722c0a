package consume

import (
	"context"
	"errors"
	"fmt"
	"math"
	"time"

	"github.com/kgo-cli/kgo/internal/protocol/wire"
	"github.com/kgo-cli/kgo/pkg/assign"
	"github.com/kgo-cli/kgo/pkg/client"
)

// Protocol is how a consumer joins its group.
type Protocol int8

// The values of group.protocol.
const (
	// ClassicProtocol has one member assign the partitions.
	ClassicProtocol Protocol = iota
	// ConsumerProtocol (KIP-848) has the coordinator assign them. It needs Kafka 4.
	ConsumerProtocol
)

// maxFetchBytes keeps responses within what a connection accepts.
const maxFetchBytes = 128 << 20

// Config holds a consumer's settings. Start from [DefaultConfig] or [ConfigFromProperties].
// Each field has the meaning of the Java consumer property named beside it.
type Config struct {
	Client client.Config

	// Group (group.id), if empty, makes the consumer read all partitions of its topics, and commit nothing.
	Group          string
	InstanceID     string // group.instance.id
	Protocol       Protocol
	Assignors      []assign.Assignor // partition.assignment.strategy, the preferred first; classic only
	RemoteAssignor string            // group.remote.assignor; KIP-848 only

	// SessionTimeout (session.timeout.ms) is also how long records are handed out without word from the coordinator.
	SessionTimeout    time.Duration
	HeartbeatInterval time.Duration // heartbeat.interval.ms; classic only
	MaxPollInterval   time.Duration // max.poll.interval.ms

	// AutoCommit (enable.auto.commit) commits what earlier polls returned: in Poll, in a rebalance and in Close.
	// A partition that goes away without its commit, and comes back, goes on after what this consumer has returned.
	AutoCommit         bool
	AutoCommitInterval time.Duration // auto.commit.interval.ms

	// Reset (auto.offset.reset) is where a partition starts that has no commit, or whose position is out of range.
	// If it is zero, those and a truncated log are a [PartitionError].
	Reset Position
	// Until, if set, is where each partition ends, as of when it is first assigned. Poll returns io.EOF once all have
	// ended and the group, if there is one, has no more to give. Such a consumer creates no topic. A position out of
	// range is a [PartitionError] if a Seek chose the offset, or if Reset would jump to the end.
	Until Position

	ReadCommitted bool // isolation.level
	CheckCRCs     bool // check.crcs

	MaxPollRecords      int           // max.poll.records
	FetchMinBytes       int           // fetch.min.bytes
	FetchMaxBytes       int           // fetch.max.bytes
	PartitionFetchBytes int           // max.partition.fetch.bytes
	FetchMaxWait        time.Duration // fetch.max.wait.ms
	// BufferMemory bounds the bytes fetched ahead from all brokers. A single batch may exceed it.
	BufferMemory int
	Rack         string // client.rack

	CreateTopics    bool // allow.auto.create.topics
	ExcludeInternal bool // exclude.internal.topics: patterns do not match them

	// OnAssigned, OnRevoked and OnLost run inside Poll and Close, and may call the consumer's other methods.
	// OnAssigned runs after every rebalance, with the partitions that are new. OnRevoked can still commit its
	// partitions, and OnLost cannot: another member may have them already.
	OnAssigned, OnRevoked, OnLost func(context.Context, []client.TopicPartition)

	// OnWarning runs inside Poll and Close. It is told what the consumer has got over, at the risk of records being
	// repeated or passed over: [ErrMembershipLost], [ErrTopicRecreated], a [PartitionError] for a position that was out
	// of range or truncated, and an automatic commit that failed. The client's Logger gets the same.
	OnWarning func(error)

	Interceptors []Interceptor // interceptor.classes
}

// DefaultConfig returns the defaults of the Java consumer of Kafka 4, for the given cluster.
func DefaultConfig(bootstrapServers ...string) Config {
	return Config{
		Client:              client.DefaultConfig(bootstrapServers...),
		Assignors:           []assign.Assignor{assign.Range(), assign.CooperativeSticky()},
		SessionTimeout:      45 * time.Second,
		HeartbeatInterval:   3 * time.Second,
		MaxPollInterval:     5 * time.Minute,
		AutoCommit:          true,
		AutoCommitInterval:  5 * time.Second,
		Reset:               End(),
		CheckCRCs:           true,
		MaxPollRecords:      500,
		FetchMinBytes:       1,
		FetchMaxBytes:       50 << 20,
		PartitionFetchBytes: 1 << 20,
		FetchMaxWait:        500 * time.Millisecond,
		BufferMemory:        32 << 20,
		CreateTopics:        true,
		ExcludeInternal:     true,
	}
}

func (c *Config) validate() error {
	err := errors.Join(
		wire.CheckString("group.id", c.Group), wire.CheckString("group.instance.id", c.InstanceID),
		wire.CheckString("group.remote.assignor", c.RemoteAssignor), wire.CheckString("client.rack", c.Rack),
	)
	switch {
	case err != nil:
		return err
	case max(c.SessionTimeout, c.MaxPollInterval, c.FetchMaxWait).Milliseconds() > math.MaxInt32:
		return fmt.Errorf("session.timeout.ms, max.poll.interval.ms and fetch.max.wait.ms must be at most %d",
			math.MaxInt32)
	case c.HeartbeatInterval <= 0 || c.HeartbeatInterval >= c.SessionTimeout:
		return errors.New("heartbeat.interval.ms must be above 0, and below session.timeout.ms")
	case c.MaxPollInterval <= 0 || c.MaxPollRecords < 1:
		return errors.New("max.poll.interval.ms and max.poll.records must be above 0")
	case min(c.FetchMaxBytes, c.PartitionFetchBytes, c.BufferMemory) < 1 || c.FetchMinBytes < 0 || c.FetchMaxWait < 0:
		return errors.New("the sizes of fetches must be above 0, and fetch.min.bytes and fetch.max.wait.ms 0 or more")
	case c.Reset.kind == atOffset:
		return errors.New("auto.offset.reset cannot be an offset, which may itself be out of range")
	case c.Protocol == ClassicProtocol && c.Group != "" && len(c.Assignors) == 0:
		return errors.New("partition.assignment.strategy is empty")
	}
	for _, assignor := range c.Assignors {
		if assignor.Name == "" || assignor.Assign == nil {
			return errors.New("an assignor needs a Name and an Assign")
		}
	}
	return nil
}
