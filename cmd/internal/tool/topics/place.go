package topics

import (
	"context"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/kgo-cli/kgo/cmd/internal/cli"
	"github.com/kgo-cli/kgo/internal/ops/placement"
	"github.com/kgo-cli/kgo/pkg/admin"
	"github.com/kgo-cli/kgo/pkg/assign"
)

// placer chooses the brokers of new partitions, unless its method leaves that to the cluster.
type placer struct {
	method                   string
	dryRun, ignoreRacks      bool
	startIndex, replicaShift int
}

func (p *placer) addFlags(flags *pflag.FlagSet) {
	flags.StringVar(&p.method, "placement", "broker", "`who` places new partitions: broker, classic (as Kafka did before KRaft) or balanced (by present load)")
	flags.BoolVar(&p.dryRun, "dry-run", false, "print the assignment, and change nothing")
	flags.IntVar(&p.startIndex, "start-index", -1, "`place` among the brokers where classic placement starts; random if negative")
	flags.IntVar(&p.replicaShift, "replica-shift", -1, "`distance` from leaders to followers in classic placement; random if negative")
	flags.BoolVar(&p.ignoreRacks, "disable-rack-aware", false, "pay no heed to racks in classic or balanced placement")
}

func (p *placer) check(rules *cli.Rules) {
	if p.method = strings.ToLower(p.method); p.ignoreRacks && rules.Has("zookeeper") && !rules.Has("placement", "replica-assignment") {
		p.method = "classic" // That is what the tool itself did, before Kafka 3.
	}
	rules.Check(slices.Contains([]string{"broker", "classic", "balanced"}, p.method), "--placement must be broker, classic or balanced")
	rules.Needs("placement", "create", "alter")
	rules.Needs("dry-run", "create", "alter")
	rules.Excludes("placement", "replica-assignment")
	rules.Check(p.method == "classic" || !rules.Has("start-index", "replica-shift"), "--start-index and --replica-shift need --placement classic")
	rules.Check(p.active() || !p.ignoreRacks || rules.Has("zookeeper"), "--disable-rack-aware needs --placement classic or balanced")
	rules.Check(p.active() || !p.dryRun || rules.Has("replica-assignment"), "--dry-run needs --placement classic or balanced: the broker's own choice is random")
}

func (p *placer) active() bool { return p.method != "broker" }

func (p *placer) survey(ctx context.Context, a *admin.Admin) (*placement.Placer, error) {
	return placement.New(ctx, a, placement.Options{
		Balanced: p.method == "balanced", IgnoreRacks: p.ignoreRacks,
		StartIndex: p.startIndex, ReplicaShift: p.replicaShift,
	})
}

// placeTopic replaces the topic's counts, or the cluster's defaults for them, by an assignment.
func (o *options) placeTopic(ctx context.Context, topic *admin.NewTopic) error {
	placer, err := o.placer.survey(ctx, o.admin)
	if err != nil {
		return err
	}
	*topic, err = placer.Create(ctx, *topic)
	return err
}

// growPlaced grows one topic after another, so that each sees the load of those before.
func (o *options) growPlaced(ctx context.Context, names []string, given assign.Replicas) error {
	placer, err := o.placer.survey(ctx, o.admin)
	if err != nil {
		return o.fail(err)
	}
	var results admin.Results
	assignments := map[string]assign.Replicas{}
	for _, name := range names {
		growth, err := placer.Grow(name, admin.Growth{Partitions: o.partitions, Replicas: given})
		if err == nil && !o.placer.dryRun {
			err = o.admin.GrowTopics(ctx, growth, name).Err()
		}
		results, assignments[name] = append(results, admin.Result{Name: name, Err: err}), growth.Replicas
	}
	if o.placer.dryRun {
		return o.printAssignments(results, assignments)
	}
	return o.report(results, "altered")
}
