package perf

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"time"

	"github.com/kgo-cli/kgo/internal/grace"
	"github.com/kgo-cli/kgo/pkg/client"
	"github.com/kgo-cli/kgo/pkg/produce"
)

// Workload is the load that a run puts on a topic.
type Workload struct {
	Topic   string
	Records int64
	// WarmupRecords are the first of Records. The rest are also reported apart.
	WarmupRecords int64
	// Rate is in records a second. At 0 they are sent as fast as the cluster takes them.
	Rate    float64
	Payload Payload
	Keys    Keys
	// Seed fixes every random choice of keys and values.
	Seed uint64
	// TransactionTime is how long each transaction takes records, if the producer has a transactional id.
	TransactionTime time.Duration

	// OnInterval, if set, is called about once every Interval while records are being acknowledged.
	OnInterval func(Interval)
	Interval   time.Duration
}

func (w *Workload) validate() error {
	switch {
	case w.Records < 1:
		return errors.New("the number of records must be above 0")
	case w.WarmupRecords < 0 || w.WarmupRecords >= w.Records:
		return errors.New("the warm-up must be fewer records than the whole run")
	case w.Rate < 0 || math.IsNaN(w.Rate):
		return errors.New("the rate must be 0 or more")
	case w.OnInterval != nil && w.Interval <= 0:
		return errors.New("the reporting interval must be above 0")
	}
	return cmp.Or(w.Payload.validate(), w.Keys.validate())
}

// ProducerResult is the outcome of [RunProducer].
type ProducerResult struct {
	Total Phase
	// Steady is the part after the warm-up, or nil if there was none.
	Steady   *Phase
	Producer produce.Stats
	// ClusterID is empty if no record was acknowledged.
	ClusterID string
}

// RunProducer sends the workload with a new producer. The result is nil only if the settings are refused, and the
// error is nil only if every record was acknowledged.
//
// The run stops at the first record that the producer will not take. If ctx ends, records that are on their way
// have five more seconds.
func RunProducer(ctx context.Context, config produce.Config, workload Workload) (*ProducerResult, error) {
	if err := workload.validate(); err != nil {
		return nil, err
	}
	producer, err := produce.New(config)
	if err != nil {
		return nil, err
	}
	draining, stop := grace.Extend(ctx)
	defer stop()

	run := newGenerator(producer, config, workload)
	stopped := run.send(ctx, draining)
	closeErr := producer.Close(draining)

	result := run.result(time.Now())
	if result.Producer = producer.Stats(); result.Total.Accounts.Acknowledged > 0 {
		result.ClusterID = clusterID(draining, config.Client)
	}
	if a := result.Total.Accounts; a.Acknowledged < a.Planned {
		return result, fmt.Errorf("%d of %d records were not acknowledged (%d failed, %d unknown, %d unsent): %w",
			a.Planned-a.Acknowledged, a.Planned, a.Failed, a.Unknown, a.Unsent,
			cmp.Or(ctx.Err(), run.warmup.firstFailure, run.steady.firstFailure, stopped, closeErr))
	}
	return result, nil
}

// clusterID only labels a result, so it does not wait for a cluster that has gone.
func clusterID(ctx context.Context, config client.Config) string {
	ctx, cancel := context.WithTimeout(ctx, 2*time.Second)
	defer cancel()
	cluster, err := client.New(config)
	if err != nil {
		return ""
	}
	defer cluster.Close()
	metadata, _ := cluster.Metadata(ctx, client.MetadataQuery{})
	return metadata.ClusterID
}
