package dumplog

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"

	"github.com/kgo-cli/kgo/internal/logfile"
)

// indexDumper prints an index, and compares each entry with the segment.
//
// Java calls it a mismatch whenever an entry is not exactly what a leader writes for one batch. kgo prints the same,
// but takes it for damage only if a look-up would go wrong. Sound brokers leave unused entries, and followers of some
// releases index several batches at once.
type indexDumper struct {
	*dumper
	path    string
	index   *logfile.Index
	segment *logfile.Segment // nil if it cannot be opened
	batch   logfile.Batch
	// previousTimestamp is that of the last entry of a time index.
	previousTimestamp int64
}

func (d *dumper) offsetIndex(ctx context.Context, f file) error {
	base, err := f.baseOffset()
	if err != nil {
		return err
	}
	x := &indexDumper{dumper: d, path: f.path, index: logfile.NewOffsetIndex(f, f.size, base)}
	if x.index.Len() == 0 {
		d.out.say(f.path + " is empty.")
		return x.index.CheckLength()
	}
	return x.dump(ctx, f, x.checkPosition, func(entry logfile.IndexEntry) row { return offsetEntryRow(entry) })
}

func (d *dumper) timeIndex(ctx context.Context, f file) error {
	base, err := f.baseOffset()
	if err != nil {
		return err
	}
	index := logfile.NewTimeIndex(f, f.size, base)
	x := &indexDumper{dumper: d, path: f.path, index: index, previousTimestamp: logfile.None}
	return x.dump(ctx, f, x.checkTimestamp, func(entry logfile.IndexEntry) row { return timeEntryRow(entry) })
}

func (x *indexDumper) dump(ctx context.Context, f file,
	check func(context.Context, logfile.IndexEntry) error, rowOf func(logfile.IndexEntry) row,
) error {
	if x.sanityOnly {
		if err := x.index.SanityCheck(); err != nil {
			return fmt.Errorf("CorruptIndexException: the index fails the sanity check: %w", err)
		}
		x.out.say(f.path + " passed sanity check.")
		return nil
	}
	segmentPath := filepath.Join(filepath.Dir(f.path), f.stem()+".log")
	if log, err := open(segmentPath); err == nil {
		defer func() { _ = log.Close() }()
		x.segment = logfile.NewSegment(log, log.size)
	} else {
		x.damage(fmt.Errorf("the entries cannot be checked without %s: %w", segmentPath, err))
	}

	base, _ := f.baseOffset()
	for i := range x.index.Len() {
		entry, err := x.index.Entry(i)
		if err != nil {
			return err
		}
		if i > 0 && entry.Offset == base { // The unused entries begin.
			break
		}
		if !x.verifyOnly {
			x.out.write(rowOf(entry))
		}
		if x.segment != nil {
			if err := check(ctx, entry); err != nil {
				return err
			}
		}
		if err := x.proceed(ctx); err != nil {
			return err
		}
	}
	return x.index.CheckLength()
}

func (x *indexDumper) checkPosition(ctx context.Context, entry logfile.IndexEntry) error {
	err := x.segment.Header(entry.Position, &x.batch)
	switch {
	case errors.Is(err, logfile.ErrTorn) || errors.Is(err, logfile.ErrNoBatch):
		if !x.index.IsUnused(entry) {
			x.damage(fmt.Errorf("the entry for offset %d leads to no whole batch: %w", entry.Offset, err))
		}
		return nil
	case err != nil || x.batch.LastOffset == entry.Offset:
		return err
	}
	x.findings.add(offsetMismatch, x.path, entry.Offset, x.batch.LastOffset)
	if x.index.IsUnused(entry) {
		return nil
	}

	// A look-up reads on from the position, which is right if a batch begins there and the offset is yet to come.
	pointedTo := x.batch.LastOffset
	isBatch, err := x.segment.Find(ctx, pointedTo, &x.batch)
	if err != nil {
		return err
	}
	isBatch = isBatch && x.batch.Position == entry.Position
	found, err := x.segment.Find(ctx, entry.Offset, &x.batch)
	if err == nil && (!isBatch || !found || x.batch.Position < entry.Position) {
		x.damage(fmt.Errorf("the entry for offset %d leads to position %d, from which it is not found",
			entry.Offset, entry.Position))
	}
	return err
}

func (x *indexDumper) checkTimestamp(ctx context.Context, entry logfile.IndexEntry) error {
	previous := x.previousTimestamp
	x.previousTimestamp = entry.Timestamp
	found, err := x.segment.Find(ctx, entry.Offset, &x.batch)
	switch {
	case err != nil:
		return err
	case !found:
		x.findings.add(offsetNotFound, x.path, entry.Offset, logfile.None)
	case x.batch.LastOffset != entry.Offset:
		x.findings.add(offsetNotFound, x.path, entry.Offset, x.batch.LastOffset)
	default:
		if err := x.compareRecords(entry); err != nil {
			return err
		}
		if previous >= entry.Timestamp {
			x.findings.add(outOfOrder, x.path, entry.Timestamp, previous)
		}
	}

	switch {
	case x.index.IsUnused(entry):
	case !found:
		x.damage(fmt.Errorf("the entry for timestamp %d has offset %d, which is beyond the segment's last whole batch",
			entry.Timestamp, entry.Offset))
	case x.batch.MaxTimestamp != entry.Timestamp:
		x.damage(fmt.Errorf("the entry for offset %d has timestamp %d, and its batch %d",
			entry.Offset, entry.Timestamp, x.batch.MaxTimestamp))
	case previous >= entry.Timestamp:
		x.damage(fmt.Errorf("the entry for timestamp %d follows that for %d", entry.Timestamp, previous))
	}
	return nil
}

// compareRecords looks at the timestamps of the batch's records, as Java does, and not at its header's.
func (x *indexDumper) compareRecords(entry logfile.IndexEntry) error {
	if err := x.segment.Verify(&x.batch); err != nil {
		return err
	}
	newest := int64(logfile.None)
	err := x.segment.Records(&x.batch, func(r *logfile.Record) { newest = max(newest, r.Timestamp) })
	switch {
	case errors.Is(err, logfile.ErrRecords):
		x.damage(fmt.Errorf("in its segment, %w", err))
	case err != nil:
		return err
	case newest != entry.Timestamp:
		x.findings.add(timestampMismatch, x.path, entry.Timestamp, newest)
	}
	return nil
}
