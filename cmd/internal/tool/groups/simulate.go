package groups

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/pflag"

	"github.com/kgo-cli/kgo/cmd/internal/cli"
	"github.com/kgo-cli/kgo/cmd/internal/output"
	"github.com/kgo-cli/kgo/internal/request/bytopic"
	"github.com/kgo-cli/kgo/pkg/assign"
	"github.com/kgo-cli/kgo/pkg/client"
)

const maxSimulatedPartitions, maxSimulatedMembers = 1_000_000, 10_000

type simulation struct {
	members     []string
	memberCount int
	strategy    string
}

func (s *simulation) addFlags(flags *pflag.FlagSet) {
	flags.StringArrayVar(&s.members, "member", nil,
		"`name` of a simulated member, or name=a,b if it reads only those topics; may be repeated")
	flags.IntVar(&s.memberCount, "member-count", 0, "simulate this `number` of members that read all topics")
	flags.StringVar(&s.strategy, "strategy", "range",
		"`assignor` to simulate: range, roundrobin, sticky or cooperative-sticky")
}

func (s *simulation) check(rules *cli.Rules) {
	rules.Only("simulate", "member", "member-count", "strategy")
	rules.Needs("simulate", "topic")
	rules.Needs("simulate", "member", "member-count")
	rules.Check(!rules.Has("member-count") || s.memberCount > 0 && s.memberCount <= maxSimulatedMembers,
		"--member-count must be between 1 and "+output.Number(maxSimulatedMembers))
}

func (o *options) simulate(context.Context) (output.Result, error) {
	assignor, err := assign.Named(o.simulation.strategy)
	if err != nil {
		return nil, cli.Misusef("--strategy: %w", err)
	}
	var group assign.Group
	group.Topics, err = simulatedTopics(o.topics)
	if err != nil {
		return nil, err
	}
	group.Members, err = o.simulation.membersOf(group.Topics)
	if err != nil {
		return nil, err
	}
	shares, err := assignor.Run(group)
	if err != nil {
		return nil, err
	}
	members := output.Map(group.Members, func(member assign.Member) simulatedMember {
		return simulatedMember{ID: member.ID, Assignment: shares[member.ID].Partitions}
	})
	return simulated{Strategy: assignor.Name, Members: members}, nil
}

func simulatedTopics(values []string) (map[string]int32, error) {
	topics := map[string]int32{}
	var total uint64
	for _, value := range values {
		name, number, _ := strings.Cut(value, ":")
		size, err := strconv.ParseUint(number, 10, 31)
		if err != nil || size == 0 || topics[name] > 0 {
			return nil, cli.Misusef("--topic %s: give each topic once, with its number of partitions, such as orders:6", value)
		}
		total += size
		if total > maxSimulatedPartitions {
			return nil, cli.Misusef("a simulation may have %d partitions", maxSimulatedPartitions)
		}
		topics[name] = int32(size)
	}
	return topics, nil
}

func (s *simulation) membersOf(topics map[string]int32) (members []assign.Member, err error) {
	values := slices.Clone(s.members)
	for i := range s.memberCount { // Assignors sort by name, so the numbers have one width.
		values = append(values, fmt.Sprintf("consumer-%0*d", len(output.Number(s.memberCount)), i+1))
	}
	all := slices.Sorted(maps.Keys(topics))
	seen := map[string]bool{}
	for _, value := range values {
		name, list, some := strings.Cut(value, "=")
		member := assign.Member{ID: name, Topics: all, Generation: -1}
		if some {
			member.Topics = strings.Split(strings.ReplaceAll(list, " ", ""), ",")
			if at := slices.IndexFunc(member.Topics, func(topic string) bool { return topics[topic] == 0 }); at >= 0 {
				return nil, cli.Misusef("--member %s: no --topic gives the size of %q", value, member.Topics[at])
			}
		}
		if seen[name] || name == "" {
			return nil, cli.Misusef("--member %s: each member needs a name of its own", value)
		}
		seen[name] = true
		members = append(members, member)
	}
	slices.SortFunc(members, func(a, b assign.Member) int { return cmp.Compare(a.ID, b.ID) })
	return members, nil
}

type simulated struct {
	Strategy string            `json:"strategy"`
	Members  []simulatedMember `json:"members"`
}

type simulatedMember struct {
	ID         string            `json:"id"`
	Assignment assign.Partitions `json:"assignment"`
}

func (s simulated) Java(p *output.Printer)  { p.Columns(s.table()) }
func (s simulated) Table(p *output.Printer) { p.Table(s.table()) }

func (s simulated) table() *output.Table {
	type row = simulatedMember
	return output.Tabulate(s.Members,
		output.Fitted("MEMBER", 15, func(m row) string { return m.ID }),
		output.Fixed("#PARTITIONS", 15, func(m row) string { return output.Number(m.Assignment.Count()) }),
		output.Fixed("ASSIGNMENT", 0, func(m row) string {
			return assignment(bytopic.Flatten[client.TopicPartition](m.Assignment))
		}),
	)
}
