// Package perf measures a Kafka cluster.
//
// A run with a target rate is open loop: each record has a planned send time, and latency runs from it, so that
// a stall counts against every record that was due during it. Every record is timed, and accounted for.
package perf

import "time"

// Accounts say what became of the planned records: Planned is the sum of the rest.
type Accounts struct {
	Planned int64
	// Acknowledged records, and no others, count as throughput. In a transaction they must also be committed.
	Acknowledged int64
	// Failed records are certainly not in the log, or are aborted. Unknown ones may be there.
	Failed, Unknown int64
	// Unsent records were never tried, because the run stopped early.
	Unsent int64
}

// Throughput is an amount of work and the time that it took.
type Throughput struct {
	Records int64
	// Bytes counts values alone, before compression, as Kafka's tools do.
	Bytes   int64
	Elapsed time.Duration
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

// Interval is one stretch of a run that is still going.
type Interval struct {
	Throughput
	// MeanLatency and MaxLatency run from the actual send.
	MeanLatency, MaxLatency time.Duration
	// Steady is true once the warm-up is over, if there was one.
	Steady bool
}
