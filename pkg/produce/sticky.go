package produce

import "math/rand/v2"

// stickyPartition is the default for null keys: a batch's worth of bytes goes to one partition, then to another.
// Counting bytes, not batches, keeps a slow broker, whose batches stay open longer, from getting more.
func (p *Producer) stickyPartition(t *topic, r *pendingRecord) *partition {
	part := t.sticky
	if part != nil && part.sender != nil {
		if b := part.open; b != nil && b.builder.Fits(p.timestamp(r), r.size, b.limit) {
			t.stickyBytes += r.size
			return part
		}
		if part.open == nil && t.stickyBytes+r.size <= p.batchLimit(t) {
			t.stickyBytes += r.size
			return part
		}
		p.closeBatch(part)
	}

	part = t.partitions[t.nthAvailable(rand.Uint64())]
	if p.config.AdaptivePartitioning {
		if other := t.partitions[t.nthAvailable(rand.Uint64())]; other.queue.len() < part.queue.len() {
			part = other
		}
	}
	t.sticky = part
	t.stickyBytes = r.size
	return part
}
