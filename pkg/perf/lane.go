package perf

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"sync/atomic"
	"time"

	"github.com/segmentio/kafka-go"

	"github.com/kgo-cli/kgo/internal/request/backoff"
	"github.com/kgo-cli/kgo/pkg/produce"
)

var errBehind = errors.New("the run fell too far behind its rate")

// lane is one producer with its share of a workload: every so-manyth record of the whole run.
type lane struct {
	*Workload
	producer   *produce.Producer
	meters     meters
	key, value source
	due        func(number int64) time.Duration
	watcher    *watcher // nil unless the records are read back
	headers    []kafka.Header

	local           int   // its index in this process
	first, stride   int64 // of its records' numbers
	began           time.Time
	phaseBegan      [2]time.Time
	planned, sent   [2]int64
	refused         [2]int64 // by Send
	totalLag, worst time.Duration

	transactional bool
	openSince     time.Time // zero between transactions
	committed     [2]Throughput
	commitInDoubt bool
}

func newLane(w *Workload, config produce.Config, local int) (l *lane, err error) {
	l = &lane{Workload: w, local: local, first: int64(w.Shard.Index*w.Producers + local), stride: int64(w.Shard.Count * w.Producers)}
	if l.transactional = config.TransactionalID != ""; l.transactional && l.stride > 1 {
		config.TransactionalID += "-" + decimalText(l.first)
	}
	// Plain batches of null keys hold consecutive records, so the letters may repeat after one batch's worth.
	// Otherwise a batch may draw on any stretch of the run.
	span := 0
	if config.Compression == 0 && config.Partitioner == nil && w.Keys.Order == NoKeys {
		span = max(min(config.BatchSize, config.MaxRequestSize, config.BufferMemory), 1)
	}
	random := rand.New(rand.NewPCG(w.Seed, uint64(l.first)))
	l.key, l.value, l.due = w.Keys.source(random), w.Payload.source(random, span), pacer(w.Rate).schedule(w.Poisson, l.stride, random)
	l.headers = slices.Clone(w.Headers)

	share := func(records int64) int64 { return (records - l.first + l.stride - 1) / l.stride }
	l.planned = [2]int64{share(w.WarmupRecords), share(w.Records) - share(w.WarmupRecords)}
	l.producer, err = produce.New(config)
	return l, err
}

// send returns what stopped it early, if anything did. The last commit may outlast ctx, but not draining.
func (l *lane) send(ctx, draining context.Context) (err error) {
	if l.transactional {
		err = l.begin(ctx)
	}
	for phase := warmup; phase <= steady && err == nil; phase++ {
		err = l.sendPhase(ctx, draining, phase)
	}
	if err == nil && !l.openSince.IsZero() {
		err = l.commit(draining)
	}
	return err
}

// limits returns a phase's number of records, and a flag that a timer raises when its time is up.
func (l *lane) limits(phase int) (records int64, over *atomic.Bool, stop func() bool) {
	over, end := new(atomic.Bool), l.WarmupTime
	if phase == steady {
		end += l.Duration
	}
	switch {
	case l.Duration == 0 || end == 0:
		return l.planned[phase], over, func() bool { return false }
	case l.Rate > 0: // It may catch up for as long again.
		records, end = l.planned[phase], 2*(l.WarmupTime+l.Duration)+10*time.Second
	default:
		records = math.MaxInt64
	}
	return records, over, time.AfterFunc(time.Until(l.began.Add(end)), func() { over.Store(true) }).Stop
}

func (l *lane) sendPhase(ctx, draining context.Context, phase int) error {
	records, over, stop := l.limits(phase)
	defer stop()
	done, sent := l.callback(&l.meters[phase]), &l.sent[phase]
	l.phaseBegan[phase] = time.Now()
	for turn := l.sent[warmup]; *sent < records && !over.Load(); turn++ {
		if l.transactional {
			if err := l.keepTransactionOpen(ctx, draining); err != nil {
				return err
			}
		}
		number := l.first + turn*l.stride
		record := produce.Record{Topic: l.Topic, Key: l.key(number), Value: l.value(number), Headers: l.headers}
		var late time.Duration
		if l.Rate > 0 {
			late = l.awaitTurn(ctx, l.due(number))
		}
		if err := ctx.Err(); err != nil {
			return err
		}
		if record.Tag = tagOf(turn, late); l.watcher != nil {
			l.watcher.stamp(l, phase, turn, late)
		}
		if err := l.producer.Send(ctx, record, done); err != nil {
			if ctx.Err() == nil {
				l.refused[phase]++
			}
			return err
		}
		if *sent++; l.watcher != nil {
			if err := l.watcher.afterSend(ctx, turn); err != nil {
				return err
			}
		}
	}
	if l.Rate > 0 && *sent < records {
		return errBehind
	}
	return nil
}

// tagOf packs the low half of a record's turn with how late it was sent, in microseconds up to 71 minutes.
func tagOf(turn int64, late time.Duration) uint64 {
	return uint64(turn)<<32 | uint64(min(late.Microseconds(), math.MaxUint32))
}

func (l *lane) callback(m *meter) func(produce.Result) {
	paced := l.Rate > 0
	return func(result produce.Result) {
		late := time.Duration(-1)
		if paced {
			late = time.Duration(uint32(result.Tag)) * time.Microsecond
		}
		if m.add(&result, late); result.Err != nil && l.watcher != nil {
			l.watcher.excuse(l.local, int64(result.Tag>>32), &result)
		}
	}
}

// awaitTurn returns how late the record is. After a sleep that overshot, all that is due goes without another.
func (l *lane) awaitTurn(ctx context.Context, due time.Duration) time.Duration {
	for {
		if late := time.Since(l.began) - due; late >= 0 || !backoff.Sleep(ctx, -late) {
			l.totalLag, l.worst = l.totalLag+max(late, 0), max(l.worst, late)
			return late
		}
	}
}

// outcome may be called once the producer is closed. It takes back what a transaction did not commit.
func (l *lane) outcome(phase int) (Accounts, Throughput) {
	m := &l.meters[phase]
	a, work := Accounts{Failed: m.failed + l.refused[phase], Unknown: m.unknown}, m.soFar
	if l.transactional {
		if work = l.committed[phase]; l.commitInDoubt {
			a.Unknown += m.soFar.Records - work.Records
		} else {
			a.Failed += m.soFar.Records - work.Records
		}
	}
	a.Acknowledged = work.Records
	a.Planned = max(l.planned[phase], a.Acknowledged+a.Failed+a.Unknown)
	a.Unsent = a.Planned - a.Acknowledged - a.Failed - a.Unknown
	return a, work
}
