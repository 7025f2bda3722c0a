package topics

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"

	"github.com/segmentio/kafka-go"
	"github.com/spf13/pflag"

	"github.com/kgo-cli/kgo/cmd/internal/cli"
	"github.com/kgo-cli/kgo/cmd/internal/tool/cluster"
	"github.com/kgo-cli/kgo/pkg/admin"
	"github.com/kgo-cli/kgo/pkg/assign"
	"github.com/kgo-cli/kgo/pkg/client"
)

// placer chooses the brokers of new partitions, unless its method leaves that to the cluster.
type placer struct {
	method                   string
	dryRun, ignoreRacks      bool
	startIndex, replicaShift int

	brokers  []assign.Broker
	existing []assign.Placement // with what has been placed since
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

func (p *placer) survey(ctx context.Context, a *admin.Admin) error {
	snapshot, err := cluster.Take(ctx, a, cluster.Detail{})
	if err != nil {
		return err
	}
	p.brokers, p.existing = snapshot.Live(), snapshot.Placements()
	for i := 0; p.ignoreRacks && i < len(p.brokers); i++ {
		p.brokers[i].Rack = ""
	}
	return nil
}

func (p *placer) replicasOf(topic string) assign.Replicas {
	replicas := assign.Replicas{}
	for _, placement := range p.existing {
		if placement.Topic == topic {
			replicas[placement.Partition] = placement.Replicas
		}
	}
	return replicas
}

// extend returns the topic's whole assignment, once it has that many partitions.
func (p *placer) extend(topic string, partitions int32, factor int) (all assign.Replicas, err error) {
	all = p.replicasOf(topic)
	wanted := assign.NewPartitions{Topic: topic, First: int32(len(all)), Count: partitions - int32(len(all)), Factor: cmp.Or(len(all[0]), factor)}
	switch {
	case wanted.Count < 1:
		return nil, &client.Error{Code: kafka.InvalidPartitionNumber, Message: fmt.Sprintf("Topic already has %d partition(s).", len(all))}
	case wanted.Factor > len(p.brokers):
		return nil, &client.Error{Code: kafka.InvalidReplicationFactor, Message: fmt.Sprintf("Replication factor: %d larger than available brokers: %d.", wanted.Factor, len(p.brokers))}
	}

	var added assign.Replicas
	if p.method == "balanced" {
		added, err = wanted.Balanced(p.brokers, p.existing, 0)
	} else {
		start, shift := rand.IntN(len(p.brokers)), rand.IntN(len(p.brokers))
		if len(all) > 0 { // Kafka goes on from the leader of partition 0.
			start = max(slices.IndexFunc(p.brokers, func(b assign.Broker) bool { return b.ID >= all[0][0] }), 0)
			shift = start
		}
		added, err = wanted.Classic(p.brokers, orElse(p.startIndex, start), orElse(p.replicaShift, shift))
	}
	if errors.Is(err, assign.ErrSomeWithoutRack) {
		err = fmt.Errorf("%w; --disable-rack-aware places without racks", err)
	}
	for id, replicas := range added {
		all[id], p.existing = replicas, append(p.existing, assign.Placement{Topic: topic, Partition: id, Replicas: replicas})
	}
	return all, err
}

func orElse(given, fallback int) int {
	if given < 0 {
		return fallback
	}
	return given
}

// placeTopic replaces the topic's counts, or the cluster's defaults for them, by an assignment.
func (o *options) placeTopic(ctx context.Context, topic *admin.NewTopic) (err error) {
	if err := o.placer.survey(ctx, o.admin); err != nil {
		return err
	}
	if len(o.placer.replicasOf(topic.Name)) > 0 {
		return &client.Error{Code: kafka.TopicAlreadyExists, Message: fmt.Sprintf("Topic '%s' already exists.", topic.Name)}
	}
	if topic.Replicas != nil {
		return topic.Replicas.Validate(nil)
	}
	counts := map[string]int{"num.partitions": int(topic.Partitions), "default.replication.factor": int(topic.ReplicationFactor)}
	if topic.Partitions == 0 || topic.ReplicationFactor == 0 {
		broker := o.admin.DescribeConfigs(ctx, admin.Resource{Type: admin.BrokerResource, Name: cli.Number(o.placer.brokers[0].ID)})[0]
		if broker.Err != nil {
			return fmt.Errorf("the cluster's defaults cannot be read, so give --partitions and --replication-factor: %w", broker.Err)
		}
		for _, config := range broker.Configs {
			if given, needed := counts[config.Name]; needed && given == 0 {
				counts[config.Name], _ = strconv.Atoi(config.Value)
			}
		}
	}
	topic.Partitions, topic.ReplicationFactor = 0, 0
	topic.Replicas, err = o.placer.extend(topic.Name, int32(max(counts["num.partitions"], 1)), max(counts["default.replication.factor"], 1))
	return err
}

// growPlaced grows one topic after another, so that each sees the load of those before.
func (o *options) growPlaced(ctx context.Context, names []string, given assign.Replicas) error {
	if err := o.placer.survey(ctx, o.admin); err != nil {
		return o.fail(err)
	}
	var results admin.Results
	assignments := map[string]assign.Replicas{}
	for _, name := range names {
		replicas, err := maps.Clone(given), error(nil)
		if given == nil {
			replicas, err = o.placer.extend(name, o.partitions, 0)
		} else {
			maps.Copy(replicas, o.placer.replicasOf(name))
		}
		if err == nil && !o.placer.dryRun {
			err = o.admin.GrowTopics(ctx, admin.Growth{Partitions: o.partitions, Replicas: replicas}, name).Err()
		}
		results, assignments[name] = append(results, admin.Result{Name: name, Err: err}), replicas
	}
	if o.placer.dryRun {
		return o.printAssignments(results, assignments)
	}
	return o.report(results, "altered")
}
