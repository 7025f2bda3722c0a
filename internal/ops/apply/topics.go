package apply

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/segmentio/kafka-go"

	"github.com/kgo-cli/kgo/internal/ops/declared"
	"github.com/kgo-cli/kgo/pkg/admin"
	"github.com/kgo-cli/kgo/pkg/client"
)

type growth struct {
	topic      string
	partitions int32
	added      int
}

func (p *Plan) refusef(at declared.Position, format string, args ...any) {
	p.refusals = append(p.refusals, fmt.Errorf("%v: %w", at, fmt.Errorf(format, args...)))
}

func (p *Plan) compareTopics(ctx context.Context, a *admin.Admin, state declared.State) error {
	wanted := map[string]declared.Topic{}
	for _, topic := range state.Topics {
		if !topic.Unmanaged {
			wanted[topic.Name] = topic
		}
	}
	var described []admin.Topic
	if len(wanted) > 0 {
		described = a.DescribeTopics(ctx, admin.TopicQuery{Names: slices.Collect(maps.Keys(wanted))})
	}
	if ctx.Err() != nil {
		return ctx.Err()
	}

	var refactored []factorChange
	for _, current := range described {
		topic := wanted[current.Name]
		switch {
		case errors.Is(current.Err, kafka.UnknownTopicOrPartition):
			p.checkKeys(topic, nil)
			p.createTopic(topic)
		case current.Err != nil && !errors.Is(current.Err, kafka.TopicAuthorizationFailed):
			return current.Err
		case current.Err != nil:
			p.refusef(topic.At, "%w", current.Err)
		case current.ConfigsErr != nil && topic.Configs != nil:
			p.refusef(topic.At, "the settings of topic %q cannot be read: %w", topic.Name, current.ConfigsErr)
		default:
			p.checkKeys(topic, current.Configs)
			p.comparePartitions(topic, current)
			factor := p.compareFactor(topic, current)
			if factor.change != nil {
				refactored = append(refactored, factor)
			}
			p.compareSettings(topic, current, factor.grows())
		}
	}
	if err := p.planMoves(ctx, a, refactored); err != nil {
		return err
	}
	return p.pruneTopics(ctx, a, state)
}

func (p *Plan) createTopic(topic declared.Topic) {
	created := admin.NewTopic{
		Name: topic.Name, Partitions: topic.Partitions, ReplicationFactor: topic.ReplicationFactor,
		Configs: map[string]string{},
	}
	var details []string
	if topic.Partitions > 0 {
		details = append(details, fmt.Sprint("partitions ", topic.Partitions))
	}
	if topic.ReplicationFactor > 0 {
		details = append(details, fmt.Sprint("replication_factor ", topic.ReplicationFactor))
	}
	for _, key := range slices.Sorted(maps.Keys(topic.Configs)) {
		created.Configs[key] = topic.Configs[key].Value
		details = append(details, key+" "+declared.Brief(key, topic.Configs[key].Value))
	}
	add(p, &p.newTopics, created,
		&Change{Action: Create, Kind: Topic, Name: topic.Name, Detail: strings.Join(details, ", "), At: topic.At})
}

func (p *Plan) comparePartitions(topic declared.Topic, current admin.Topic) {
	has, wants := len(current.Partitions), int(topic.Partitions)
	switch {
	case wants == 0 || wants == has:
	case wants < has:
		p.refusef(topic.At, "topic %q has %d partitions, and Kafka cannot reduce them to %d", topic.Name, has, wants)
	default:
		add(p, &p.growths, growth{topic: topic.Name, partitions: topic.Partitions, added: wants - has}, &Change{
			Action: Update, Kind: Topic, Name: topic.Name, At: topic.At,
			Field: "partitions", From: new(strconv.Itoa(has)), To: new(strconv.Itoa(wants)),
			Risk: "moves keys: a key's new records may go to another partition than its old ones",
		})
	}
}

func (p *Plan) pruneTopics(ctx context.Context, a *admin.Admin, state declared.State) error {
	if p.options.Prune.Topics.IsEmpty() {
		return nil
	}
	names, hidden, err := p.options.Prune.topics(ctx, a)
	if err != nil {
		return err
	}
	if hidden {
		return &client.Error{Code: kafka.TopicAuthorizationFailed, Message: "--prune: " + hiddenTopics}
	}
	isDeclared := map[string]bool{}
	for _, topic := range state.Topics {
		isDeclared[topic.Name] = true
	}
	for _, name := range names {
		if !isDeclared[name] {
			add(p, &p.oldTopics, name, &Change{Action: Delete, Kind: Topic, Name: name, Risk: "loses data: all its records"})
		}
	}
	return nil
}
