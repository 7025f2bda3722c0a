package copyjob

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/kgo-cli/kgo/internal/ops/move"
	"github.com/kgo-cli/kgo/internal/request/backoff"
	"github.com/kgo-cli/kgo/pkg/client"
)

// saved is the progress of a job's partitions.
type saved map[progressKey]progressValue

// find also takes progress from before a cluster was upgraded to have topic ids. It returns the key that it was under.
func (s saved) find(key progressKey) (progressValue, progressKey, bool) {
	for _, topicID := range []string{key.TopicID, ""} {
		for _, targetID := range []string{key.TargetID, ""} {
			older := key
			older.TopicID = topicID
			older.TargetID = targetID
			if value, found := s[older]; found {
				return value, older, true
			}
		}
	}
	return progressValue{}, key, false
}

// scan calls visit for the job's committed records in one partition of the progress topic. A tombstone's value is nil.
func scan[K, V any](
	ctx context.Context, j *Job, partition int32, visit func(key K, value *V, offset int64) error,
) error {
	tp := client.TopicPartition{Topic: j.ProgressTopic, Partition: partition}
	from, err := j.Target.Locate(ctx, move.Start, []client.TopicPartition{tp})
	if err != nil {
		return err
	}
	reader, err := j.Target.Read(ctx, from, move.End)
	if err != nil {
		return err
	}
	defer reader.Close()
	records := move.Records{Reader: reader}
	for {
		err := records.Read(ctx)
		if errors.Is(err, move.ErrEnd) {
			return nil
		}
		if err != nil {
			return fmt.Errorf("reading the job's progress: %w", err)
		}
		r := &records.Current
		if err := visitOwn(j.Name, r.Key, r.Value, r.Offset, visit); err != nil {
			return fmt.Errorf("the job's record at offset %d of %v cannot be read: %w", r.Offset, tp, err)
		}
	}
}

func visitOwn[K, V any](job string, rawKey, rawValue []byte, offset int64, visit func(K, *V, int64) error) error {
	var owner struct {
		Job string `json:"job"`
	}
	if json.Unmarshal(rawKey, &owner) != nil || owner.Job != job {
		return nil
	}
	var key K
	if err := json.Unmarshal(rawKey, &key); err != nil {
		return err
	}
	if rawValue == nil {
		return visit(key, nil, offset)
	}
	value, err := decodeValue[V](rawValue)
	if err != nil {
		return err
	}
	return visit(key, &value, offset)
}

// peekProgress does not wait for open transactions, and so may miss what was committed behind one.
func (j *Job) peekProgress(ctx context.Context) (saved, error) {
	progress := saved{}
	err := scan(ctx, j, progressPartition, func(key progressKey, value *progressValue, _ int64) error {
		if value == nil {
			delete(progress, key)
		} else {
			progress[key] = *value
		}
		return nil
	})
	return progress, err
}

// readProgress returns all that was committed before the call.
func (j *Job) readProgress(ctx context.Context) (saved, error) {
	if err := j.awaitStable(ctx, progressPartition); err != nil {
		return nil, err
	}
	return j.peekProgress(ctx)
}

// awaitStable waits for the end of the transactions that are open in a partition of the progress topic.
func (j *Job) awaitStable(ctx context.Context, partition int32) error {
	tp := client.TopicPartition{Topic: j.ProgressTopic, Partition: partition}
	only := []client.TopicPartition{tp}
	written, err := j.Target.Locate(ctx, move.HighWatermark, only)
	if err != nil {
		return err
	}
	const patience = 10
	for attempt := 1; ; attempt++ {
		stable, err := j.Target.Locate(ctx, move.End, only)
		if err != nil || stable[tp] >= written[tp] {
			return err
		}
		if attempt == patience {
			j.Notice(fmt.Sprintf("waiting for a transaction in %v to end; one that a crashed job has left "+
				"open lasts for its transaction.timeout.ms", tp))
		}
		backoff.Sleep(ctx, backoff.Delay(10*time.Millisecond, time.Second, attempt))
	}
}

// readChunks passes on the sealed runs of the given progress, each partition's in order. It fails if some are missing.
func (j *Job) readChunks(ctx context.Context, of []progressValue, visit func(name string, packed []byte) error) error {
	wanted, seen := map[string]int{}, map[string]int{}
	for _, progress := range of {
		if progress.Chunks > 0 {
			wanted[progress.Map] = progress.Chunks
		}
	}
	if len(wanted) == 0 {
		return nil
	}
	if err := j.awaitStable(ctx, mapPartition); err != nil {
		return err
	}
	err := scan(ctx, j, mapPartition, func(key chunkKey, value *chunkValue, _ int64) error {
		if value == nil || key.Chunk >= wanted[key.Map] || key.Chunk != seen[key.Map] {
			return nil
		}
		seen[key.Map]++
		return visit(key.Map, value.Runs)
	})
	if err != nil {
		return err
	}
	for name, chunks := range wanted {
		if seen[name] < chunks {
			return fmt.Errorf("%s lacks chunk %d of the job's offset map %s", j.ProgressTopic, seen[name], name)
		}
	}
	return nil
}
