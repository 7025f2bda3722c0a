package pipeline

import (
	"context"
	"errors"
	"io"
	"maps"
	"math"
	"time"

	"github.com/segmentio/kafka-go"

	"github.com/kgo-cli/kgo/pkg/client"
	"github.com/kgo-cli/kgo/pkg/consume"
)

// FindEnds returns where each partition ends. The reader's Reset must be its Until, so that it reads nothing.
func (r *Reader) FindEnds(ctx context.Context) (map[client.TopicPartition]int64, error) {
	for {
		_, err := r.Poll(ctx, math.MaxInt32)
		if errors.Is(err, io.EOF) {
			return r.Ends(), nil
		}
		if err != nil {
			return nil, err
		}
	}
}

// FindLast returns where the last count records of each partition start, for a reader that is made as for
// [Reader.FindEnds]. Offsets do not tell, since compaction, markers and aborted records leave gaps. So it reads the
// count offsets before the end, and then ever larger stretches before those until it has seen enough.
func (r *Reader) FindLast(ctx context.Context, count int64) (map[client.TopicPartition]int64, error) {
	ends, err := r.FindEnds(ctx)
	if err != nil {
		return nil, err
	}
	s := lastSearch{Reader: r, ends: ends, starts: maps.Clone(ends), open: map[client.TopicPartition]*stretch{}}
	for tp, end := range ends {
		if end == 0 || count == 0 {
			continue
		}
		if err := s.begin(tp, end, count, count); err != nil {
			return nil, err
		}
	}
	for len(s.open) > 0 {
		if err := s.step(ctx); err != nil {
			return nil, err
		}
	}
	return s.starts, nil
}

type lastSearch struct {
	*Reader
	// starts has the earliest of the wanted records that has been found in each partition, or else its end.
	starts, ends map[client.TopicPartition]int64
	open         map[client.TopicPartition]*stretch
}

func (s *lastSearch) begin(tp client.TopicPartition, to, size, wanted int64) error {
	from := max(to-size, 0)
	s.open[tp] = &stretch{from: from, to: to, wanted: wanted}
	return s.Seek(consume.AtOffset(from), tp)
}

// step polls once, and goes on from each stretch that has then been read.
func (s *lastSearch) step(ctx context.Context) error {
	records, err := s.pollOnce(ctx, math.MaxInt32, time.Now())
	ended := errors.Is(err, io.EOF)
	if err != nil && !ended {
		return s.startAtBeginning(err)
	}
	for i := range records {
		if open := s.open[records[i].TopicPartition]; open != nil && records[i].Offset < open.to {
			open.add(records[i].Offset)
		}
	}
	positions := s.Positions()
	for tp, open := range s.open {
		if at, known := positions[tp]; !ended && (!known || at.Offset < open.to) {
			continue
		}
		if err := s.goOn(tp, open); err != nil {
			return err
		}
	}
	return nil
}

// startAtBeginning mends the failure of a stretch that starts before the log does, and returns any other.
func (s *lastSearch) startAtBeginning(err error) error {
	failed, _ := errors.AsType[*consume.PartitionError](err)
	if failed == nil || !errors.Is(err, kafka.OffsetOutOfRange) || s.open[failed.TopicPartition] == nil {
		return err
	}
	open := s.open[failed.TopicPartition]
	*open = stretch{to: open.to, wanted: open.wanted}
	if err := s.Seek(consume.Beginning(), failed.TopicPartition); err != nil {
		return err
	}
	return s.Resume(failed.TopicPartition)
}

func (s *lastSearch) goOn(tp client.TopicPartition, read *stretch) error {
	if read.found > 0 {
		s.starts[tp] = read.runs[0].first
	}
	if read.found < read.wanted && read.from > 0 {
		return s.begin(tp, read.from, 4*(read.to-read.from), read.wanted-read.found)
	}
	delete(s.open, tp)
	return s.Seek(consume.AtOffset(s.ends[tp]), tp) // Nothing more is fetched from there.
}

// stretch is the offsets of a partition that are being counted.
type stretch struct {
	from, to int64
	// wanted is how many records the later stretches have left to find.
	wanted int64
	// runs are the offsets of the last records seen, and found is their number, which is no more than wanted.
	runs  []offsetRun
	found int64
}

type offsetRun struct{ first, count int64 }

func (s *stretch) add(offset int64) {
	if last := len(s.runs) - 1; last >= 0 && s.runs[last].first+s.runs[last].count == offset {
		s.runs[last].count++
	} else {
		s.runs = append(s.runs, offsetRun{first: offset, count: 1})
	}
	if s.found < s.wanted {
		s.found++
		return
	}
	s.runs[0].first++
	s.runs[0].count--
	if s.runs[0].count == 0 {
		s.runs = s.runs[1:]
	}
}
