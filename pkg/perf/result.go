package perf

import (
	"errors"
	"fmt"
	"time"

	"github.com/kgo-cli/kgo/pkg/produce"
)

// resultVersion changes only if a field is removed or changes its meaning.
const resultVersion = 1

// Result is all that a run found. As JSON it is the saved format, which [ReadResult] reads.
type Result struct {
	Version int `json:"version"`
	// Name is that of a mix, or of one of the Parts.
	Name  string `json:"name,omitempty"`
	Setup Setup  `json:"setup"`
	Total Phase  `json:"total"`
	// Steady is the part after the warm-up, or nil if there was none.
	Steady    *Phase     `json:"steady,omitempty"`
	Intervals []Interval `json:"intervals"`
	Generator Generator  `json:"generator"`
	// PlainBytes and WireBytes are the size of the batches before and after compression.
	PlainBytes int64 `json:"uncompressed_batch_bytes"`
	WireBytes  int64 `json:"wire_batch_bytes"`
	// Delivery is nil unless the run verified it.
	Delivery *Delivery `json:"delivery,omitempty"`
	// Curve has every step of the search that this run is the outcome of.
	Curve []Step `json:"curve,omitempty"`
	// Parts has the loads and groups of a mix, or every run of a sweep. They have no parts of their own.
	Parts []*Result `json:"parts,omitempty"`
	// CatchUp is nil but for a group that was given a backlog.
	CatchUp *CatchUp `json:"catch_up,omitempty"`
	// Goals are what the run was to meet, such as p99<20ms, and Notes are what its reader should know. Both are the
	// caller's to set.
	Goals []string `json:"goals,omitempty"`
	Notes []string `json:"notes,omitempty"`
	// Failure is the error that the run ended with, if it did. See [Result.Err].
	Failure string `json:"failure,omitempty"`
	// Producer adds up the producers' counters. It is not saved.
	Producer produce.Stats `json:"-"`
}

// Measured is the steady phase if there is one, and else the whole run.
func (r *Result) Measured() Phase {
	if r.Steady != nil {
		return *r.Steady
	}
	return r.Total
}

// Err says why the figures are not those of a whole run, and is nil if they are. It is for results that were saved or
// merged; a run returns the error itself.
func (r *Result) Err() error {
	switch a := r.Total.Accounts; {
	case a.Acknowledged < a.Planned:
		return fmt.Errorf("%d of the %d records were not acknowledged", a.Planned-a.Acknowledged, a.Planned)
	case r.Failure != "":
		return errors.New(r.Failure)
	case a.Acknowledged == 0:
		return errors.New("no record got through")
	default:
		return nil
	}
}

func (r *Result) noteFailure(err error) {
	if err != nil {
		r.Failure = err.Error()
	}
}

// ValueBytes is the size of all acknowledged values. A merged run's throughput has only those of the overlap.
func (r *Result) ValueBytes() (bytes int64) {
	if r.Setup.Shard.Index >= 0 {
		return r.Total.Throughput.Bytes
	}
	for _, interval := range r.Intervals {
		bytes += interval.Throughput.Bytes
	}
	return bytes
}

// The values of [Setup.Kind].
const (
	KindProducer = "producer"
	KindEndToEnd = "e2e"
	KindConsumer = "consumer"
	KindSweep    = "sweep"
	// KindMix has parts of KindLoad, each followed by those of KindGroup that read it.
	KindMix   = "mix"
	KindLoad  = "load"
	KindGroup = "group"
)

// Setup is what it takes to repeat a run. It holds no secret.
type Setup struct {
	Kind  string `json:"kind"`
	Shard Shard  `json:"shard"`
	// Start is the zero of all intervals, which are Resolution long.
	Start      time.Time     `json:"start"`
	Resolution time.Duration `json:"resolution_ns"`
	// Settings has the workload with its seed, and the clients' effective properties.
	Settings map[string]string `json:"settings"`
	// Environment has versions, the machine and the cluster's topology, as far as they could be read.
	Environment map[string]string `json:"environment"`
	ClusterID   string            `json:"cluster_id"`
}

// Phase is the outcome of a run, or of its part after the warm-up.
type Phase struct {
	Accounts   Accounts   `json:"records"`
	Throughput Throughput `json:"throughput"`
	Latency    Spans      `json:"latency"`
}

// Interval is one stretch of a run. A record counts where its outcome came.
type Interval struct {
	// Index counts resolutions from the start.
	Index int `json:"index"`
	// Partial is true if the run did not offer load all through it, and Warmup if it has any of that.
	Partial    bool       `json:"partial,omitempty"`
	Warmup     bool       `json:"warmup,omitempty"`
	Throughput Throughput `json:"throughput"`
	Latency    Spans      `json:"latency,omitempty"`
}

// Generator is the load generator's account of itself.
type Generator struct {
	CPU time.Duration `json:"cpu_ns"`
	// Blocked is how long producers waited for memory or metadata: for the cluster, that is.
	Blocked time.Duration `json:"blocked_ns"`
	// MeanLag and MaxLag are how late records were sent.
	MeanLag time.Duration `json:"mean_lag_ns"`
	MaxLag  time.Duration `json:"max_lag_ns"`
	// Limit says why the generator, and not the cluster, set the figures. It is empty if it did not.
	Limit string `json:"limit,omitempty"`
	// Throttled is how long brokers held the clients back for exceeding a quota, summed over their connections.
	Throttled time.Duration `json:"throttled_ns,omitempty"`
	// QuotaLimit is true if that was more than a hundredth of the run, so that a quota set the figures.
	QuotaLimit bool `json:"quota_limit,omitempty"`
}

// Delivery accounts for every record of an end-to-end run.
type Delivery struct {
	Received int64 `json:"received"`
	// Lost records were acknowledged and never came. Unexpected ones came although they were reported as
	// not written.
	Lost       int64 `json:"lost"`
	Duplicated int64 `json:"duplicated"`
	OutOfOrder int64 `json:"out_of_order"`
	Unexpected int64 `json:"unexpected"`
}

// OK is true if nothing was lost, repeated, reordered or unexpected.
func (d Delivery) OK() bool { return d == Delivery{Received: d.Received} }

// Sound is [Delivery.OK].
//
// Deprecated: use OK.
func (d Delivery) Sound() bool { return d.OK() }
