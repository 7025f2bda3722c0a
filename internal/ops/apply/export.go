package apply

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/segmentio/kafka-go"

	"github.com/kgo-cli/kgo/internal/ops/declared"
	"github.com/kgo-cli/kgo/internal/ops/snapshot"
	"github.com/kgo-cli/kgo/pkg/admin"
	"github.com/kgo-cli/kgo/pkg/client"
)

// Export reads what the cluster has in a scope, or all that it has if the scope is empty. The state's PassedOver
// names what is missing from it.
func Export(ctx context.Context, a *admin.Admin, scope Scope) (declared.State, error) {
	e := &exporter{admin: a, scope: scope}
	e.isWhole = scope.Topics.IsEmpty() && scope.ACLs.IsEmpty() && scope.Quotas.IsEmpty()
	if e.isWhole {
		var all Names
		if err := all.Add("(?s).*"); err != nil {
			return declared.State{}, err
		}
		e.scope = Scope{Topics: all, ACLs: all, Quotas: all}
	}
	for _, read := range []func(context.Context) error{e.readTopics, e.readACLs, e.readQuotas} {
		if err := read(ctx); err != nil {
			return declared.State{}, err
		}
	}
	return e.state, nil
}

type exporter struct {
	admin *admin.Admin
	scope Scope
	// isWhole is true if the whole cluster is asked for. A kind that it does not have is then no error, but one that
	// the client may not see is.
	isWhole bool
	state   declared.State
}

func (e *exporter) readTopics(ctx context.Context) error {
	if e.scope.Topics.IsEmpty() {
		return nil
	}
	names, hidden, err := e.scope.topics(ctx, e.admin)
	if err != nil {
		return err
	}
	for _, name := range e.scope.Topics.plain {
		if _, found := slices.BinarySearch(names, name); !found {
			message := fmt.Sprintf("topic %q does not exist, or is one of Kafka's own", name)
			return &client.Error{Code: kafka.UnknownTopicOrPartition, Message: message}
		}
	}
	switch {
	case hidden && e.isWhole:
		return errors.New(snapshot.HiddenTopics + "; choose what to export with --topic, --acls or --quotas")
	case len(names) == 0 && !e.isWhole:
		return errors.New("no topic that this user may see matches")
	case hidden:
		e.state.PassedOver = append(e.state.PassedOver, hiddenTopics)
	}
	if len(names) == 0 {
		return nil
	}
	for _, topic := range e.admin.DescribeTopics(ctx, admin.TopicQuery{Names: names}) {
		if err := cmp.Or(topic.Err, topic.ConfigsErr); err != nil {
			return err
		}
		e.addTopic(topic)
	}
	return nil
}

func (e *exporter) addTopic(topic admin.Topic) {
	exported := declared.Topic{
		Name: topic.Name, Partitions: int32(len(topic.Partitions)), Configs: map[string]declared.Setting{},
	}
	var factors []int
	for _, partition := range topic.Partitions {
		factors = append(factors, len(partition.Replicas)-len(partition.Removing))
	}
	if factors := slices.Compact(factors); len(factors) == 1 {
		exported.ReplicationFactor = int16(factors[0])
	} else {
		e.state.PassedOver = append(e.state.PassedOver,
			"the replication factor of topic "+topic.Name+" is left out, since its partitions differ in it")
	}
	for key, config := range ownSettings(topic) {
		switch {
		case isThrottle(key):
		case config.Sensitive:
			exported.Configs[key] = declared.Setting{Value: hiddenValue}
			e.state.PassedOver = append(e.state.PassedOver,
				fmt.Sprintf("%s of topic %s is written as %s, since the brokers hide it", key, topic.Name, hiddenValue))
		default:
			exported.Configs[key] = declared.Setting{Value: config.Value}
		}
	}
	e.state.Topics = append(e.state.Topics, exported)
}

func (e *exporter) readACLs(ctx context.Context) error {
	if e.scope.ACLs.IsEmpty() {
		return nil
	}
	acls, err := e.admin.DescribeACLs(ctx, admin.ACLFilter{})
	if e.isWhole && (errors.Is(err, kafka.SecurityDisabled) || errors.Is(err, kafka.UnsupportedVersion)) {
		return nil
	} else if err != nil {
		return fmt.Errorf("reading the ACLs: %w", err)
	}
	acls, err = e.scope.acls(acls)
	for _, acl := range acls {
		e.state.ACLs = append(e.state.ACLs, declared.ACL{ACL: acl})
	}
	return err
}

func (e *exporter) readQuotas(ctx context.Context) error {
	if e.scope.Quotas.IsEmpty() {
		return nil
	}
	quotas, err := e.admin.ListQuotas(ctx)
	if e.isWhole && errors.Is(err, kafka.UnsupportedVersion) {
		e.state.PassedOver = append(e.state.PassedOver, "quotas are left out, since the cluster cannot list them")
		return nil
	} else if err != nil {
		return fmt.Errorf("reading the quotas: %w", err)
	}
	quotas, err = e.scope.quotas(quotas)
	for _, quota := range quotas {
		if len(quota.Limits) > 0 {
			e.state.Quotas = append(e.state.Quotas, declared.Quota{Quota: quota})
		}
	}
	return err
}
