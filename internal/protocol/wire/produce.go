package wire

import (
	"slices"
	"sort"
	"time"

	"github.com/segmentio/kafka-go"
	"github.com/segmentio/kafka-go/protocol"
)

// Produce is a produce request that is also its own reply: Decode fills in each batch's Ack and returns
// the request. Reused, it allocates nothing.
type Produce struct {
	TransactionalID string
	Acks            int16
	Timeout         time.Duration
	// Batches holds one batch for each partition at most, sorted by topic and then by partition.
	Batches []ProduceBatch

	// Throttle is how long the broker asks the client to hold back.
	Throttle time.Duration

	reply []byte
}

// ProduceBatch is one partition's share of a Produce.
type ProduceBatch struct {
	Topic     string
	Partition int32
	Records   []byte
	Ack       ProduceAck
}

// ProduceAck is the broker's answer for one batch.
type ProduceAck struct {
	// Present is false if the reply left the partition out.
	Present        bool
	Code           kafka.Error
	Message        string
	BaseOffset     int64
	LogAppendTime  int64
	LogStartOffset int64
}

// ApiKey implements Request.
func (*Produce) ApiKey() protocol.ApiKey { return protocol.Produce }

// Versions implements Request. The request is the same in all of them.
func (*Produce) Versions() (oldest, newest int16) { return 5, 8 }

// HasResponse implements Request.
func (p *Produce) HasResponse() bool { return p.Acks != 0 }

// Encode implements Request.
func (p *Produce) Encode(out *Frames, header Header) error {
	start := out.begin(protocol.Produce, header)
	if p.TransactionalID == "" {
		out.int16(-1)
	} else {
		out.string(p.TransactionalID)
	}
	out.int16(p.Acks)
	out.int32(int32(p.Timeout.Milliseconds()))
	writeByTopic(out, p.Batches, func(b *ProduceBatch) string { return b.Topic }, func(b *ProduceBatch) {
		out.int32(b.Partition)
		out.borrow(b.Records)
	})
	out.end(start)
	return nil
}

// Buffer implements Request.
func (p *Produce) Buffer(size int) []byte {
	p.reply = slices.Grow(p.reply[:0], size)[:size]
	return p.reply
}

// Decode implements Request.
func (p *Produce) Decode(reply []byte, version int16) (protocol.Message, error) {
	r := reader{rest: reply}
	for range r.arrayLength() {
		topic := r.string()
		for n := r.arrayLength(); n > 0 && !r.failed; n-- {
			batch := p.find(topic, r.int32())
			if batch == nil || batch.Ack.Present {
				return nil, ErrMalformed
			}
			batch.Ack = readProduceAck(&r, version)
		}
	}
	p.Throttle = time.Duration(r.int32()) * time.Millisecond
	if r.failed {
		return nil, ErrMalformed
	}
	return p, nil
}

func (p *Produce) find(topic []byte, partition int32) *ProduceBatch {
	at := sort.Search(len(p.Batches), func(i int) bool {
		batch := &p.Batches[i]
		return batch.Topic > string(topic) || batch.Topic == string(topic) && batch.Partition >= partition
	})
	if at == len(p.Batches) || p.Batches[at].Topic != string(topic) || p.Batches[at].Partition != partition {
		return nil
	}
	return &p.Batches[at]
}

func readProduceAck(r *reader, version int16) ProduceAck {
	ack := ProduceAck{
		Present:        true,
		Code:           kafka.Error(r.int16()),
		BaseOffset:     r.int64(),
		LogAppendTime:  r.int64(),
		LogStartOffset: r.int64(),
	}
	if version < 8 {
		return ack
	}
	var aboutRecord []byte
	for range r.arrayLength() {
		r.int32()
		aboutRecord = r.string()
	}
	// What is said of a record is more specific than what is said of its batch.
	if ack.Message = string(r.string()); len(aboutRecord) > 0 {
		ack.Message = string(aboutRecord)
	}
	return ack
}
