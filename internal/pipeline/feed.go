package pipeline

import (
	"context"
	"errors"
	"io"
	"math"
	"runtime"
	"sync"

	"github.com/kgo-cli/kgo/pkg/consume"
)

const (
	// batchText is how much text is gathered for one write. It fits a core's cache.
	batchText = 256 << 10
	// A worker's share of a poll is worth a goroutine from leastShare records, or from shareBytes. Shares are held
	// to that size, and their text to shareText, so that memory does not grow with the poll.
	leastShare = 128
	shareBytes = 512 << 10
	shareText  = 4 << 20
)

// feed takes the records of one source to the pipeline's sink.
type feed struct {
	*Pipeline
	source  Source
	workers []worker
	shares  [][]consume.Record
}

// newFeed has one worker if records are only formatted, which is quicker than handing them to another core.
func newFeed(p *Pipeline, source Source) *feed {
	count := 1
	textLimit := batchText
	if p.Filters() || p.Decodes() {
		count = runtime.GOMAXPROCS(0)
	}
	if count > 1 {
		textLimit = shareText
	}
	f := &feed{Pipeline: p, source: source, workers: make([]worker, count)}
	for i := range f.workers {
		f.workers[i] = worker{Matcher: *p.NewMatcher(), textLimit: textLimit}
	}
	return f
}

func (f *feed) run(ctx context.Context) error {
	for f.left() > 0 {
		limit := f.left()
		if f.Filters() {
			limit = math.MaxInt32
		}
		records, err := f.source.Poll(ctx, limit)
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
		done, err := f.deliver(ctx, records)
		if done < len(records) {
			f.source.TakeBack(records[done:])
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// deliver has the workers take neighbouring shares of the records side by side, and then writes those in order.
// It returns how many records are dealt with.
func (f *feed) deliver(ctx context.Context, records []consume.Record) (done int, err error) {
	for done < len(records) && f.left() > 0 {
		f.shareOut(records[done:])
		limit := f.left()
		var others sync.WaitGroup
		for i := 1; i < len(f.shares); i++ {
			others.Go(func() { f.workers[i].step(ctx, f.shares[i], limit) })
		}
		f.workers[0].step(ctx, f.shares[0], limit)
		others.Wait()

		for i, share := range f.shares {
			finished, err := f.finishShare(ctx, &f.workers[i], share)
			done += finished
			if err != nil {
				return done, err
			}
		}
	}
	return done, nil
}

// shareOut fills f.shares from the first records, for this feed's part of the cores.
func (f *feed) shareOut(records []consume.Record) {
	f.shares = f.shares[:0]
	workers := len(f.workers) / int(f.running.Load())
	if workers <= 1 {
		f.shares = append(f.shares, records)
		return
	}
	even := max((len(records)+workers-1)/workers, leastShare)
	for len(records) > 0 && len(f.shares) < workers {
		count := 0
		for size := 0; count < min(even, len(records)) && size < shareBytes; count++ {
			size += len(records[count].Key) + len(records[count].Value)
		}
		f.shares = append(f.shares, records[:count])
		records = records[count:]
	}
}

// finishShare writes the step that the worker has made, and has it make more until the share or the limit is used up.
func (f *feed) finishShare(ctx context.Context, w *worker, share []consume.Record) (done int, err error) {
	for {
		written, err := f.writeStep(ctx, w, share[done:])
		done += written
		if err != nil || done == len(share) || f.left() == 0 {
			return done, err
		}
		w.step(ctx, share[done:], f.left())
	}
}

func (f *feed) writeStep(ctx context.Context, w *worker, records []consume.Record) (done int, err error) {
	f.writing.Lock()
	defer f.writing.Unlock()
	if left := f.left(); left < w.limit && len(w.Records) >= left { // Others have used up the limit meanwhile.
		w.step(ctx, records, left)
	}
	return f.write(ctx, w)
}
