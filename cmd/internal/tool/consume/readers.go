package consume

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"runtime"
	"slices"
	"time"

	"github.com/kgo-cli/kgo/cmd/internal/cli"
	"github.com/kgo-cli/kgo/internal/pipeline"
	"github.com/kgo-cli/kgo/pkg/client"
	"github.com/kgo-cli/kgo/pkg/consume"
)

const (
	// mostReaders bounds a search's connections and memory. Further cores share each reader's records.
	mostReaders = 16
	// leastBuffer keeps a reader's fetches large.
	leastBuffer = 8 << 20
)

// readers are the consumers of one run.
type readers struct {
	*options
	config consume.Config
	all    []*pipeline.Reader
}

func (r *readers) open(ctx context.Context, busy bool) (sources []pipeline.Source, left func() int64, err error) {
	switch {
	case r.hasLast && r.follow:
		err = r.openFollowing(ctx)
	case r.hasLast:
		err = r.openAtLast(ctx)
	case busy && r.hasEnd() && r.config.Group == "" && !r.onePartition:
		err = r.openSideBySide(ctx)
	default:
		_, err = r.openAll(r.config)
		if r.env.ShowProgress && r.searches() && r.config.Reset == consume.End() && r.offset == "" {
			r.env.Notice("Watching new records. Add --until-end to search those that are there.")
		}
	}
	for _, reader := range r.all {
		sources = append(sources, reader)
	}
	return sources, r.left, err
}

func (r *readers) add(config consume.Config) (*pipeline.Reader, error) {
	var idle time.Duration
	if r.timeoutMillis >= 0 {
		idle = max(cli.Millis(r.timeoutMillis), time.Millisecond)
	}
	reader, err := pipeline.NewReader(config, idle, r.warn)
	if err == nil {
		r.all = append(r.all, reader)
	}
	return reader, err
}

func (r *readers) warn(message string) {
	r.env.EndProgress()
	r.env.LogWarning(message)
}

// openAll adds a reader of all that the flags name.
func (r *readers) openAll(config consume.Config) (*pipeline.Reader, error) {
	reader, err := r.add(config)
	switch {
	case err != nil:
		return nil, err
	case r.pattern != nil:
		return reader, reader.SubscribeMatching(r.pattern.Matcher(r.abort))
	case !r.onePartition:
		return reader, reader.Subscribe(r.topic)
	}
	tp := client.TopicPartition{Topic: r.topic, Partition: r.partition}
	if err := reader.Assign(tp); err != nil || r.offset == "" {
		return reader, err
	}
	return reader, reader.Seek(r.start, tp)
}

// openAtEnds adds a reader that starts where it ends.
func (r *readers) openAtEnds() (*pipeline.Reader, error) {
	config := r.config
	if !r.hasEnd() {
		config.Until = consume.End()
	}
	config.Reset = config.Until
	return r.openAll(config)
}

// openSideBySide deals the partitions out to a reader for each core, since decompressing may be most of the work.
func (r *readers) openSideBySide(ctx context.Context) error {
	scout, err := r.openAtEnds()
	if err != nil {
		return err
	}
	ends, err := scout.FindEnds(ctx)
	if err := r.checkFound(ends, err); err != nil {
		return err
	}
	_ = r.close(ctx) // Without a group it has nothing to fail at.

	shares := make([][]client.TopicPartition, min(runtime.GOMAXPROCS(0), len(ends), mostReaders))
	for i, tp := range slices.SortedFunc(maps.Keys(ends), client.TopicPartition.Compare) {
		shares[i%len(shares)] = append(shares[i%len(shares)], tp)
	}
	config := r.config
	config.BufferMemory = max(config.BufferMemory/len(shares), leastBuffer)
	for _, share := range shares {
		reader, err := r.add(config)
		if err != nil {
			return err
		}
		if err := reader.Assign(share...); err != nil {
			return err
		}
	}
	return nil
}

// checkFound keeps a pattern that matches no topic from passing for a search without a match.
func (r *readers) checkFound(offsets map[client.TopicPartition]int64, err error) error {
	if err == nil && len(offsets) == 0 {
		return fmt.Errorf("no topic matches --include %q", r.include)
	}
	return err
}

func (r *readers) findLast(ctx context.Context) (map[client.TopicPartition]int64, error) {
	reader, err := r.openAtEnds()
	if err != nil {
		return nil, err
	}
	starts, err := reader.FindLast(ctx, r.last)
	return starts, r.checkFound(starts, err)
}

// openAtLast goes on with the reader that has counted, so that records which have come since do not add to them.
func (r *readers) openAtLast(ctx context.Context) error {
	starts, err := r.findLast(ctx)
	if err != nil {
		return err
	}
	return seekAll(r.all[0], starts)
}

func (r *readers) openFollowing(ctx context.Context) error {
	starts, err := r.findLast(ctx)
	if err != nil {
		return err
	}
	_ = r.close(ctx) // Without a group it has nothing to fail at.

	config := r.config
	config.CreateTopics = false
	config.Reset = consume.Beginning() // All records of a partition that has appeared since are new.
	config.OnAssigned = func(_ context.Context, added []client.TopicPartition) {
		for _, tp := range added {
			if start, known := starts[tp]; known {
				_ = r.all[0].Seek(consume.AtOffset(start), tp) // It is assigned.
				delete(starts, tp)                             // Should it come again, it is another log.
			}
		}
	}
	reader, err := r.openAll(config)
	if err == nil && r.onePartition {
		return seekAll(reader, starts)
	}
	return err
}

func seekAll(reader *pipeline.Reader, offsets map[client.TopicPartition]int64) error {
	for tp, offset := range offsets {
		if err := reader.Seek(consume.AtOffset(offset), tp); err != nil {
			return err
		}
	}
	return nil
}

// left is how many offsets lie before the readers' ends.
func (r *readers) left() (offsets int64) {
	for _, reader := range r.all {
		offsets += reader.Left()
	}
	return offsets
}

func (r *readers) close(ctx context.Context) error {
	var failures []error
	for _, reader := range r.all {
		failures = append(failures, reader.Close(ctx))
	}
	r.all = nil
	return errors.Join(failures...)
}
