package perf

import (
	"context"
	"time"
)

func (l *lane) keepTransactionOpen(ctx, draining context.Context) error {
	if time.Since(l.openSince) < l.TransactionTime {
		return nil
	}
	if err := l.commit(draining); err != nil {
		return err
	}
	return l.begin(ctx)
}

func (l *lane) begin(ctx context.Context) error {
	err := l.producer.Begin(ctx)
	if err == nil {
		l.openSince = time.Now()
	}
	return err
}

func (l *lane) commit(ctx context.Context) error {
	if err := l.producer.Flush(ctx); err != nil {
		return err
	}
	early, earlyFailure := l.meters[warmup].read()
	late, lateFailure := l.meters[steady].read()
	if err := l.producer.Commit(ctx); err != nil {
		l.commitInDoubt = earlyFailure == nil && lateFailure == nil
		return err
	}
	l.openSince, l.committed = time.Time{}, [2]Throughput{early, late}
	return nil
}
