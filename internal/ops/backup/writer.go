package backup

import (
	"bufio"
	"context"
	"errors"
	"maps"
	"math"
	"os"
	"path"

	"github.com/kgo-cli/kgo/internal/ops/move"
	"github.com/kgo-cli/kgo/pkg/client"
)

// fileBytes is the size at which a partition goes on in a new file. A look-up reads a file from its start.
const fileBytes = 128 << 20

// writer is the move.Target of a folder. It has one file open at a time, however many partitions there are.
type writer struct {
	root     *os.Root
	manifest *manifest
	topics   map[string]int // their places in the manifest
	saved    func()

	buffer  *bufio.Writer
	file    *os.File
	current client.TopicPartition
	// grown has the files that were written since the last checkpoint, with the size that they had then.
	grown map[string]int64
}

func (*writer) Shape(string) move.Shape { return move.Shape{KeepOffsets: true, MaxBytes: math.MaxInt} }

func (w *writer) Write(_ context.Context, out move.Output) error {
	topic := w.topics[out.Source.Topic]
	log := w.manifest.Topics[topic].Logs[out.Source.Partition]
	fresh := len(log.Files) == 0 || log.Files[len(log.Files)-1].Bytes >= fileBytes
	if fresh {
		log.Files = append(log.Files, storedFile{From: out.Batch.BaseOffset(), MaxTimestamp: -1})
	}
	stored := &log.Files[len(log.Files)-1]
	if fresh || w.file == nil || w.current != out.Source {
		if err := w.open(filePath(topic, out.Source.Partition, len(log.Files)-1), stored.Bytes); err != nil {
			return err
		}
		w.current = out.Source
	}
	stored.To = out.Batch.NextOffset()
	stored.Records += int64(out.Batch.Count())
	stored.MaxTimestamp = max(stored.MaxTimestamp, out.Batch.MaxTimestamp())
	stored.Bytes += int64(len(out.Batch))
	stored.CRC32C = extendCRC(stored.CRC32C, out.Batch)
	_, err := w.buffer.Write(out.Batch)
	return err
}

// open cuts off what a crash has left behind the size that counts.
func (w *writer) open(name string, size int64) error {
	if err := w.closeFile(); err != nil {
		return err
	}
	file, err := w.root.OpenFile(name, os.O_WRONLY|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	w.file = file
	w.buffer.Reset(file)
	if _, known := w.grown[name]; !known {
		w.grown[name] = size
		if err := file.Truncate(size); err != nil {
			return err
		}
	}
	_, err = file.Seek(size, 0)
	return err
}

func (w *writer) closeFile() error {
	if w.file == nil {
		return nil
	}
	flushErr := w.buffer.Flush()
	closeErr := w.file.Close()
	w.file = nil
	return errors.Join(flushErr, closeErr)
}

func (w *writer) Checkpoint(context.Context) error {
	if err := w.closeFile(); err != nil {
		return err
	}
	folders := map[string]bool{}
	for name, before := range w.grown {
		if err := syncPath(w.root, name, os.O_WRONLY); err != nil {
			return err
		}
		if before == 0 {
			folders[path.Dir(name)] = true
		}
	}
	for folder := range folders {
		if err := syncFolder(w.root, folder); err != nil {
			return err
		}
	}
	clear(w.grown) // A save that fails may still have put the new manifest in place, so nothing is cut off after it.
	if err := w.manifest.save(w.root); err != nil {
		return err
	}
	w.saved()
	return nil
}

// takeBack gives a full disk the room of what no manifest counts. Where it fails, the next run does it.
func (w *writer) takeBack() {
	_ = w.closeFile()
	for name, size := range maps.Clone(w.grown) {
		delete(w.grown, name)
		if size == 0 {
			_ = w.root.Remove(name)
		} else if w.open(name, size) == nil {
			_ = w.closeFile()
		}
	}
	_ = w.root.Remove(pendingName)
}
