package apply

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/kgo-cli/kgo/internal/ops/rollout"
	"github.com/kgo-cli/kgo/internal/request/grace"
	"github.com/kgo-cli/kgo/pkg/admin"
)

// batchRecords is about how many metadata records one request makes a controller write. It refuses 10,000. A batch is
// also the most that an interruption waits for.
const batchRecords = 2000

// Validate has the cluster check every change without making it. Those that it refuses are then Failed.
func (p *Plan) Validate(ctx context.Context, a *admin.Admin) (ok bool) {
	notes := p.Notes
	(&run{Plan: p, admin: a.DryRun()}).all(ctx)
	p.Notes = notes
	ok = ctx.Err() == nil
	for _, change := range p.Changes {
		if change.Status == Failed {
			ok = false
		} else {
			change.Status = Planned
			change.Err = nil
		}
	}
	return ok
}

// Apply makes all the changes that it can, and leaves the outcome of each in its Status. A move of replicas that
// fails ends the run. Nothing is deleted once any change has failed, since that may be the one that replaces it. When
// ctx ends, the request in flight gets a few seconds more, and no other is sent.
func (p *Plan) Apply(ctx context.Context, a *admin.Admin, onProgress func(rollout.Progress)) {
	for _, change := range p.Changes {
		change.Status = NotBegun
	}
	(&run{Plan: p, admin: a, onProgress: onProgress}).all(ctx)
}

// run is one pass over a plan, with an Admin that may only validate.
type run struct {
	*Plan
	admin      *admin.Admin
	onProgress func(rollout.Progress)
}

// all changes the ACLs after the rest, since they may take the client's own access away. Partitions are added after a
// new replication factor, which they then get.
func (r *run) all(ctx context.Context) {
	inBatches(ctx, r.newTopics, topicRecords, r.createTopics)
	inBatches(ctx, r.settings, settingRecords, r.alterSettings)
	inBatches(ctx, r.quotas, oneRecord, r.alterQuotas)
	r.moveReplicas(ctx)
	r.clearThrottles(ctx)
	if !r.mayGoOn(changesOf(r.factors)) {
		return
	}
	inBatches(ctx, r.lateSettings, settingRecords, r.alterSettings)
	inBatches(ctx, r.growths, func(g growth) int { return g.added }, r.growTopics)
	inBatches(ctx, r.newACLs, oneRecord, r.createACLs)
	if !r.mayGoOn(r.Changes) {
		return
	}
	inBatches(ctx, r.oldTopics, oneRecord, r.deleteTopics)
	inBatches(ctx, r.oldQuotas, oneRecord, r.alterQuotas)
	inBatches(ctx, r.oldACLs, oneRecord, r.deleteACLs)
}

// mayGoOn is always true of a dry run, which is to find all that would fail.
func (r *run) mayGoOn(needed []*Change) bool {
	return r.admin.IsDryRun() || !slices.ContainsFunc(needed, func(change *Change) bool { return change.Err != nil })
}

func changesOf[T any](tasks []task[T]) (changes []*Change) {
	for _, task := range tasks {
		changes = append(changes, task.changes...)
	}
	return changes
}

// end takes an error after an interruption for a request that was cut off.
func (t task[T]) end(ctx context.Context, err error) {
	switch {
	case err == nil:
		t.finish(Done, nil)
	case ctx.Err() != nil && errors.Is(err, context.Canceled):
		t.finish(Unknown, nil)
	default:
		t.finish(Failed, err)
	}
}

func finishAll[T any](ctx context.Context, tasks []task[T], err error) {
	for _, task := range tasks {
		task.end(ctx, err)
	}
}

// inBatches calls send, which returns an error or nil for each item.
func inBatches[T any](
	ctx context.Context, tasks []task[T], records func(T) int, send func(context.Context, []T) []error,
) {
	extended, release := grace.Extend(ctx)
	defer release()
	for len(tasks) > 0 && ctx.Err() == nil {
		var items []T
		size := 0
		for _, task := range tasks {
			size += records(task.item)
			if size > batchRecords && len(items) > 0 {
				break
			}
			items = append(items, task.item)
		}
		for i, err := range send(extended, items) {
			tasks[i].end(ctx, err)
		}
		tasks = tasks[len(items):]
	}
}

func oneRecord[T any](T) int { return 1 }

// topicRecords guesses at the cluster's default number of partitions.
func topicRecords(topic admin.NewTopic) int {
	return 1 + len(topic.Configs) + int(cmp.Or(topic.Partitions, 20))
}

func settingRecords(s topicSettings) int { return len(s.change.Set) + len(s.change.Delete) }

// errorsFor puts results, which are sorted, in the order of the items.
func errorsFor[T any](items []T, nameOf func(T) string, results admin.Results) []error {
	byName := map[string]error{}
	for _, result := range results {
		byName[result.Name] = result.Err
	}
	return lookUp(items, nameOf, byName)
}

func lookUp[T any, K comparable](items []T, keyOf func(T) K, failures map[K]error) []error {
	errs := make([]error, len(items))
	for i, item := range items {
		errs[i] = failures[keyOf(item)]
	}
	return errs
}

func itself[T any](item T) T { return item }

func (r *run) createTopics(ctx context.Context, topics []admin.NewTopic) []error {
	return errorsFor(topics, func(topic admin.NewTopic) string { return topic.Name }, r.admin.CreateTopics(ctx, topics...))
}

func (r *run) deleteTopics(ctx context.Context, names []string) []error {
	return errorsFor(names, itself, r.admin.DeleteTopics(ctx, names...))
}

func (r *run) growTopics(ctx context.Context, growths []growth) []error {
	bySize := map[int32][]string{}
	for _, g := range growths {
		bySize[g.partitions] = append(bySize[g.partitions], g.topic)
	}
	var results admin.Results
	for _, size := range slices.Sorted(maps.Keys(bySize)) {
		results = append(results, r.admin.GrowTopics(ctx, admin.Growth{Partitions: size}, bySize[size]...)...)
	}
	return errorsFor(growths, func(g growth) string { return g.topic }, results)
}

func (r *run) alterSettings(ctx context.Context, settings []topicSettings) []error {
	resourceOf := func(s topicSettings) admin.Resource { return admin.Resource{Type: admin.TopicResource, Name: s.topic} }
	changes := map[admin.Resource]admin.ConfigChange{}
	for _, s := range settings {
		changes[resourceOf(s)] = s.change
	}
	return lookUp(settings, resourceOf, r.admin.AlterConfigs(ctx, changes))
}

func (r *run) alterQuotas(ctx context.Context, changes []admin.QuotaChange) []error {
	return r.admin.AlterQuotas(ctx, changes...)
}

func (r *run) createACLs(ctx context.Context, acls []admin.ACL) []error {
	return lookUp(acls, itself, r.admin.CreateACLs(ctx, acls...))
}

func (r *run) deleteACLs(ctx context.Context, acls []admin.ACL) (errs []error) {
	var filters []admin.ACLFilter
	for _, acl := range acls {
		filters = append(filters, admin.ACLFilter(acl))
	}
	for _, result := range r.admin.DeleteACLs(ctx, filters...) {
		errs = append(errs, result.Err)
	}
	return errs
}
