package wire

import (
	"slices"
	"time"

	"github.com/segmentio/kafka-go/protocol"
)

// The versions of Produce that bring something new.
const (
	produceLogStartOffset  = 5
	produceClientThrottles = 6
	produceZstd            = 7
	produceRecordErrors    = 8
	produceFlexible        = 9
	produceTransactionV2   = 12
	produceTopicIDs        = 13
)

// Produce is a produce request that is also its own response: Decode fills in each batch's Ack and returns
// the request. Reused, it allocates nothing.
type Produce struct {
	TransactionalID string
	// TransactionV2 has the leader add the partitions to the transaction (KIP-890). A broker tells it by the version.
	TransactionV2 bool
	Acks          int16
	Timeout       time.Duration
	// Zstd says that batches may be compressed with it, which early versions do not allow.
	Zstd bool
	// Batches holds one batch for each partition at most, sorted by topic and then by partition.
	Batches []ProduceBatch

	// Throttle is how long a quota holds the client back. If ThrottleServed, the broker has delayed its response by
	// that long, and otherwise the client should wait.
	Throttle       time.Duration
	ThrottleServed bool

	response    []byte
	topicStarts map[[16]byte]int // where each topic begins in Batches
}

// ProduceBatch is one partition's share of a Produce.
type ProduceBatch struct {
	Topic string
	// TopicID is zero if it is not known. The request then names all its topics.
	TopicID   [16]byte
	Partition int32
	Records   []byte
	Ack       ProduceAck
}

// ApiKey implements Request.
func (*Produce) ApiKey() protocol.ApiKey { return protocol.Produce }

// Versions implements Request.
func (p *Produce) Versions() (oldest, newest int16) {
	oldest, newest = Versions(protocol.Produce)
	if p.Zstd {
		oldest = produceZstd
	}
	for i := range p.Batches {
		if p.Batches[i].TopicID == [16]byte{} {
			newest = produceTopicIDs - 1
		}
	}
	switch {
	case p.TransactionalID == "":
		return oldest, newest
	case p.TransactionV2:
		return produceTransactionV2, newest
	default:
		return oldest, produceTransactionV2 - 1
	}
}

// HasResponse implements Request.
func (p *Produce) HasResponse() bool { return p.Acks != 0 }

// ThrottleTime is that of the response.
func (p *Produce) ThrottleTime() time.Duration { return p.Throttle }

// Encode implements Request.
func (p *Produce) Encode(out *Frames, header Header) error {
	start := out.beginFlexible(protocol.Produce, header, header.Version >= produceFlexible)
	out.nullableString(p.TransactionalID)
	out.int16(p.Acks)
	out.int32(int32(p.Timeout.Milliseconds()))
	writeTopic := func(b *ProduceBatch) {
		if header.Version >= produceTopicIDs {
			out.uuid(b.TopicID)
		} else {
			out.string(b.Topic)
		}
	}
	writePartition := func(b *ProduceBatch) {
		out.int32(b.Partition)
		out.borrow(b.Records)
		out.noTags()
	}
	writeTopics(out, p.Batches, func(b *ProduceBatch) string { return b.Topic }, writeTopic, writePartition)
	out.noTags()
	out.end(start)
	return nil
}

// Buffer implements Request.
func (p *Produce) Buffer(size int) []byte {
	p.response = slices.Grow(p.response[:0], size)[:size]
	return p.response
}
