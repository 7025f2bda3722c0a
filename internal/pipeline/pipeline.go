package pipeline

import (
	"context"
	"math"
	"sync"
	"sync/atomic"
)

// NoLimit is the Limit of a pipeline that runs to the end of its sources.
const NoLimit = math.MaxInt64

// Pipeline takes its sources' records through the stages to a sink. Each poll is written out, or taken back, before
// the next begins, so a source never commits what the sink has not got.
type Pipeline struct {
	// Sources are read side by side. No two may have the same partition.
	Sources []Source
	Stages
	// Sink may be nil, for a pipeline that only counts.
	Sink Sink
	// Limit ends the run once Counts.Processed has reached it.
	Limit int64
	// Skip, if set, is told of each record that cannot be decoded or formatted. Otherwise such a record ends the run.
	Skip func(error)

	running atomic.Int32 // sources that have not ended
	writing sync.Mutex   // is held while a step goes to the sink and is counted
	broken  error        // the sink's failure, after which it gets nothing more

	mu     sync.Mutex // guards counts
	counts Counts
}

// Counts say what has become of the records. Each that was read has passed, been skipped or been filtered out.
type Counts struct {
	Read, Passed, Skipped int64
	// Processed is Passed. Without a filter it includes Skipped, as in Java's console consumer.
	Processed int64
	FilterFailures
}

// Counts may be called from any goroutine.
func (p *Pipeline) Counts() Counts {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.counts
}

// Run returns nil at the end of all sources, or at the Limit. The first failure stops every source.
func (p *Pipeline) Run(ctx context.Context) error {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	p.running.Store(int32(len(p.Sources)))
	var failure error
	var ending sync.Once
	var feeds sync.WaitGroup
	for _, source := range p.Sources {
		feeds.Go(func() {
			defer p.running.Add(-1)
			err := newFeed(p, source).run(ctx)
			if err != nil || p.left() == 0 {
				ending.Do(func() { failure = err })
				stop()
			}
		})
	}
	feeds.Wait()
	if p.broken != nil { // Another source may have been the first to notice an interrupt.
		return p.broken
	}
	return failure
}

// left is how many more records may pass.
func (p *Pipeline) left() int { return int(min(p.Limit-p.Counts().Processed, math.MaxInt32)) }

// write counts a worker's step once the sink has it, and returns how many records are then dealt with. The caller
// holds p.writing.
func (p *Pipeline) write(ctx context.Context, w *worker) (done int, err error) {
	if p.broken == nil && p.Sink != nil && len(w.Records) > 0 {
		p.broken = p.Sink.Write(ctx, w.Batch)
	}
	if p.broken != nil {
		return 0, p.broken
	}
	if w.bad == nil || p.Skip == nil || isFatal(w.bad) {
		p.count(w, 0)
		return w.taken, w.bad
	}
	p.Skip(w.bad)
	p.count(w, 1)
	return w.taken + 1, nil
}

func (p *Pipeline) count(w *worker, skipped int64) {
	p.mu.Lock()
	defer p.mu.Unlock()
	counts := &p.counts
	counts.Read += int64(w.taken) + skipped
	counts.Passed += int64(len(w.Records))
	counts.Skipped += skipped
	counts.Processed = counts.Passed
	if !p.Filters() {
		counts.Processed += counts.Skipped
	}
	counts.Add(w.FilterFailures)
}
