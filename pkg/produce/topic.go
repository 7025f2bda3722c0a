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
	ceiling          int     // on a batch: max.request.size, or less once a broker has refused one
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
	if t.err = metadata.Err; t.err != nil {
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

	recreated := t.id != metadata.ID && t.id != client.TopicID{} && metadata.ID != client.TopicID{}
	t.id, t.Partitions, t.Available = metadata.ID, int32(len(metadata.Partitions)), nil
	for len(t.partitions) < len(metadata.Partitions) {
		t.partitions = append(t.partitions, newPartition(t, int32(len(t.partitions))))
	}
	for i, part := range t.partitions {
		if recreated {
			part.broken, part.lastOffset = part.identity != noIdentity() && !p.transactional(), -1
		}
		switch {
		case part.id >= t.Partitions:
			p.setLeader(part, nil)
			p.failWaiting(part, &client.Error{Code: kafka.UnknownTopicOrPartition, Message: fmt.Sprintf("partition %v no longer exists", part)})
		case live[metadata.Partitions[i].Leader]:
			t.Available = append(t.Available, part.id)
			p.setLeader(part, p.linkTo(metadata.Partitions[i].Leader))
		default:
			p.setLeader(part, nil)
		}
	}
}

func (p *Producer) setLeader(part *partition, leader *link) {
	if part.link != leader {
		part.link, part.proven = leader, false
	}
	p.schedule(part)
}
