package copyjob

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/kgo-cli/kgo/internal/request/backoff"
)

// defaultWatchInterval is how often a job that follows its source looks for new partitions and sets the groups.
const defaultWatchInterval = 5 * time.Second

// watch ends the term when the topics have changed. The process with the first rank also keeps the groups up to date.
// It sets them to where they were one interval ago, which the copy has reached even if they are at the source's end.
func (j *Job) watch(ctx context.Context, s share, end context.CancelCauseFunc) {
	said := map[string]string{}
	for {
		var commits []groupCommits
		if s.Rank == 0 {
			commits = j.readCommits(ctx)
		}
		if !backoff.Sleep(ctx, cmp.Or(j.watchInterval, defaultWatchInterval)) {
			return
		}
		for _, group := range j.setGroups(ctx, j.plan, commits, false) {
			if group.Err != nil && group.Error != said[group.Group] && ctx.Err() == nil {
				j.Notice(fmt.Sprintf("group %q is not set for now: %v", group.Group, group.Err))
			}
			said[group.Group] = group.Error
		}
		if changed, _ := j.plan.changed(ctx); changed { // The term finds out about a cluster that does not answer.
			end(errInterrupted)
			return
		}
	}
}

func (j *Job) replanIfChanged(ctx context.Context) error {
	if !j.follows() || j.first == nil {
		return nil
	}
	changed, err := j.plan.changed(ctx)
	if err != nil || !changed {
		return err
	}
	if err := j.Plan(ctx); err != nil {
		return err
	}
	err = j.plan.create(ctx)
	j.configureProducer()
	return err
}
