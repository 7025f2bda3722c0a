package copyjob

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/segmentio/kafka-go"

	"github.com/kgo-cli/kgo/pkg/produce"
)

// A claim is how a partition's new owner finds the old one, to fence it. Each term has a transactional id of its own,
// which it registers before it writes its claim. It then fences every earlier claim in the log that overlaps its own,
// and only then reads the progress. Of any two terms that share a partition, the later in the log thus fences the
// earlier, whatever the group has told either of them.

func (a claimValue) overlaps(b claimValue) bool {
	if a.Cluster != b.Cluster || a.Members == b.Members && a.Rank != b.Rank {
		return false
	}
	return slices.ContainsFunc(a.Routes, func(route string) bool {
		_, shared := slices.BinarySearch(b.Routes, route)
		return shared
	})
}

// claim returns once no earlier owner of the term's partitions can commit.
func (t *term) claim(ctx context.Context) error {
	if err := t.producer.Begin(ctx); err != nil {
		if !errors.Is(err, produce.ErrRetriable) && !errors.Is(err, kafka.InvalidTransactionTimeout) {
			return fmt.Errorf("%w; if the target allows no transactions, give --at-least-once", err)
		}
		return err
	}
	t.inTransaction = true

	own := claimValue{versioned: versioned{formatVersion}, Cluster: t.plan.clusterID, share: t.share}
	for _, r := range t.plan.routes {
		own.Routes = append(own.Routes, r.source.Name+">"+r.target.name)
	}
	slices.Sort(own.Routes)
	written, err := t.writeClaim(ctx, t.owner, &own)
	if err != nil {
		return err
	}

	earlier := map[string]bool{}
	err = scan(ctx, t.Job, claimPartition, func(key claimKey, other *claimValue, offset int64) error {
		if other == nil {
			delete(earlier, key.Owner)
		} else if key.Owner != t.owner && (offset < written || written < 0) && own.overlaps(*other) {
			earlier[key.Owner] = true
		}
		return nil
	})
	if err != nil {
		return err
	}
	for owner := range earlier {
		if err := t.fence(ctx, owner); err != nil {
			return err
		}
	}
	return nil
}

// fence also ends the owner's open transaction.
func (t *term) fence(ctx context.Context, owner string) error {
	config := t.Producer
	config.TransactionalID = owner
	successor, err := produce.New(config)
	if err != nil {
		return err
	}
	err = successor.Begin(ctx)
	_ = successor.Close(ctx) // It has sent nothing.
	if err != nil {
		return fmt.Errorf("fencing the job's earlier process: %w", err)
	}
	_, err = t.writeClaim(ctx, owner, nil)
	return err
}

// writeClaim withdraws the claim if value is nil.
func (j *Job) writeClaim(ctx context.Context, owner string, value *claimValue) (offset int64, err error) {
	record := stateRecord(j.ProgressTopic, claimPartition, claimKey{Job: j.Name, Owner: owner}, value)
	result, err := j.claims.SendSync(ctx, record)
	if err != nil {
		return 0, fmt.Errorf("writing to %s: %w", j.ProgressTopic, err)
	}
	return result.Offset, nil
}
