package consume

import (
	"bytes"
	"fmt"
	"slices"
	"time"

	"github.com/segmentio/kafka-go"

	"github.com/kgo-cli/kgo/pkg/client"
)

// Record is one record. Its Key, Value and Headers are valid until the next Poll; [Record.Clone] keeps them.
// A nil Key or Value is null.
type Record struct {
	client.TopicPartition
	Offset      int64
	LeaderEpoch int32
	// DeliveryCount is how often a share group has handed the record out, this time included. Elsewhere it is 0.
	DeliveryCount int16
	// LogAppendTime is true if the Timestamp is the broker's. A record without one has the zero time.
	LogAppendTime bool
	Timestamp     time.Time
	Key, Value    []byte
	Headers       []kafka.Header
}

// Clone returns a record with memory of its own.
func (r Record) Clone() Record {
	r.Key = bytes.Clone(r.Key)
	r.Value = bytes.Clone(r.Value)
	r.Headers = slices.Clone(r.Headers)
	for i := range r.Headers {
		r.Headers[i].Value = bytes.Clone(r.Headers[i].Value)
	}
	return r
}

// Next is what to commit once r is dealt with.
func (r Record) Next() client.Offset {
	return client.Offset{Offset: r.Offset + 1, LeaderEpoch: r.LeaderEpoch}
}

// PartitionError is a failure that waiting will not mend, such as a corrupt batch or a denied read. The partition
// is paused, and the others go on. [Consumer.Resume], perhaps after a Seek, tries again.
type PartitionError struct {
	client.TopicPartition
	// Offset is the partition's position, or -1 if it has none.
	Offset int64
	Err    error
}

func (e *PartitionError) Error() string {
	if e.Offset < 0 {
		return fmt.Sprintf("%v: %v", e.TopicPartition, e.Err)
	}
	return fmt.Sprintf("%v at offset %d: %v", e.TopicPartition, e.Offset, e.Err)
}

// Unwrap returns the cause.
func (e *PartitionError) Unwrap() error { return e.Err }

// Interceptor sees every record and every commit. Interceptors run in the order given.
type Interceptor interface {
	// OnConsume runs inside Poll, and returns the records to go on with. Those that it drops count as read.
	OnConsume([]Record) []Record
	// OnCommit runs after each successful commit, on a goroutine of the consumer's.
	OnCommit(map[client.TopicPartition]client.Offset)
	// Close is called once, when the consumer closes.
	Close()
}
