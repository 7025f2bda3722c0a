package consume

import (
	"time"

	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/kgo-cli/kgo/internal/protocol/wire"
	"github.com/kgo-cli/kgo/pkg/client"
)

// planAcknowledge ends the session if the consumer is closing, which releases the records that are left.
func (f *shareFetcher) planAcknowledge() shareExchange {
	request := &kmsg.ShareAcknowledgeRequest{
		GroupID: &f.config.Group, MemberID: &f.memberID, ShareSessionEpoch: f.epoch,
	}
	if f.closing {
		request.ShareSessionEpoch = wire.FinalEpoch
	}
	known := map[partitionID]sharePartition{}
	named := map[client.TopicID][]kmsg.ShareAcknowledgeRequestTopicPartition{}
	for part, runs := range f.inFlight {
		known[part.id()] = part
		entry := kmsg.ShareAcknowledgeRequestTopicPartition{Partition: part.Partition}
		for _, run := range runs {
			request.IsRenewAck = request.IsRenewAck || run.Type == Renew
			batch := kmsg.ShareAcknowledgeRequestTopicPartitionAcknowledgementBatch(batchOf(run))
			entry.AcknowledgementBatches = append(entry.AcknowledgementBatches, batch)
		}
		named[part.topicID] = append(named[part.topicID], entry)
	}
	for id, partitions := range named {
		request.Topics = append(request.Topics, kmsg.ShareAcknowledgeRequestTopic{TopicID: id, Partitions: partitions})
	}
	return func() (time.Duration, error) { return f.acknowledge(request, known) }
}

func (f *shareFetcher) acknowledge(
	request *kmsg.ShareAcknowledgeRequest, known map[partitionID]sharePartition,
) (throttle time.Duration, failure error) {
	message := wire.Kmsg{Request: request}
	if request.IsRenewAck {
		const firstWithRenew = 2
		message.MinVersion = firstWithRenew
	}
	response, err := wire.CallKmsg[*kmsg.ShareAcknowledgeResponse](f.requests, f, nil, message)
	if err == nil {
		err = client.ErrorFor(response.ErrorCode, wire.Text(response.ErrorMessage))
	}
	if err != nil {
		return 0, f.onFailed(err)
	}

	f.mu.Lock()
	defer f.mu.Unlock()
	for _, topic := range response.Topics {
		for _, p := range topic.Partitions {
			part := known[partitionID{topic.TopicID, p.Partition}]
			f.settle(part, client.ErrorFor(p.ErrorCode, wire.Text(p.ErrorMessage)))
		}
	}
	f.finishRequest()
	if request.ShareSessionEpoch == wire.FinalEpoch {
		f.abandon()
	}
	return time.Duration(response.ThrottleMillis) * time.Millisecond, nil
}
