package backup

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"maps"
	"math"
	"slices"

	"github.com/kgo-cli/kgo/internal/ops/move"
	"github.com/kgo-cli/kgo/internal/protocol/record"
	"github.com/kgo-cli/kgo/pkg/client"
	"github.com/kgo-cli/kgo/pkg/consume"
)

const (
	// readBytes is how much of a partition one poll reads, unless a batch is larger.
	readBytes = 1 << 20
	// maxBatch is the most that a consumer fetches.
	maxBatch = 256 << 20
)

// reader takes the partitions in turn, so that a restore keeps all of the target's leaders busy.
type reader struct {
	*Backup
	positions move.Offsets
	waiting   []*cursor
	// notBefore leaves out the batches whose records are all older.
	notBefore int64

	buffer  []byte
	batches []consume.Batch
}

// cursor is the place in one partition. It reads a file from its start, to check all that it has passed.
type cursor struct {
	client.TopicPartition
	end  int64
	file int
	// seen is what has been read of the file, in the terms of the manifest.
	seen storedFile
}

func (b *Backup) newReader(from, ends move.Offsets) *reader {
	r := &reader{Backup: b, positions: maps.Clone(from), notBefore: math.MinInt64}
	for _, tp := range slices.SortedFunc(maps.Keys(from), client.TopicPartition.Compare) {
		c := &cursor{TopicPartition: tp, end: ends[tp]}
		for files := b.log(tp).Files; c.file < len(files) && files[c.file].To <= from[tp]; {
			c.file++
		}
		r.waiting = append(r.waiting, c)
	}
	return r
}

func (r *reader) Positions() move.Offsets { return maps.Clone(r.positions) }

func (*reader) Close() {}

func (r *reader) Poll(ctx context.Context) ([]consume.Batch, error) {
	for len(r.waiting) > 0 {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		c := r.waiting[0]
		r.waiting = r.waiting[1:]
		if c.file == len(r.log(c.TopicPartition).Files) || r.positions[c.TopicPartition] >= c.end {
			r.positions[c.TopicPartition] = max(r.positions[c.TopicPartition], c.end)
			continue
		}
		r.waiting = append(r.waiting, c)
		r.batches = r.batches[:0]
		if err := r.read(c); err != nil {
			return nil, err
		}
		return r.batches, nil
	}
	return nil, move.ErrEnd
}

// read takes the next whole batches of the cursor's file.
func (r *reader) read(c *cursor) error {
	stored := r.log(c.TopicPartition).Files[c.file]
	name := filePath(r.topics[c.Topic], c.Partition, c.file)
	unread, err := r.fill(name, c.seen.Bytes, stored.Bytes-c.seen.Bytes)
	if err != nil {
		return err
	}
	position := r.positions[c.TopicPartition]
	for {
		batch, rest, err := record.Cut(unread)
		if batch != nil {
			err = checkBatch(batch, max(c.seen.To, stored.From), stored.To)
		}
		if err != nil {
			return damaged("%s (%v), at byte %d: %v", name, c.TopicPartition, c.seen.Bytes, err)
		}
		if batch == nil {
			break
		}
		unread = rest
		c.seen.To = batch.NextOffset()
		c.seen.Records += int64(batch.Count())
		c.seen.Bytes += int64(len(batch))
		c.seen.CRC32C = extendCRC(c.seen.CRC32C, batch)
		from, to := max(position, batch.BaseOffset()), min(c.end, batch.NextOffset())
		if from < to && batch.MaxTimestamp() >= r.notBefore {
			r.batches = append(r.batches, consume.Batch{TopicPartition: c.TopicPartition, From: from, To: to, Bytes: batch})
		}
		position = max(position, to)
	}
	if c.seen.Bytes == stored.Bytes {
		if c.seen.CRC32C != stored.CRC32C || c.seen.Records != stored.Records {
			return damaged("%s (%v) does not match its checksum", name, c.TopicPartition)
		}
		c.file++
		c.seen = storedFile{}
	}
	r.positions[c.TopicPartition] = position
	return nil
}

// checkBatch also holds the offsets to a range, since a batch's own checksum does not cover them.
func checkBatch(batch record.Batch, from, to int64) error {
	if batch.BaseOffset() < from || batch.NextOffset() > to {
		return errors.New("a batch's offsets are out of order")
	}
	return batch.Verify()
}

// fill returns bytes from a place in a file, of which left remain. They hold a whole batch, or one that cannot be cut.
func (r *reader) fill(name string, at, left int64) ([]byte, error) {
	file, err := r.root.Open(name)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, damaged("%s is missing", name)
	}
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	for size := int64(readBytes); ; size *= 2 {
		length := int(min(size, left))
		r.buffer = slices.Grow(r.buffer[:0], length)[:length]
		_, err := file.ReadAt(r.buffer, at)
		if errors.Is(err, io.EOF) {
			return nil, damaged("%s is shorter than the manifest says", name)
		}
		if err != nil {
			return nil, err
		}
		if batch, _, err := record.Cut(r.buffer); batch != nil || err != nil {
			return r.buffer, nil
		}
		if size >= min(left, maxBatch) {
			return nil, damaged("%s, at byte %d: a batch is longer than the file", name, at)
		}
	}
}
