package perf

import (
	"context"
	"time"
)

func (s *sender) keepTransactionOpen(ctx, draining context.Context) error {
	if time.Since(s.openSince) < s.TransactionTime {
		return nil
	}
	if err := s.commit(draining); err != nil {
		return err
	}
	return s.begin(ctx)
}

func (s *sender) begin(ctx context.Context) error {
	err := s.producer.Begin(ctx)
	if err == nil {
		s.openSince = time.Now()
	}
	return err
}

func (s *sender) commit(ctx context.Context) error {
	if err := s.producer.Flush(ctx); err != nil {
		return err
	}
	early, earlyFailure := s.meters[warmup].read()
	late, lateFailure := s.meters[steady].read()
	if err := s.producer.Commit(ctx); err != nil {
		s.commitInDoubt = earlyFailure == nil && lateFailure == nil
		return err
	}
	s.openSince = time.Time{}
	s.committed = [2]Throughput{early, late}
	return nil
}
