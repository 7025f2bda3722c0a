package rollout

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/segmentio/kafka-go"

	"github.com/kgo-cli/kgo/pkg/admin"
	"github.com/kgo-cli/kgo/pkg/client"
)

const (
	leaderRate, followerRate         = "leader.replication.throttled.rate", "follower.replication.throttled.rate"
	logDirRate                       = "replica.alter.log.dirs.io.max.bytes.per.second"
	leaderReplicas, followerReplicas = "leader.replication.throttled.replicas", "follower.replication.throttled.replicas"
)

// Throttles are in bytes a second. A negative one is not set.
type Throttles struct{ InterBroker, LogDir int64 }

// Any reports whether either is set.
func (t Throttles) Any() bool { return t.InterBroker >= 0 || t.LogDir >= 0 }

func (t Throttles) rates() map[string]string {
	rates := map[string]string{}
	for key, rate := range map[string]int64{leaderRate: t.InterBroker, followerRate: t.InterBroker, logDirRate: t.LogDir} {
		if rate >= 0 {
			rates[key] = strconv.FormatInt(rate, 10)
		}
	}
	return rates
}

type changes map[admin.Resource]admin.ConfigChange

func broker(id int32) admin.Resource {
	return admin.Resource{Type: admin.BrokerResource, Name: strconv.Itoa(int(id))}
}

func topic(name string) admin.Resource { return admin.Resource{Type: admin.TopicResource, Name: name} }

func (c changes) set(resource admin.Resource, key, value string) {
	if c[resource].Set == nil {
		c[resource] = admin.ConfigChange{Set: map[string]string{}}
	}
	c[resource].Set[key] = value
}

// apply lets a topic that is gone pass, since its throttles went with it.
func (c changes) apply(ctx context.Context, a *admin.Admin) (err error) {
	for _, failure := range a.AlterConfigs(ctx, c) {
		if !errors.Is(failure, kafka.UnknownTopicOrPartition) {
			err = errors.Join(err, failure)
		}
	}
	return err
}

// Set throttles the plan's moves, and those under way beside it, under the settings that Kafka's own tool uses.
func (t Throttles) Set(ctx context.Context, a *admin.Admin, s *Status) error {
	c, rates := changes{}, t.rates()
	if t.InterBroker >= 0 {
		for id := range s.listReplicas(c) {
			if slices.Contains(s.Brokers, id) { // One that is being drained may be down.
				c.set(broker(id), leaderRate, rates[leaderRate])
				c.set(broker(id), followerRate, rates[followerRate])
			}
		}
	}
	for replica := range s.Dirs {
		if t.LogDir >= 0 {
			c.set(broker(replica.Broker), logDirRate, rates[logDirRate])
		}
	}
	return c.apply(ctx, a)
}

// listReplicas gives each topic the replicas that send and those that receive, and returns their brokers.
func (s *Status) listReplicas(c changes) (brokers map[int32]bool) {
	targets := map[client.TopicPartition][]int32{}
	for tp, move := range s.Moving {
		targets[tp] = move.Adding
	}
	maps.Copy(targets, s.Replicas)

	brokers = map[int32]bool{}
	lists := map[string]map[string][]string{leaderReplicas: {}, followerReplicas: {}}
	for tp, target := range targets {
		for key, ids := range map[string][]int32{leaderReplicas: s.Origin(tp), followerReplicas: without(target, s.Origin(tp))} {
			list := lists[key][tp.Topic]
			for _, id := range ids {
				brokers[id], list = true, append(list, fmt.Sprintf("%d:%d", tp.Partition, id))
			}
			lists[key][tp.Topic] = list
		}
	}
	for key, byTopic := range lists {
		for name, list := range byTopic {
			slices.Sort(list)
			c.set(topic(name), key, strings.Join(list, ","))
		}
	}
	return brokers
}

// Clear undoes Set. It knows its rates by their values, since an earlier run may have set some of them.
func (t Throttles) Clear(ctx context.Context, a *admin.Admin, s *Status) error {
	var brokers []admin.Resource
	for _, id := range s.Brokers {
		brokers = append(brokers, broker(id))
	}
	c, rates := changes{}, t.rates()
	var err error
	for _, found := range a.DescribeConfigs(ctx, brokers...) {
		err = errors.Join(err, found.Err)
		for _, config := range found.Configs {
			// Older brokers take these for secrets, and do not tell their values.
			if rate, ours := rates[config.Name]; ours && found.Owns(config) && (config.Value == rate || config.Null) {
				c[found.Resource] = admin.ConfigChange{Delete: append(c[found.Resource].Delete, config.Name)}
			}
		}
	}
	if t.InterBroker >= 0 {
		c.unlist(s.Topics())
	}
	return errors.Join(err, c.apply(ctx, a))
}

// ClearAll removes every throttle of the live brokers and of the plan's topics, whoever set it.
func ClearAll(ctx context.Context, a *admin.Admin, s *Status) error {
	c := changes{}
	for _, id := range s.Brokers {
		c[broker(id)] = admin.ConfigChange{Delete: []string{leaderRate, followerRate, logDirRate}}
	}
	c.unlist(s.Topics())
	return c.apply(ctx, a)
}

func (c changes) unlist(topics []string) {
	for _, name := range topics {
		c[topic(name)] = admin.ConfigChange{Delete: []string{leaderReplicas, followerReplicas}}
	}
}
