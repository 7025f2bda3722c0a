package move

import (
	"fmt"

	"github.com/kgo-cli/kgo/pkg/client"
)

// Counts add up: Read is Written and Filtered.
type Counts struct {
	// Read counts committed records, without markers.
	Read     int64 `json:"read"`
	Written  int64 `json:"written"`
	Filtered int64 `json:"filtered"`
	// Bytes is the size of the batches written, as they are compressed.
	Bytes int64 `json:"bytes"`
	// Lost counts the offsets of gaps that were accepted.
	Lost int64 `json:"lost"`
}

// add adds what has been counted between two readings.
func (c *Counts) add(before, after Counts) {
	c.Read += after.Read - before.Read
	c.Written += after.Written - before.Written
	c.Filtered += after.Filtered - before.Filtered
	c.Bytes += after.Bytes - before.Bytes
	c.Lost += after.Lost - before.Lost
}

// Progress is how far one partition has been moved: every selected record from Start up to Next.
type Progress struct {
	Start int64 `json:"start"`
	Next  int64 `json:"next"`
	Counts
}

// Begin is the progress of a partition of which nothing has been moved.
func (s Span) Begin() Progress { return Progress{Start: s.From, Next: s.From} }

// Left is the number of offsets that remain.
func (p Progress) Left(span Span) int64 { return max(span.Until-p.Next, 0) }

// GapError counts the offsets that retention has removed before they were read.
type GapError struct {
	client.TopicPartition
	From, To int64
}

func (e *GapError) Error() string {
	return fmt.Sprintf("%v: up to %d records (offsets %d to %d) were removed from the source before they were read; "+
		"--accept-gap goes on without them", e.TopicPartition, e.To-e.From, e.From, e.To-1)
}

// Resume checks that going on from here gives the selection, and moves past a gap if that is accepted.
// afresh tells the user how to start again.
func (p *Progress) Resume(tp client.TopicPartition, span Span, acceptGap bool, afresh string) error {
	switch {
	case p.Next > span.End:
		return fmt.Errorf("%v was read up to offset %d, but now ends at %d: the source has lost records, "+
			"or is an older one; %s", tp, p.Next, span.End, afresh)
	case span.From < p.Start:
		return fmt.Errorf("%v was begun at offset %d, so the records from offset %d would be left out; "+
			"give the same --from-time, or %s", tp, p.Start, span.From, afresh)
	case p.Next >= span.Start:
		return nil
	case !acceptGap:
		return &GapError{TopicPartition: tp, From: p.Next, To: span.Start}
	}
	p.Lost += span.Start - p.Next
	p.Next = span.Start
	return nil
}

// Tally is what a run has done, and what it has not.
type Tally struct {
	Counts
	// Remaining counts the selected offsets that have not been reached, with those of markers and gaps.
	Remaining int64 `json:"remaining"`
	// Passed counts in the same way those that the run has dealt with.
	Passed int64 `json:"-"`
}

// Count adds one partition, with its progress before the run and now.
func (t *Tally) Count(before, now Progress, span Span) {
	t.add(before.Counts, now.Counts)
	t.Remaining += now.Left(span)
	t.Passed += now.Next - max(before.Next, now.Start)
}

// Include adds another tally.
func (t *Tally) Include(other Tally) {
	t.add(Counts{}, other.Counts)
	t.Remaining += other.Remaining
	t.Passed += other.Passed
}
