package perf

import (
	"time"

	"github.com/kgo-cli/kgo/pkg/produce"
)

// Phase is the outcome of a run, or of its part after the warm-up.
type Phase struct {
	Accounts   Accounts
	Throughput Throughput
	// FromSend times acknowledged records from the call that sent them, as Kafka's tools do.
	FromSend *Latencies
	// FromPlan times them from when they were due. It is nil in a run without a target rate.
	FromPlan *Latencies
}

// tally gathers a phase. The producer's callbacks write it, one at a time.
type tally struct {
	Phase
	began        time.Time
	committed    Throughput // as of the last commit
	firstFailure error
	refused      int64 // by Send; the sender's to write
}

func newTally(planned int64, paced bool) *tally {
	t := &tally{Phase: Phase{Accounts: Accounts{Planned: planned}, FromSend: newLatencies()}}
	if paced {
		t.FromPlan = newLatencies()
	}
	return t
}

// add takes a result whose Tag is how long after its planned time the record was sent.
func (t *tally) add(result *produce.Result) {
	switch result.Outcome {
	case produce.Acknowledged:
		t.Throughput.Records++
		t.Throughput.Bytes += int64(result.ValueSize)
		t.FromSend.add(result.Latency)
		if t.FromPlan != nil {
			t.FromPlan.add(result.Latency + time.Duration(result.Tag))
		}
		return
	case produce.Unknown:
		t.Accounts.Unknown++
	case produce.NotWritten:
		t.Accounts.Failed++
	}
	if t.firstFailure == nil {
		t.firstFailure = result.Err
	}
}

// rollBack takes back the acknowledgements since the last commit.
func (t *tally) rollBack(inDoubt bool) {
	if lost := t.Throughput.Records - t.committed.Records; inDoubt {
		t.Accounts.Unknown += lost
	} else {
		t.Accounts.Failed += lost
	}
	t.Throughput = t.committed
}

func (t *tally) merge(other *tally) {
	t.Accounts.Planned += other.Accounts.Planned
	t.Accounts.Failed += other.Accounts.Failed
	t.Accounts.Unknown += other.Accounts.Unknown
	t.Throughput.Records += other.Throughput.Records
	t.Throughput.Bytes += other.Throughput.Bytes
	t.FromSend.merge(other.FromSend)
	if t.FromPlan != nil {
		t.FromPlan.merge(other.FromPlan)
	}
}

func (t *tally) close(end time.Time) Phase {
	if !t.began.IsZero() {
		t.Throughput.Elapsed = end.Sub(t.began)
	}
	a := &t.Accounts
	a.Acknowledged = t.Throughput.Records
	a.Unsent = a.Planned - a.Acknowledged - a.Failed - a.Unknown
	return t.Phase
}
