package backup

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"

	"github.com/kgo-cli/kgo/internal/ops/move"
	"github.com/kgo-cli/kgo/pkg/client"
)

func checkFolder(dir string) error {
	entries, err := os.ReadDir(dir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return e.Name() == manifestName }) {
		return nil
	}
	for _, entry := range entries {
		if !slices.Contains([]string{lockName, pendingName, "lost+found"}, entry.Name()) {
			return fmt.Errorf("%s is not empty, and has no %s: give a new folder, or a backup", dir, manifestName)
		}
	}
	return err
}

// load returns an empty manifest for a new folder.
func (r *Run) load(catalog move.Catalog) (*manifest, error) {
	existing, err := Open(r.Dir)
	if errors.Is(err, fs.ErrNotExist) {
		return &manifest{Cluster: catalog.ClusterID, Filter: r.Filter, Groups: []storedGroup{}}, checkFolder(r.Dir)
	}
	if err != nil {
		return nil, err
	}
	defer existing.Close()
	switch m := existing.manifest; {
	case m.Cluster != catalog.ClusterID:
		return nil, fmt.Errorf("%s is a backup of cluster %q, and this is %q: %s",
			r.Dir, m.Cluster, catalog.ClusterID, afresh)
	case m.Filter != r.Filter:
		return nil, fmt.Errorf("%s was made with other filters (%q): %s", r.Dir, m.Filter, afresh)
	default:
		return m, existing.checkSizes()
	}
}

func (r *Run) plan(ctx context.Context, catalog move.Catalog) (_ *Summary, err error) {
	r.manifest, err = r.load(catalog)
	if err != nil {
		return nil, err
	}
	r.spans, err = r.Spans(ctx, r.Source, catalog.Partitions())
	if err != nil {
		return nil, err
	}
	places := r.manifest.places()
	r.topics = map[string]int{}
	r.before = map[client.TopicPartition]move.Progress{}
	var refusals []error
	for _, topic := range catalog.Topics {
		place, known := places[topic.Name]
		if !known {
			place = len(r.manifest.Topics)
			r.manifest.Topics = append(r.manifest.Topics, &storedTopic{})
		}
		r.topics[topic.Name] = place
		refusals = append(refusals, r.resume(r.manifest.Topics[place], topic))
	}
	if err := errors.Join(refusals...); err != nil {
		return nil, err
	}
	if hidden := move.HiddenRecords(r.spans); hidden != "" {
		r.Notice(hidden)
	}
	r.summarize()
	return &r.summary, nil
}

func (m *manifest) places() map[string]int {
	places := map[string]int{}
	for i, topic := range m.Topics {
		places[topic.Name] = i
	}
	return places
}

func (r *Run) resume(stored *storedTopic, topic move.Topic) error {
	if stored.ID != "" && stored.ID != topic.ID || stored.Partitions > topic.Partitions {
		return fmt.Errorf("topic %q was deleted and created again since its backup: %s", topic.Name, afresh)
	}
	stored.Topic = topic
	var refusals []error
	for _, tp := range topic.List() {
		if int(tp.Partition) == len(stored.Logs) {
			stored.Logs = append(stored.Logs, &storedLog{Progress: r.spans[tp].Begin(), Files: []storedFile{}})
		}
		progress := &stored.Logs[tp.Partition].Progress
		r.before[tp] = *progress
		refusals = append(refusals, progress.Resume(tp, r.spans[tp], r.AcceptGap, afresh))
	}
	return errors.Join(refusals...)
}
