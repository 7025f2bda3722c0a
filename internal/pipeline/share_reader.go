package pipeline

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/kgo-cli/kgo/pkg/client"
	"github.com/kgo-cli/kgo/pkg/consume"
)

// plentiful is a limit so far off that brokers may round up to whole batches, which spares them sending one twice.
const plentiful = 1 << 20

// ShareReader is a share consumer as a Source. A record is acknowledged only once the next Poll, or Close, has said
// that it is dealt with. Subscribe before the first Poll.
type ShareReader struct {
	*consume.ShareConsumer
	// As is how records are acknowledged. It starts as [consume.Accept].
	As consume.AcknowledgeType

	watch    *watch
	pace     pace
	fullPoll int
	last     []consume.Record // of the latest poll, less what was taken back

	mu       sync.Mutex // guards rejected while stages run
	rejected map[recordPlace]bool
}

type recordPlace struct {
	client.TopicPartition
	offset int64
}

// NewShareReader is [NewReader] for a share group.
func NewShareReader(config consume.ShareConfig, idle time.Duration, warn func(string)) (*ShareReader, error) {
	config.Explicit = true
	config.OnAcknowledged = warnOfFailures(warn)
	config.FetchMaxWait = fetchWaitWithin(idle, config.FetchMaxWait)
	consumer, err := consume.NewShareConsumer(config)
	if err != nil {
		return nil, err
	}
	// No member has to give anything up for another, so a join is as quick as any request.
	timeouts := consume.Config{Client: config.Client, SessionTimeout: config.Client.APITimeout}
	return &ShareReader{
		ShareConsumer: consumer, As: consume.Accept,
		watch: newWatch(timeouts, idle, warn), fullPoll: config.MaxPollRecords, rejected: map[recordPlace]bool{},
	}, nil
}

func warnOfFailures(warn func(string)) func([]consume.Acknowledgement) {
	return func(runs []consume.Acknowledgement) {
		var records int64
		var cause error
		for _, run := range runs {
			if run.Err != nil {
				records += run.LastOffset - run.FirstOffset + 1
				cause = fmt.Errorf("%v: %w", run.TopicPartition, run.Err)
			}
		}
		if cause != nil {
			warn(fmt.Sprintf("%d records could not be acknowledged, and may be delivered again: %v", records, cause))
		}
	}
}

// Poll implements Source. It acquires few records for a slow sink, whose locks would otherwise expire.
func (r *ShareReader) Poll(ctx context.Context, limit int) ([]consume.Record, error) {
	if err := r.acknowledgeLast(); err != nil {
		return nil, err
	}
	began := time.Now()
	if paced := r.pace.next(began); paced < r.fullPoll {
		limit = min(limit, paced)
	}
	for {
		records, err := r.pollBriefly(ctx, limit)
		if len(records) > 0 {
			r.last = records
			r.pace.handedOut(len(records), time.Now())
			return records, nil
		}
		if ctx.Err() != nil {
			return nil, context.Cause(ctx)
		}
		if !errors.Is(err, errInterval) {
			return nil, err
		}
		r.watch.observe(r.Status(), time.Now())
		if err := r.watch.verdict(began); err != nil {
			return nil, err
		}
	}
}

var errInterval = errors.New("the watch's interval has passed")

func (r *ShareReader) pollBriefly(ctx context.Context, limit int) (records []consume.Record, err error) {
	ctx, cancel := context.WithTimeout(ctx, r.watch.interval())
	defer cancel()
	if limit >= plentiful {
		records, err = r.ShareConsumer.Poll(ctx)
	} else {
		records, err = r.PollAtMost(ctx, limit)
	}
	if ctx.Err() != nil && errors.Is(err, ctx.Err()) {
		return nil, errInterval
	}
	return records, err
}

// Unpace is for a sink that never keeps the reader waiting.
func (r *ShareReader) Unpace() { r.fullPoll = 0 }

// RejectFailuresOf has each record rejected that the stages fail to decode or format. If the failure ends the run, the
// record is taken back instead.
func (r *ShareReader) RejectFailuresOf(stages *Stages) {
	stages.DecodeKey = r.rejecting(stages.DecodeKey)
	stages.DecodeValue = r.rejecting(stages.DecodeValue)
	if format := stages.Format; format != nil {
		stages.Format = func(out []byte, record *consume.Record) ([]byte, error) {
			out, err := format(out, record)
			return out, r.rejectIfFailed(record, err)
		}
	}
}

func (r *ShareReader) rejecting(decode Decoder) Decoder {
	if decode == nil {
		return nil
	}
	return func(ctx context.Context, out, data []byte, record *consume.Record) ([]byte, error) {
		out, err := decode(ctx, out, data, record)
		return out, r.rejectIfFailed(record, err)
	}
}

// rejectIfFailed returns err. A fatal one is no fault of the record, which a later step may still deal with.
func (r *ShareReader) rejectIfFailed(record *consume.Record, err error) error {
	if err != nil && !isFatal(err) {
		r.mu.Lock()
		defer r.mu.Unlock()
		r.rejected[recordPlace{record.TopicPartition, record.Offset}] = true
	}
	return err
}

// TakeBack implements Source. Only Close may follow, which releases the records.
func (r *ShareReader) TakeBack(records []consume.Record) { r.last = r.last[:len(r.last)-len(records)] }

func (r *ShareReader) acknowledgeLast() error {
	for _, record := range r.last {
		as := r.As
		if r.rejected[recordPlace{record.TopicPartition, record.Offset}] {
			as = consume.Reject
		}
		if err := r.Acknowledge(record, as); err != nil {
			return err
		}
	}
	r.last = nil
	clear(r.rejected)
	return nil
}

// Close acknowledges what is dealt with, releases the rest, and leaves the group.
func (r *ShareReader) Close(ctx context.Context) error {
	err := r.acknowledgeLast()
	closeErr := r.ShareConsumer.Close(ctx)
	return errors.Join(err, closeErr)
}
