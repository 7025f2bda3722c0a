package sandbox

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/kgo-cli/kgo/internal/schema/codec"
	"github.com/kgo-cli/kgo/internal/schema/registry"
)

// conflicts compares with a version, or with those that the subject's level demands if that is empty.
func (p *proposal) conflicts(ctx context.Context, version string) (reasons []string, err error) {
	level, err := p.client.Level(ctx, p.subject)
	if err != nil {
		return nil, err
	}
	versions, err := p.versions(ctx, version, level)
	if err != nil {
		return nil, err
	}
	for _, version := range versions {
		earlier, err := p.client.Version(ctx, p.subject, version)
		if err != nil {
			return nil, err
		}
		found, err := conflictsAt(level, earlier, p.source)
		if err != nil {
			return nil, err
		}
		reasons = append(reasons, found...)
	}
	return reasons, nil
}

func (p *proposal) versions(ctx context.Context, version, level string) ([]int, error) {
	if version == "latest" {
		return []int{registry.Latest}, nil
	}
	if version != "" {
		number, err := strconv.Atoi(version)
		return []int{number}, err
	}
	all, err := p.client.Versions(ctx, p.subject, false)
	switch {
	case errors.Is(err, registry.ErrNotFound):
		return nil, nil
	case strings.HasSuffix(level, "_TRANSITIVE"):
		return all, err
	}
	return []int{registry.Latest}, err
}

func conflictsAt(level string, earlier registry.Stored, source *codec.Source) (reasons []string, err error) {
	switch {
	case level == "NONE" || earlier.Text == source.Text && slices.Equal(earlier.References, source.References):
		return nil, nil
	case earlier.Format != source.Format:
		return []string{fmt.Sprintf("version %d is %s, not %s", earlier.Version, earlier.Format, source.Format)}, nil
	case source.Format != codec.Avro:
		return nil, errors.New("the sandbox can tell the compatibility of Avro schemas only; set the level to NONE")
	}
	older, err := earlier.Compile()
	if err != nil {
		return nil, err
	}
	newer, err := source.Compile()
	if err != nil {
		return nil, err
	}
	if err := newer.Avro.CanRead(older.Avro); err != nil && !strings.HasPrefix(level, "FORWARD") {
		reasons = append(reasons, fmt.Sprintf("it cannot read the records of version %d: %v", earlier.Version, err))
	}
	if err := older.Avro.CanRead(newer.Avro); err != nil && !strings.HasPrefix(level, "BACKWARD") {
		reasons = append(reasons, fmt.Sprintf("version %d cannot read its records: %v", earlier.Version, err))
	}
	return reasons, nil
}
