package consume

import (
	"cmp"
	"slices"

	"github.com/segmentio/kafka-go"

	"github.com/kgo-cli/kgo/internal/protocol/record"
	"github.com/kgo-cli/kgo/internal/protocol/wire"
	"github.com/kgo-cli/kgo/pkg/client"
)

// fetch is one request with its reply. It is its link's until it is queued, and then Poll's until it is released.
type fetch struct {
	link    *link
	request wire.Fetch
	asked   []chunk // in the order of request.Partitions
	chunks  []chunk // those that have something for Poll
}

// chunk is one partition's share of a fetch.
type chunk struct {
	partition *partition
	version   int

	batches []byte
	aborted []wire.AbortedTransaction // by first offset
	// skipTo, if above 0, is an offset before which the log has nothing more.
	skipTo int64
	// err follows the batches.
	err error
}

func (f *fetch) release() { f.link.free <- f }

// land queues what a fetch brought, and reports false if the next should not follow at once.
func (l *link) land(f *fetch, err error) (sound bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	f.chunks, l.trouble = f.chunks[:0], err
	switch {
	case l.lifetime.Err() != nil:
	case err == nil:
		sound = l.takeAnswers(f)
	case client.Retriable(err):
		for _, asked := range f.asked {
			l.retry(asked.partition)
		}
	default:
		l.fail(err)
	}

	if len(f.chunks) == 0 {
		f.release()
		return sound
	}
	l.fetched = append(l.fetched, f)
	l.wantPoll.Raise()
	return true
}

// retry has a partition fetched again from its leader, as that is after a refresh.
func (l *link) retry(part *partition) {
	if l.wantMetadata.Raise(); part.source == l && part.leader != l {
		l.fetchFrom(part, part.leader)
	}
}

func (l *link) takeAnswers(f *fetch) (sound bool) {
	sound = true
	size, served := 0, map[*partition]bool{}
	for _, answer := range f.request.Answers {
		size += len(answer.Records)
	}
	l.stats.Fetches, l.stats.FetchedBytes = l.stats.Fetches+1, l.stats.FetchedBytes+int64(size)

	for _, answer := range f.request.Answers {
		got := f.asked[answer.Asked]
		part, err := got.partition, client.ErrorFor(int16(answer.Code), "")
		switch {
		case part.version != got.version:
		case client.Retriable(err) || answer.Code == kafka.OffsetOutOfRange && part.leader != l: // A follower may lag.
			l.retry(part)
			sound = false
		case err != nil:
			got.err, part.halted = err, true
			f.chunks = append(f.chunks, got)
		case answer.PreferredReplica >= 0 && answer.PreferredReplica != l.broker:
			l.fetchFrom(part, l.linkTo(answer.PreferredReplica))
		case size == 0 && part.end <= answer.End && f.request.Throttle == 0:
			// The log reaches the end that is wanted, and had no batch to send: compaction has taken the rest.
			got.skipTo, part.halted = part.end, true
			f.chunks = append(f.chunks, got)
		case got.take(answer):
			f.chunks, served[part] = append(f.chunks, got), true
		case len(answer.Records) > 0:
			sound = false
		}
	}
	slices.SortStableFunc(l.sources, func(a, b *partition) int { return compareBools(served[a], served[b]) })
	return sound
}

// take moves the partition's next fetch past the answer's whole batches, and reports whether Poll has work.
func (c *chunk) take(answer wire.FetchAnswer) bool {
	part, from := c.partition, c.partition.fetchFrom
	c.batches, c.aborted = answer.Records, answer.Aborted
	slices.SortFunc(c.aborted, func(a, b wire.AbortedTransaction) int { return cmp.Compare(a.FirstOffset, b.FirstOffset) })
	for rest := answer.Records; ; {
		var batch record.Batch
		var err error
		if batch, rest, err = record.Cut(rest); err != nil { // Poll meets it too, in its turn.
			part.halted = true
		}
		if batch == nil {
			return part.halted || part.fetchFrom > from
		}
		part.fetchFrom = max(part.fetchFrom, batch.NextOffset())
	}
}

func compareBools(a, b bool) int {
	switch {
	case a == b:
		return 0
	case a:
		return 1
	default:
		return -1
	}
}
