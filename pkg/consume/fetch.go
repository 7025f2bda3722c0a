package consume

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/segmentio/kafka-go"

	"github.com/kgo-cli/kgo/internal/protocol/record"
	"github.com/kgo-cli/kgo/internal/protocol/wire"
	"github.com/kgo-cli/kgo/pkg/client"
)

// Both are retriable.
var (
	errMismatch     = &client.Error{Code: kafka.NetworkException, Message: "a fetch response does not fit its request"}
	errPartialBatch = &client.Error{Code: kafka.NetworkException, Message: "the broker sends no whole new batch"}
)

// fetch is one request with its response. It is its fetcher's until it is queued, and then Poll's until it is released.
type fetch struct {
	request wire.Fetch
	chunks  []chunk     // the partitions that have something for Poll
	planned int         // how many of them need no more jobs to inflate them
	free    chan *fetch // nil if it is not used again
}

// chunk is one partition's share of a fetch.
type chunk struct {
	client.TopicPartition
	partition *partition
	version   int

	batches []byte
	aborted []wire.AbortedTransaction // by first offset
	// skipTo, if above 0, is an offset before which the log has nothing more.
	skipTo int64
	// err follows the batches.
	err error

	// size is how long batches was at first, and plannedBytes how much of that has been given to jobs.
	size, plannedBytes int
	jobs               []*inflateJob
}

func (f *fetch) release() {
	if f.free != nil {
		f.free <- f
	}
}

// fetchResult is what a fetcher has to do before its next request.
type fetchResult struct {
	throttle time.Duration
	failure  error // a reason to back off
	withheld []gap // to look into
}

// complete queues what a fetch brought.
func (f *fetcher) complete(done *fetch, err error) (result fetchResult) {
	f.mu.Lock()
	defer f.mu.Unlock()
	done.chunks = done.chunks[:0]
	done.planned = 0
	f.dueBy = time.Time{}
	response := &done.request.Response
	if err != nil || len(response.Partitions) > 0 || response.Throttle > 0 {
		f.stir()
	}
	switch {
	case f.repeats && f.quiet:
		f.session.advance(response.SessionID)
		f.stats.Fetches++
	case err == nil:
		result = f.takeResponse(done)
		f.session.dropDeparted(f)
	case f.lifetime.Err() == nil:
		result.failure = f.onFetchFailed(err)
		f.session.dropDeparted(f)
	}

	if len(done.chunks) == 0 {
		done.release()
		return result
	}
	f.fetched = append(f.fetched, done)
	f.wantPoll.Raise()
	result.failure = nil // One partition's failure must not slow the others down.
	return result
}

// onFetchFailed returns nil if the next request can follow at once.
func (f *fetcher) onFetchFailed(err error) error {
	incremental := !f.session.full()
	f.session.reset()
	if errors.Is(err, kafka.FetchSessionIDNotFound) {
		f.session.next.ID = 0
	}
	if incremental && (errors.Is(err, kafka.FetchSessionIDNotFound) || errors.Is(err, kafka.InvalidFetchSessionEpoch)) {
		return nil // A broker may evict a session at any time.
	}

	f.trouble = err
	if !worthRetrying(err) {
		f.fail(err)
		return err
	}
	for _, entry := range f.session.entries {
		if entry.current() {
			f.retryAtLeader(entry.asked)
		}
	}
	return err
}

// worthRetrying is Java's rule for Fetch, ListOffsets and OffsetForLeaderEpoch. It differs from the table of codes: a
// broker reports a passing failure of its own, such as one of the remote store, as UNKNOWN_SERVER_ERROR, and a log that
// is corrupt stays so.
func worthRetrying(err error) bool {
	return errors.Is(err, kafka.Unknown) || client.Retriable(err) && !errors.Is(err, kafka.InvalidMessage)
}

func (f *fetcher) takeResponse(done *fetch) fetchResult {
	response := &done.request.Response
	result := fetchResult{throttle: response.Throttle}
	full := f.session.full()
	f.session.advance(response.SessionID)
	f.trouble = nil
	f.throttled = response.Throttle > 0
	f.stats.Fetches++

	size := 0
	for i := range response.Partitions {
		fetched := &response.Partitions[i]
		size += len(fetched.Records)
		entry := f.session.find(fetched)
		if entry == nil || entry.listed {
			f.trouble = errMismatch
			continue
		}
		entry.listed = true
		entry.logEnd = fetched.End
		if !entry.current() {
			continue
		}
		if err := f.takePartition(done, entry, fetched); err != nil {
			entry.failed = true
			entry.asked.trouble = entry.asked.wrap(err)
			result.failure = entry.asked.trouble
		}
	}
	f.stats.FetchedBytes += int64(size)

	switch {
	case f.throttled && len(response.Partitions) == 0: // A quota's response says nothing of any partition.
	case f.trouble != nil || full && len(response.Partitions) != len(done.request.Partitions):
		f.session.reset()
		f.trouble = errMismatch
		result.failure = errMismatch
	default:
		result.withheld = f.noteLogEnds(size == 0)
	}
	if size > 0 && f.session.full() {
		f.session.rotate()
	}
	return result
}

// takePartition returns a failure that is worth a retry.
func (f *fetcher) takePartition(done *fetch, entry *sessionEntry, fetched *wire.FetchedPartition) error {
	part := entry.asked
	next := chunk{TopicPartition: part.TopicPartition, partition: part, version: entry.version}
	switch {
	case fetched.Code != 0:
		entry.failed = true
		err := client.ErrorFor(int16(fetched.Code), "")
		followerLags := fetched.Code == kafka.OffsetOutOfRange && part.leader != f
		if worthRetrying(err) || followerLags {
			return f.onRefused(part, fetched, done.request.Response.Endpoints)
		}
		next.err = fmt.Errorf("broker %d: %w", f.broker, err)
		part.stopped = true
		done.chunks = append(done.chunks, next)
	case fetched.PreferredReplica >= 0 && fetched.PreferredReplica != f.broker:
		part.followerUntil = time.Now().Add(f.config.Client.MetadataMaxAge)
		part.setSource(f.fetcherFor(fetched.PreferredReplica))
	case next.take(fetched):
		entry.served = true
		done.chunks = append(done.chunks, next)
	case len(fetched.Records) > 0:
		return errPartialBatch
	}
	return nil
}

// take moves the partition's next fetch past the whole batches fetched, and reports whether Poll has work.
func (c *chunk) take(fetched *wire.FetchedPartition) bool {
	part := c.partition
	from := part.fetchFrom
	c.batches = fetched.Records
	c.size = len(fetched.Records)
	c.aborted = fetched.Aborted
	slices.SortFunc(c.aborted, func(a, b wire.AbortedTransaction) int {
		return cmp.Compare(a.FirstOffset, b.FirstOffset)
	})
	for unread := fetched.Records; ; {
		batch, rest, err := record.Cut(unread)
		if err != nil { // Poll meets it too, in its turn.
			part.stopped = true
			return true
		}
		if batch == nil {
			return part.fetchFrom > from
		}
		part.fetchFrom = max(part.fetchFrom, batch.NextOffset())
		unread = rest
	}
}
