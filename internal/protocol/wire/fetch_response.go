package wire

import (
	"time"

	"github.com/segmentio/kafka-go"
	"github.com/segmentio/kafka-go/protocol"
)

// FetchResponse is valid until its request is sent again.
type FetchResponse struct {
	Throttle time.Duration
	Code     kafka.Error
	// SessionID is 0 if the broker keeps no session.
	SessionID int32
	// Partitions is empty in a throttled response. In a session it leaves out those that have nothing new.
	Partitions []FetchedPartition
	// Endpoints has the addresses of the brokers that leader hints name.
	Endpoints []NodeEndpoint
}

// FetchedPartition is the response for one partition.
type FetchedPartition struct {
	// Topic is nil in the versions that give the TopicID.
	Topic     []byte
	TopicID   [16]byte
	Partition int32
	Code      kafka.Error
	// End is the high watermark or, for ReadCommitted, the last stable offset.
	End     int64
	Aborted []AbortedTransaction
	// PreferredReplica is -1 unless the leader sends the client to a follower.
	PreferredReplica int32
	// Leader and LeaderEpoch are -1 unless the broker refuses the fetch and knows who leads (KIP-951).
	Leader, LeaderEpoch int32
	Records             []byte
}

// AbortedTransaction marks a producer's records from an offset up to its next marker.
type AbortedTransaction struct{ ProducerID, FirstOffset int64 }

// Decode implements Request.
func (f *Fetch) Decode(reply []byte, version int16) (protocol.Message, error) {
	const endpointsTag = 0
	r := newReader(reply, version >= fetchFlexible)
	response := &f.Response
	*response = FetchResponse{Partitions: response.Partitions[:0]}
	response.Throttle = time.Duration(r.int32()) * time.Millisecond
	if version >= fetchWithSessions {
		response.Code = kafka.Error(r.int16())
		response.SessionID = r.int32()
	}
	for topics := r.arrayLength(); topics > 0 && !r.failed; topics-- {
		var p FetchedPartition
		if version >= fetchWithTopicIDs {
			p.TopicID = r.uuid()
		} else {
			p.Topic = r.string()
		}
		for partitions := r.arrayLength(); partitions > 0 && !r.failed; partitions-- {
			f.readPartition(&r, &p, version)
			response.Partitions = append(response.Partitions, p)
		}
		r.endStruct()
	}
	r.tags(func(tag int) {
		if tag == endpointsTag {
			response.Endpoints = r.nodeEndpoints()
		}
	})
	return f, r.err()
}

// readPartition fills in everything but the topic.
func (f *Fetch) readPartition(r *reader, p *FetchedPartition, version int16) {
	const currentLeaderTag = 1
	*p = FetchedPartition{Topic: p.Topic, TopicID: p.TopicID, PreferredReplica: -1, Leader: -1, LeaderEpoch: -1}
	p.Partition = r.int32()
	p.Code = kafka.Error(r.int16())
	p.End = r.int64()
	lastStable := r.int64()
	if f.ReadCommitted {
		p.End = lastStable
	}
	if version >= fetchWithLogStart {
		r.int64()
	}
	for n := r.arrayLength(); n > 0 && !r.failed; n-- {
		p.Aborted = append(p.Aborted, AbortedTransaction{ProducerID: r.int64(), FirstOffset: r.int64()})
		r.endStruct()
	}
	if version >= fetchWithRack {
		p.PreferredReplica = r.int32()
	}
	p.Records = r.bytes()
	r.tags(func(tag int) {
		if tag == currentLeaderTag {
			p.Leader = r.int32()
			p.LeaderEpoch = r.int32()
		}
	})
}
