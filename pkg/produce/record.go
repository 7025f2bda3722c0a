package produce

import (
	"time"

	"github.com/segmentio/kafka-go"
)

// Message is a record before its key and value are serialized.
type Message[K, V any] struct {
	Topic string
	// Partition, if set, overrides the partitioner.
	Partition *int32
	Key       K
	Value     V
	Headers   []kafka.Header
	// Timestamp is kept to the millisecond. If it is zero, the time of the send is used.
	Timestamp time.Time
	// Tag comes back in the [Result] and is not sent. It lets one callback serve all records, with no closure for each.
	Tag uint64
}

// Record is a message of bytes. A nil Key or Value is null, which Kafka tells from empty.
type Record = Message[[]byte, []byte]

// Outcome says what became of a record.
type Outcome int8

const (
	// NotWritten records are not in the log, and can be sent again without a duplicate.
	NotWritten Outcome = iota
	// Acknowledged records were accepted with the configured acks. With [AcksNone] they were only put on the wire.
	Acknowledged
	// Unknown records may be in the log: a request went out, and no clear answer came back in time.
	Unknown
)

func (o Outcome) String() string {
	switch o {
	case Acknowledged:
		return "acknowledged"
	case Unknown:
		return "unknown"
	default:
		return "not written"
	}
}

// Result is the one outcome of a send.
type Result struct {
	Outcome Outcome
	// Err is nil exactly when the record was acknowledged.
	Err error

	Topic string
	// Partition is -1 for a record that was refused before it had one.
	Partition int32
	// Offset is -1 if the broker told none: on failure, with [AcksNone], and for some retries of a stored batch.
	Offset int64
	// Timestamp is the record's, or the broker's if the topic uses LogAppendTime.
	Timestamp time.Time

	Tag uint64
	// KeySize and ValueSize are in bytes, before compression.
	KeySize, ValueSize int
	// Latency runs from the call of Send, including any wait inside it, to the outcome.
	Latency time.Duration
}
