package move

import (
	"context"
	"math"

	"github.com/segmentio/kafka-go"

	"github.com/kgo-cli/kgo/internal/protocol/record"
	"github.com/kgo-cli/kgo/pkg/client"
	"github.com/kgo-cli/kgo/pkg/consume"
	"github.com/kgo-cli/kgo/pkg/produce"
)

const (
	// tinyBatch is the size below which a request for each batch costs more than encoding its records again.
	tinyBatch = 8 << 10
	// encodedBatch is the size, before compression, of the batches that are encoded again.
	encodedBatch = 256 << 10
)

// Shape is what a target takes of one topic.
type Shape struct {
	// KeepOffsets is for a backup, which takes any batch as it is. Batches that are encoded again keep their offsets.
	KeepOffsets bool
	// MaxBytes is the target's max.message.bytes.
	MaxBytes int
	// Repartition, if above 0, is a number of partitions over which keys are hashed anew.
	Repartition int32
}

// Run is a stretch of offsets that all have a record.
type Run struct{ Offset, Count int64 }

// Output is a batch for the target. It is valid during the call that it is passed to.
type Output struct {
	Source    client.TopicPartition
	Partition int32
	Batch     record.Batch
	// Runs are the records' offsets in the source.
	Runs []Run
}

// rebatcher passes on whole batches where it can, and gathers the records of the others into new ones.
type rebatcher struct {
	match *Matcher
	emit  func(Output) error

	// The open batches are all of one source partition.
	source      client.TopicPartition
	shape       Shape
	open        []*openBatch // by target partition under Repartition, and otherwise only the first
	used        []*openBatch
	decoder     Decoder
	compressors map[kafka.Compression]*record.Compressor
}

type openBatch struct {
	builder   record.Builder
	partition int32
	codec     kafka.Compression
	runs      []Run // empty if it has no record
	listed    bool  // in used
}

// add takes records from a batch until limit of them have passed, and moves progress past them.
func (r *rebatcher) add(ctx context.Context, b consume.Batch, limit int64, progress *Progress) error {
	stored := record.Batch(b.Bytes)
	if count := int64(stored.Count()); count <= limit && r.staysWhole(b) {
		if err := r.flush(); err != nil {
			return err
		}
		progress.Next = b.To
		progress.Read += count
		progress.Written += count
		return r.emit(Output{Source: r.source, Partition: b.Partition, Batch: stored, Runs: []Run{{b.From, count}}})
	}

	if err := r.decoder.Open(b); err != nil {
		return sourceError{err}
	}
	for limit > 0 {
		found, err := r.decoder.Next()
		if err != nil {
			return sourceError{err}
		}
		if !found {
			progress.Next = b.To
			return nil
		}
		passes, err := r.match.Passes(ctx, &r.decoder)
		if err != nil {
			return sourceError{err}
		}
		progress.Next = r.decoder.Current.Offset + 1
		progress.Read++
		if !passes {
			progress.Filtered++
			continue
		}
		progress.Written++
		limit--
		if err := r.append(&r.decoder.Current, stored.Codec()); err != nil {
			return err
		}
	}
	return nil
}

func (r *rebatcher) staysWhole(b consume.Batch) bool {
	stored := record.Batch(b.Bytes)
	if r.match != nil || b.From != stored.BaseOffset() || b.To != stored.NextOffset() {
		return false
	}
	return r.shape.KeepOffsets || r.shape.Repartition == 0 && stored.Gapless() && !stored.LogAppendTime() &&
		tinyBatch <= len(stored) && len(stored) <= r.shape.MaxBytes
}

func (r *rebatcher) append(next *record.Record, codec kafka.Compression) error {
	b := r.batchFor(next.Key)
	size := next.Size()
	if len(b.runs) > 0 {
		last := b.runs[len(b.runs)-1]
		// A skip may lengthen the record's offset by some bytes, but only in a backup, which has no limit.
		full := b.builder.Len()+b.builder.Growth(next.Timestamp, size) > min(encodedBatch, r.shape.MaxBytes)
		if full || next.Offset-b.runs[0].Offset >= math.MaxInt32 {
			if err := r.finish(b); err != nil {
				return err
			}
		} else if r.shape.KeepOffsets {
			b.builder.Skip(int32(next.Offset - last.Offset - last.Count))
		}
	}

	switch last := len(b.runs) - 1; {
	case last < 0:
		b.codec = codec
		b.runs = append(b.runs, Run{next.Offset, 1})
	case b.runs[last].Offset+b.runs[last].Count == next.Offset:
		b.runs[last].Count++
	default:
		b.runs = append(b.runs, Run{next.Offset, 1})
	}
	b.builder.Append(next.Timestamp, &next.Content, size)
	return nil
}

func (r *rebatcher) batchFor(key []byte) *openBatch {
	var slot int32
	partition := r.source.Partition
	if count := r.shape.Repartition; count > 0 {
		partition %= count // Records without a key stay together, and so in their order.
		if key != nil {
			partition = produce.PartitionForKey(key, count)
		}
		slot = partition
	}
	for len(r.open) <= int(slot) {
		fresh := &openBatch{}
		fresh.builder.Reset(make([]byte, record.HeaderSize))
		r.open = append(r.open, fresh)
	}
	b := r.open[slot]
	b.partition = partition
	if !b.listed {
		b.listed = true
		r.used = append(r.used, b)
	}
	return b
}

// flush emits the open batches.
func (r *rebatcher) flush() error {
	for _, b := range r.used {
		b.listed = false
		if err := r.finish(b); err != nil {
			return err
		}
	}
	r.used = r.used[:0]
	return nil
}

func (r *rebatcher) finish(b *openBatch) error {
	if r.compressors[b.codec] == nil {
		r.compressors[b.codec] = record.NewCompressor(b.codec, 0)
	}
	plain := b.builder.Finish()
	// Without spare capacity, a batch that compression would enlarge stays as it is.
	batch := r.compressors[b.codec].Compress(plain[:len(plain):len(plain)])
	if r.shape.KeepOffsets {
		batch.SetBaseOffset(b.runs[0].Offset)
	}
	batch.Stamp(record.Anonymous())
	err := r.emit(Output{Source: r.source, Partition: b.partition, Batch: batch, Runs: b.runs})
	b.builder.Reset(plain)
	b.runs = b.runs[:0]
	return err
}
