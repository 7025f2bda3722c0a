package consume

import (
	"math"
	"slices"

	"github.com/kgo-cli/kgo/internal/protocol/wire"
	"github.com/kgo-cli/kgo/pkg/client"
)

// fetchSession is one fetcher's partitions, and what its broker remembers of them (KIP-227). Requests then name only
// the partitions that changed. With a broker that keeps no session, every request is a full one.
type fetchSession struct {
	next wire.FetchSession
	// entries has the least recently served first, since a response may fill up before the last.
	entries   []*sessionEntry
	byName    map[client.TopicPartition]*sessionEntry
	topics    map[client.TopicID]string
	byTopicID bool
}

// sessionEntry is a partition's place in a session. It outlives a change of the partition's state.
type sessionEntry struct {
	part *partition
	// wanted is true if the latest request is for this partition, whether or not it names it.
	wanted bool
	// asked and version are the partition's state at that request.
	asked   *partition
	version int

	inSession bool
	sent      wire.FetchPartition // what the broker remembers
	logEnd    int64               // as of the last response that listed the partition

	listed, served, failed bool // by the latest response
}

func newFetchSession() fetchSession {
	return fetchSession{byName: map[client.TopicPartition]*sessionEntry{}, topics: map[client.TopicID]string{}}
}

func (s *fetchSession) add(part *partition) {
	entry := s.byName[part.TopicPartition]
	if entry == nil {
		entry = &sessionEntry{}
		s.byName[part.TopicPartition] = entry
		s.entries = append(s.entries, entry)
	}
	entry.part = part
}

// current reports whether the partition is still where the latest request left it.
func (e *sessionEntry) current() bool { return e.wanted && e.asked.version == e.version }

// choose marks the partitions that f can fetch. It reports whether there are any, and whether one of them has had no
// response yet.
func (s *fetchSession) choose(f *fetcher) (wanted, unheardOf bool) {
	byTopicID := true
	for _, entry := range s.entries {
		part := entry.part
		entry.wanted = part.source == f && part.fetchable()
		if !entry.wanted {
			continue
		}
		wanted = true
		unheardOf = unheardOf || !part.responded && part.trouble == nil
		byTopicID = byTopicID && part.topicID != client.TopicID{}
		if entry.inSession && entry.sent.TopicID != part.topicID {
			s.reset()
		}
	}
	if wanted && byTopicID != s.byTopicID {
		s.byTopicID = byTopicID
		s.reset()
	}
	if !wanted && s.full() {
		s.dropDeparted(f)
	}
	return wanted, unheardOf
}

// repeat asks for what the broker remembers.
func (s *fetchSession) repeat(r *wire.Fetch) {
	r.Session = s.next
	r.ByTopicID = s.byTopicID
	r.Partitions = r.Partitions[:0]
	r.Forgotten = r.Forgotten[:0]
}

// fill lists how the chosen partitions differ from what the broker remembers.
func (s *fetchSession) fill(r *wire.Fetch) {
	s.repeat(r)
	for _, entry := range s.entries {
		remembered := entry.inSession && !s.full()
		entry.inSession = entry.wanted
		if !entry.wanted {
			if remembered {
				r.Forgotten = append(r.Forgotten, entry.sent)
			}
			continue
		}
		part := entry.part
		entry.asked = part
		entry.version = part.version
		entry.listed = false
		entry.served = false
		entry.failed = false
		if remembered && entry.sent.Offset == part.fetchFrom && entry.sent.LeaderEpoch == part.leaderEpoch {
			continue
		}
		if entry.sent.TopicID != part.topicID {
			s.topics[part.topicID] = part.Topic
		}
		entry.sent = wire.FetchPartition{
			Topic: part.Topic, TopicID: part.topicID, Partition: part.Partition,
			LeaderEpoch: part.leaderEpoch, Offset: part.fetchFrom,
		}
		r.Partitions = append(r.Partitions, entry.sent)
	}
}

// dropDeparted removes the entries of partitions that f does not fetch any more. The broker must have forgotten them.
func (s *fetchSession) dropDeparted(f *fetcher) {
	s.entries = slices.DeleteFunc(s.entries, func(entry *sessionEntry) bool {
		departed := !entry.wanted && (entry.part.removed || entry.part.source != f)
		if departed {
			delete(s.byName, entry.part.TopicPartition)
		}
		return departed
	})
}

// find returns nil for a partition that was not asked for.
func (s *fetchSession) find(p *wire.FetchedPartition) *sessionEntry {
	var entry *sessionEntry
	if p.Topic == nil {
		entry = s.byName[client.TopicPartition{Topic: s.topics[p.TopicID], Partition: p.Partition}]
	} else {
		entry = s.byName[client.TopicPartition{Topic: string(p.Topic), Partition: p.Partition}]
	}
	if entry == nil || !entry.wanted {
		return nil
	}
	return entry
}

func (s *fetchSession) full() bool { return s.next.Epoch == 0 }

// reset makes the next request a full one, which closes the session and asks for another.
func (s *fetchSession) reset() { s.next.Epoch = 0 }

// advance follows a response without a top-level error.
func (s *fetchSession) advance(id int32) {
	if id == 0 {
		s.next = wire.FetchSession{}
		return
	}
	s.next = wire.FetchSession{ID: id, Epoch: s.next.Epoch%math.MaxInt32 + 1}
}

// rotate moves the partitions that were served to the back, as a broker does within a session.
func (s *fetchSession) rotate() {
	var served []*sessionEntry
	waiting := s.entries[:0]
	for _, entry := range s.entries {
		if entry.served {
			served = append(served, entry)
		} else {
			waiting = append(waiting, entry)
		}
	}
	copy(s.entries[len(waiting):], served)
}
