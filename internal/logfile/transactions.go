package logfile

import (
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"io"
	"math"
)

// AbortedTxn is an entry of a .txnindex file.
type AbortedTxn struct {
	ProducerID                                int64
	FirstOffset, LastOffset, LastStableOffset int64
}

// ReadTxnIndex calls visit for each entry, until that returns an error.
func ReadTxnIndex(file io.ReaderAt, size int64, visit func(AbortedTxn) error) error {
	const entrySize = 34
	w := window{file: file, size: size}
	for position := int64(0); position < size; position += entrySize {
		if size-position < entrySize {
			return fmt.Errorf("the file ends inside the entry at position %d", position)
		}
		data, err := w.at(position, entrySize)
		if err != nil {
			return err
		}
		if version := int16At(data, 0); version != 0 {
			return fmt.Errorf("the entry at position %d has the unknown version %d", position, version)
		}
		err = visit(AbortedTxn{
			ProducerID: int64At(data, 2), FirstOffset: int64At(data, 10),
			LastOffset: int64At(data, 18), LastStableOffset: int64At(data, 26),
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// ProducerState is an entry of a .snapshot file: what a partition knows of one producer.
type ProducerState struct {
	ProducerID       int64
	Epoch            int16
	CoordinatorEpoch int32
	// CurrentTxnFirstOffset is negative unless a transaction is open.
	CurrentTxnFirstOffset int64
	Timestamp             int64

	// These are of the producer's last batch. LastOffset is negative if none is known.
	LastOffset                int64
	LastSequence, OffsetDelta int32
}

// FirstSequence is that of the first record of the last batch.
func (p ProducerState) FirstSequence() int32 { return (p.LastSequence - p.OffsetDelta) & math.MaxInt32 }

// ReadSnapshot checks a producer snapshot whole, and then calls visit for each entry, until that returns an error.
func ReadSnapshot(file io.ReaderAt, size int64, visit func(ProducerState) error) error {
	const crcAt, countAt, entriesAt, entrySize = 2, 6, 10, 46
	if size < entriesAt {
		return fmt.Errorf("the snapshot is corrupt: it has only %d bytes", size)
	}
	w := window{file: file, size: size}
	header, err := w.at(0, entriesAt)
	if err != nil {
		return err
	}
	if version := int16At(header, 0); version != 1 {
		return fmt.Errorf("the snapshot is corrupt, or has the unknown version %d", version)
	}
	count := int64(int32At(header, countAt))
	if size != entriesAt+count*entrySize {
		return fmt.Errorf("the snapshot is corrupt: it has %d bytes for %d producers", size, count)
	}
	sum := crc32.New(crc32.MakeTable(crc32.Castagnoli))
	if _, err := io.Copy(sum, io.NewSectionReader(file, countAt, size-countAt)); err != nil {
		return err
	}
	if stored := binary.BigEndian.Uint32(header[crcAt:]); stored != sum.Sum32() {
		return fmt.Errorf("the snapshot is corrupt: its stored crc is %d, and the computed one %d", stored, sum.Sum32())
	}

	for i := range count {
		data, err := w.at(entriesAt+i*entrySize, entrySize)
		if err != nil {
			return err
		}
		err = visit(ProducerState{
			ProducerID: int64At(data, 0), Epoch: int16At(data, 8), LastSequence: int32At(data, 10),
			LastOffset: int64At(data, 14), OffsetDelta: int32At(data, 22), Timestamp: int64At(data, 26),
			CoordinatorEpoch: int32At(data, 34), CurrentTxnFirstOffset: int64At(data, 38),
		})
		if err != nil {
			return err
		}
	}
	return nil
}
