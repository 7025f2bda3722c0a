package move

import (
	"context"
	"errors"
	"math"
	"time"

	"github.com/segmentio/kafka-go"

	"github.com/kgo-cli/kgo/internal/protocol/record"
	"github.com/kgo-cli/kgo/internal/request/backoff"
	"github.com/kgo-cli/kgo/internal/request/grace"
	"github.com/kgo-cli/kgo/pkg/client"
	"github.com/kgo-cli/kgo/pkg/consume"
)

// Target is where a pump's batches go. After an error, it counts on nothing that was written since its last checkpoint.
type Target interface {
	Shape(topic string) Shape
	Write(context.Context, Output) error
	// Checkpoint makes all that was written last, together with the pump's Progress.
	Checkpoint(context.Context) error
}

// Rate limits what is written each second. Zero is no limit.
type Rate struct{ Records, Bytes int64 }

// Pump moves the selected records of some partitions.
type Pump struct {
	Source Source
	Selection
	Rate   Rate
	Target Target
	// Progress says where each partition goes on. At a checkpoint it covers just what the target was given.
	Progress map[client.TopicPartition]*Progress
	// Interval is the time between checkpoints.
	Interval time.Duration

	rebatcher      rebatcher
	current        *Progress // of the rebatcher's partition
	nextCheckpoint time.Time
	// recordsPaid and bytesPaid are when the rate will have allowed all that was written.
	recordsPaid, bytesPaid time.Time
}

// sourceError is a failure after which all that has been taken can still be saved.
type sourceError struct{ error }

func (e sourceError) Unwrap() error { return e.error }

// Run returns nil at the end of the selection. It makes a last checkpoint unless the target has failed, also
// when ctx has ended.
func (p *Pump) Run(ctx context.Context) error {
	from := Offsets{}
	for tp, progress := range p.Progress {
		from[tp] = progress.Next
	}
	reader, err := p.Source.Read(ctx, from, p.Until)
	if err != nil {
		return err
	}
	defer reader.Close()
	writing, cancel := grace.Extend(ctx)
	defer cancel()
	p.rebatcher = rebatcher{
		match:       p.NewMatcher(),
		compressors: map[kafka.Compression]*record.Compressor{},
		emit: func(out Output) error {
			p.current.Bytes += int64(len(out.Batch))
			p.bytesPaid = pay(p.bytesPaid, int64(len(out.Batch)), p.Rate.Bytes)
			return p.Target.Write(writing, out)
		},
	}
	defer p.rebatcher.match.Close()
	p.nextCheckpoint = time.Now().Add(p.Interval)

	for err == nil {
		err = p.poll(ctx, writing, reader)
	}
	stop, saveable := errors.AsType[sourceError](err)
	if !saveable {
		return err
	}
	if err := p.checkpoint(writing); err != nil {
		return err
	}
	if errors.Is(stop.error, ErrEnd) {
		return nil
	}
	return stop.error
}

func (p *Pump) poll(ctx, writing context.Context, reader Reader) error {
	batches, err := reader.Poll(ctx)
	if errors.Is(err, ErrEnd) {
		p.passGaps(reader)
	}
	if err != nil {
		return sourceError{err}
	}
	for _, b := range batches {
		if err := p.take(ctx, writing, b); err != nil {
			return err
		}
	}
	if time.Now().Before(p.nextCheckpoint) {
		return p.rebatcher.flush()
	}
	p.passGaps(reader)
	return p.checkpoint(writing)
}

// passGaps moves past markers and aborted records. All that the reader has returned must have been taken.
func (p *Pump) passGaps(reader Reader) {
	for tp, position := range reader.Positions() {
		p.Progress[tp].Next = max(p.Progress[tp].Next, position)
	}
}

func (p *Pump) take(ctx, writing context.Context, b consume.Batch) error {
	if b.TopicPartition != p.rebatcher.source {
		if err := p.rebatcher.flush(); err != nil {
			return err
		}
		p.rebatcher.source = b.TopicPartition
		p.rebatcher.shape = p.Target.Shape(b.Topic)
		p.current = p.Progress[b.TopicPartition]
	}
	burst := int64(math.MaxInt64)
	if p.Rate.Records > 0 {
		burst = max(p.Rate.Records/10, 1)
	}
	for b.From < b.To {
		if err := p.keepRate(ctx, writing); err != nil {
			return err
		}
		before := p.current.Written
		if err := p.rebatcher.add(ctx, b, burst, p.current); err != nil {
			return err
		}
		p.recordsPaid = pay(p.recordsPaid, p.current.Written-before, p.Rate.Records)
		b.From = p.current.Next
	}
	return nil
}

// pay adds the time that an amount takes at a rate. Idle time earns only a moment's credit, which makes up for sleeps
// that were too long.
func pay(paid time.Time, amount, rate int64) time.Time {
	if rate == 0 {
		return paid
	}
	if earliest := time.Now().Add(-50 * time.Millisecond); paid.Before(earliest) {
		paid = earliest
	}
	return paid.Add(time.Duration(float64(amount) / float64(rate) * float64(time.Second)))
}

// keepRate makes a checkpoint before a long wait, so that no transaction times out in one.
func (p *Pump) keepRate(ctx, writing context.Context) error {
	const shortestWait = 10 * time.Millisecond
	if p.Rate == (Rate{}) {
		return nil
	}
	wait := max(time.Until(p.recordsPaid), time.Until(p.bytesPaid))
	if wait < shortestWait {
		return nil
	}
	resume := time.Now().Add(wait)
	err := p.rebatcher.flush()
	if err == nil && resume.After(p.nextCheckpoint) {
		err = p.checkpoint(writing)
	}
	if err != nil {
		return err
	}
	backoff.Sleep(ctx, time.Until(resume))
	if ctx.Err() != nil {
		return sourceError{ctx.Err()}
	}
	return nil
}

func (p *Pump) checkpoint(ctx context.Context) error {
	if err := p.rebatcher.flush(); err != nil {
		return err
	}
	err := p.Target.Checkpoint(ctx)
	p.nextCheckpoint = time.Now().Add(p.Interval)
	return err
}
