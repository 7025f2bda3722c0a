package consume

import (
	"cmp"

	"github.com/kgo-cli/kgo/internal/request/backoff"
	"github.com/kgo-cli/kgo/pkg/client"
	"github.com/kgo-cli/kgo/pkg/internal/each"
	"github.com/kgo-cli/kgo/pkg/internal/offsets"
)

// keepPositions finds where partitions start and end, and checks their positions against the logs.
func (c *Consumer) keepPositions() {
	// The ends come first, so that a start at the end of the log cannot lie before them.
	steps := []func() error{c.listEnds, c.fetchCommits, c.listStarts, c.validatePositions, c.checkRanges}
	for failures := 0; c.wantPositions.Await(c.lifetime); {
		var failure error
		for _, step := range steps {
			err := step()
			failure = cmp.Or(failure, err)
		}
		if failure == nil {
			failures = 0
			continue
		}
		failures++
		c.wantMetadata.Raise()
		backoff.Sleep(c.lifetime, retryDelay(&c.config.Client, "look up positions", failures, failure))
		c.wantPositions.Raise()
	}
}

// lookUp is the partitions that one round of requests is for, as they were when it began.
type lookUp struct {
	versions map[*partition]int
	leaders  offsets.Leaders
}

func (l *lookUp) add(part *partition) {
	if l.versions == nil {
		*l = lookUp{versions: map[*partition]int{}, leaders: offsets.Leaders{}}
	}
	l.versions[part] = part.version
	if part.leader != nil {
		l.leaders[part.TopicPartition] = part.currentLeader()
	}
}

// newLookUp gathers the partitions that are not paused, and for which needed is true. It calls that under the lock.
func (c *Consumer) newLookUp(needed func(*partition) bool) (l lookUp) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, part := range c.partitions {
		if !part.paused && needed(part) {
			l.add(part)
		}
	}
	return l
}

// settle applies each result that is still wanted, under the lock. It returns a failure if some partition must be
// asked about again, which apply can also ask for by returning one.
func (c *Consumer) settle(l lookUp, results offsets.Results, apply func(*partition, offsets.Found) error) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	var failure error
	for part, version := range l.versions {
		if part.version != version || c.lifetime.Err() != nil {
			continue
		}
		outcome := results[part.TopicPartition]
		err := outcome.Err
		if err == nil {
			err = apply(part, outcome.Value)
		}
		part.trouble = err
		if worthRetrying(err) {
			failure = err
		} else if err != nil {
			c.fault(part, err)
		}
	}
	return failure
}

// alike gives every partition the same result.
func (l lookUp) alike(found offsets.Found, err error) offsets.Results {
	results := make(offsets.Results, len(l.versions))
	for _, tp := range l.partitions() {
		results[tp] = each.Outcome[offsets.Found]{Value: found, Err: err}
	}
	return results
}

func (l lookUp) partitions() (partitions []client.TopicPartition) {
	for part := range l.versions {
		partitions = append(partitions, part.TopicPartition)
	}
	return partitions
}
