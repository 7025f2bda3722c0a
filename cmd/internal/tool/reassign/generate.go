package reassign

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/segmentio/kafka-go"
	"github.com/spf13/pflag"

	"github.com/kgo-cli/kgo/cmd/internal/cli"
	"github.com/kgo-cli/kgo/cmd/internal/output"
	"github.com/kgo-cli/kgo/internal/java/topicpattern"
	"github.com/kgo-cli/kgo/internal/ops/rollout"
	"github.com/kgo-cli/kgo/internal/ops/snapshot"
	"github.com/kgo-cli/kgo/pkg/assign"
	"github.com/kgo-cli/kgo/pkg/client"
)

type generateOptions struct {
	topicsFile, topicRegex, brokerList, clusterFile, balance string
	allTopics, ignoreRacks                                   bool
	factor                                                   int
	seed                                                     uint64

	// Unless allTopics is set, one of these says what to plan for.
	topics  []string
	pattern *topicpattern.Pattern
}

func (o *generateOptions) addFlags(flags *pflag.FlagSet) {
	flags.StringVar(&o.topicsFile, "topics-to-move-json-file", "", "plan for the topics in this JSON `file`")
	flags.StringVar(&o.topicRegex, "topic", "", "plan for the topics that match this `regex`; a plain name means itself")
	flags.BoolVar(&o.allTopics, "all-topics", false, "plan for all topics, Kafka's own too")
	flags.StringVar(&o.brokerList, "broker-list", "",
		"`ids` of the brokers to use (default: all); with --cluster-file, id:rack adds one")
	flags.IntVar(&o.factor, "replication-factor", 0, "give every partition this `number` of replicas")
	flags.StringVar(&o.balance, "balance", "count", "`what` to even out: count or bytes")
	flags.BoolVar(&o.ignoreRacks, "disable-rack-aware", false, "pay no heed to racks")
	flags.StringVar(&o.clusterFile, "cluster-file", "", "plan offline, from this `file` of kgo cluster --output json")
	flags.Uint64Var(&o.seed, "seed", 0, "`number` that picks among equally good plans")
}

func (o *generateOptions) check(rules *cli.Rules) {
	if rules.Has("generate") {
		rules.ExactlyOne("topics-to-move-json-file", "topic", "all-topics")
	}
	rules.Only("generate", "topics-to-move-json-file", "topic", "all-topics", "broker-list", "replication-factor",
		"balance", "disable-rack-aware", "cluster-file", "seed")
	rules.Excludes("cluster-file", "bootstrap-server")
	o.balance = strings.ToLower(o.balance)
	rules.Check(o.balance == "count" || o.balance == "bytes", "--balance must be count or bytes")
	rules.Check(o.factor > 0 || !rules.Has("replication-factor"), "--replication-factor must be greater than 0")
}

func (o *generateOptions) loadTopics(context.Context) (err error) {
	if o.allTopics {
		return nil
	}
	if o.topicsFile != "" {
		o.topics, err = rollout.ReadTopics(o.topicsFile)
		return err
	}
	pattern, err := topicpattern.Compile(o.topicRegex)
	if err != nil {
		return cli.Usage(err)
	}
	if names, plain := pattern.Names(); plain {
		o.topics = names
	} else {
		o.pattern = pattern
	}
	return nil
}

func (o *options) generate(ctx context.Context) (output.Result, error) {
	cluster, err := o.snapshot(ctx)
	if err != nil {
		return nil, err
	}
	request := rollout.Request{Factor: o.factor, ByBytes: o.balance == "bytes", Seed: o.seed}
	request.Topics, err = o.selectTopics(cluster)
	if err != nil {
		return nil, err
	}
	request.Brokers, err = o.selectBrokers(cluster)
	if err != nil {
		return nil, err
	}
	racks := rollout.RacksOf(slices.Concat(cluster.Live(), request.Brokers))
	if o.ignoreRacks {
		for i := range request.Brokers {
			request.Brokers[i].Rack = ""
		}
	}

	proposed, err := rollout.Propose(ctx, cluster, request)
	if errors.Is(err, assign.ErrSomeWithoutRack) {
		return nil, fmt.Errorf("%w; --disable-rack-aware plans without racks", err)
	} else if err != nil {
		return nil, err
	}
	o.warnOfRacks(proposed.RackLosses(racks))
	return newProposal(cluster, proposed, racks, request.ByBytes), nil
}

func (o *options) snapshot(ctx context.Context) (*snapshot.Snapshot, error) {
	if o.clusterFile != "" {
		return snapshot.Read(o.clusterFile)
	}
	a, err := o.cluster.Admin(ctx)
	if err != nil {
		return nil, err
	}
	if len(o.topics) > 0 {
		if err := a.CheckTopicsVisible(ctx, o.topics...); err != nil {
			return nil, err
		}
	}
	return snapshot.Take(ctx, a, snapshot.Detail{Sizes: true})
}

func (o *generateOptions) selectTopics(cluster *snapshot.Snapshot) (map[string]bool, error) {
	// A plan that left out a hidden topic would leave its replicas on a broker that is taken for drained.
	if cluster.TopicsHidden && o.topics == nil {
		message := snapshot.HiddenTopics + "; name the topics to plan for"
		return nil, &client.Error{Code: kafka.TopicAuthorizationFailed, Message: message}
	}
	selected := map[string]bool{}
	for _, p := range cluster.Partitions {
		selected[p.Topic] = o.allTopics
	}
	for _, name := range o.topics {
		if _, exists := selected[name]; !exists {
			return nil, &client.Error{Code: kafka.UnknownTopicOrPartition, Message: "Topic " + name + " not found."}
		}
		selected[name] = true
	}
	if o.pattern == nil {
		return selected, nil
	}
	for name := range selected {
		matches, err := o.pattern.Match(name)
		if err != nil {
			return nil, err
		}
		if matches {
			selected[name] = true
		} else {
			delete(selected, name)
		}
	}
	if len(selected) == 0 {
		return nil, fmt.Errorf("no topic matches %s", o.topicRegex)
	}
	return selected, nil
}

func (o *generateOptions) selectBrokers(cluster *snapshot.Snapshot) (brokers []assign.Broker, err error) {
	live := cluster.Live()
	if o.brokerList == "" {
		for _, broker := range cluster.Brokers {
			if !broker.Live {
				return nil, fmt.Errorf("broker %d is down; to take its replicas away, give a --broker-list without it", broker.ID)
			}
		}
		return live, nil
	}
	for _, word := range cli.Words(o.brokerList) {
		number, rack, hasRack := strings.Cut(word, ":")
		id, err := strconv.ParseUint(number, 10, 31)
		at := slices.IndexFunc(live, func(b assign.Broker) bool { return b.ID == int32(id) })
		switch {
		case err != nil || hasRack && o.clusterFile == "":
			return nil, cli.Misusef("--broker-list takes brokers' ids here, and %q is not one", word)
		case at >= 0 && !hasRack:
			brokers = append(brokers, live[at])
		case o.clusterFile != "":
			brokers = append(brokers, assign.Broker{ID: int32(id), Rack: rack})
		default:
			return nil, rollout.UnknownBroker(int32(id))
		}
	}
	return brokers, nil
}
