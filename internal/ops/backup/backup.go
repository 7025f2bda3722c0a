package backup

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"time"

	"github.com/kgo-cli/kgo/internal/java/topicpattern"
	"github.com/kgo-cli/kgo/internal/ops/move"
	"github.com/kgo-cli/kgo/pkg/client"
)

// Backup is a folder as it was when it was opened. A run that adds to it meanwhile does not disturb it.
// It is a [move.Source], and safe for concurrent use.
type Backup struct {
	root     *os.Root
	manifest *manifest
	topics   map[string]int // the places in the manifest of those that are selected
}

// Open reads the manifest. The caller must close the backup.
func Open(dir string) (*Backup, error) {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return nil, err
	}
	m, err := readManifest(root)
	if err != nil {
		_ = root.Close()
		return nil, fmt.Errorf("reading the backup in %s: %w", dir, err)
	}
	return &Backup{root: root, manifest: m, topics: m.places()}, nil
}

// Close releases the folder.
func (b *Backup) Close() { _ = b.root.Close() }

// Names returns those of the selected topics, sorted.
func (b *Backup) Names() []string { return slices.Sorted(maps.Keys(b.topics)) }

// Select narrows the backup to some of its topics.
func (b *Backup) Select(pattern *topicpattern.Pattern) error {
	names, err := move.Select(pattern, b.Names())
	if err != nil {
		return fmt.Errorf("in the backup: %w", err)
	}
	maps.DeleteFunc(b.topics, func(name string, _ int) bool { return !slices.Contains(names, name) })
	return nil
}

// Caveats say what the backup is known to lack.
func (b *Backup) Caveats() (caveats []string) {
	if !b.manifest.Finished {
		caveats = append(caveats, fmt.Sprintf("the backup's last run has not finished; it has what was saved by %s",
			b.manifest.Updated.Format(time.RFC3339)))
	}
	if b.manifest.Filter != "" {
		caveats = append(caveats, "the backup has only the records that passed "+b.manifest.Filter)
	}
	for _, name := range b.Names() {
		lost := int64(0)
		for _, log := range b.manifest.Topics[b.topics[name]].Logs {
			lost += log.Lost
		}
		if lost > 0 {
			caveats = append(caveats, fmt.Sprintf("the backup lacks up to %d records of %q, after --accept-gap", lost, name))
		}
	}
	return caveats
}

// Describe implements move.Source.
func (b *Backup) Describe(context.Context) (move.Catalog, error) {
	catalog := move.Catalog{ClusterID: b.manifest.Cluster, Stored: true}
	for _, name := range b.Names() {
		catalog.Topics = append(catalog.Topics, b.manifest.Topics[b.topics[name]].Topic)
	}
	if len(catalog.Topics) == 0 {
		return catalog, errors.New("the backup has no topics")
	}
	return catalog, nil
}

func (b *Backup) log(tp client.TopicPartition) *storedLog {
	return b.manifest.Topics[b.topics[tp.Topic]].Logs[tp.Partition]
}

// Locate implements move.Source.
func (b *Backup) Locate(ctx context.Context, at move.Place, partitions []client.TopicPartition) (move.Offsets, error) {
	offsets := move.Offsets{}
	for _, tp := range partitions {
		var err error
		switch at {
		case move.Start:
			offsets[tp] = b.log(tp).Start
		case move.End, move.HighWatermark:
			offsets[tp] = b.log(tp).Next
		default:
			offsets[tp], err = b.findTime(ctx, tp, int64(at))
		}
		if err != nil {
			return nil, err
		}
	}
	return offsets, nil
}

func (b *Backup) findTime(ctx context.Context, tp client.TopicPartition, millis int64) (int64, error) {
	log := b.log(tp)
	first := slices.IndexFunc(log.Files, func(file storedFile) bool { return file.MaxTimestamp >= millis })
	if first < 0 {
		return log.Next, nil
	}
	reader := b.newReader(move.Offsets{tp: log.Files[first].From}, move.Offsets{tp: log.Next})
	reader.notBefore = millis
	records := move.Records{Reader: reader}
	for {
		err := records.Read(ctx)
		if errors.Is(err, move.ErrEnd) {
			return log.Next, nil
		}
		if err != nil || records.Current.Timestamp >= millis {
			return records.Current.Offset, err
		}
	}
}

// Read implements move.Source.
func (b *Backup) Read(ctx context.Context, from move.Offsets, until move.Place) (move.Reader, error) {
	ends, err := b.Locate(ctx, until, slices.Collect(maps.Keys(from)))
	if err != nil {
		return nil, err
	}
	return b.newReader(from, ends), nil
}

// Commits implements move.Source.
func (b *Backup) Commits(_ context.Context, group string) (move.Offsets, error) {
	i, found := slices.BinarySearchFunc(b.manifest.Groups, group, func(g storedGroup, id string) int {
		return cmp.Compare(g.ID, id)
	})
	if !found {
		return move.Offsets{}, nil
	}
	return b.manifest.Groups[i].commits(), nil
}
