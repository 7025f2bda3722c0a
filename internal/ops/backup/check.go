package backup

import (
	"context"
	"errors"
	"io/fs"
	"time"

	"github.com/kgo-cli/kgo/internal/ops/move"
	"github.com/kgo-cli/kgo/pkg/client"
)

// Contents is what a backup was found to hold.
type Contents struct {
	Cluster  string          `json:"cluster"`
	Updated  time.Time       `json:"updated"`
	Finished bool            `json:"finished"`
	Topics   []TopicContents `json:"topics"`
	Groups   []string        `json:"groups"`
}

// TopicContents is one topic's share of the Contents.
type TopicContents struct {
	Topic      string `json:"topic"`
	Partitions int32  `json:"partitions"`
	Records    int64  `json:"records"`
	Bytes      int64  `json:"bytes"`
}

// checkSizes finds files that are missing or cut short, without reading any.
func (b *Backup) checkSizes() error {
	for place, topic := range b.manifest.Topics {
		for partition, log := range topic.Logs {
			for i, file := range log.Files {
				name := filePath(place, int32(partition), i)
				info, err := b.root.Stat(name)
				switch {
				case errors.Is(err, fs.ErrNotExist):
					return damaged("%s is missing", name)
				case err != nil:
					return err
				case info.Size() < file.Bytes:
					return damaged("%s is shorter than the manifest says", name)
				}
			}
		}
	}
	return nil
}

// Check reads every file that has a part of the selection, and holds it to its checksums.
func (b *Backup) Check(ctx context.Context, selection move.Selection, onProgress func(done, total int64)) error {
	catalog, err := b.Describe(ctx)
	if err != nil {
		return err
	}
	spans, err := selection.Spans(ctx, b, catalog.Partitions())
	if err != nil {
		return err
	}
	return b.scan(ctx, spans, onProgress, nil)
}

// Verify is Check for all of the selected topics, and also decodes each record.
func (b *Backup) Verify(ctx context.Context, onProgress func(done, total int64)) (Contents, error) {
	m := b.manifest
	contents := Contents{Cluster: m.Cluster, Updated: m.Updated, Finished: m.Finished, Groups: []string{}}
	spans := map[client.TopicPartition]move.Span{}
	for _, name := range b.Names() {
		stored := m.Topics[b.topics[name]]
		topic := TopicContents{Topic: name, Partitions: stored.Partitions}
		for i, tp := range stored.List() {
			spans[tp] = move.Span{Until: stored.Logs[i].Next}
			for _, file := range stored.Logs[i].Files {
				topic.Records += file.Records
				topic.Bytes += file.Bytes
			}
		}
		contents.Topics = append(contents.Topics, topic)
	}
	for _, group := range m.Groups {
		contents.Groups = append(contents.Groups, group.ID)
	}
	return contents, b.scan(ctx, spans, onProgress, &move.Decoder{})
}

// scan decodes the records too if it is given a decoder.
func (b *Backup) scan(
	ctx context.Context, spans map[client.TopicPartition]move.Span, onProgress func(done, total int64),
	decoder *move.Decoder,
) error {
	var files []cursor
	var done, total int64
	for tp, span := range spans {
		for i, file := range b.log(tp).Files {
			if span.From < file.To && file.From < span.Until {
				files = append(files, cursor{TopicPartition: tp, file: i, end: file.To})
				total += file.Bytes
			}
		}
	}
	r := &reader{Backup: b, notBefore: -1}
	for _, c := range files {
		r.positions = move.Offsets{}
		for file := c.file; c.file == file; {
			if err := ctx.Err(); err != nil {
				return err
			}
			r.batches = r.batches[:0]
			if err := r.read(&c); err != nil {
				return err
			}
			for _, batch := range r.batches {
				done += int64(len(batch.Bytes))
			}
			if err := r.decodeAll(decoder); err != nil {
				return damaged("%v", err)
			}
			onProgress(done, total)
		}
	}
	return nil
}

func (r *reader) decodeAll(decoder *move.Decoder) error {
	if decoder == nil {
		return nil
	}
	for _, batch := range r.batches {
		err := decoder.Open(batch)
		for more := true; more && err == nil; {
			more, err = decoder.Next()
		}
		if err != nil {
			return err
		}
	}
	return nil
}
