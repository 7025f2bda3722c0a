package perf

import (
	"cmp"
	"fmt"

	"github.com/spf13/pflag"

	"github.com/kgo-cli/kgo/cmd/internal/cli"
	"github.com/kgo-cli/kgo/cmd/internal/output"
	"github.com/kgo-cli/kgo/cmd/internal/tool/perf/workloadfile"
	"github.com/kgo-cli/kgo/pkg/client"
	"github.com/kgo-cli/kgo/pkg/perf"
)

// fileClient has the keys that loads and groups share.
type fileClient struct {
	name       string
	pairs      []string
	properties client.Properties
}

func (c *fileClient) addClientFlags(flags *pflag.FlagSet) {
	flags.StringVar(&c.name, "name", "", "")
	flags.StringArrayVar(&c.pairs, "command-property", nil, "")
}

func (c *fileClient) checkClient(rules *cli.Rules) {
	var err error
	c.properties, err = cli.ReadSettings("", "command-property", c.pairs)
	rules.Refuse("", err)
	for key := range c.properties {
		rules.Check(!isConnectionKey(key), key+" belongs on the command line, in --command-config or in a context")
	}
}

// fileLoad is a load of a workload file.
type fileLoad struct {
	fileClient
	trafficFlags
	topics    int
	goalTexts []string
	groups    []*fileGroup
	payloads  [][]byte
}

// parseLoad names a load by its topic or its number, if need be.
func parseLoad(given workloadfile.Load, number int) (*fileLoad, error) {
	l := &fileLoad{payloads: given.Payloads}
	if err := parseFlags(given.Flags, l.addFlags, l.checkFlags); err != nil {
		return nil, err
	}
	l.name = cmp.Or(l.name, l.workload.Topic, fmt.Sprint("load-", number))
	groups := given.Groups
	if l.consumers > 0 {
		groups = append([]workloadfile.Flags{{"consumers": {output.Number(l.consumers)}}}, groups...)
	}
	for i, flags := range groups {
		g := &fileGroup{}
		if err := parseFlags(flags, g.addFlags, g.checkFlags); err != nil {
			return nil, fmt.Errorf("group %d: %w", i+1, err)
		}
		g.group.Name = cmp.Or(g.name, fmt.Sprint("group-", i+1))
		l.groups = append(l.groups, g)
	}
	return l, nil
}

func (l *fileLoad) addFlags(flags *pflag.FlagSet) {
	l.addClientFlags(flags)
	l.addTopicFlag(flags)
	l.add(flags)
	flags.IntVar(&l.topics, "topics", 1, "")
	flags.StringArrayVar(&l.goalTexts, "assert", nil, "")
}

func (l *fileLoad) checkFlags(rules *cli.Rules) {
	l.checkClient(rules)
	l.check(rules)
	rules.Check(rules.Has("topic", "partitions"), "give the topic to load, or the partitions of one to make")
	rules.Excludes("topic", "partitions", "topics", "replication-factor", "config")
	rules.Check(l.topics > 0, "--topics must be greater than 0")
	_, err := parseGoals(l.goalTexts)
	rules.Refuse("", err)
}

func (l *fileLoad) load() perf.Load {
	load := perf.Load{Name: l.name, Workload: l.workload, Topics: l.topics, Layout: l.layout}
	for _, g := range l.groups {
		load.Groups = append(load.Groups, g.group)
	}
	return load
}

func (l *fileLoad) plan(mix perf.Mix) plannedLoad {
	w := l.workload
	w.Duration = mix.Duration
	w.WarmupTime = mix.WarmupTime
	planned := planOf(w)
	if w.Topic == "" {
		partitions := int(l.layout.Partitions)
		planned.Target = fmt.Sprintf("%d new topic%s of %d partition%s for %s",
			l.topics, output.Plural(l.topics), partitions, output.Plural(partitions), l.name)
	}
	return planned
}

// fileGroup is a group that reads a load.
type fileGroup struct {
	fileClient
	group perf.Group
}

func (g *fileGroup) addFlags(flags *pflag.FlagSet) {
	g.addClientFlags(flags)
	flags.IntVar(&g.group.Consumers, "consumers", 1, "")
	flags.Int64Var(&g.group.Backlog, "backlog", 0, "`bytes`")
	flags.Float64Var(&g.group.Leftover, "backlog-leftover", 0, "")
}

func (g *fileGroup) checkFlags(rules *cli.Rules) {
	g.checkClient(rules)
	rules.Check(g.group.Consumers > 0, "--consumers must be greater than 0")
	rules.Needs("backlog-leftover", "backlog")
}
