package wire

import (
	"slices"
	"time"

	"github.com/segmentio/kafka-go"
	"github.com/segmentio/kafka-go/protocol"
)

// The versions of Fetch that changed its layout.
const (
	fetchWithLogStart     = 5
	fetchWithSessions     = 7
	fetchWithLeaderEpoch  = 9
	fetchWithRack         = 11
	fetchFlexible         = 12
	fetchWithTopicIDs     = 13
	fetchWithoutReplicaID = 15
)

// Fetch is a fetch request that also holds its response. Decode fills in Response, whose records lie in the
// request's own buffer, and returns the request.
type Fetch struct {
	MaxWait                            time.Duration
	MinBytes, MaxBytes, PartitionBytes int32
	ReadCommitted                      bool
	Rack                               string
	// ByTopicID allows the versions that name topics by id. Every partition then needs its TopicID.
	ByTopicID bool
	// Session is ignored by the versions that have none, and their response has no SessionID.
	Session FetchSession
	// Partitions are served in this order, until MaxBytes is spent. In a session they are only those that changed.
	Partitions []FetchPartition
	// Forgotten are the partitions that leave the session.
	Forgotten []FetchPartition

	Response FetchResponse

	buffer []byte
}

// FetchSession is a request's place in a fetch session (KIP-227). The zero value asks for a new session.
// An Epoch of 0 or [FinalEpoch] also closes the session with that ID.
type FetchSession struct{ ID, Epoch int32 }

// FinalEpoch marks a fetch that wants no session.
const FinalEpoch = -1

// FetchPartition asks for the records from an offset on.
type FetchPartition struct {
	Topic       string
	TopicID     [16]byte
	Partition   int32
	LeaderEpoch int32
	Offset      int64
}

// ApiKey implements Request.
func (*Fetch) ApiKey() protocol.ApiKey { return protocol.Fetch }

// Versions implements Request.
func (f *Fetch) Versions() (oldest, newest int16) {
	oldest, newest = Versions(protocol.Fetch)
	if !f.ByTopicID {
		newest = fetchWithTopicIDs - 1
	}
	return oldest, newest
}

// HasResponse implements Request.
func (*Fetch) HasResponse() bool { return true }

// Patience implements Patient.
func (f *Fetch) Patience() time.Duration { return f.MaxWait }

// ThrottleTime is how long the response says that the broker will not listen.
func (f *Fetch) ThrottleTime() time.Duration { return f.Response.Throttle }

// Buffer implements Request.
func (f *Fetch) Buffer(size int) []byte {
	f.buffer = slices.Grow(f.buffer[:0], size)[:size]
	return f.buffer
}

// Encode implements Request.
func (f *Fetch) Encode(out *Frames, header Header) error {
	const consumerReplicaID = -1
	version := header.Version
	topicName := func(p *FetchPartition) string { return p.Topic }
	writeTopic := func(p *FetchPartition) {
		if version >= fetchWithTopicIDs {
			out.uuid(p.TopicID)
		} else {
			out.string(p.Topic)
		}
	}
	isolation := kafka.ReadUncommitted
	if f.ReadCommitted {
		isolation = kafka.ReadCommitted
	}

	start := out.beginFlexible(protocol.Fetch, header, version >= fetchFlexible)
	if version < fetchWithoutReplicaID {
		out.int32(consumerReplicaID)
	}
	out.int32(int32(f.MaxWait.Milliseconds()))
	out.int32(f.MinBytes)
	out.int32(f.MaxBytes)
	out.int8(int8(isolation))
	if version >= fetchWithSessions {
		out.int32(f.Session.ID)
		out.int32(f.Session.Epoch)
	}
	writeTopics(out, f.Partitions, topicName, writeTopic, func(p *FetchPartition) { f.writePartition(out, p, version) })
	if version >= fetchWithSessions {
		writeTopics(out, f.Forgotten, topicName, writeTopic, func(p *FetchPartition) { out.int32(p.Partition) })
	}
	if version >= fetchWithRack {
		out.string(f.Rack)
	}
	out.noTags()
	out.end(start)
	return nil
}

func (f *Fetch) writePartition(out *Frames, p *FetchPartition, version int16) {
	const noLastFetchedEpoch, noLogStart = -1, -1 // Only followers send these.
	out.int32(p.Partition)
	if version >= fetchWithLeaderEpoch {
		out.int32(p.LeaderEpoch)
	}
	out.int64(p.Offset)
	if version >= fetchFlexible {
		out.int32(noLastFetchedEpoch)
	}
	if version >= fetchWithLogStart {
		out.int64(noLogStart)
	}
	out.int32(f.PartitionBytes)
	out.noTags()
}
