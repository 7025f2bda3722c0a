package perf

import (
	"maps"
	"slices"
	"time"

	"github.com/kgo-cli/kgo/pkg/produce"
)

// resultVersion changes only if a field is removed or changes its meaning.
const resultVersion = 1

// Result is all that a run found. As JSON it is the saved format, which [ReadResult] reads.
type Result struct {
	Version int   `json:"version"`
	Setup   Setup `json:"setup"`
	Total   Phase `json:"total"`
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

// Setup is what it takes to repeat a run. It holds no secret.
type Setup struct {
	// Kind is producer, e2e or consumer.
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

// Span says from when to when a record is timed.
type Span string

// The spans. Those from the plan need a target rate.
const (
	PlanToReceipt Span = "end_to_end_from_planned_send"
	SendToReceipt Span = "end_to_end_from_actual_send"
	PlanToAck     Span = "from_planned_send"
	SendToAck     Span = "from_actual_send"
)

func spanOrder() [4]Span { return [...]Span{PlanToReceipt, SendToReceipt, PlanToAck, SendToAck} }

// Spans has the latencies that were taken.
type Spans map[Span]Latencies

// Order lists them with the one that hides least first.
func (s Spans) Order() []Span {
	order := spanOrder()
	return slices.DeleteFunc(order[:], func(span Span) bool { return s[span].Count() == 0 })
}

// Leading is the first of [Spans.Order]. It is empty if there is none.
func (s Spans) Leading() Span { return append(s.Order(), "")[0] }

func sumSpans(all ...Spans) Spans {
	parts := map[Span][]Latencies{}
	for _, spans := range all {
		for span, latencies := range spans {
			parts[span] = append(parts[span], latencies)
		}
	}
	total := Spans{}
	for span := range maps.Keys(parts) {
		if total[span] = parts[span][0]; len(parts[span]) > 1 {
			total[span] = sum(parts[span]...)
		}
	}
	return total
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
}

// Delivery accounts for every record of an end-to-end run.
type Delivery struct {
	Received int64 `json:"received"`
	// Lost records were acknowledged and never came. Unexpected ones came although they were reported as not written.
	Lost       int64 `json:"lost"`
	Duplicated int64 `json:"duplicated"`
	OutOfOrder int64 `json:"out_of_order"`
	Unexpected int64 `json:"unexpected"`
}

// Sound is true if nothing was lost, repeated, reordered or unexpected.
func (d Delivery) Sound() bool { return d == Delivery{Received: d.Received} }
