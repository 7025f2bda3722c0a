package produce

import (
	"fmt"

	"github.com/segmentio/kafka-go"

	"github.com/kgo-cli/kgo/pkg/client"
)

// topic is what the producer knows of one topic. Once it has partitions it is never forgotten, because they
// hold the sequence numbers.
type topic struct {
	Topic
	id         client.TopicID
	partitions []*partition // may be more than Partitions, if the topic was created again with fewer
	err        error        // why the last refresh told nothing of it
	lastUse    instant
	waiters    int

	sticky      *partition
	stickyBytes int

	compressionRatio float64 // compressed over plain, as expected of the next batch
	maxBatchSize     int     // max.request.size, or less once a broker has refused a batch
	takesNullKeys    bool    // a broker has stored one
}

// usable is false for a topic that is new, or that the cluster refuses.
func (t *topic) usable() bool { return t.Partitions > 0 && (t.err == nil || client.Retriable(t.err)) }

// learnCompression moves the estimate slowly toward better ratios and at once to worse ones, since too large
// a batch costs a split.
func (t *topic) learnCompression(plain, compressed int) {
	const best, step = 1.0 / 16, 0.95
	t.compressionRatio = min(max(1.05*float64(compressed)/float64(plain), t.compressionRatio*step, best), 1)
}

func (p *Producer) updateTopic(t *topic, metadata client.TopicMetadata, live map[int32]bool) {
	t.err = metadata.Err
	if t.err != nil {
		t.Available = nil
		for _, part := range t.partitions {
			p.setLeader(part, nil)
			if !client.Retriable(t.err) {
				p.failWaiting(part, t.err)
			}
		}
		return
	}
	if len(metadata.Partitions) == 0 {
		return
	}

	hasIDs := t.id != client.TopicID{} && metadata.ID != client.TopicID{}
	if hasIDs && t.id != metadata.ID {
		p.forgetDeletedTopic(t)
	}
	// A topic never loses partitions, so metadata that shows fewer under the same id is stale.
	if !hasIDs || t.id != metadata.ID || len(metadata.Partitions) > int(t.Partitions) {
		t.Partitions = int32(len(metadata.Partitions))
	}
	t.id = metadata.ID
	for len(t.partitions) < int(t.Partitions) {
		t.partitions = append(t.partitions, newPartition(t, int32(len(t.partitions))))
	}

	t.Available = nil
	for i, part := range t.partitions {
		switch {
		case part.id >= t.Partitions:
			p.setLeader(part, nil)
			message := fmt.Sprintf("partition %v no longer exists", part)
			p.failWaiting(part, &client.Error{Code: kafka.UnknownTopicOrPartition, Message: message})
		case i < len(metadata.Partitions):
			p.updateLeader(part, metadata.Partitions[i], live)
		default:
			p.schedule(part)
		}
		if part.sender != nil {
			t.Available = append(t.Available, part.id)
		}
	}
}

// forgetDeletedTopic drops what was learnt of a topic whose name has passed to a new one. Waiting batches go there.
func (p *Producer) forgetDeletedTopic(t *topic) {
	t.maxBatchSize = p.config.MaxRequestSize
	t.takesNullKeys = false
	for _, part := range t.partitions {
		part.leaderEpoch = -1
		part.lastOffset = -1
		part.mayPipeline = false
		part.sequenceGap = part.producerID != noProducerID() && !p.transactional()
	}
}
