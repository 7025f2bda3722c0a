package consume

import (
	"context"
	"fmt"
	"strconv"

	"github.com/kgo-cli/kgo/cmd/internal/output"
	"github.com/kgo-cli/kgo/internal/ops/backup"
	"github.com/kgo-cli/kgo/internal/ops/move"
	"github.com/kgo-cli/kgo/internal/pipeline"
	"github.com/kgo-cli/kgo/pkg/consume"
)

// folder is the origin of --dir.
type folder struct {
	*options
	stored *backup.Backup // nil until it is open
}

func (f *folder) open(ctx context.Context, busy bool) (sources []pipeline.Source, left func() int64, err error) {
	f.stored, err = backup.Open(f.dir)
	if err != nil {
		return nil, nil, err
	}
	query := f.query()
	query.SideBySide = busy
	query.Topics, err = f.topics()
	if err != nil {
		return nil, nil, err
	}
	for _, caveat := range f.stored.Caveats() {
		f.env.LogWarning(output.Harmless(caveat))
	}
	return f.stored.Search(ctx, query)
}

func (f *folder) query() backup.Query {
	query := backup.Query{From: move.Start, Until: move.End}
	if from := f.selection.From; !from.IsZero() {
		query.From = move.At(from)
	}
	if until := f.selection.Until; !until.IsZero() {
		query.Until = move.At(until)
	}
	if f.onePartition {
		query.Partition = &f.partition
	}
	if f.hasLast {
		query.Last = &f.last
	}
	if f.start == consume.End() {
		query.From = move.End
	}
	if offset, err := strconv.ParseInt(f.offset, 10, 64); err == nil {
		query.Offset = &offset
	}
	return query
}

func (f *folder) topics() (names []string, err error) {
	if f.pattern == nil {
		return []string{f.topic}, nil
	}
	for _, name := range f.stored.Names() {
		matches, err := f.pattern.Match(name)
		if err != nil {
			return nil, err
		}
		if matches {
			names = append(names, name)
		}
	}
	if len(names) == 0 {
		return nil, fmt.Errorf("no topic of the backup matches --include %q", f.include)
	}
	return names, nil
}

func (f *folder) close(context.Context) error {
	if f.stored != nil {
		f.stored.Close()
	}
	return nil
}
