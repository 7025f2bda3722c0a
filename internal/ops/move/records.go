package move

import (
	"context"
	"fmt"
	"time"

	"github.com/kgo-cli/kgo/internal/protocol/record"
	"github.com/kgo-cli/kgo/pkg/consume"
)

// maxInflated is the consumer's limit on a batch.
const maxInflated = 128 << 20

// Decoder walks the records of one batch after another. The zero value is ready.
type Decoder struct {
	// Current is valid until the next batch is opened, and its Headers until the next record.
	Current record.Record

	batch    consume.Batch
	cursor   record.Cursor
	inflater record.Decompressor
	inflated []byte
	names    record.Names
}

// Open starts on a batch.
func (d *Decoder) Open(b consume.Batch) error {
	if d.names == nil {
		d.names = record.Names{}
		d.inflater.Limit = maxInflated
	}
	stored := record.Batch(b.Bytes)
	plain := b.Bytes[record.HeaderSize:]
	if stored.Codec() != 0 {
		var err error
		plain, err = d.inflater.Decompress(d.inflated[:0], stored)
		if err != nil {
			return fmt.Errorf("%v at offset %d: %w", b.TopicPartition, b.From, err)
		}
		d.inflated = plain
	}
	d.batch = b
	d.cursor = stored.Records(plain)
	d.cursor.Names = d.names
	return nil
}

// Next moves to the next record between the batch's From and To, and reports whether there is one.
func (d *Decoder) Next() (bool, error) {
	for d.cursor.More() {
		d.Current.Headers = d.Current.Headers[:0]
		if err := d.cursor.Next(&d.Current); err != nil {
			return false, fmt.Errorf("%v at offset %d: %w", d.batch.TopicPartition, d.batch.From, err)
		}
		if d.batch.From <= d.Current.Offset && d.Current.Offset < d.batch.To {
			return true, nil
		}
	}
	return false, nil
}

// Record is Current as a consumer would give it.
func (d *Decoder) Record() consume.Record {
	stored := record.Batch(d.batch.Bytes)
	r := consume.Record{
		TopicPartition: d.batch.TopicPartition, Offset: d.Current.Offset,
		LeaderEpoch: stored.LeaderEpoch(), LogAppendTime: stored.LogAppendTime(),
		Key: d.Current.Key, Value: d.Current.Value,
	}
	if len(d.Current.Headers) > 0 {
		r.Headers = d.Current.Headers
	}
	if d.Current.Timestamp >= 0 {
		r.Timestamp = time.UnixMilli(d.Current.Timestamp)
	}
	return r
}

// Records reads a reader's records one at a time.
type Records struct {
	Reader Reader
	Decoder
	batches []consume.Batch
}

// Read moves to the next record. After the last one the error is [ErrEnd].
func (r *Records) Read(ctx context.Context) error {
	for {
		found, err := r.Next()
		if found || err != nil {
			return err
		}
		for len(r.batches) == 0 {
			r.batches, err = r.Reader.Poll(ctx)
			if err != nil {
				return err
			}
		}
		if err := r.Open(r.batches[0]); err != nil {
			return err
		}
		r.batches = r.batches[1:]
	}
}
