package perf

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"sync"
	"time"

	"github.com/kgo-cli/kgo/internal/request/grace"
	"github.com/kgo-cli/kgo/pkg/admin"
	"github.com/kgo-cli/kgo/pkg/client"
)

// RunMix runs all loads at once. The result has the producers' work, and a part for each load and group. A load's
// latencies include those of its groups without a backlog. If one load fails, all stop.
//
// The result is nil only if the run could not begin. Records that a group misses are in its [Result.Delivery], and a
// backlog that it does not clear is in its [Result.CatchUp]. Neither is an error.
func RunMix(ctx context.Context, mix Mix) (result *Result, err error) {
	if err := mix.Validate(); err != nil {
		return nil, err
	}
	cluster, err := client.New(mix.Loads[0].Producer.Client)
	if err != nil {
		return nil, err
	}
	defer cluster.Close()
	m := &mixRun{Mix: mix, topics: scratchTopics{admin: admin.New(cluster)}}
	err = m.open(ctx)
	if err == nil {
		result, err = m.perform(ctx)
	}
	closeErr := m.close(ctx)
	return result, errors.Join(err, closeErr)
}

type mixRun struct {
	Mix
	topics   scratchTopics
	groupIDs []string
	runs     [][]*run // by load, and then by topic
}

func (m *mixRun) open(ctx context.Context) error {
	var topics []admin.NewTopic
	for index := range m.Loads {
		for _, p := range m.piecesOf(index) {
			if p.topic.Name != "" {
				topics = append(topics, p.topic)
			}
		}
	}
	if err := m.topics.create(ctx, topics...); err != nil {
		return err
	}
	m.runs = make([][]*run, len(m.Loads))
	for index, l := range m.Loads {
		for _, p := range m.piecesOf(index) {
			if err := m.openPiece(ctx, index, p); err != nil {
				return fmt.Errorf("%s: %w", l.Name, err)
			}
		}
	}
	return nil
}

func (m *mixRun) openPiece(ctx context.Context, index int, p piece) error {
	l := m.Loads[index]
	r := &run{Workload: p.workload.withDefaults(), config: l.Producer, unlabelled: len(m.runs[index]) > 0}
	if r.config.TransactionalID != "" && p.topic.Name != "" {
		r.config.TransactionalID += fmt.Sprintf("-%d-%d-%d", index, m.Shard.Index, len(m.runs[index]))
	}
	m.runs[index] = append(m.runs[index], r)
	if p.topic.Name == "" { // A slip in its name must not load a new topic with the cluster's defaults.
		query := admin.TopicQuery{Names: []string{r.Topic}, WithoutConfigs: true}
		if err := m.topics.admin.DescribeTopics(ctx, query)[0].Err; err != nil {
			return err
		}
	}
	mark := rand.Uint32()
	for number, settings := range l.Groups {
		settings.Consumer.Group = fmt.Sprintf("%s%d-%d-group-%d", m.Prefix, index, m.Shard.Index, number)
		if !r.unlabelled {
			m.groupIDs = append(m.groupIDs, settings.Consumer.Group)
		}
		g := newGroup(settings, mark, p.share)
		r.groups = append(r.groups, g)
		if err := g.open(ctx, r.Topic); err != nil {
			return err
		}
	}
	return r.openSenders()
}

func (m *mixRun) perform(ctx context.Context) (*Result, error) {
	running, stop := context.WithCancel(ctx)
	defer stop()
	var failure error
	var failing sync.Once
	var pieces sync.WaitGroup
	results := make([][]*Result, len(m.runs))
	m.runs[0][0].OnProgress = m.progress()
	now := time.Now()
	for index, runs := range m.runs {
		results[index] = make([]*Result, len(runs))
		for i, r := range runs {
			pieces.Go(func() {
				var err error
				results[index][i], err = r.perform(running, now)
				if err != nil {
					failing.Do(func() { failure = fmt.Errorf("%s: %w", m.Loads[index].Name, err) })
					stop()
				}
			})
		}
	}
	pieces.Wait()
	result := m.result(results)
	result.noteFailure(failure)
	return result, failure
}

// progress is for one of the runs, whose own figures it replaces by those of all.
func (m *mixRun) progress() func(float64, Throughput) {
	if m.OnProgress == nil {
		return nil
	}
	return func(_ float64, soFar Throughput) {
		all := Throughput{Elapsed: soFar.Elapsed}
		for _, r := range slices.Concat(m.runs...) {
			all = all.plus(r.acknowledged())
		}
		m.OnProgress(min(soFar.Elapsed.Seconds()/(m.WarmupTime.Seconds()+m.Duration.Seconds()), 1), all)
	}
}

func (m *mixRun) close(ctx context.Context) error {
	ctx, stop := grace.Extend(ctx)
	defer stop()
	var closing sync.WaitGroup
	for _, r := range slices.Concat(m.runs...) {
		closing.Go(func() {
			r.closeSenders(ctx)
			for _, g := range r.groups {
				g.close(ctx)
			}
		})
	}
	closing.Wait()
	if len(m.groupIDs) > 0 {
		_ = m.topics.admin.DeleteGroups(ctx, m.groupIDs...) // One that is left has no members, and expires.
	}
	return m.topics.remove(ctx)
}
