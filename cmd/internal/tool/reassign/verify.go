package reassign

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/kgo-cli/kgo/cmd/internal/cli"
	"github.com/kgo-cli/kgo/internal/ops/rollout"
	"github.com/kgo-cli/kgo/pkg/admin"
	"github.com/kgo-cli/kgo/pkg/client"
)

// The states of a part of a plan.
const completed, inProgress, different, cancelled = "completed", "in-progress", "different", "cancelled"

type stateDocument struct {
	States           []state `json:"states"`
	ThrottlesCleared bool    `json:"throttles_cleared"`
}

// state is that of a partition's replicas, or with a Broker, of one replica's log directory.
type state struct {
	Topic     string `json:"topic"`
	Partition int32  `json:"partition"`
	Broker    *int32 `json:"broker,omitempty"`
	State     string `json:"state"`
}

func (d *stateDocument) add(tp client.TopicPartition, broker int32, word string) {
	d.States = append(d.States, state{tp.Topic, tp.Partition, cli.Known(broker), word})
}

func (d *stateDocument) has(word string) bool {
	return slices.ContainsFunc(d.States, func(s state) bool { return s.State == word })
}

func (o *options) verify(ctx context.Context, s *rollout.Status) (err error) {
	var document stateDocument
	lines := []string{"Status of partition reassignment:"}
	for _, tp := range s.Partitions() {
		word, line := partitionState(s, tp)
		document.add(tp, -1, word)
		lines = append(lines, line)
	}
	for _, replica := range slices.SortedFunc(maps.Keys(s.Dirs), admin.Replica.Compare) {
		word, line := dirState(s, replica)
		document.add(replica.TopicPartition, replica.Broker, word)
		lines = append(lines, line)
	}
	if len(s.Dirs) == 0 {
		lines = append(lines, "")
	}
	o.sayAsJava(strings.Join(lines, "\n") + "\n")

	if err := o.conclude(ctx, s, document, len(s.Moving) == 0 && !document.has(inProgress)); err != nil || !document.has(different) {
		return err
	}
	o.LogError(fmt.Errorf("the cluster differs from %s, and is not on its way there", o.planFile))
	return cli.Failed
}

func partitionState(s *rollout.Status, tp client.TopicPartition) (word, line string) {
	switch {
	case s.IsMoving(tp):
		return inProgress, fmt.Sprintf("Reassignment of partition %v is still in progress.", tp)
	case s.Done(tp):
		return completed, fmt.Sprintf("Reassignment of partition %v is completed.", tp)
	default:
		return different, fmt.Sprintf("There is no active reassignment of partition %v, but replica set is %s rather than %s.",
			tp, cli.Numbers(s.Current[tp]), cli.Numbers(s.Replicas[tp]))
	}
}

func dirState(s *rollout.Status, r admin.Replica) (word, line string) {
	switch now, future, wanted := s.Logs[r].Dir, s.Futures[r].Dir, s.Dirs[r]; {
	case now == "":
		return different, fmt.Sprintf("Partition %v is not found in any live log dir on broker %d. There is likely an offline log directory on the broker.", r.TopicPartition, r.Broker)
	case future == wanted:
		return inProgress, fmt.Sprintf("Reassignment of replica %v is still in progress.", r)
	case future != "":
		return inProgress, fmt.Sprintf("Partition %v on broker %d is being moved to log dir %s instead of %s.", r.TopicPartition, r.Broker, future, wanted)
	case now == wanted:
		return completed, fmt.Sprintf("Reassignment of replica %v completed successfully.", r)
	default:
		return different, fmt.Sprintf("Partition %v on broker %d is not being moved from log dir %s to %s.", r.TopicPartition, r.Broker, now, wanted)
	}
}

func (o *options) cancel(ctx context.Context, s *rollout.Status) error {
	document, stops, back := stateDocument{States: []state{}}, map[client.TopicPartition][]int32{}, map[admin.Replica]string{}
	var moving []client.TopicPartition
	for _, tp := range s.Partitions() {
		if s.IsMoving(tp) {
			stops[tp], moving = nil, append(moving, tp)
			document.add(tp, -1, cancelled)
		}
	}
	if err := failures("Error cancelling partition reassignments for:", o.Admin.Reassign(ctx, stops)); err != nil {
		return err
	} else if len(moving) == 0 {
		o.sayAsJava("None of the specified partition reassignments are active.\n")
	} else {
		o.sayAsJava(fmt.Sprintf("Successfully cancelled partition reassignment%s for: %s\n", cli.Plural(len(moving)), cli.Join(moving, ",")))
	}

	for _, replica := range slices.SortedFunc(maps.Keys(s.Dirs), admin.Replica.Compare) {
		// A replica that was being added has just been dropped.
		if s.Futures[replica].Dir != "" && slices.Contains(s.Origin(replica.TopicPartition), replica.Broker) {
			back[replica] = s.Logs[replica].Dir
			document.add(replica.TopicPartition, replica.Broker, cancelled)
		}
	}
	if len(back) == 0 {
		o.sayAsJava("None of the specified partition moves are active.") // Java ends no line here.
	}
	return cmp.Or(o.moveLogs(ctx, back), o.conclude(ctx, s, document, true))
}

// conclude clears the throttles if it may, and prints the document.
func (o *options) conclude(ctx context.Context, s *rollout.Status, document stateDocument, mayClear bool) (err error) {
	if mayClear && !o.keepThrottles {
		topics := cli.InHashMapOrder(s.Topics(), func(name string) string { return name })
		o.sayAsJava(fmt.Sprintf("Clearing broker-level throttles on broker%s %s\nClearing topic-level throttles on topic%s %s\n",
			cli.Plural(len(s.Brokers)), cli.Numbers(s.Brokers), cli.Plural(len(topics)), strings.Join(topics, ",")))
		err = rollout.ClearAll(ctx, o.Admin, s)
		document.ThrottlesCleared = err == nil
	}
	switch o.Output {
	case cli.JSON:
		cli.PrintJSON(o.Env, document)
	case cli.Table:
		var rows [][]string
		for _, s := range document.States {
			rows = append(rows, []string{s.Topic, cli.Number(s.Partition), cli.OrMissing(*cmp.Or(s.Broker, new(int32(-1)))), s.State})
		}
		if o.PrintTable([]string{"Topic", "Partition", "Log directory on broker", "State"}, rows); document.ThrottlesCleared {
			o.Println("Cleared the throttles.")
		}
	}
	return err
}

func (o *options) sayAsJava(text string) {
	if o.Output == cli.Java {
		o.Print(text)
	}
}
