package produce

import "time"

// deliverResults runs all callbacks, so that a slow one holds up no connection.
func (p *Producer) deliverResults() {
	defer close(p.delivered)
	var batches []*batch
	for final := false; !final; {
		<-p.wantDelivery
		p.mu.Lock()
		batches, p.ledger.settled, final = p.ledger.settled, batches[:0], p.ledger.final
		p.mu.Unlock()

		for _, b := range batches {
			p.report(b)
		}

		p.mu.Lock()
		for _, b := range batches {
			p.noteUnreported(b)
			p.ledger.remove(b)
			b.delivered = true
			p.recycle(b)
		}
		p.mu.Unlock()
		clear(batches)
	}
}

func (p *Producer) report(b *batch) {
	result := Result{Outcome: b.outcome(), Err: b.err, Topic: b.partition.topic.Name, Partition: b.partition.id, Offset: b.offset}
	now, lastTimestamp := p.now(), int64(-1)
	for i := range b.entries {
		e := &b.entries[i]
		timestamp := e.timestamp
		if b.logAppendTime >= 0 {
			timestamp = b.logAppendTime
		}
		if timestamp != lastTimestamp {
			result.Timestamp, lastTimestamp = time.UnixMilli(timestamp), timestamp
		}
		result.Tag, result.KeySize, result.ValueSize, result.Latency = e.tag, int(e.keySize), int(e.valueSize), now-e.sent

		for _, interceptor := range p.config.Interceptors {
			interceptor.OnAck(result)
		}
		if e.done != nil {
			e.done(result)
		}
		if b.offset >= 0 {
			result.Offset++
		}
	}
}

func (b *batch) outcome() Outcome {
	switch {
	case b.err == nil:
		return Acknowledged
	case b.inDoubt:
		return Unknown
	default:
		return NotWritten
	}
}

func (p *Producer) noteUnreported(b *batch) {
	if b.err == nil {
		return
	}
	for i := range b.entries {
		if b.entries[i].done == nil {
			if p.ledger.unreported++; p.ledger.firstUnreported == nil {
				p.ledger.firstUnreported = b.err
			}
		}
	}
}
