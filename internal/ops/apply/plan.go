// Package apply compares a declared state with a cluster, and takes the cluster there. It keeps nothing between runs:
// whatever an interrupted run left undone is in the next plan.
package apply

import (
	"context"
	"errors"
	"slices"

	"github.com/kgo-cli/kgo/internal/ops/declared"
	"github.com/kgo-cli/kgo/internal/ops/rollout"
	"github.com/kgo-cli/kgo/pkg/admin"
)

// Action is what a change does to its thing.
type Action string

// The actions.
const (
	Create Action = "create"
	Update Action = "update"
	Delete Action = "delete"
	// CleanUp removes what an interrupted run left behind. It is no drift.
	CleanUp Action = "clean up"
)

// Kind is a kind of thing that can be declared.
type Kind string

// The kinds.
const (
	Topic Kind = "topic"
	ACL   Kind = "acl"
	Quota Kind = "quota"
)

// Status is how far a change has come.
type Status string

// The statuses.
const (
	Planned Status = "planned"
	Done    Status = "done"
	Failed  Status = "failed"
	// UnderWay is a new replication factor whose replicas the brokers go on copying.
	UnderWay Status = "under way"
	// Unknown is a change whose request got no answer before the run ended.
	Unknown  Status = "unknown"
	NotBegun Status = "not begun"
)

// Change is one difference between the declared state and the cluster.
type Change struct {
	Action Action
	Kind   Kind
	Name   string
	// Field is what an update changes: partitions, replication_factor, or a setting's or limit's key.
	Field string
	// From and To are nil where the thing has no value of its own.
	From, To *string
	// Detail says more of the change, such as what a new topic will have.
	Detail string
	// Risk is empty unless the change loses data, moves keys or takes access away.
	Risk string
	// At is where the thing is declared. It is zero for what is pruned.
	At declared.Position

	Status Status
	Err    error
}

// Options say how far a plan goes.
type Options struct {
	// Prune is what is deleted unless it is declared.
	Prune Scope
	// Throttle is the bytes a second at which a broker copies new replicas, or negative for no limit.
	Throttle int64
}

// Plan is the changes that take a cluster to a declared state, and the requests that make them.
type Plan struct {
	Changes []*Change
	// Notes say what the plan leaves alone, or could not see.
	Notes []string

	options  Options
	refusals []error

	newTopics    []task[admin.NewTopic]
	settings     []task[topicSettings]
	lateSettings []task[topicSettings]
	factors      []task[rollout.Plan]
	throttles    []task[rollout.Plan]
	growths      []task[growth]
	quotas       []task[admin.QuotaChange]
	newACLs      []task[admin.ACL]
	oldTopics    []task[string]
	oldQuotas    []task[admin.QuotaChange]
	oldACLs      []task[admin.ACL]
}

// task is one item of a request, which makes some changes, all or none.
type task[T any] struct {
	item    T
	changes []*Change
}

func (t task[T]) finish(status Status, err error) {
	for _, change := range t.changes {
		change.Status = status
		change.Err = err
	}
}

// add appends a task, unless it has no change.
func add[T any](p *Plan, tasks *[]task[T], item T, changes ...*Change) {
	if len(changes) == 0 {
		return
	}
	added := task[T]{item: item, changes: changes}
	added.finish(Planned, nil)
	*tasks = append(*tasks, added)
	p.Changes = append(p.Changes, changes...)
}

// Refused is the error of a state that no change can reach, such as fewer partitions. It has each reason.
type Refused []error

func (r Refused) Error() string   { return errors.Join(r...).Error() }
func (r Refused) Unwrap() []error { return r }

// Compare only reads the cluster, and only the kinds of things that are declared or pruned.
func Compare(ctx context.Context, a *admin.Admin, state declared.State, options Options) (*Plan, error) {
	p := &Plan{options: options}
	for _, compare := range []func(context.Context, *admin.Admin, declared.State) error{
		p.compareTopics, p.compareQuotas, p.compareACLs,
	} {
		if err := compare(ctx, a, state); err != nil {
			return nil, err
		}
	}
	if len(p.refusals) > 0 {
		return nil, Refused(p.refusals)
	}
	return p, nil
}

// Drifts reports whether the cluster differs from the declared state.
func (p *Plan) Drifts() bool {
	return slices.ContainsFunc(p.Changes, func(change *Change) bool { return change.Action != CleanUp })
}
