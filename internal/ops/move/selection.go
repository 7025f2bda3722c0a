package move

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/kgo-cli/kgo/internal/java/topicpattern"
	"github.com/kgo-cli/kgo/internal/pipeline"
	"github.com/kgo-cli/kgo/pkg/client"
	"github.com/kgo-cli/kgo/pkg/consume"
)

// Selection says which of a source's records are moved.
type Selection struct {
	// From applies to partitions that have no progress yet.
	From, Until Place
	// Stages pass only some records, if they have a filter. A record that cannot be decoded for it ends the work.
	Stages pipeline.Stages
	// Filter is a text that is the same for the same filters, and empty for none. It is stored with the progress.
	Filter string
	// OnFilterFailures, if set, is told of the records on which a filter has failed. Calls may overlap.
	OnFilterFailures func(pipeline.FilterFailures)
	// AcceptGap goes on after records that retention has removed before they were read.
	AcceptGap bool
}

// Everything selects all that a source has now.
func Everything() Selection { return Selection{From: Start, Until: End} }

// Matcher applies a selection's filters. It is for one goroutine, and nil passes every record.
type Matcher struct {
	matcher   *pipeline.Matcher
	report    func(pipeline.FilterFailures)
	candidate consume.Record
}

// NewMatcher returns nil without filters. The caller must close it.
func (s Selection) NewMatcher() *Matcher {
	if !s.Stages.Filters() {
		return nil
	}
	return &Matcher{matcher: s.Stages.NewMatcher(), report: s.OnFilterFailures}
}

// Passes tests the decoder's current record.
func (m *Matcher) Passes(ctx context.Context, d *Decoder) (bool, error) {
	if m == nil {
		return true, nil
	}
	m.candidate = d.Record()
	passed, err := m.matcher.Match(ctx, &m.candidate)
	return passed != nil, err
}

// Close reports the filters' failures.
func (m *Matcher) Close() {
	if m != nil && m.report != nil {
		m.report(m.matcher.FilterFailures)
	}
}

// Select returns the names that a pattern picks, by the rule of [Cluster.Topics].
func Select(pattern *topicpattern.Pattern, all []string) (selected []string, err error) {
	if names, plain := pattern.Names(); plain {
		for _, name := range names {
			if !slices.Contains(all, name) {
				return nil, fmt.Errorf("there is no topic %q", name)
			}
		}
		return names, nil
	}
	for _, name := range all {
		matches, err := pattern.Match(name)
		if err != nil {
			return nil, err
		}
		if matches && !strings.HasPrefix(name, "__") {
			selected = append(selected, name)
		}
	}
	if len(selected) == 0 {
		return nil, errors.New("no topic that this client may see matches --topic")
	}
	return selected, nil
}

// Span is what a partition has, from Start to End, and what is selected of it, from From to Until.
type Span struct {
	Start, From, Until, End int64
	// Hidden counts the offsets after End, which an open transaction hides, if the selection reaches that far.
	Hidden int64
}

// HiddenRecords says what open transactions keep from being read, and is empty if nothing.
func HiddenRecords(spans map[client.TopicPartition]Span) string {
	var total int64
	var first client.TopicPartition
	for tp, span := range spans {
		if span.Hidden > 0 && (total == 0 || tp.Compare(first) < 0) {
			first = tp
		}
		total += span.Hidden
	}
	if total == 0 {
		return ""
	}
	return fmt.Sprintf("up to %d records of the source lie behind open transactions, such as the one at offset %d of %v, "+
		"and cannot be read until those end", total, spans[first].End, first)
}

// Spans looks the selection up. For a selection without an end, Until is the present end.
func (s Selection) Spans(
	ctx context.Context, source Source, partitions []client.TopicPartition,
) (map[client.TopicPartition]Span, error) {
	until := s.Until
	if until == Never {
		until = End
	}
	found := map[Place]Offsets{}
	for _, place := range []Place{HighWatermark, Start, s.From, until, End} {
		if found[place] != nil {
			continue
		}
		offsets, err := source.Locate(ctx, place, partitions)
		if err != nil {
			return nil, err
		}
		found[place] = offsets
	}
	spans := make(map[client.TopicPartition]Span, len(partitions))
	for _, tp := range partitions {
		span := Span{Start: found[Start][tp], From: found[s.From][tp], Until: found[until][tp], End: found[End][tp]}
		if span.Until == span.End {
			span.Hidden = max(found[HighWatermark][tp]-span.End, 0)
		}
		spans[tp] = span
	}
	return spans, nil
}
