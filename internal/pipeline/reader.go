package pipeline

import (
	"context"
	"sync"
	"time"

	"github.com/kgo-cli/kgo/pkg/client"
	"github.com/kgo-cli/kgo/pkg/consume"
)

// Reader is a consumer as a Source. It says what holds records back, and does not wait for ever where an end is asked
// for. Subscribe or Assign before the first Poll.
type Reader struct {
	*consume.Consumer
	pace    *pace // nil without a group
	stop    context.CancelFunc
	watcher sync.WaitGroup

	mu      sync.Mutex // guards the poll under way
	began   time.Time
	endPoll context.CancelCauseFunc
}

// NewReader starts a consumer. Idle, unless it is 0, ends a poll that has had nothing to read for so long, with
// [ErrIdle]. Warn is told what is being waited out or has been got over, perhaps on another goroutine.
func NewReader(config consume.Config, idle time.Duration, warn func(string)) (*Reader, error) {
	config.OnWarning = func(err error) { warn(err.Error()) }
	config.FetchMaxWait = fetchWaitWithin(idle, config.FetchMaxWait)
	consumer, err := consume.New(config)
	if err != nil {
		return nil, err
	}
	ctx, stop := context.WithCancel(context.Background())
	r := &Reader{Consumer: consumer, stop: stop}
	if config.Group != "" {
		r.pace = &pace{}
	}
	r.watcher.Go(func() { r.keepWatch(ctx, newWatch(config, idle, warn)) })
	return r, nil
}

// Poll implements Source.
func (r *Reader) Poll(ctx context.Context, limit int) (records []consume.Record, err error) {
	if r.pace != nil {
		limit = min(limit, r.pace.next(time.Now()))
	}
	for began := time.Now(); len(records) == 0 && err == nil; {
		records, err = r.pollOnce(ctx, limit, began)
	}
	if r.pace != nil {
		r.pace.handedOut(len(records), time.Now())
	}
	return records, err
}

// pollOnce is the consumer's own poll under the watch, for a wait that began then. It may return no records.
func (r *Reader) pollOnce(ctx context.Context, limit int, began time.Time) ([]consume.Record, error) {
	ctx, end := context.WithCancelCause(ctx)
	defer end(nil)
	r.setPoll(began, end)
	defer r.setPoll(time.Time{}, nil)
	records, err := r.PollAtMost(ctx, limit)
	if err != nil && ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	return records, err
}

func (r *Reader) setPoll(began time.Time, end context.CancelCauseFunc) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.began = began
	r.endPoll = end
}

// keepWatch looks at the consumer from outside, since polls with short deadlines would cut a rebalance's commit short.
func (r *Reader) keepWatch(ctx context.Context, w *watch) {
	ticker := time.NewTicker(w.interval())
	defer ticker.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
		}
		r.mu.Lock()
		began, endPoll := r.began, r.endPoll
		r.mu.Unlock()
		w.observe(r.Status(), time.Now())
		if endPoll == nil {
			continue
		}
		if err := w.verdict(began); err != nil {
			endPoll(err)
		}
	}
}

// TakeBack implements Source.
func (r *Reader) TakeBack(records []consume.Record) {
	seen := map[client.TopicPartition]bool{}
	for i := range records {
		if tp := records[i].TopicPartition; !seen[tp] {
			seen[tp] = true
			_ = r.Seek(consume.AtOffset(records[i].Offset), tp) // It also works for a partition that was lost.
		}
	}
}

// Left is how many offsets lie between the positions and the ends, as far as both are known. It may be called from any
// goroutine.
func (r *Reader) Left() (offsets int64) {
	ends := r.Ends()
	for tp, position := range r.Positions() {
		offsets += max(ends[tp]-position.Offset, 0)
	}
	return offsets
}

// Close commits, and leaves the group.
func (r *Reader) Close(ctx context.Context) error {
	r.stop()
	r.watcher.Wait()
	return r.Consumer.Close(ctx)
}
