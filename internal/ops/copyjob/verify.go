package copyjob

import (
	"context"
	"fmt"

	"golang.org/x/sync/errgroup"

	"github.com/kgo-cli/kgo/internal/ops/move"
	"github.com/kgo-cli/kgo/pkg/client"
)

// Verdict is the result of comparing a target with its source.
type Verdict struct {
	Job    string         `json:"job"`
	Equal  bool           `json:"equal"`
	Topics []TopicVerdict `json:"topics"`
	Groups []GroupResult  `json:"groups"`
	// Differences has the first of each topic and group that has any.
	Differences []string `json:"differences"`
}

// TopicVerdict is one topic's share of a Verdict.
type TopicVerdict struct {
	Topic  string `json:"topic"`
	Target string `json:"target"`
	Comparison
}

// Comparison counts records. Each selected record of the source is Equal, Different, Missing or Compacted.
type Comparison struct {
	Equal     int64 `json:"equal"`
	Different int64 `json:"different"`
	Missing   int64 `json:"missing"`
	// Compacted records have been replaced or deleted by a later one with their key.
	Compacted int64 `json:"compacted"`
	// Gone records of the target were copied, and are no longer in the source, or not in the selection.
	Gone int64 `json:"gone"`
	// Extra records of the target were not written by the job. They are a difference, except beside a filter.
	Extra int64 `json:"extra"`

	first string // difference
}

func (c *Comparison) add(other Comparison) {
	c.Equal += other.Equal
	c.Different += other.Different
	c.Missing += other.Missing
	c.Compacted += other.Compacted
	c.Gone += other.Gone
	c.Extra += other.Extra
	if c.first == "" {
		c.first = other.first
	}
}

func (c *Comparison) differ(format string, args ...any) {
	if c.first == "" {
		c.first = fmt.Sprintf(format, args...)
	}
}

// Verify reads both sides and compares them record for record, and the groups' offsets. It needs no [Job.Plan], and
// changes nothing. Partitions for which the job has no progress are compared in order, whoever copied them.
func (j *Job) Verify(ctx context.Context) (Verdict, error) {
	p, progress, err := j.survey(ctx)
	if err == nil && p.progressTopic.exists {
		progress, err = j.readProgress(ctx)
	}
	if err != nil {
		return Verdict{}, err
	}
	verdict := Verdict{Job: j.Name, Groups: []GroupResult{}, Differences: []string{}}
	for _, r := range p.routes {
		topic := TopicVerdict{Topic: r.source.Name, Target: r.target.name}
		switch {
		case !r.target.exists:
			topic.differ("the target has no topic %q", r.target.name)
		case j.Repartition:
			topic.Comparison, err = p.compareUnordered(ctx, r)
		case r.target.partitions != r.source.Partitions:
			topic.differ("topic %q has %d partitions on the target, and %d on the source",
				r.target.name, r.target.partitions, r.source.Partitions)
		default:
			topic.Comparison, err = p.compareTopic(ctx, r, progress)
		}
		if err != nil {
			return Verdict{}, err
		}
		verdict.Topics = append(verdict.Topics, topic)
		if topic.first != "" {
			verdict.Differences = append(verdict.Differences, topic.first)
		}
	}
	if hidden := move.HiddenRecords(p.spans); hidden != "" {
		verdict.Differences = append(verdict.Differences, hidden)
	}
	if len(j.Groups) > 0 && !p.progressTopic.exists {
		return Verdict{}, fmt.Errorf("groups cannot be compared without the progress of job %q", j.Name)
	}
	verdict.Groups = j.setGroups(ctx, p, j.readCommits(ctx), true)
	for _, group := range verdict.Groups {
		if difference := group.difference(); difference != "" {
			verdict.Differences = append(verdict.Differences, fmt.Sprintf("group %q: %s", group.Group, difference))
		}
	}
	verdict.Equal = len(verdict.Differences) == 0
	return verdict, nil
}

func (g GroupResult) difference() string {
	for _, offset := range g.Partitions {
		if g.Err == nil && offset.Before != offset.Target {
			return fmt.Sprintf("it is at offset %d of %s-%d on the target, and its next record is at %d",
				offset.Before, offset.Topic, offset.Partition, offset.Target)
		}
	}
	return g.Error
}

func (p *plan) compareTopic(ctx context.Context, r *route, progress saved) (total Comparison, err error) {
	const sideBySide = 3
	comparers := make([]comparer, r.source.Partitions)
	byMap := map[string]*comparer{}
	var values []progressValue
	for i, tp := range r.source.List() {
		comparers[i] = comparer{plan: p, route: r, source: tp}
		if value, _, found := progress.find(p.key(tp)); found {
			if err := p.job.checkSameCommand(tp, value); err != nil {
				return total, err
			}
			comparers[i].copied = value.Progress
			byMap[value.Map] = &comparers[i]
			values = append(values, value)
		}
	}
	err = p.job.readChunks(ctx, values, func(name string, packed []byte) error {
		byMap[name].chunks = append(byMap[name].chunks, packed)
		return nil
	})
	if err != nil {
		return total, err
	}
	for _, value := range values {
		byMap[value.Map].chunks = append(byMap[value.Map].chunks, value.Runs)
	}

	workers, ctx := errgroup.WithContext(ctx)
	workers.SetLimit(sideBySide)
	for i := range comparers {
		workers.Go(func() error { return comparers[i].run(ctx) })
	}
	err = workers.Wait()
	for i := range comparers {
		total.add(comparers[i].Comparison)
	}
	return total, err
}

// openSides starts to read the selection of some source partitions, and all of some target partitions.
func (p *plan) openSides(ctx context.Context, sources, targets []client.TopicPartition) (a, b *side, err error) {
	j := p.job
	from := move.Offsets{}
	for _, tp := range sources {
		from[tp] = p.spans[tp].From
	}
	starts, err := j.Target.Locate(ctx, move.Start, targets)
	if err != nil {
		return nil, nil, err
	}
	source, err := j.Source.Read(ctx, from, j.Until)
	if err != nil {
		return nil, nil, err
	}
	target, err := j.Target.Read(ctx, starts, move.End)
	if err != nil {
		source.Close()
		return nil, nil, err
	}
	a = &side{Records: move.Records{Reader: source}, match: j.NewMatcher()}
	b = &side{Records: move.Records{Reader: target}}
	return a, b, nil
}
