package copyjob

import (
	"bytes"
	"context"
	"errors"
	"math"
	"slices"
	"strings"

	"github.com/segmentio/kafka-go"

	"github.com/kgo-cli/kgo/internal/ops/move"
	"github.com/kgo-cli/kgo/internal/protocol/record"
	"github.com/kgo-cli/kgo/pkg/client"
)

// side is the source or the target of a comparison.
type side struct {
	move.Records
	match *move.Matcher
	ended bool
}

func (s *side) close() {
	s.Reader.Close()
	s.match.Close()
}

// advance moves to the next record that matches, or to the end.
func (s *side) advance(ctx context.Context) error {
	for {
		err := s.Read(ctx)
		if errors.Is(err, move.ErrEnd) {
			s.ended = true
			return nil
		}
		if err != nil {
			return err
		}
		matches, err := s.match.Passes(ctx, &s.Decoder)
		if matches || err != nil {
			return err
		}
	}
}

// mapCursor walks an offset map from its start, and unpacks one chunk at a time.
type mapCursor struct {
	chunks [][]byte
	runs   offsetMap
}

// seek returns the first run for which passed is false, or one that no offset reaches.
func (c *mapCursor) seek(passed func(run) bool) (run, error) {
	for len(c.runs) == 0 || passed(c.runs[0]) {
		switch {
		case len(c.runs) > 0:
			c.runs = c.runs[1:]
		case len(c.chunks) == 0:
			return run{Source: math.MaxInt64, Target: math.MaxInt64}, nil
		default:
			var err error
			c.runs, err = unpack(c.chunks[0])
			if err != nil {
				return run{}, err
			}
			c.chunks = c.chunks[1:]
		}
	}
	return c.runs[0], nil
}

// comparer compares one partition.
type comparer struct {
	Comparison
	plan   *plan
	route  *route
	source client.TopicPartition
	chunks [][]byte // nil if the job has no progress
	copied move.Progress

	bySource, byTarget mapCursor
	// absent has the copied records that a compacted target lacks, by key, until a later record explains that.
	absent map[string]absence
}

type absence struct{ count, firstOffset int64 }

func (c *comparer) run(ctx context.Context) error {
	target := client.TopicPartition{Topic: c.route.target.name, Partition: c.source.Partition}
	a, b, err := c.plan.openSides(ctx, []client.TopicPartition{c.source}, []client.TopicPartition{target})
	if err != nil {
		return err
	}
	defer a.close()
	defer b.close()
	c.bySource.chunks = c.chunks
	c.byTarget.chunks = c.chunks
	c.absent = map[string]absence{}
	defer func() { c.absent = nil }()

	if err := a.advance(ctx); err != nil {
		return err
	}
	for err = b.advance(ctx); err == nil && !(a.ended && b.ended); {
		err = c.step(ctx, a, b)
	}
	for _, unexplained := range c.absent {
		c.Missing += unexplained.count
		c.differ("the target lacks the record at offset %d of %v", unexplained.firstOffset, c.source)
	}
	return err
}

// step accounts for the next record of one side, or of both.
func (c *comparer) step(ctx context.Context, a, b *side) error {
	expected := int64(math.MaxInt64)
	copied := true
	switch source := a.Current.Offset; {
	case a.ended:
	case c.chunks == nil:
		expected = b.Current.Offset
		copied = !b.ended
	default:
		r, err := c.bySource.seek(func(r run) bool { return r.Source+r.Count <= source })
		if err != nil {
			return err
		}
		copied = r.Source <= source
		expected = r.Target + source - r.Source
	}

	switch {
	case !copied && c.compactedWhenRead(a.Current.Offset):
		c.awaitExplanation(&a.Current)
		return a.advance(ctx)
	case !copied:
		c.Missing++
		c.differ("the record at offset %d of %v has not been copied", a.Current.Offset, c.source)
		return a.advance(ctx)
	case b.ended || b.Current.Offset > expected:
		if c.route.target.compacts() {
			c.awaitExplanation(&a.Current)
		} else {
			c.Missing++
			c.differ("the target lacks the record at offset %d of %v", a.Current.Offset, c.source)
		}
		return a.advance(ctx)
	case b.Current.Offset < expected:
		c.explain(b.Current.Key)
		if err := c.noteUnpaired(b.Current.Offset); err != nil {
			return err
		}
		return b.advance(ctx)
	}
	c.explain(b.Current.Key)
	if part := differingPart(&a.Current, &b.Current, c.route.target.keepsTimestamps()); part != "" {
		c.Different++
		c.differ("the record at offset %d of %v has another %s at offset %d on the target",
			a.Current.Offset, c.source, part, b.Current.Offset)
	} else {
		c.Equal++
	}
	if err := a.advance(ctx); err != nil {
		return err
	}
	return b.advance(ctx)
}

func (t targetTopic) keepsTimestamps() bool { return t.settings[timestampType] != "LogAppendTime" }

// compactedWhenRead reports whether the job may have passed an offset on a replica that no longer had its record.
// Each broker compacts by itself, so the next leader may still have it.
func (c *comparer) compactedWhenRead(offset int64) bool {
	compacts := strings.Contains(c.route.source.Settings["cleanup.policy"], "compact")
	return compacts && c.copied.Start <= offset && offset < c.copied.Next
}

// awaitExplanation keeps a record that the target lacks, until a later one with its key shows that it was compacted.
func (c *comparer) awaitExplanation(r *record.Record) {
	if r.Value == nil { // Compaction removes a tombstone in the end, after all that it deletes.
		c.Compacted++
		c.explain(r.Key)
		return
	}
	entry, known := c.absent[string(r.Key)]
	if !known {
		entry.firstOffset = r.Offset
	}
	entry.count++
	c.absent[string(r.Key)] = entry
}

func (c *comparer) explain(key []byte) {
	if entry, known := c.absent[string(key)]; known {
		c.Compacted += entry.count
		delete(c.absent, string(key))
	}
}

func (c *comparer) noteUnpaired(target int64) error {
	r, err := c.byTarget.seek(func(r run) bool { return r.Target+r.Count <= target })
	if r.Target <= target {
		c.Gone++
		return err
	}
	c.Extra++
	if c.plan.job.Filter == "" {
		c.differ("the record at offset %d of %s-%d on the target is not from this copy",
			target, c.route.target.name, c.source.Partition)
	}
	return err
}

func differingPart(a, b *record.Record, timestamps bool) string {
	sameHeader := func(x, y kafka.Header) bool { return x.Key == y.Key && sameBytes(x.Value, y.Value) }
	switch {
	case !sameBytes(a.Key, b.Key):
		return "key"
	case !sameBytes(a.Value, b.Value):
		return "value"
	case !slices.EqualFunc(a.Headers, b.Headers, sameHeader):
		return "list of headers"
	case timestamps && a.Timestamp != b.Timestamp:
		return "timestamp"
	default:
		return ""
	}
}

// sameBytes tells null from empty.
func sameBytes(a, b []byte) bool { return bytes.Equal(a, b) && (a == nil) == (b == nil) }
