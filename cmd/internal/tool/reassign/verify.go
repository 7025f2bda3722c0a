package reassign

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/kgo-cli/kgo/cmd/internal/cli"
	"github.com/kgo-cli/kgo/cmd/internal/output"
	"github.com/kgo-cli/kgo/internal/java/hashorder"
	"github.com/kgo-cli/kgo/internal/ops/rollout"
	"github.com/kgo-cli/kgo/pkg/admin"
	"github.com/kgo-cli/kgo/pkg/client"
)

// The states of a part of a plan.
const (
	completed  = "completed"
	inProgress = "in-progress"
	different  = "different"
)

func (o *options) verify(ctx context.Context, a *admin.Admin) (output.Result, error) {
	s, err := o.status(ctx, a, false)
	if err != nil {
		return nil, err
	}
	r := &report{States: []state{}, java: []string{"Status of partition reassignment:\n"}}
	for _, tp := range s.Partitions() {
		word, line := partitionState(s, tp)
		r.States = append(r.States, state{Topic: tp.Topic, Partition: tp.Partition, State: word})
		r.java = append(r.java, line+"\n")
	}
	for _, replica := range s.ReplicasWithDirs() {
		word, line := dirState(s, replica)
		r.States = append(r.States, stateOf(replica, word))
		r.java = append(r.java, line+"\n")
	}
	if len(s.Dirs) == 0 {
		r.java = append(r.java, "\n")
	}

	if len(s.Moving) == 0 && !r.has(inProgress) {
		err = o.clearAllThrottles(ctx, a, s, r)
	}
	if err == nil && r.has(different) {
		err = cli.Shown(fmt.Errorf("the cluster differs from %s, and is not on its way there", o.planFile))
	}
	return r, err
}

func partitionState(s *rollout.Status, tp client.TopicPartition) (word, line string) {
	switch {
	case s.IsMoving(tp) || s.Unsettled[tp]:
		return inProgress, fmt.Sprintf("Reassignment of partition %v is still in progress.", tp)
	case s.Done(tp):
		return completed, fmt.Sprintf("Reassignment of partition %v is completed.", tp)
	default:
		return different, fmt.Sprintf(
			"There is no active reassignment of partition %v, but replica set is %s rather than %s.",
			tp, output.Numbers(s.Current[tp]), output.Numbers(s.Replicas[tp]))
	}
}

func dirState(s *rollout.Status, r admin.Replica) (word, line string) {
	now := s.Logs[r].Dir
	future := s.Futures[r].Dir
	wanted := s.Dirs[r]
	switch {
	case now == "":
		return different, fmt.Sprintf("Partition %v is not found in any live log dir on broker %d. "+
			"There is likely an offline log directory on the broker.", r.TopicPartition, r.Broker)
	case future == wanted:
		return inProgress, fmt.Sprintf("Reassignment of replica %v is still in progress.", r)
	case future != "":
		return inProgress, fmt.Sprintf("Partition %v on broker %d is being moved to log dir %s instead of %s.",
			r.TopicPartition, r.Broker, future, wanted)
	case now == wanted:
		return completed, fmt.Sprintf("Reassignment of replica %v completed successfully.", r)
	default:
		return different, fmt.Sprintf("Partition %v on broker %d is not being moved from log dir %s to %s.",
			r.TopicPartition, r.Broker, now, wanted)
	}
}

func (o *options) clearAllThrottles(ctx context.Context, a *admin.Admin, s *rollout.Status, r *report) error {
	if o.keepThrottles {
		return nil
	}
	topics := hashorder.Sorted(s.Topics(), func(name string) string { return name })
	r.java = append(r.java,
		fmt.Sprintf("Clearing broker-level throttles on broker%s %s\n",
			output.Plural(len(s.Brokers)), output.Numbers(s.Brokers)),
		fmt.Sprintf("Clearing topic-level throttles on topic%s %s\n",
			output.Plural(len(topics)), strings.Join(topics, ",")))
	err := rollout.ClearAll(ctx, a, s)
	r.ThrottlesCleared = err == nil && !a.IsDryRun()
	r.wouldClear = err == nil && a.IsDryRun()
	return err
}

// report is the result of --verify and --cancel.
type report struct {
	States           []state `json:"states"`
	ThrottlesCleared bool    `json:"throttles_cleared"`

	wouldClear bool
	java       []string
}

// state is that of a partition's replicas, or with a Broker, of one replica's log directory.
type state struct {
	Topic     string `json:"topic"`
	Partition int32  `json:"partition"`
	Broker    *int32 `json:"broker,omitempty"`
	State     string `json:"state"`
}

func stateOf(replica admin.Replica, word string) state {
	return state{Topic: replica.Topic, Partition: replica.Partition, Broker: &replica.Broker, State: word}
}

func (r *report) has(word string) bool {
	return slices.ContainsFunc(r.States, func(s state) bool { return s.State == word })
}

func (r *report) Java(p *output.Printer) { p.Print(strings.Join(r.java, "")) }

func (r *report) Table(p *output.Printer) {
	table := output.NewTable("Topic", "Partition", "Log directory on broker", "State")
	for _, s := range r.States {
		table.Add(s.Topic, output.Number(s.Partition), output.IfKnown(s.Broker), s.State)
	}
	p.Table(table)
	if r.ThrottlesCleared {
		p.Println("Cleared the throttles.")
	}
	if r.wouldClear {
		p.Println("The throttles would be cleared.")
	}
}
