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

// sender is one producer with its share of a workload: every so-manyth record of the whole run.
type sender struct {
	*Workload
	producer   *produce.Producer
	meters     meters
	key, value source
	due        func(number int64) time.Duration
	receivers  []*receiver // that read the records back; the first stamps them
	headers    []kafka.Header

	local            int   // its index in this process
	first, stride    int64 // of its records' numbers
	began            time.Time
	phaseBegan       [2]time.Time
	planned, sent    [2]int64
	refused          [2]int64 // by Send
	totalLag, maxLag time.Duration

	transactional bool
	openSince     time.Time // zero between transactions
	committed     [2]Throughput
	commitInDoubt bool
}

func newSender(w *Workload, config produce.Config, local int) (s *sender, err error) {
	s = &sender{
		Workload:      w,
		local:         local,
		first:         int64(w.Shard.Index*w.Producers + local),
		stride:        int64(w.Shard.Count * w.Producers),
		headers:       slices.Clone(w.Headers),
		transactional: config.TransactionalID != "",
	}
	if s.transactional && s.stride > 1 {
		config.TransactionalID += "-" + decimalText(s.first)
	}
	// Plain batches of null keys hold consecutive records, so the letters may repeat after one batch's worth.
	// Otherwise a batch may draw on any stretch of the run.
	span := 0
	if config.Compression == 0 && config.Partitioner == nil && w.Keys.Order == NoKeys {
		span = max(min(config.BatchSize, config.MaxRequestSize, config.BufferMemory), 1)
	}
	random := rand.New(rand.NewPCG(w.Seed, uint64(s.first)))
	s.key = w.Keys.source(random)
	if w.Payload.Sample != nil && w.Keys.Order == NoKeys {
		s.key = inTurn(w.Payload.Sample.Keys)
	}
	s.value = w.Payload.source(random, span)
	s.due = pacer(w.Rate).schedule(w.Poisson, s.stride, random)

	share := func(records int64) int64 {
		if records <= s.first {
			return 0
		}
		return (records-s.first-1)/s.stride + 1
	}
	s.planned = [2]int64{share(w.WarmupRecords), share(w.Records) - share(w.WarmupRecords)}
	s.producer, err = produce.New(config)
	return s, err
}

// send returns what stopped it early, if anything did. The last commit may outlast ctx, but not draining.
func (s *sender) send(ctx, draining context.Context) (err error) {
	if s.transactional {
		err = s.begin(ctx)
	}
	for phase := warmup; phase <= steady && err == nil; phase++ {
		err = s.sendPhase(ctx, draining, phase)
	}
	if err == nil && !s.openSince.IsZero() {
		err = s.commit(draining)
	}
	return err
}

// limits returns a phase's number of records, and a flag that a timer raises when its time is up.
func (s *sender) limits(phase int) (records int64, over *atomic.Bool, stop func() bool) {
	over = new(atomic.Bool)
	end := s.WarmupTime
	if phase == steady {
		end += s.Duration
	}
	switch {
	case s.Duration == 0 || end == 0:
		return s.planned[phase], over, func() bool { return false }
	case s.Rate > 0: // It may catch up for as long again.
		records = s.planned[phase]
		end = 2*(s.WarmupTime+s.Duration) + 10*time.Second
	default:
		records = math.MaxInt64
	}
	return records, over, time.AfterFunc(time.Until(s.began.Add(end)), func() { over.Store(true) }).Stop
}

func (s *sender) sendPhase(ctx, draining context.Context, phase int) error {
	records, over, stop := s.limits(phase)
	defer stop()
	done := s.callback(&s.meters[phase])
	sent := &s.sent[phase]
	s.phaseBegan[phase] = time.Now()
	for turn := s.sent[warmup]; *sent < records && !over.Load(); turn++ {
		if s.transactional {
			if err := s.keepTransactionOpen(ctx, draining); err != nil {
				return err
			}
		}
		number := s.first + turn*s.stride
		record := produce.Record{Topic: s.Topic, Key: s.key(number), Value: s.value(number), Headers: s.headers}
		var late time.Duration
		if s.Rate > 0 {
			late = s.awaitTurn(ctx, s.due(number))
		}
		if err := ctx.Err(); err != nil {
			return err
		}
		record.Tag = tagOf(turn, late)
		if s.receivers != nil {
			s.receivers[0].stamp(s, phase, turn, late)
		}
		if err := s.producer.Send(ctx, record, done); err != nil {
			if ctx.Err() == nil {
				s.refused[phase]++
			}
			return err
		}
		*sent++
		if s.receivers != nil {
			if err := s.receivers[0].afterSend(ctx, turn); err != nil {
				return err
			}
		}
	}
	if s.Rate > 0 && *sent < records {
		return errBehind
	}
	return nil
}

// tagOf packs the low half of a record's turn with how late it was sent, in microseconds up to 71 minutes.
func tagOf(turn int64, late time.Duration) uint64 {
	return uint64(turn)<<32 | uint64(min(late.Microseconds(), math.MaxUint32))
}

func (s *sender) callback(m *meter) func(produce.Result) {
	paced := s.Rate > 0
	return func(result produce.Result) {
		late := time.Duration(-1)
		if paced {
			late = time.Duration(uint32(result.Tag)) * time.Microsecond
		}
		m.add(&result, late)
		if result.Err != nil {
			for _, r := range s.receivers {
				r.noteFailure(s.local, int64(result.Tag>>32), &result)
			}
		}
	}
}

// awaitTurn returns how late the record is. After a sleep that overshot, all that is due goes without another.
func (s *sender) awaitTurn(ctx context.Context, due time.Duration) time.Duration {
	late := time.Since(s.began) - due
	for late < 0 && ctx.Err() == nil {
		backoff.Sleep(ctx, -late)
		late = time.Since(s.began) - due
	}
	s.totalLag += max(late, 0)
	s.maxLag = max(s.maxLag, late)
	return late
}
