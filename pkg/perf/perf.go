// Package perf measures a Kafka cluster.
//
// A run with a target rate is open loop: each record has a planned send time, and latency runs from it, so that
// a stall counts against every record that was due during it. Every record is timed, and accounted for.
package perf

import "time"

// Accounts say what became of the planned records: Planned is the sum of the rest.
type Accounts struct {
	Planned int64 `json:"planned"`
	// Acknowledged records, and no others, count as throughput. In a transaction they must also be committed.
	Acknowledged int64 `json:"acknowledged"`
	// Failed records are certainly not in the log, or are aborted. Unknown ones may be there.
	Failed  int64 `json:"failed"`
	Unknown int64 `json:"unknown"`
	// Unsent records were never tried, because the run stopped early.
	Unsent int64 `json:"unsent"`
}

func (a Accounts) plus(b Accounts) Accounts {
	return Accounts{
		Planned:      a.Planned + b.Planned,
		Acknowledged: a.Acknowledged + b.Acknowledged,
		Failed:       a.Failed + b.Failed,
		Unknown:      a.Unknown + b.Unknown,
		Unsent:       a.Unsent + b.Unsent,
	}
}

// Throughput is an amount of work and the time that it took.
type Throughput struct {
	Records int64 `json:"records"`
	// Bytes counts values alone, before compression, as Kafka's tools do.
	Bytes   int64         `json:"bytes"`
	Elapsed time.Duration `json:"elapsed_ns"`
}

// plus is the work of both, done side by side.
func (t Throughput) plus(o Throughput) Throughput {
	return Throughput{Records: t.Records + o.Records, Bytes: t.Bytes + o.Bytes, Elapsed: max(t.Elapsed, o.Elapsed)}
}

// then is the work of both, done one after the other.
func (t Throughput) then(o Throughput) Throughput {
	return Throughput{Records: t.Records + o.Records, Bytes: t.Bytes + o.Bytes, Elapsed: t.Elapsed + o.Elapsed}
}

func (t Throughput) minus(o Throughput) Throughput {
	return Throughput{Records: t.Records - o.Records, Bytes: t.Bytes - o.Bytes}
}

// RecordsPerSecond is 0 if no time has passed.
func (t Throughput) RecordsPerSecond() float64 { return t.perSecond(float64(t.Records)) }

// MiBPerSecond is what Kafka's tools print as MB/sec.
func (t Throughput) MiBPerSecond() float64 { return t.perSecond(float64(t.Bytes) / (1 << 20)) }

func (t Throughput) perSecond(amount float64) float64 {
	if t.Elapsed <= 0 {
		return 0
	}
	return amount / t.Elapsed.Seconds()
}

// Window is the latest stretch of a run that is still going.
type Window struct {
	Throughput
	// MeanLatency and MaxLatency run from the actual send.
	MeanLatency, MaxLatency time.Duration
	// Steady is true once the warm-up is over, if there was one.
	Steady bool
}
