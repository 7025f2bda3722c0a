package wire

import (
	"slices"
	"time"

	"github.com/segmentio/kafka-go"
	"github.com/segmentio/kafka-go/protocol"
)

// Fetch is a fetch request that is also its own reply: Decode fills in Answers, whose records lie in the
// request's own buffer, and returns the request.
type Fetch struct {
	MaxWait                            time.Duration
	MinBytes, MaxBytes, PartitionBytes int32
	ReadCommitted                      bool
	Rack                               string
	// Partitions are served in this order, until MaxBytes is spent.
	Partitions []FetchPartition

	Throttle time.Duration
	Code     kafka.Error
	Answers  []FetchAnswer

	reply []byte
}

// FetchPartition asks for the records from an offset on.
type FetchPartition struct {
	Topic       string
	Partition   int32
	LeaderEpoch int32
	Offset      int64
}

// FetchAnswer is the broker's answer for one partition.
type FetchAnswer struct {
	// Asked is the index into Fetch.Partitions.
	Asked int
	Code  kafka.Error
	// End is the high watermark or, for ReadCommitted, the last stable offset.
	End     int64
	Aborted []AbortedTransaction
	// PreferredReplica is -1 unless the leader sends the client to a follower.
	PreferredReplica int32
	Records          []byte
}

// AbortedTransaction marks a producer's records from an offset up to its next marker.
type AbortedTransaction struct{ ProducerID, FirstOffset int64 }

// ApiKey implements Request.
func (*Fetch) ApiKey() protocol.ApiKey { return protocol.Fetch }

// Versions implements Request.
func (*Fetch) Versions() (oldest, newest int16) { return 11, 11 }

// HasResponse implements Request.
func (*Fetch) HasResponse() bool { return true }

// Patience implements Patient.
func (f *Fetch) Patience() time.Duration { return f.MaxWait }

// Encode implements Request.
func (f *Fetch) Encode(out *Frames, header Header) error {
	const aConsumer, noSession, noSessionEpoch, unknownLogStart = -1, 0, -1, -1
	start := out.begin(protocol.Fetch, header)
	out.int32(aConsumer)
	out.int32(int32(f.MaxWait.Milliseconds()))
	out.int32(f.MinBytes)
	out.int32(f.MaxBytes)
	if out.fields = append(out.fields, 0); f.ReadCommitted {
		out.fields[len(out.fields)-1] = byte(kafka.ReadCommitted)
	}
	out.int32(noSession)
	out.int32(noSessionEpoch)
	writeByTopic(out, f.Partitions, func(p *FetchPartition) string { return p.Topic }, func(p *FetchPartition) {
		out.int32(p.Partition)
		out.int32(p.LeaderEpoch)
		out.int64(p.Offset)
		out.int64(unknownLogStart)
		out.int32(f.PartitionBytes)
	})
	out.int32(0) // no topics for a session to forget
	out.string(f.Rack)
	out.end(start)
	return nil
}

// Buffer implements Request.
func (f *Fetch) Buffer(size int) []byte {
	f.reply = slices.Grow(f.reply[:0], size)[:size]
	return f.reply
}

// Decode implements Request.
func (f *Fetch) Decode(reply []byte, _ int16) (protocol.Message, error) {
	r, finder := reader{rest: reply}, fetchFinder{asked: f.Partitions}
	f.Throttle, f.Code, f.Answers = time.Duration(r.int32())*time.Millisecond, kafka.Error(r.int16()), f.Answers[:0]
	r.int32() // the session
	for range r.arrayLength() {
		topic := r.string()
		for n := r.arrayLength(); n > 0 && !r.failed; n-- {
			asked, ok := finder.find(topic, r.int32())
			if !ok {
				return nil, ErrMalformed
			}
			f.Answers = append(f.Answers, f.readAnswer(&r, asked))
		}
	}
	return f, r.err()
}

func (f *Fetch) readAnswer(r *reader, asked int) FetchAnswer {
	answer := FetchAnswer{Asked: asked, Code: kafka.Error(r.int16()), End: r.int64()}
	if stable := r.int64(); f.ReadCommitted {
		answer.End = stable
	}
	r.int64() // the log's start
	for n := r.arrayLength(); n > 0 && !r.failed; n-- {
		answer.Aborted = append(answer.Aborted, AbortedTransaction{r.int64(), r.int64()})
	}
	answer.PreferredReplica = r.int32()
	answer.Records = r.take(int(r.int32()))
	return answer
}

// fetchFinder matches answers to what was asked, each once. Brokers mostly keep the order, which needs no index.
type fetchFinder struct {
	asked []FetchPartition
	next  int
	index map[FetchPartition]int // of what is left, once the order is broken
}

func (f *fetchFinder) find(topic []byte, partition int32) (int, bool) {
	if f.index == nil {
		if f.next < len(f.asked) && f.asked[f.next].Partition == partition && f.asked[f.next].Topic == string(topic) {
			f.next++
			return f.next - 1, true
		}
		f.index = map[FetchPartition]int{}
		for i := f.next; i < len(f.asked); i++ {
			f.index[FetchPartition{Topic: f.asked[i].Topic, Partition: f.asked[i].Partition}] = i
		}
	}
	key := FetchPartition{Topic: string(topic), Partition: partition}
	at, ok := f.index[key]
	delete(f.index, key)
	return at, ok
}
