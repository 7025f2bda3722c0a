package groups

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/pflag"

	"github.com/kgo-cli/kgo/cmd/internal/cli"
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

type simulationDocument struct {
	Strategy string            `json:"strategy"`
	Members  []simulatedMember `json:"members"`
}

type simulatedMember struct {
	ID         string            `json:"id"`
	Assignment assign.Partitions `json:"assignment"`
}

func (s *simulation) addFlags(flags *pflag.FlagSet) {
	flags.StringArrayVar(&s.members, "member", nil, "`name` of a simulated member, or name=a,b if it reads only those topics; may be repeated")
	flags.IntVar(&s.memberCount, "member-count", 0, "simulate this `number` of members that read all topics")
	flags.StringVar(&s.strategy, "strategy", "range", "`assignor` to simulate: range, roundrobin, sticky or cooperative-sticky")
}

func (s *simulation) check(rules *cli.Rules) {
	for _, flag := range []string{"member", "member-count", "strategy"} {
		rules.Needs(flag, "simulate")
	}
	rules.Needs("simulate", "topic")
	rules.Needs("simulate", "member", "member-count")
	rules.Check(!rules.Has("member-count") || s.memberCount > 0 && s.memberCount <= maxSimulatedMembers,
		"--member-count must be between 1 and "+cli.Number(maxSimulatedMembers))
}

func (o *options) simulate() error {
	assignor, err := assign.Named(o.simulation.strategy)
	if err != nil {
		return cli.Usage(fmt.Errorf("--strategy: %w", err))
	}
	group, err := o.simulation.group(o.topics)
	if err != nil {
		return cli.Usage(err)
	}
	shares, err := assignor.Run(group)
	if err != nil {
		return err
	}

	document := simulationDocument{Strategy: assignor.Name}
	for _, member := range group.Members {
		document.Members = append(document.Members, simulatedMember{member.ID, shares[member.ID].Partitions})
	}
	type row = simulatedMember
	columns, rows := tabulate(document.Members, []field[row]{
		{fitted("MEMBER", 15), true, func(m row) string { return m.ID }},
		{fixed("#PARTITIONS", 15), true, func(m row) string { return cli.Number(m.Assignment.Count()) }},
		{fixed("ASSIGNMENT", 0), true, func(m row) string { return assignment(bytopic.Flatten[client.TopicPartition](m.Assignment)) }},
	})
	switch o.output {
	case cli.JSON:
		cli.PrintJSON(o.env, document)
	case cli.Table:
		o.printTable(columns, rows)
	default:
		o.env.PrintColumns(columns, rows)
	}
	return nil
}

func (s *simulation) group(topics []string) (assign.Group, error) {
	group, total := assign.Group{Topics: map[string]int32{}}, uint64(0)
	for _, topic := range topics {
		name, number, _ := strings.Cut(topic, ":")
		size, err := strconv.ParseUint(number, 10, 31)
		if total += size; err != nil || size == 0 || group.Topics[name] > 0 {
			return group, fmt.Errorf("--topic %s: give each topic once, with its number of partitions, such as orders:6", topic)
		} else if total > maxSimulatedPartitions {
			return group, fmt.Errorf("a simulation may have %d partitions", maxSimulatedPartitions)
		}
		group.Topics[name] = int32(size)
	}

	members := slices.Clone(s.members)
	for i := range s.memberCount { // Assignors sort by name, so the numbers have one width.
		members = append(members, fmt.Sprintf("consumer-%0*d", len(cli.Number(s.memberCount)), i+1))
	}
	all, seen := slices.Sorted(maps.Keys(group.Topics)), map[string]bool{}
	for _, text := range members {
		name, list, some := strings.Cut(text, "=")
		member := assign.Member{ID: name, Topics: all, Generation: -1}
		if some {
			member.Topics = strings.Split(strings.ReplaceAll(list, " ", ""), ",")
			if at := slices.IndexFunc(member.Topics, func(topic string) bool { return group.Topics[topic] == 0 }); at >= 0 {
				return group, fmt.Errorf("--member %s: no --topic gives the size of %q", text, member.Topics[at])
			}
		}
		if seen[name] || name == "" {
			return group, fmt.Errorf("--member %s: each member needs a name of its own", text)
		}
		seen[name], group.Members = true, append(group.Members, member)
	}
	slices.SortFunc(group.Members, func(a, b assign.Member) int { return cmp.Compare(a.ID, b.ID) })
	return group, nil
}
