package backup

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/gofrs/flock"

	"github.com/kgo-cli/kgo/internal/ops/move"
	"github.com/kgo-cli/kgo/pkg/client"
)

const (
	// checkpointInterval is how much work a crash undoes.
	checkpointInterval = time.Second
	afresh             = "back up into another folder"
)

// Run is one run of a backup, which adds to its folder what is new.
type Run struct {
	Dir    string
	Source *move.Cluster
	move.Selection
	Rate move.Rate
	// DryRun only says what there is to add.
	DryRun bool
	// Notice gets what the user should know, and OnProgress the state after each checkpoint.
	Notice     func(string)
	OnProgress func(Summary)

	manifest *manifest
	topics   map[string]int // the places in the manifest of those that are selected
	spans    map[client.TopicPartition]move.Span
	before   map[client.TopicPartition]move.Progress
	summary  Summary // as of the last checkpoint
}

// Summary counts what a run has saved.
type Summary struct {
	Dir    string         `json:"dir"`
	Topics []TopicSummary `json:"topics"`
	Total  move.Tally     `json:"total"`
	// Groups have their offsets in the backup.
	Groups []string `json:"groups"`
}

// TopicSummary is one topic's share of a Summary.
type TopicSummary struct {
	Topic      string `json:"topic"`
	Partitions int32  `json:"partitions"`
	move.Tally
}

// Do returns a summary unless it has failed before it knew the topics.
func (r *Run) Do(ctx context.Context) (*Summary, error) {
	catalog, err := r.Source.Describe(ctx)
	if err != nil {
		return nil, err
	}
	if r.DryRun {
		return r.plan(ctx, catalog)
	}
	if err := os.MkdirAll(r.Dir, 0o700); err != nil {
		return nil, err
	}
	if err := checkFolder(r.Dir); err != nil { // before the lock file is left in a folder that is not a backup
		return nil, err
	}
	lock := flock.New(filepath.Join(r.Dir, lockName))
	locked, err := lock.TryLock()
	if err != nil {
		return nil, err
	}
	if !locked {
		return nil, fmt.Errorf("another kgo backup is writing to %s", r.Dir)
	}
	defer func() { _ = lock.Unlock() }()

	// The groups are read before the partitions' ends, so that none is ahead of the backup.
	groups, groupsErr := r.readGroups(ctx, catalog)
	if _, err := r.plan(ctx, catalog); err != nil {
		return nil, err
	}
	err = r.write(ctx, groups)
	if err == nil && groupsErr != nil {
		err = fmt.Errorf("the records are saved, but not the groups' offsets: %w", groupsErr)
	}
	return &r.summary, err
}

func (r *Run) progress(tp client.TopicPartition) *move.Progress {
	return &r.manifest.Topics[r.topics[tp.Topic]].Logs[tp.Partition].Progress
}

func (r *Run) summarize() {
	r.summary = Summary{Dir: r.Dir, Groups: []string{}}
	for _, stored := range r.manifest.Topics {
		if _, selected := r.topics[stored.Name]; !selected {
			continue
		}
		topic := TopicSummary{Topic: stored.Name, Partitions: stored.Partitions}
		for _, tp := range stored.List() {
			topic.Count(r.before[tp], *r.progress(tp), r.spans[tp])
		}
		r.summary.Topics = append(r.summary.Topics, topic)
		r.summary.Total.Include(topic.Tally)
	}
	for _, group := range r.manifest.Groups {
		r.summary.Groups = append(r.summary.Groups, group.ID)
	}
	if r.OnProgress != nil {
		r.OnProgress(r.summary)
	}
}

func (r *Run) write(ctx context.Context, groups []storedGroup) error {
	root, err := os.OpenRoot(r.Dir)
	if err != nil {
		return err
	}
	defer func() { _ = root.Close() }()
	w := &writer{
		root: root, manifest: r.manifest, topics: r.topics, saved: r.summarize,
		buffer: bufio.NewWriterSize(nil, 64<<10), grown: map[string]int64{},
	}
	defer w.takeBack()
	r.manifest.Finished = false
	if err := w.Checkpoint(ctx); err != nil {
		return err
	}
	for _, place := range r.topics {
		if err := root.MkdirAll(topicFolder(place), 0o700); err != nil {
			return err
		}
	}

	pump := move.Pump{
		Source: r.Source, Selection: r.Selection, Rate: r.Rate, Target: w, Interval: checkpointInterval,
		Progress: map[client.TopicPartition]*move.Progress{},
	}
	for tp := range r.spans {
		pump.Progress[tp] = r.progress(tp)
	}
	if err := r.pump(ctx, &pump); err != nil {
		return err
	}
	if r.summary.Total.Remaining > 0 {
		return errors.New("the source has lost records that it had when the backup began")
	}
	r.manifest.updateGroups(groups)
	r.manifest.Finished = true
	return w.Checkpoint(ctx)
}

// pump counts a gap that opens during the run, and goes on if it is accepted.
func (r *Run) pump(ctx context.Context, pump *move.Pump) error {
	for {
		err := pump.Run(ctx)
		if !errors.Is(err, move.ErrOvertaken) {
			return err
		}
		spans, err := r.Spans(ctx, r.Source, slices.Collect(maps.Keys(pump.Progress)))
		if err != nil {
			return err
		}
		for tp, progress := range pump.Progress {
			if err := progress.Resume(tp, spans[tp], r.AcceptGap, afresh); err != nil {
				return err
			}
		}
	}
}
