package backup

import (
	"context"
	"errors"
	"fmt"
	"io"
	"runtime"
	"slices"
	"sync/atomic"

	"github.com/segmentio/kafka-go"

	"github.com/kgo-cli/kgo/internal/ops/move"
	"github.com/kgo-cli/kgo/internal/pipeline"
	"github.com/kgo-cli/kgo/pkg/client"
	"github.com/kgo-cli/kgo/pkg/consume"
)

// Query says which records of a backup a pipeline gets.
type Query struct {
	Topics []string // of [Backup.Names]
	// Partition, Offset and Last narrow the query if they are set. Offset and Last take the place of From.
	Partition    *int32
	Offset, Last *int64
	From, Until  move.Place
	// SideBySide gives a source for each core, where the order between partitions does not matter.
	SideBySide bool
}

// Search returns a pipeline's sources, and a function that says how many offsets they have yet to read.
func (b *Backup) Search(ctx context.Context, q Query) (sources []pipeline.Source, left func() int64, err error) {
	partitions, err := b.partitionsOf(q)
	if err != nil {
		return nil, nil, err
	}
	spans, err := move.Selection{From: q.From, Until: q.Until}.Spans(ctx, b, partitions)
	if err != nil {
		return nil, nil, err
	}
	readers := 1
	if q.SideBySide {
		readers = min(runtime.GOMAXPROCS(0), len(partitions))
	}
	remaining := new(atomic.Int64)
	for first := range readers {
		from, ends := move.Offsets{}, move.Offsets{}
		for i := first; i < len(partitions); i += readers {
			tp := partitions[i]
			from[tp], err = b.startOf(ctx, q, tp, spans[tp])
			if err != nil {
				return nil, nil, err
			}
			ends[tp] = spans[tp].Until
			remaining.Add(max(ends[tp]-from[tp], 0))
		}
		sources = append(sources, &searchSource{reader: b.newReader(from, ends), remaining: remaining})
	}
	return sources, remaining.Load, nil
}

func (b *Backup) partitionsOf(q Query) (partitions []client.TopicPartition, err error) {
	for _, name := range q.Topics {
		place, found := b.topics[name]
		if !found {
			return nil, fmt.Errorf("the backup has no topic %q", name)
		}
		all := b.manifest.Topics[place].List()
		switch {
		case q.Partition == nil:
			partitions = append(partitions, all...)
		case *q.Partition < 0 || int(*q.Partition) >= len(all):
			return nil, fmt.Errorf("topic %q has partitions 0 to %d in the backup", name, len(all)-1)
		default:
			partitions = append(partitions, all[*q.Partition])
		}
	}
	if len(partitions) == 0 {
		return nil, errors.New("no topic of the backup matches")
	}
	return partitions, nil
}

func (b *Backup) startOf(ctx context.Context, q Query, tp client.TopicPartition, span move.Span) (int64, error) {
	switch {
	case q.Last != nil:
		return b.findLast(ctx, tp, span.Until, *q.Last)
	case q.Offset == nil:
		return span.From, nil
	case *q.Offset < span.Start || *q.Offset > span.End:
		return 0, fmt.Errorf("offset %d is out of range: the backup has %v from %d up to %d",
			*q.Offset, tp, span.Start, span.End)
	default:
		return *q.Offset, nil
	}
}

// findLast returns the offset of the first of the last count records before end. It reads the files that may have
// them twice: to count their records, and to pass those that are too many.
func (b *Backup) findLast(ctx context.Context, tp client.TopicPartition, end, count int64) (int64, error) {
	from := end
	var certain int64
	for _, file := range slices.Backward(b.log(tp).Files) {
		if certain < count && file.From < end {
			from = file.From
		}
		if file.To <= end {
			certain += file.Records
		}
	}
	_, total, err := b.skip(ctx, tp, from, end, -1)
	if err != nil {
		return 0, err
	}
	start, _, err := b.skip(ctx, tp, from, end, max(total-count, 0))
	return start, err
}

// skip passes that many records, or all, and returns the offset of the next.
func (b *Backup) skip(
	ctx context.Context, tp client.TopicPartition, from, end, count int64,
) (next, passed int64, err error) {
	records := move.Records{Reader: b.newReader(move.Offsets{tp: from}, move.Offsets{tp: end})}
	for ; ; passed++ {
		err := records.Read(ctx)
		if errors.Is(err, move.ErrEnd) {
			return end, passed, nil
		}
		if err != nil || passed == count {
			return records.Current.Offset, passed, err
		}
	}
}

// searchSource returns the records of one batch at a time.
type searchSource struct {
	reader    *reader
	remaining *atomic.Int64
	batches   []consume.Batch
	decoder   move.Decoder
	records   []consume.Record
	headers   []kafka.Header
}

func (s *searchSource) Poll(ctx context.Context, limit int) ([]consume.Record, error) {
	s.records = s.records[:0]
	s.headers = s.headers[:0]
	for len(s.records) < limit {
		found, err := s.decoder.Next()
		switch {
		case err != nil:
			return nil, err
		case found:
			r := s.decoder.Record()
			if r.Headers != nil {
				first := len(s.headers)
				s.headers = append(s.headers, r.Headers...)
				r.Headers = s.headers[first:len(s.headers):len(s.headers)]
			}
			s.records = append(s.records, r)
		case len(s.records) > 0:
			return s.records, nil
		default:
			if err := s.openNext(ctx); err != nil {
				return nil, err
			}
		}
	}
	return s.records, nil
}

func (s *searchSource) openNext(ctx context.Context) (err error) {
	for len(s.batches) == 0 {
		s.batches, err = s.reader.Poll(ctx)
		if errors.Is(err, move.ErrEnd) {
			return io.EOF
		}
		if err != nil {
			return err
		}
	}
	next := s.batches[0]
	s.batches = s.batches[1:]
	s.remaining.Add(next.From - next.To)
	return s.decoder.Open(next)
}

// TakeBack has nothing to do, since nothing is committed.
func (*searchSource) TakeBack([]consume.Record) {}
