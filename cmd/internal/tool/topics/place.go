package topics

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/kgo-cli/kgo/cmd/internal/cli"
	"github.com/kgo-cli/kgo/cmd/internal/output"
	"github.com/kgo-cli/kgo/internal/ops/placement"
	"github.com/kgo-cli/kgo/pkg/admin"
	"github.com/kgo-cli/kgo/pkg/assign"
)

// placing is the flags that say who chooses the brokers of new partitions.
type placing struct {
	method string
	placement.Options
}

func (p *placing) addFlags(flags *pflag.FlagSet) {
	flags.StringVar(&p.method, "placement", "broker",
		"`who` places new partitions: broker, classic (as Kafka did before KRaft) or balanced (by present load)")
	flags.IntVar(&p.StartIndex, "start-index", -1,
		"`place` among the brokers where classic placement starts; random if negative")
	flags.IntVar(&p.ReplicaShift, "replica-shift", -1,
		"`distance` from leaders to followers in classic placement; random if negative")
	flags.BoolVar(&p.IgnoreRacks, "disable-rack-aware", false, "pay no heed to racks in classic or balanced placement")
}

func (p *placing) check(rules *cli.Rules) {
	p.method = strings.ToLower(p.method)
	if p.IgnoreRacks && rules.Has("zookeeper") && !rules.Has("placement", "replica-assignment") {
		p.method = "classic" // That is what the tool itself did, before Kafka 3.
	}
	p.Balanced = p.method == "balanced"
	rules.Check(slices.Contains([]string{"broker", "classic", "balanced"}, p.method),
		"--placement must be broker, classic or balanced")
	rules.Needs("placement", "create", "alter")
	rules.Excludes("placement", "replica-assignment")
	rules.Check(p.method == "classic" || !rules.Has("start-index", "replica-shift"),
		"--start-index and --replica-shift need --placement classic")
	rules.Check(p.active() || !p.IgnoreRacks || rules.Has("zookeeper"),
		"--disable-rack-aware needs --placement classic or balanced")
}

func (p *placing) active() bool { return p.method != "broker" }

// showsAssignment is true for a dry run whose replicas are known. The broker's own choice is random.
func (o *options) showsAssignment() bool {
	return o.env.DryRun && (o.placing.active() || o.replicas != nil)
}

// placed returns the topic with an assignment in place of its counts, unless that is left to the broker.
func (o *options) placed(ctx context.Context, a *admin.Admin, topic admin.NewTopic) (admin.NewTopic, error) {
	if !o.placing.active() {
		return topic, nil
	}
	placer, err := placement.New(ctx, a, o.placing.Options)
	if err != nil {
		return topic, err
	}
	return placer.Create(ctx, topic)
}

// growPlaced grows one topic after another, so that each sees the load of those before.
func (o *options) growPlaced(
	ctx context.Context, a *admin.Admin, growth admin.Growth, names []string,
) (output.Result, error) {
	placer, err := placement.New(ctx, a, o.placing.Options)
	if err != nil {
		return nil, err
	}
	var results admin.Results
	replicas := map[string]assign.Replicas{}
	for _, name := range names {
		placed, err := placer.Grow(name, growth)
		if err == nil {
			err = a.GrowTopics(ctx, placed, name).Err()
		}
		if err == nil {
			replicas[name] = placed.Replicas
		}
		results = append(results, admin.Result{Name: name, Err: err})
	}
	result, err := o.changed(results, "altered")
	if o.showsAssignment() {
		return assignmentOf(replicas), err
	}
	return result, err
}

// assignment is the result of a dry run. As JSON it is a reassignment plan.
type assignment struct {
	Version    int               `json:"version"`
	Partitions []assignmentEntry `json:"partitions"`
}

type assignmentEntry struct {
	Topic     string  `json:"topic"`
	Partition int32   `json:"partition"`
	Replicas  []int32 `json:"replicas"`
}

func assignmentOf(topics map[string]assign.Replicas) assignment {
	plan := assignment{Version: 1, Partitions: []assignmentEntry{}}
	for _, name := range slices.Sorted(maps.Keys(topics)) {
		for id := range int32(len(topics[name])) {
			plan.Partitions = append(plan.Partitions, assignmentEntry{Topic: name, Partition: id, Replicas: topics[name][id]})
		}
	}
	return plan
}

func (a assignment) Java(p *output.Printer) {
	for _, entry := range a.Partitions {
		p.Printf("\tTopic: %s\tPartition: %d\tReplicas: %s\n", entry.Topic, entry.Partition, output.Numbers(entry.Replicas))
	}
}

func (a assignment) Table(p *output.Printer) {
	table := output.NewTable("Topic", "Partition", "Replicas")
	for _, entry := range a.Partitions {
		table.Add(entry.Topic, output.Number(entry.Partition), output.Numbers(entry.Replicas))
	}
	p.Table(table)
}
