package produce

import (
	"reflect"
	"runtime"
	"time"
)

// runCallbacks runs all callbacks on one goroutine, so that a slow one holds up no connection.
func (p *Producer) runCallbacks() {
	defer close(p.callbacksDone)
	var batches []*batch
	for final := false; !final; {
		<-p.wantCallbacks
		p.mu.Lock()
		batches, p.incomplete.completed = p.incomplete.completed, batches[:0]
		final = p.incomplete.final
		p.reporting = true
		p.mu.Unlock()

		for _, b := range batches {
			p.report(b)
		}

		p.mu.Lock()
		p.reporting = false
		for _, b := range batches {
			p.noteUnreported(b)
			p.incomplete.remove(b)
			b.reported = true
			p.recycle(b)
		}
		p.mu.Unlock()
		clear(batches)
	}
}

// report gives each record of a batch its result.
func (p *Producer) report(b *batch) {
	result := Result{Topic: b.partition.topic.Name, Partition: b.partition.id}
	outcome := b.outcome()
	offset := b.offset
	now := p.now()
	lastTimestamp := int64(-1)
	for i := range b.entries {
		e := &b.entries[i]
		timestamp := e.timestamp
		if err := b.rejection(i); err != nil {
			result.Outcome = NotWritten
			result.Err = err
			result.Offset = -1
		} else {
			result.Outcome = outcome
			result.Err = b.err
			result.Offset = offset
			if offset >= 0 {
				offset++
			}
			if b.logAppendTime >= 0 {
				timestamp = b.logAppendTime
			}
		}
		if timestamp != lastTimestamp {
			result.Timestamp = time.UnixMilli(timestamp)
			lastTimestamp = timestamp
		}
		result.Tag = e.tag
		result.KeySize = int(e.keySize)
		result.ValueSize = int(e.valueSize)
		result.Latency = now - e.sent

		for _, interceptor := range p.config.Interceptors {
			interceptor.OnAck(result)
		}
		if e.done != nil {
			e.done(result)
		}
	}
}

// inCallback reports whether the caller is a callback. Go gives goroutines no identity, so it looks for report on the
// stack. That takes microseconds, and is done only by a send that would otherwise wait for memory.
func (p *Producer) inCallback() bool {
	if !p.reporting {
		return false
	}
	report := runtime.FuncForPC(reflect.ValueOf((*Producer).report).Pointer()).Entry()
	var stack [64]uintptr
	for skip := 0; ; skip += len(stack) {
		depth := runtime.Callers(skip, stack[:])
		for _, returnAddress := range stack[:depth] {
			if caller := runtime.FuncForPC(returnAddress - 1); caller != nil && caller.Entry() == report {
				return true
			}
		}
		if depth < len(stack) {
			return false
		}
	}
}

// noteUnreported keeps the failures of records without a callback for the next Flush.
func (p *Producer) noteUnreported(b *batch) {
	if b.err == nil && len(b.rejected) == 0 {
		return
	}
	for i := range b.entries {
		err := b.rejection(i)
		if err == nil {
			err = b.err
		}
		if err != nil && b.entries[i].done == nil {
			p.unreported.add(err)
		}
	}
}
