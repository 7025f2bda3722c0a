package copyjob

import (
	"context"
	"errors"
	"fmt"
	"slices"
)

// Checkpoint implements move.Target. It commits the progress in the transaction of the records.
func (t *term) Checkpoint(ctx context.Context) error {
	flushErr := t.producer.Flush(ctx)
	if err := errors.Join(t.failure(), flushErr); err != nil {
		return err
	}
	changed := saved{}
	for _, p := range t.partitions {
		if p.committed != nil && *p.committed == p.value.Progress {
			continue
		}
		if err := t.save(ctx, p); err != nil {
			return fmt.Errorf("writing to %s: %w", t.ProgressTopic, err)
		}
		changed[p.key] = p.value
	}
	var err error
	if t.inTransaction {
		err = t.producer.Commit(ctx)
	} else {
		err = t.producer.Flush(ctx)
	}
	if err != nil {
		return fmt.Errorf("committing the job's progress: %w", err)
	}
	t.inTransaction = false
	t.note(changed)
	return nil
}

// save counts on the commit, since a term does not outlive one that fails.
func (t *term) save(ctx context.Context, p *partitionState) error {
	if err := t.begin(ctx); err != nil {
		return err
	}
	if len(p.runs) > openRuns {
		if err := t.seal(ctx, p); err != nil {
			return err
		}
	}
	p.value.Runs = p.runs.pack()
	p.committed = new(p.value.Progress)
	err := t.producer.Send(ctx, stateRecord(t.ProgressTopic, progressPartition, p.key, &p.value), nil)
	if err != nil || p.oldKey == p.key {
		return err
	}
	tombstone := stateRecord(t.ProgressTopic, progressPartition, p.oldKey, (*progressValue)(nil))
	p.oldKey = p.key
	return t.producer.Send(ctx, tombstone, nil)
}

// seal moves a partition's runs into chunks of its map.
func (t *term) seal(ctx context.Context, p *partitionState) error {
	for chunk := range slices.Chunk(p.runs, chunkRuns) {
		key := chunkKey{Job: t.Name, Map: p.value.Map, Chunk: p.value.Chunks}
		value := chunkValue{versioned: versioned{formatVersion}, Runs: chunk.pack()}
		if err := t.producer.Send(ctx, stateRecord(t.ProgressTopic, mapPartition, key, &value), nil); err != nil {
			return err
		}
		p.value.Chunks++
	}
	p.runs = nil
	if t.AtLeastOnce { // Without a transaction, the progress must not be stored before the chunks that it counts.
		return t.producer.Flush(ctx)
	}
	return nil
}
