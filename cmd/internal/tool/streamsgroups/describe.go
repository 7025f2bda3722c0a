package streamsgroups

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/kgo-cli/kgo/cmd/internal/cli"
	"github.com/kgo-cli/kgo/cmd/internal/output"
	"github.com/kgo-cli/kgo/pkg/admin"
)

func (o *options) describe(ctx context.Context, a *admin.Admin) (output.Result, error) {
	ids, listErr := o.Selected(ctx, a)
	if o.view == "topology" {
		return describeTopologies(ctx, a, ids, listErr)
	}
	result := description{Groups: []group{}, view: o.view, verbose: o.verbose}
	failures := cli.Failures{listErr}
	for _, found := range o.progress(ctx, a, ids) {
		failures.Add(found.Err)
		for _, p := range found.Partitions {
			failures.AddFor(fmt.Sprintf("group %q, %v", found.ID, p.TopicPartition), p.Err)
		}
		g := groupFrom(found)
		result.Groups = append(result.Groups, g)
		result.misses = append(result.misses, g.misses(o.assertions)...)
	}
	if len(ids) == 0 && len(o.assertions) > 0 {
		result.misses = []string{"there is no streams group"}
	}
	return result, failures.Err()
}

// progress reads offsets only if they are wanted, since that takes more rights and the partitions' leaders.
func (o *options) progress(ctx context.Context, a *admin.Admin, ids []string) []admin.StreamsProgress {
	isLag := func(assertion cli.Assertion) bool { return assertion.Name == "lag" }
	if o.view == "" || o.view == "offsets" || slices.ContainsFunc(o.assertions, isLag) {
		return a.DescribeStreamsProgress(ctx, ids...)
	}
	return output.Map(a.DescribeStreamsGroups(ctx, ids...), func(g admin.StreamsGroupDescription) admin.StreamsProgress {
		return admin.StreamsProgress{StreamsGroupDescription: g}
	})
}

type description struct {
	Groups []group `json:"groups"`

	view    string
	verbose bool
	misses  []string
}

// Misses implements cli.Checked.
func (d description) Misses() []string { return d.misses }

// group has only its id beside an error.
type group struct {
	ID string `json:"id"`
	*details
	Error string `json:"error,omitempty"`
}

type details struct {
	State          admin.GroupState `json:"state"`
	Coordinator    int32            `json:"coordinator"`
	Assignor       string           `json:"assignor,omitempty"`
	Epoch          int32            `json:"epoch"`
	TargetEpoch    int32            `json:"target_epoch"`
	TopologyEpoch  *int32           `json:"topology_epoch"`
	InputTopics    []string         `json:"input_topics"`
	InternalTopics []string         `json:"internal_topics"`
	Members        []member         `json:"members"`
	Partitions     []partition      `json:"partitions,omitempty"`

	coordinator string
}

type member struct {
	ID         string     `json:"id"`
	ProcessID  string     `json:"process_id"`
	ClientID   string     `json:"client_id"`
	Host       string     `json:"host"`
	Protocol   string     `json:"protocol"`
	Epoch      int32      `json:"epoch"`
	Assignment assignment `json:"assignment"`
	Target     assignment `json:"target"`
}

type assignment struct {
	Active  map[string][]int32 `json:"active"`
	Standby map[string][]int32 `json:"standby"`
	Warmup  map[string][]int32 `json:"warmup"`
}

type partition struct {
	Topic       string `json:"topic"`
	Partition   int32  `json:"partition"`
	Offset      *int64 `json:"current_offset"`
	LeaderEpoch *int32 `json:"leader_epoch"`
	End         *int64 `json:"log_end_offset"`
	Lag         *int64 `json:"lag"`
	Member      string `json:"member_id,omitempty"`
	Error       string `json:"error,omitempty"`
}

func groupFrom(found admin.StreamsProgress) group {
	if found.Err != nil {
		return group{ID: found.ID, Error: found.Err.Error()}
	}
	broker := found.Coordinator
	return group{ID: found.ID, details: &details{
		State: found.State, Coordinator: broker.ID, Assignor: found.Assignor,
		Epoch: found.Epoch, TargetEpoch: found.TargetEpoch, TopologyEpoch: output.Known(found.TopologyEpoch),
		InputTopics: output.List(found.InputTopics()), InternalTopics: output.List(found.InternalTopics()),
		Members: output.Map(found.Members, memberFrom), Partitions: output.Map(found.Partitions, partitionFrom),
		coordinator: fmt.Sprintf("%s:%d (%d)", broker.Host, broker.Port, broker.ID),
	}}
}

func memberFrom(m admin.StreamsMember) member {
	return member{
		ID: m.ID, ProcessID: m.ProcessID, ClientID: m.ClientID, Host: m.Host, Protocol: strings.ToLower(string(m.Type)),
		Epoch: m.Epoch, Assignment: assignment(m.Assignment), Target: assignment(m.Target),
	}
}

func partitionFrom(p admin.StreamsPartition) partition {
	converted := partition{
		Topic: p.Topic, Partition: p.Partition, Member: p.Owner, Error: output.ErrorText(p.Err),
		Offset: output.Known(p.Committed.Offset), LeaderEpoch: output.Known(p.Committed.LeaderEpoch),
		End: output.Known(p.End),
	}
	if p.Err == nil {
		converted.Lag = &p.Lag
	}
	return converted
}

func (g group) misses(assertions []cli.Assertion) (misses []string) {
	for _, assertion := range assertions {
		switch value, known := g.figure(assertion.Name); {
		case !known:
			misses = append(misses, fmt.Sprintf("%v for group %s: it is not known", assertion, g.ID))
		case !assertion.Holds(float64(value)):
			misses = append(misses, fmt.Sprintf("%v for group %s: it is %d", assertion, g.ID, value))
		}
	}
	return misses
}

// figure has no lag for a group with neither tasks nor commits, which may not have begun.
func (g group) figure(name string) (value int64, known bool) {
	if g.details == nil {
		return 0, false
	}
	if name == "members" {
		return int64(len(g.Members)), true
	}
	for _, p := range g.Partitions {
		if p.Lag == nil {
			return 0, false
		}
		value += max(*p.Lag, 0)
	}
	return value, len(g.Partitions) > 0
}
