package produce

import (
	"slices"

	"github.com/kgo-cli/kgo/pkg/client"
)

// partition is the accumulator's queue of one partition's batches. They are sent in order. After a failure nothing
// more is sent until all requests have their responses, and then sending starts again from the oldest batch.
type partition struct {
	topic *topic
	id    int32

	queue    batchQueue // every batch that is not yet handed over to the callbacks, oldest first
	open     *batch     // the newest, while it takes records
	lastSize int

	sender      *sender // of the leader; nil while there is none
	leaderEpoch int32   // the highest seen, or -1
	listedOn    *sender // whose list of waiting partitions has this one
	// drained keeps a partition that moved away and back, and so is listed twice, from joining a request twice.
	drained  bool
	inFlight int // batches
	// mayPipeline is set once the leader has acknowledged the oldest batch, with none behind it in flight. Until then
	// one batch goes at a time, because a broker that knows nothing of the producer accepts any sequence number.
	mayPipeline bool
	retryAt     instant

	producerID   producerIDAndEpoch // under which nextSequence counts
	nextSequence int32
	sequenceGap  bool  // records that had their place were not stored, so the sequence must start again
	lastOffset   int64 // of the last acknowledged record
	txnStatus    partitionTxnStatus
}

func newPartition(t *topic, id int32) *partition {
	return &partition{topic: t, id: id, leaderEpoch: -1, producerID: noProducerID(), lastOffset: -1}
}

func (part *partition) topicPartition() client.TopicPartition {
	return client.TopicPartition{Topic: part.topic.Name, Partition: part.id}
}

func (part *partition) String() string { return part.topicPartition().String() }

func (part *partition) wakeSender() {
	if part.sender != nil {
		part.sender.wakeIfFree()
	}
}

// schedule has the sender of a partition with batches look at it, or asks for metadata if it has no leader.
func (p *Producer) schedule(part *partition) {
	if part.queue.len() == 0 {
		return
	}
	if part.sender == nil {
		p.wantMetadata.Raise()
		return
	}
	part.sender.list(part)
	part.wakeSender()
}

// scheduleOpenBatch is schedule for a batch that has just begun. A sender looks at all of its partitions whenever it
// wakes, so it is left asleep if its alarm or a response will wake it in time.
func (p *Producer) scheduleOpenBatch(part *partition) {
	s := part.sender
	awaitsResponse := part.inFlight > 0 && p.nextBatch(part) == nil
	if s != nil && (awaitsResponse || s.nextLook <= p.readyAt(part.open)) {
		s.list(part)
		return
	}
	p.schedule(part)
}

// complete fixes a batch's outcome. Callbacks run in the order of the queue.
func (p *Producer) complete(b *batch, offset, logAppendTime int64, err error) {
	part := b.partition
	b.completed = true
	b.offset = offset
	b.logAppendTime = logAppendTime
	b.err = err
	if part.open == b {
		part.open = nil
	}
	for part.queue.len() > 0 && part.queue.oldest().completed {
		p.incomplete.completed = append(p.incomplete.completed, part.queue.pop())
		p.wantCallbacks.Raise()
	}
}

// fail gives up on a batch.
func (p *Producer) fail(b *batch, cause error) {
	part := b.partition
	b.inDoubt = b.inDoubt || b.inFlight
	part.sequenceGap = part.sequenceGap || b.hasSequence
	p.stats.FailedRecords += int64(b.recordCount())

	err := cause
	if p.transactional() {
		err = transactionError(cause)
		p.txn.epochBumpRequired = p.txn.epochBumpRequired || b.hasSequence && !p.txn.v2
	} else if !b.inDoubt && transient(cause) {
		err = advise(ErrRetriable, cause)
	}
	p.complete(b, -1, -1, err)
	if p.transactional() {
		p.failTransaction(err)
	}
	part.wakeSender()
}

// failWaiting gives up on the partition's batches that are not in flight.
func (p *Producer) failWaiting(part *partition, err error) {
	for _, b := range slices.Clone(part.queue.all()) {
		if !b.completed && !b.inFlight {
			p.fail(b, err)
		}
	}
}

// failAll gives up on every batch that is not in flight.
func (p *Producer) failAll(err error) {
	for b := p.incomplete.oldest; b != nil; b = b.newer {
		if !b.completed && !b.inFlight {
			p.fail(b, err)
		}
	}
}
