// Package lag says how far behind groups are, in time, and whether they are catching up.
package lag

import (
	"cmp"
	"context"
	"errors"
	"io"
	"maps"
	"slices"
	"time"

	"github.com/kgo-cli/kgo/pkg/admin"
	"github.com/kgo-cli/kgo/pkg/client"
	"github.com/kgo-cli/kgo/pkg/consume"
)

// Age is that of a partition's oldest unread record, and 0 if there is none. Err says why it is not known.
type Age struct {
	time.Duration
	Err error
}

// Ages reads the oldest record that a group has not committed in each of its partitions, which takes Read on the
// topics. A partition without a commit is unread from its start. The reader's settings say how to connect, and
// whether aborted records count.
func Ages(
	ctx context.Context, a *admin.Admin, reader consume.Config, group admin.GroupProgress, now time.Time,
) map[client.TopicPartition]Age {
	ages := map[client.TopicPartition]Age{}
	from := map[client.TopicPartition]int64{}
	for _, p := range group.Partitions {
		ages[p.TopicPartition] = Age{Err: p.Err}
		if p.Err == nil && p.Committed.Offset < p.End {
			from[p.TopicPartition] = p.Committed.Offset
		}
	}
	if len(from) == 0 {
		return ages
	}
	// Retention may have removed the record that is next in line.
	for _, start := range a.ListOffsets(ctx, admin.EarliestOffset, slices.Collect(maps.Keys(from))...) {
		from[start.TopicPartition] = max(from[start.TopicPartition], start.Offset)
		if start.Err != nil {
			ages[start.TopicPartition] = Age{Err: start.Err}
			delete(from, start.TopicPartition)
		}
	}
	err := readFirst(ctx, reader, from, func(tp client.TopicPartition, written time.Time, err error) {
		if written.IsZero() {
			err = cmp.Or(err, errors.New("its oldest unread record has no timestamp"))
		}
		ages[tp] = Age{Duration: max(now.Sub(written), 0), Err: err}
		delete(from, tp)
	})
	for tp := range from { // Without an error, these have nothing but transaction markers left.
		ages[tp] = Age{Err: err}
	}
	return ages
}

// firstFetchBytes is small, since only one record is wanted. A broker still sends a first batch that is larger.
const firstFetchBytes = 16 << 10

// readFirst reports each partition's first record from an offset on, once. It returns nil when all have ended.
func readFirst(
	ctx context.Context, config consume.Config, from map[client.TopicPartition]int64,
	report func(client.TopicPartition, time.Time, error),
) error {
	ctx, cancel := context.WithTimeout(ctx, config.Client.APITimeout)
	defer cancel()
	config.Group = ""
	config.AutoCommit = false
	config.Until = consume.End()
	config.PartitionFetchBytes = firstFetchBytes
	consumer, err := consume.New(config)
	if err != nil {
		return err
	}
	defer func() { _ = consumer.Close(ctx) }() // It has nothing to commit.

	wanted := maps.Clone(from)
	err = consumer.Assign(slices.Collect(maps.Keys(wanted))...)
	for tp, offset := range wanted {
		err = errors.Join(err, consumer.Seek(consume.AtOffset(offset), tp))
	}
	finish := func(tp client.TopicPartition, written time.Time, cause error) error {
		if _, open := wanted[tp]; !open {
			return cause
		}
		delete(wanted, tp)
		report(tp, written, cause)
		return consumer.Seek(consume.End(), tp)
	}
	for err == nil && len(wanted) > 0 {
		var records []consume.Record
		records, err = consumer.Poll(ctx)
		if failed, ok := errors.AsType[*consume.PartitionError](err); ok && ctx.Err() == nil {
			err = finish(failed.TopicPartition, time.Time{}, err)
		}
		for _, record := range records {
			err = errors.Join(err, finish(record.TopicPartition, record.Timestamp, nil))
		}
	}
	if errors.Is(err, io.EOF) {
		return nil
	}
	return err
}
