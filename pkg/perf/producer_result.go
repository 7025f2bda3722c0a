package perf

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/kgo-cli/kgo/pkg/produce"
)

func (r *run) result(t *timeline, ended time.Time) *Result {
	var phases [2]Phase
	result := &Result{Version: resultVersion, Intervals: t.intervals}
	steadyFrom := ended
	for _, s := range r.senders {
		for i := range phases {
			accounts, work := s.outcome(i)
			phases[i].Accounts = phases[i].Accounts.plus(accounts)
			phases[i].Throughput = phases[i].Throughput.plus(work)
			phases[i].Latency = t.latency[i]
		}
		if began := s.phaseBegan[steady]; !began.IsZero() && began.Before(steadyFrom) {
			steadyFrom = began
		}
		result.Producer = addStats(result.Producer, s.producer.Stats())
	}
	early := phases[warmup]
	late := phases[steady]
	result.Total = Phase{
		Accounts:   early.Accounts.plus(late.Accounts),
		Throughput: early.Throughput.plus(late.Throughput),
		Latency:    sumSpans(early.Latency, late.Latency),
	}
	result.Total.Throughput.Elapsed = max(ended.Sub(t.began), 0)
	late.Throughput.Elapsed = ended.Sub(steadyFrom)
	result.PlainBytes = result.Producer.PlainBytes
	result.WireBytes = result.Producer.WireBytes
	if r.hasWarmup() {
		result.Steady = &late
	}
	if r.receiver != nil && r.receiver.Verify {
		result.Delivery = r.receiver.delivery(r.senders)
	}
	return result
}

func addStats(a, b produce.Stats) produce.Stats {
	a.AcknowledgedRecords += b.AcknowledgedRecords
	a.FailedRecords += b.FailedRecords
	a.Requests += b.Requests
	a.Batches += b.Batches
	a.RetriedBatches += b.RetriedBatches
	a.SplitBatches += b.SplitBatches
	a.PlainBytes += b.PlainBytes
	a.WireBytes += b.WireBytes
	a.Blocked += b.Blocked
	a.Throttled += b.Throttled
	a.PeakBuffered += b.PeakBuffered
	return a
}

func (r *run) shortfall(ctx context.Context, a Accounts, stopped error) error {
	if a.Planned == 0 && r.Rate == 0 && r.Duration > 0 && stopped == nil {
		return errors.New("the time was over before any record was sent")
	}
	if a.Acknowledged == a.Planned {
		return stopped
	}
	cause := ctx.Err()
	for _, s := range r.senders {
		cause = cmp.Or(cause, s.meters[warmup].firstFailure, s.meters[steady].firstFailure)
	}
	return fmt.Errorf("%d of %d records were not acknowledged (%d failed, %d unknown, %d unsent): %w",
		a.Planned-a.Acknowledged, a.Planned, a.Failed, a.Unknown, a.Unsent, cmp.Or(cause, stopped))
}

// outcome may be called once the producer is closed. It takes back what a transaction did not commit.
func (s *sender) outcome(phase int) (Accounts, Throughput) {
	m := &s.meters[phase]
	a := Accounts{Failed: m.failed + s.refused[phase], Unknown: m.unknown}
	work := m.soFar
	if s.transactional {
		work = s.committed[phase]
		if s.commitInDoubt {
			a.Unknown += m.soFar.Records - work.Records
		} else {
			a.Failed += m.soFar.Records - work.Records
		}
	}
	a.Acknowledged = work.Records
	a.Planned = max(s.planned[phase], a.Acknowledged+a.Failed+a.Unknown)
	a.Unsent = a.Planned - a.Acknowledged - a.Failed - a.Unknown
	return a, work
}
