package dumplog

import (
	"context"
	"errors"
	"fmt"
	"math"
	"path/filepath"

	"github.com/kgo-cli/kgo/internal/logfile"
	"github.com/kgo-cli/kgo/internal/logfile/decode"
)

func (d *dumper) segment(ctx context.Context, f file) error {
	d.introduce(f)
	segment := logfile.NewSegment(f, f.size)
	var batch logfile.Batch
	records := recordDumper{dumper: d, path: f.path, previous: -1}
	records.row = recordRow{batch: &batch, withMetadata: !d.skipRecordMetadata}
	visit := records.visit

	for position := int64(0); position < min(f.size, d.maxBytes); position = batch.End() {
		err := segment.Header(position, &batch)
		if errors.Is(err, logfile.ErrTorn) || errors.Is(err, logfile.ErrNoBatch) {
			return d.invalidTail(f, position, err)
		}
		if err != nil || batch.End() > d.maxBytes {
			return err
		}
		if err := segment.Verify(&batch); err != nil {
			return err
		}
		d.out.write((*batchRow)(&batch))
		if !batch.Valid {
			d.damage(fmt.Errorf("the batch at position %d does not match its checksum", position))
		}
		if d.deep {
			err = segment.Records(&batch, visit)
		}
		if errors.Is(err, logfile.ErrRecords) {
			d.damage(err)
		} else if err != nil {
			return err
		}
		if err := d.proceed(ctx); err != nil {
			return err
		}
	}
	return nil
}

// introduce prints what the file's name says. Unlike Java, kgo also reads a copy under another name.
func (d *dumper) introduce(f file) {
	var offset, epoch int64
	switch name := filepath.Base(f.path); {
	case name == "bootstrap.checkpoint":
		d.out.say("KRaft bootstrap snapshot")
	case filepath.Ext(name) == ".log":
		if offset, err := f.baseOffset(); err == nil {
			d.out.say(fmt.Sprint("Log starting offset: ", offset))
		}
	default:
		if _, err := fmt.Sscanf(name, "%d-%d.checkpoint", &offset, &epoch); err == nil {
			d.out.say(fmt.Sprintf("Snapshot end offset: %d, epoch: %d", offset, epoch))
		}
	}
}

func (d *dumper) invalidTail(f file, position int64, cause error) error {
	invalid := f.size - position
	if d.maxBytes == math.MaxInt64 {
		d.out.say(fmt.Sprintf("Found %d invalid bytes at the end of %s", invalid, filepath.Base(f.path)))
	}
	return fmt.Errorf("the last %d bytes are invalid: %w", invalid, cause)
}

// recordDumper prints the records of one segment.
type recordDumper struct {
	*dumper
	path     string
	previous int64     // the last record's offset
	row      recordRow // reused, so that a record costs no allocation
}

func (d *recordDumper) visit(r *logfile.Record) {
	if r.Offset != d.previous+1 {
		d.findings.add(gap, d.path, d.previous, r.Offset)
	}
	d.previous = r.Offset

	d.row.Record = r
	d.row.control = nil
	d.row.content.clear()
	var err error
	switch {
	case d.row.batch.Control:
		var control decode.Control
		control, err = decode.ReadControl(r.Key, r.Value)
		if err == nil {
			d.row.control = &control
		}
	case d.printData:
		err = d.decoder(r, &d.row.content)
	}
	d.out.write(&d.row)
	if err != nil {
		d.damage(fmt.Errorf("the record at offset %d cannot be decoded: %w", r.Offset, err))
	}
}
