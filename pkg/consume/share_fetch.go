package consume

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/kgo-cli/kgo/internal/protocol/wire"
	"github.com/kgo-cli/kgo/pkg/client"
)

// shareExchange sends a request and takes its response. It returns how long a quota holds the next one back, and a
// reason to back off.
type shareExchange func() (throttle time.Duration, failure error)

// partitionID is a partition as a response names it.
type partitionID struct {
	topicID   client.TopicID
	partition int32
}

func (p sharePartition) id() partitionID { return partitionID{p.topicID, p.Partition} }

// plan returns the next request, or nil if there is none.
func (f *shareFetcher) plan() shareExchange {
	f.mu.Lock()
	defer f.mu.Unlock()
	if len(f.assigned) == 0 && f.granted > 0 {
		f.granted = 0
		f.grantTurns()
	}
	if f.closing && f.epoch == 0 {
		f.abandon()
		return nil
	}
	if !f.closing && f.granted == 0 && len(f.queued) == 0 {
		return nil
	}

	f.inFlight = f.queued
	f.queued = acknowledgements{}
	if len(f.inFlight) > 0 {
		f.stats.Commits++
	}
	rideAlong := f.granted > 0 && !f.closing
	for part, runs := range f.inFlight {
		slices.SortFunc(runs, func(a, b Acknowledgement) int { return cmp.Compare(a.FirstOffset, b.FirstOffset) })
		// To name a partition in a fetch is to ask for its records.
		rideAlong = rideAlong && f.assigned[part]
	}
	if rideAlong {
		return f.planFetch()
	}
	return f.planAcknowledge()
}

func (f *shareFetcher) planFetch() shareExchange {
	config := &f.config
	wait := f.maxWait()
	request := &kmsg.ShareFetchRequest{
		GroupID: &config.Group, MemberID: &f.memberID, ShareSessionEpoch: f.epoch,
		MaxWaitMillis: int32(wait.Milliseconds()),
		MaxBytes:      int32(min(config.FetchMaxBytes, maxFetchBytes)),
		MinBytes:      int32(min(config.FetchMinBytes, config.FetchMaxBytes, maxFetchBytes)),
		MaxRecords:    int32(f.granted), BatchSize: int32(f.granted),
	}
	if config.RecordLimit || f.limit > 0 {
		const recordLimitMode = 1
		request.ShareAcquireMode = recordLimitMode
	}

	known := make(map[partitionID]sharePartition, len(f.assigned))
	named := map[client.TopicID][]kmsg.ShareFetchRequestTopicPartition{}
	for part := range f.assigned {
		known[part.id()] = part
		if f.inSession[part] && len(f.inFlight[part]) == 0 {
			continue
		}
		f.inSession[part] = true
		entry := kmsg.ShareFetchRequestTopicPartition{Partition: part.Partition}
		for _, run := range f.inFlight[part] {
			entry.AcknowledgementBatches = append(entry.AcknowledgementBatches, batchOf(run))
		}
		named[part.topicID] = append(named[part.topicID], entry)
	}
	for id, partitions := range named {
		request.Topics = append(request.Topics, kmsg.ShareFetchRequestTopic{TopicID: id, Partitions: partitions})
	}
	request.ForgottenTopicsData = f.forgetUnassigned()
	f.dueBy = time.Now().Add(wait + fetchSlack)
	return func() (time.Duration, error) { return f.fetch(request, known) }
}

// maxWait is 0 unless the broker is known to have nothing, since the outcome of acknowledgements and the other
// brokers' turns must not wait.
func (f *shareFetcher) maxWait() time.Duration {
	switch {
	case !f.idle || len(f.inFlight) > 0:
		return 0
	case f.limit > 0 && f.limit/len(f.fetchers) < f.config.MaxPollRecords:
		return f.config.FetchMaxWait / time.Duration(len(f.fetchers))
	default:
		return f.config.FetchMaxWait
	}
}

func (f *shareFetcher) forgetUnassigned() (topics []kmsg.ShareFetchRequestForgottenTopicsData) {
	forgotten := map[client.TopicID][]int32{}
	for part := range f.inSession {
		if !f.assigned[part] {
			forgotten[part.topicID] = append(forgotten[part.topicID], part.Partition)
			delete(f.inSession, part)
		}
	}
	for id, partitions := range forgotten {
		topics = append(topics, kmsg.ShareFetchRequestForgottenTopicsData{TopicID: id, Partitions: partitions})
	}
	return topics
}

func batchOf(run Acknowledgement) kmsg.ShareFetchRequestTopicPartitionAcknowledgementBatch {
	return kmsg.ShareFetchRequestTopicPartitionAcknowledgementBatch{
		FirstOffset: run.FirstOffset, LastOffset: run.LastOffset, AcknowledgeTypes: []int8{int8(run.Type)},
	}
}

func (f *shareFetcher) fetch(
	request *kmsg.ShareFetchRequest, known map[partitionID]sharePartition,
) (throttle time.Duration, failure error) {
	response, err := wire.CallKmsg[*kmsg.ShareFetchResponse](f.requests, f, nil, wire.Kmsg{Request: request})
	if err == nil {
		err = client.ErrorFor(response.ErrorCode, wire.Text(response.ErrorMessage))
	}
	if err != nil {
		return 0, f.onFailed(err)
	}

	f.mu.Lock()
	defer f.mu.Unlock()
	f.stats.Fetches++
	f.granted = 0
	f.dueBy = time.Time{}
	f.trouble = nil
	f.throttled = response.ThrottleMillis > 0
	for _, topic := range response.Topics {
		for i := range topic.Partitions {
			fetched := &topic.Partitions[i]
			if part, asked := known[partitionID{topic.TopicID, fetched.Partition}]; asked {
				f.takePartition(part, fetched)
			}
		}
	}
	f.finishRequest()
	f.idle = f.held == 0 && f.trouble == nil
	if f.held == 0 { // One partition's failure must not slow the others down.
		failure = f.trouble
	}
	return time.Duration(response.ThrottleMillis) * time.Millisecond, failure
}

func (f *shareFetcher) takePartition(part sharePartition, fetched *kmsg.ShareFetchResponseTopicPartition) {
	f.settle(part, client.ErrorFor(fetched.AcknowledgeErrorCode, wire.Text(fetched.AcknowledgeErrorMessage)))
	if err := client.ErrorFor(fetched.ErrorCode, wire.Text(fetched.ErrorMessage)); err != nil {
		f.onTrouble(fmt.Errorf("%v: %w", part.TopicPartition, err))
		return
	}
	ranges := fetched.AcquiredRecords
	if len(ranges) == 0 {
		return
	}
	slices.SortFunc(ranges, func(a, b acquiredRange) int { return cmp.Compare(a.FirstOffset, b.FirstOffset) })
	for _, acquired := range ranges {
		f.held += int(acquired.LastOffset - acquired.FirstOffset + 1)
	}
	f.stats.FetchedBytes += int64(len(fetched.Records))
	f.acquired = append(f.acquired, &acquisition{
		lease:  lease{sharePartition: part, fetcher: f, session: f.session},
		chunk:  chunk{TopicPartition: part.TopicPartition, batches: fetched.Records},
		ranges: ranges, at: client.Offset{Offset: ranges[0].FirstOffset},
	})
}

// finishRequest follows a response without a top-level error.
func (f *shareFetcher) finishRequest() {
	f.epoch = f.epoch%math.MaxInt32 + 1
	f.settleRest(f.inFlight, errMismatch)
}
