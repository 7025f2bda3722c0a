package produce

import "time"

// Stats are a producer's totals since it started.
type Stats struct {
	// AcknowledgedRecords and FailedRecords count outcomes. Records that Send refused are in neither.
	AcknowledgedRecords, FailedRecords int64

	// Requests and Batches count what was written to brokers, retries included.
	Requests, Batches            int64
	RetriedBatches, SplitBatches int64
	// PlainBytes and WireBytes are the size of those batches before and after compression.
	PlainBytes, WireBytes int64

	// Blocked is the time that sends have waited for metadata or memory.
	Blocked time.Duration
	// Throttled is the time that brokers have asked the producer to hold back, and ThrottledRequests is the number of
	// responses that asked. While they rise, a quota is the limit.
	Throttled         time.Duration
	ThrottledRequests int64
	// PeakBuffered is the most of BufferMemory that was in use when a batch began, in bytes.
	PeakBuffered int
}

// Stats returns the totals so far. It may be called after Close.
func (p *Producer) Stats() Stats {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.stats
}
