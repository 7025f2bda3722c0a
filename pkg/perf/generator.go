package perf

import (
	"context"
	"math/rand/v2"
	"time"

	"github.com/kgo-cli/kgo/internal/backoff"
	"github.com/kgo-cli/kgo/pkg/produce"
)

// generator offers a workload to one producer.
type generator struct {
	Workload
	producer       *produce.Producer
	key, value     source
	warmup, steady *tally
	window         *window
	began          time.Time

	transactional bool
	openSince     time.Time // zero between transactions
	commitInDoubt bool
}

func newGenerator(producer *produce.Producer, config produce.Config, w Workload) *generator {
	// Plain batches of null keys hold consecutive records, so the letters may repeat after one batch's worth.
	// Otherwise a batch may draw on any stretch of the run.
	span := 0
	if config.Compression == 0 && config.Partitioner == nil && w.Keys.Order == NoKeys {
		span = max(min(config.BatchSize, config.MaxRequestSize, config.BufferMemory), 1)
	}
	random := rand.New(rand.NewPCG(w.Seed, 0))
	return &generator{
		Workload: w, producer: producer, transactional: config.TransactionalID != "",
		key: w.Keys.source(random), value: w.Payload.source(random, span),
		warmup: newTally(w.WarmupRecords, w.Rate > 0), steady: newTally(w.Records-w.WarmupRecords, w.Rate > 0),
	}
}

// send returns what stopped it early, if anything did. The last commit may outlast ctx, but not draining.
func (g *generator) send(ctx, draining context.Context) (err error) {
	if g.transactional { // The first transaction fetches an identity, which is not part of the load.
		err = g.begin(ctx)
	}
	g.began, g.window = time.Now(), openWindow(g.Interval, g.OnInterval)
	if err == nil {
		err = g.sendPhase(ctx, draining, g.warmup, 0, false)
	}
	if err == nil {
		err = g.sendPhase(ctx, draining, g.steady, g.WarmupRecords, g.WarmupRecords > 0)
	}
	if err == nil && !g.openSince.IsZero() {
		err = g.commit(draining)
	}
	return err
}

func (g *generator) sendPhase(ctx, draining context.Context, phase *tally, first int64, afterWarmup bool) error {
	done := func(result produce.Result) {
		if phase.add(&result); result.Outcome == produce.Acknowledged {
			g.window.add(result.ValueSize, result.Latency, afterWarmup)
		}
	}
	phase.began = time.Now()
	for number, end := first, first+phase.Accounts.Planned; number < end; number++ {
		if g.transactional {
			if err := g.keepTransactionOpen(ctx, draining); err != nil {
				return err
			}
		}
		record := produce.Record{Topic: g.Topic, Key: g.key(number), Value: g.value(number)}
		if g.Rate > 0 {
			record.Tag = uint64(g.awaitTurn(ctx, number))
		}
		if err := ctx.Err(); err != nil {
			return err
		}
		if err := g.producer.Send(ctx, record, done); err != nil {
			if ctx.Err() == nil {
				phase.refused++
			}
			return err
		}
	}
	return nil
}

// awaitTurn returns how late the record is. After a sleep that overshot, all that is due goes without another.
func (g *generator) awaitTurn(ctx context.Context, number int64) time.Duration {
	for due := pacer(g.Rate).due(number); ; {
		if late := time.Since(g.began) - due; late >= 0 || !backoff.Sleep(ctx, -late) {
			return late
		}
	}
}

func (g *generator) keepTransactionOpen(ctx, draining context.Context) error {
	if time.Since(g.openSince) < g.TransactionTime {
		return nil
	}
	if err := g.commit(draining); err != nil {
		return err
	}
	return g.begin(ctx)
}

func (g *generator) begin(ctx context.Context) error {
	err := g.producer.Begin(ctx)
	if err == nil {
		g.openSince = time.Now()
	}
	return err
}

func (g *generator) commit(ctx context.Context) error {
	if err := g.producer.Flush(ctx); err != nil {
		return err
	}
	// No callback runs from here on, so the tallies may be read.
	if err := g.producer.Commit(ctx); err != nil {
		g.commitInDoubt = g.warmup.firstFailure == nil && g.steady.firstFailure == nil
		return err
	}
	g.openSince = time.Time{}
	g.warmup.committed, g.steady.committed = g.warmup.Throughput, g.steady.Throughput
	return nil
}

// result may be called once the producer is closed.
func (g *generator) result(end time.Time) *ProducerResult {
	g.window.close()
	total := newTally(0, g.Rate > 0)
	for _, phase := range []*tally{g.warmup, g.steady} {
		if g.transactional {
			phase.rollBack(g.commitInDoubt)
		}
		phase.Accounts.Failed += phase.refused
		total.merge(phase)
	}
	total.began = g.began
	result := &ProducerResult{Total: total.close(end)}
	if g.WarmupRecords > 0 {
		result.Steady = new(g.steady.close(end))
	}
	return result
}
