package move

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"time"

	"github.com/segmentio/kafka-go"

	"github.com/kgo-cli/kgo/pkg/client"
	"github.com/kgo-cli/kgo/pkg/consume"
)

// longestPoll lets a caller make its checkpoints while nothing comes.
const longestPoll = 200 * time.Millisecond

type clusterReader struct {
	*Cluster
	consumer *consume.Consumer
	follows  bool
	sought   bool // every partition was given its offset
	// troubledSince is when polls began to be empty because of a failure.
	troubledSince time.Time
}

// consumerConfig has no reset, so that a position that the log has lost is an error and not a jump.
func (c *Cluster) consumerConfig() consume.Config {
	config := c.Consumer
	config.Group = ""
	config.InstanceID = ""
	config.AutoCommit = false
	config.ReadCommitted = true
	config.CheckCRCs = true // A batch gets a new checksum on its way, which would hide damage for good.
	config.CreateTopics = false
	config.Reset = consume.Position{}
	return config
}

func position(at Place) consume.Position {
	switch at {
	case Start:
		return consume.Beginning()
	case End:
		return consume.End()
	case Never:
		return consume.Position{}
	default:
		return consume.AtTime(time.UnixMilli(int64(at)))
	}
}

// Read implements Source.
func (c *Cluster) Read(_ context.Context, from Offsets, until Place) (Reader, error) {
	config := c.consumerConfig()
	config.Until = position(until)
	consumer, err := consume.New(config)
	if err != nil {
		return nil, err
	}
	reader := &clusterReader{Cluster: c, consumer: consumer, follows: until == Never, sought: true}
	if err := reader.assign(from); err != nil {
		reader.Close()
		return nil, err
	}
	return reader, nil
}

func (r *clusterReader) assign(from Offsets) error {
	if err := r.consumer.Assign(slices.Collect(maps.Keys(from))...); err != nil {
		return err
	}
	for tp, offset := range from {
		if err := r.consumer.Seek(consume.AtOffset(offset), tp); err != nil {
			return err
		}
	}
	return nil
}

func (r *clusterReader) Poll(ctx context.Context) ([]consume.Batch, error) {
	brief, cancel := context.WithTimeout(ctx, longestPoll)
	defer cancel()
	batches, err := r.consumer.PollBatches(brief)
	switch {
	case err == nil:
		r.troubledSince = time.Time{}
		return batches, nil
	case err == io.EOF: //nolint:errorlint // The error of a broken connection may wrap it.
		return nil, ErrEnd
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case brief.Err() != nil && errors.Is(err, context.DeadlineExceeded):
		return nil, r.checkTrouble()
	default:
		return nil, r.explain(ctx, err)
	}
}

// checkTrouble gives up after default.api.timeout.ms, unless the reader follows its partitions.
func (r *clusterReader) checkTrouble() error {
	trouble := r.consumer.Status().Trouble
	switch {
	case trouble == nil:
		r.troubledSince = time.Time{}
	case r.troubledSince.IsZero():
		r.troubledSince = time.Now()
	case time.Since(r.troubledSince) < r.Consumer.Client.APITimeout:
	case !r.follows:
		// The cause is not wrapped, since it has been waited for long enough not to count as retriable.
		return fmt.Errorf("nothing could be read for default.api.timeout.ms (%v): %s",
			r.Consumer.Client.APITimeout, trouble.Error())
	case r.Warn != nil:
		r.Warn(fmt.Sprint("still waiting for the source: ", trouble))
		r.troubledSince = time.Now()
	}
	return nil
}

// explain tells a log that has lost its head from one that has lost its tail. It returns nil if reading goes on.
func (r *clusterReader) explain(ctx context.Context, err error) error {
	failure, ok := errors.AsType[*consume.PartitionError](err)
	if ok && r.sought && failure.Offset < 0 { // It looked for a position between Assign and Seek, and found none.
		return r.consumer.Resume(failure.TopicPartition)
	}
	if !ok || !errors.Is(err, kafka.OffsetOutOfRange) {
		return err
	}
	starts, listErr := r.Locate(ctx, Start, []client.TopicPartition{failure.TopicPartition})
	if listErr == nil && starts[failure.TopicPartition] > failure.Offset {
		return fmt.Errorf("%v: %w", failure.TopicPartition, ErrOvertaken)
	}
	return err
}

func (r *clusterReader) Positions() Offsets {
	positions := Offsets{}
	for tp, next := range r.consumer.Positions() {
		positions[tp] = next.Offset
	}
	return positions
}

func (r *clusterReader) Close() {
	_ = r.consumer.Close(context.Background()) // Without a group it has nothing to wait for, or to fail at.
}
