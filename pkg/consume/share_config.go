package consume

import (
	"errors"
	"fmt"
	"math"
	"time"

	"github.com/kgo-cli/kgo/internal/java/props"
	"github.com/kgo-cli/kgo/internal/protocol/wire"
	"github.com/kgo-cli/kgo/pkg/client"
)

// ShareConfig holds a share consumer's settings. Start from [DefaultShareConfig] or [ShareConfigFromProperties].
// Each field has the meaning of the Java share consumer property named beside it.
//
// Where a share group starts, its isolation level and how long records stay locked are settings of the group, which
// the cluster keeps: share.auto.offset.reset, share.isolation.level and share.record.lock.duration.ms.
type ShareConfig struct {
	Client client.Config
	Group  string // group.id
	Rack   string // client.rack

	// Explicit (share.acknowledgement.mode=explicit) makes the caller acknowledge every record before it polls again.
	// Otherwise the next Poll or Commit accepts those that it has not acknowledged.
	Explicit bool
	// RecordLimit (share.acquire.mode=record_limit) keeps a broker from rounding MaxPollRecords up to whole batches.
	// Brokers before Kafka 4.2 do so anyway.
	RecordLimit bool

	MaxPollRecords  int           // max.poll.records
	MaxPollInterval time.Duration // max.poll.interval.ms
	FetchMinBytes   int           // fetch.min.bytes
	FetchMaxBytes   int           // fetch.max.bytes
	FetchMaxWait    time.Duration // fetch.max.wait.ms
	CheckCRCs       bool          // check.crcs
	CreateTopics    bool          // allow.auto.create.topics

	// OnAcknowledged runs inside Poll, Commit and Close, and is told what has become of acknowledgements.
	OnAcknowledged func([]Acknowledgement)
}

// DefaultShareConfig returns the defaults of Java's share consumer, for the given cluster. It still needs a Group.
func DefaultShareConfig(bootstrapServers ...string) ShareConfig {
	return shareConfigOf(DefaultConfig(bootstrapServers...))
}

// shareConfigOf takes the settings that both kinds of consumer have.
func shareConfigOf(c Config) ShareConfig {
	return ShareConfig{
		Client: c.Client, Group: c.Group, Rack: c.Rack,
		MaxPollRecords: c.MaxPollRecords, MaxPollInterval: c.MaxPollInterval,
		FetchMinBytes: c.FetchMinBytes, FetchMaxBytes: c.FetchMaxBytes, FetchMaxWait: c.FetchMaxWait,
		CheckCRCs: c.CheckCRCs, CreateTopics: c.CreateTopics,
	}
}

// ShareConfigFromProperties applies p to the defaults. Keys meant for other programs are ignored. A key of the
// consumer that a share group cannot honour is an error that names it, as in Java.
func ShareConfigFromProperties(p client.Properties) (ShareConfig, error) {
	common, err := ConfigFromProperties(p)
	config := shareConfigOf(common)

	r := props.NewReader(p)
	props.Choice(r, "share.acknowledgement.mode", &config.Explicit,
		props.Word("implicit", false), props.Word("explicit", true))
	props.Choice(r, "share.acquire.mode", &config.RecordLimit,
		props.Word("batch_optimized", false), props.Word("record_limit", true))
	for _, key := range []string{"auto.offset.reset", "isolation.level"} {
		r.Only(key, "a share group has its own; set share."+key+" on the group, with `kgo configs`")
	}
	for _, key := range []string{
		"enable.auto.commit", "group.instance.id", "partition.assignment.strategy", "session.timeout.ms",
		"heartbeat.interval.ms", "group.protocol", "group.remote.assignor",
	} {
		r.Only(key, "it cannot be set in a share group")
	}
	return config, errors.Join(err, r.Err())
}

func (c *ShareConfig) validate() error {
	err := errors.Join(wire.CheckString("group.id", c.Group), wire.CheckString("client.rack", c.Rack))
	switch {
	case err != nil:
		return err
	case c.Group == "":
		return errors.New("a share consumer needs a group.id")
	case c.MaxPollInterval <= 0 || c.MaxPollRecords < 1:
		return errors.New("max.poll.interval.ms and max.poll.records must be above 0")
	case max(int64(c.MaxPollRecords), c.FetchMaxWait.Milliseconds()) > math.MaxInt32:
		return fmt.Errorf("max.poll.records and fetch.max.wait.ms must be at most %d", math.MaxInt32)
	case c.FetchMaxBytes < 1 || c.FetchMinBytes < 0 || c.FetchMaxWait < 0:
		return errors.New("fetch.max.bytes must be above 0, and fetch.min.bytes and fetch.max.wait.ms 0 or more")
	}
	return nil
}
