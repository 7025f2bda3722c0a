package reassign

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/segmentio/kafka-go"

	"github.com/kgo-cli/kgo/cmd/internal/cli"
	"github.com/kgo-cli/kgo/internal/java/topicpattern"
	"github.com/kgo-cli/kgo/internal/ops/snapshot"
	"github.com/kgo-cli/kgo/pkg/assign"
	"github.com/kgo-cli/kgo/pkg/client"
)

func (o *options) generate(ctx context.Context) error {
	taken, err := o.snapshot(ctx)
	if err != nil {
		return err
	}
	selected, err := o.selectTopics(taken)
	if err != nil {
		return err
	}
	request := assign.Rebalance{Seed: o.seed}
	if request.Brokers, err = o.selectBrokers(taken); err != nil {
		return err
	}
	var untouched []assign.Placement
	for _, p := range taken.Partitions {
		placement := p.Placement()
		switch {
		case !selected[p.Topic]:
			untouched = append(untouched, placement)
		case o.balance == "bytes" && p.Bytes == nil:
			return errors.Join(fmt.Errorf("--balance bytes needs sizes, and that of %s-%d is not known", p.Topic, p.Partition), taken.DisksErr)
		default:
			placement.Factor = o.factor
			request.Partitions = append(request.Partitions, placement)
		}
	}

	planner := request.ByCount
	if o.balance == "bytes" {
		planner = request.ByBytes
	}
	plan, err := planner()
	if errors.Is(err, assign.ErrSomeWithoutRack) {
		return fmt.Errorf("%w; --disable-rack-aware plans without racks", err)
	} else if err != nil {
		return err
	}
	o.printPlan(taken, request, plan, untouched)
	return nil
}

func (o *options) snapshot(ctx context.Context) (*snapshot.Snapshot, error) {
	if o.clusterFile != "" {
		return snapshot.Read(o.clusterFile)
	}
	if err := o.Connect(ctx); err != nil {
		return nil, err
	}
	return snapshot.Take(ctx, o.Admin, snapshot.Detail{Sizes: true})
}

func (o *options) selectTopics(taken *snapshot.Snapshot) (selected map[string]bool, err error) {
	selected = map[string]bool{}
	for _, p := range taken.Partitions {
		selected[p.Topic] = o.allTopics
	}
	var names []string
	if o.topicsFile != "" {
		names, err = cli.ReadJSON(o.topicsFile, planDocument.topics)
	} else if !o.allTopics {
		names, err = matching(o.topicPattern, selected)
	}
	for _, name := range names {
		if _, exists := selected[name]; !exists {
			return nil, &client.Error{Code: kafka.UnknownTopicOrPartition, Message: "Topic " + name + " not found."}
		}
		selected[name] = true
	}
	return selected, err
}

func matching(text string, topics map[string]bool) (names []string, err error) {
	pattern, err := topicpattern.Compile(text)
	if err != nil {
		return nil, cli.Usage(err)
	}
	if names, plain := pattern.Names(); plain {
		return names, nil
	}
	for name := range topics {
		if matches, err := pattern.Match(name); err != nil {
			return nil, err
		} else if matches {
			names = append(names, name)
		}
	}
	if len(names) == 0 {
		return nil, fmt.Errorf("no topic matches %s", text)
	}
	return names, nil
}

func (o *options) selectBrokers(taken *snapshot.Snapshot) (brokers []assign.Broker, err error) {
	live := taken.Live()
	if o.brokerList == "" {
		if at := slices.IndexFunc(taken.Brokers, func(b snapshot.Broker) bool { return !b.Live }); at >= 0 {
			return nil, fmt.Errorf("broker %d is down; to take its replicas away, give a --broker-list without it", taken.Brokers[at].ID)
		}
		brokers = live
	}
	for _, word := range cli.Words(o.brokerList) {
		number, rack, hasRack := strings.Cut(word, ":")
		id, err := strconv.ParseUint(number, 10, 31)
		at := slices.IndexFunc(live, func(b assign.Broker) bool { return b.ID == int32(id) })
		switch {
		case err != nil || hasRack && o.clusterFile == "":
			return nil, cli.Usage(fmt.Errorf("--broker-list takes brokers' ids here, and %q is not one", word))
		case at >= 0 && !hasRack:
			brokers = append(brokers, live[at])
		case o.clusterFile != "":
			brokers = append(brokers, assign.Broker{ID: int32(id), Rack: rack})
		default:
			return nil, unknownBroker(int32(id))
		}
	}
	for i := 0; o.ignoreRacks && i < len(brokers); i++ {
		brokers[i].Rack = ""
	}
	return brokers, nil
}

func unknownBroker(id int32) error {
	return fmt.Errorf("Unknown broker id %d: it is not among the live brokers", id) //nolint:staticcheck // Java's words
}
