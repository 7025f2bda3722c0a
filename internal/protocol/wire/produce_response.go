package wire

import (
	"sort"
	"time"

	"github.com/segmentio/kafka-go"
	"github.com/segmentio/kafka-go/protocol"
)

// ProduceAck is what a response says of one batch. A number that the response does not give is -1.
type ProduceAck struct {
	// Present is false if the response left the partition out.
	Present        bool
	Code           kafka.Error
	Message        string
	RecordErrors   []RecordError
	BaseOffset     int64
	LogAppendTime  int64
	LogStartOffset int64
	// Leader and LeaderEpoch are the hint of a broker that is not the leader (KIP-951).
	Leader      NodeEndpoint
	LeaderEpoch int32
}

// RecordError names a record for which its whole batch was rejected (KIP-467).
type RecordError struct {
	// Index counts from the batch's first record.
	Index   int32
	Message string
}

// Decode implements Request.
func (p *Produce) Decode(response []byte, version int16) (protocol.Message, error) {
	r := newReader(response, version >= produceFlexible)
	if version >= produceTopicIDs {
		p.indexTopicIDs()
	}
	for topics := r.arrayLength(); topics > 0 && !r.failed; topics-- {
		batches := p.readTopic(&r, version)
		for n := r.arrayLength(); n > 0 && !r.failed; n-- {
			batch := findPartition(batches, r.int32())
			if batch == nil || batch.Ack.Present {
				return nil, ErrMalformed
			}
			batch.Ack.read(&r, version)
		}
		r.endStruct()
	}
	p.Throttle = time.Duration(r.int32()) * time.Millisecond
	p.ThrottleServed = version < produceClientThrottles
	r.tags(func(tag int) {
		if tag == 0 {
			p.resolveLeaders(r.nodeEndpoints())
		}
	})
	if r.failed {
		return nil, ErrMalformed
	}
	return p, nil
}

func (p *Produce) indexTopicIDs() {
	if p.topicStarts == nil {
		p.topicStarts = map[[16]byte]int{}
	}
	clear(p.topicStarts)
	for i := range p.Batches {
		if i == 0 || p.Batches[i].TopicID != p.Batches[i-1].TopicID {
			p.topicStarts[p.Batches[i].TopicID] = i
		}
	}
}

// readTopic reads a topic's name or id, and returns the request's batches for it.
func (p *Produce) readTopic(r *reader, version int16) []ProduceBatch {
	var start int
	var found bool
	if version >= produceTopicIDs {
		start, found = p.topicStarts[r.uuid()]
	} else {
		name := r.string()
		start = sort.Search(len(p.Batches), func(i int) bool { return p.Batches[i].Topic >= string(name) })
		found = start < len(p.Batches) && p.Batches[start].Topic == string(name)
	}
	if !found {
		return nil
	}
	rest := p.Batches[start:]
	return rest[:sort.Search(len(rest), func(i int) bool { return rest[i].Topic != rest[0].Topic })]
}

func findPartition(batches []ProduceBatch, partition int32) *ProduceBatch {
	at := sort.Search(len(batches), func(i int) bool { return batches[i].Partition >= partition })
	if at == len(batches) || batches[at].Partition != partition {
		return nil
	}
	return &batches[at]
}

func (ack *ProduceAck) read(r *reader, version int16) {
	*ack = ProduceAck{Present: true, LogStartOffset: -1, Leader: NodeEndpoint{ID: -1}, LeaderEpoch: -1}
	ack.Code = kafka.Error(r.int16())
	ack.BaseOffset = r.int64()
	ack.LogAppendTime = r.int64()
	if version >= produceLogStartOffset {
		ack.LogStartOffset = r.int64()
	}
	if version >= produceRecordErrors {
		for n := r.arrayLength(); n > 0 && !r.failed; n-- {
			ack.RecordErrors = append(ack.RecordErrors, RecordError{Index: r.int32(), Message: string(r.string())})
			r.endStruct()
		}
		ack.Message = string(r.string())
	}
	r.tags(func(tag int) {
		if tag == 0 {
			ack.Leader.ID = r.int32()
			ack.LeaderEpoch = r.int32()
		}
	})
}

// resolveLeaders gives each leader hint its broker's address.
func (p *Produce) resolveLeaders(nodes []NodeEndpoint) {
	for _, node := range nodes {
		for i := range p.Batches {
			if ack := &p.Batches[i].Ack; ack.Leader.ID == node.ID {
				ack.Leader = node
			}
		}
	}
}
