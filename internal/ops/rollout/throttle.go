package rollout

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/segmentio/kafka-go"

	"github.com/kgo-cli/kgo/internal/ops/snapshot"
	"github.com/kgo-cli/kgo/pkg/admin"
	"github.com/kgo-cli/kgo/pkg/client"
)

const (
	leaderRate       = "leader.replication.throttled.rate"
	followerRate     = "follower.replication.throttled.rate"
	logDirRate       = "replica.alter.log.dirs.io.max.bytes.per.second"
	leaderReplicas   = "leader.replication.throttled.replicas"
	followerReplicas = "follower.replication.throttled.replicas"
)

// Throttles are in bytes a second. A negative one is not set.
type Throttles struct{ InterBroker, LogDir int64 }

// Any reports whether either is set.
func (t Throttles) Any() bool { return t.InterBroker >= 0 || t.LogDir >= 0 }

func (t Throttles) rates() map[string]string {
	rates := map[string]string{}
	given := map[string]int64{leaderRate: t.InterBroker, followerRate: t.InterBroker, logDirRate: t.LogDir}
	for key, rate := range given {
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

// Set throttles the plan's moves, and those under way beside it, under the settings that Kafka's own tool uses. It
// returns the topics that it throttled whole, because a setting cannot hold the list of their replicas.
func (t Throttles) Set(ctx context.Context, a *admin.Admin, s *Status) (whole []string, err error) {
	c := changes{}
	rates := t.rates()
	if t.InterBroker >= 0 {
		for name, moves := range s.movesByTopic() {
			leaders := replicaList(moves, func(m move) []int32 { return m.senders })
			followers := replicaList(moves, func(m move) []int32 { return m.receivers })
			c.set(topic(name), leaderReplicas, leaders)
			c.set(topic(name), followerReplicas, followers)
			if leaders == allReplicas || followers == allReplicas {
				whole = append(whole, name)
			}
			for _, id := range liveBrokersOf(moves, s.Brokers) { // One that is being drained may be down.
				c.set(broker(id), leaderRate, rates[leaderRate])
				c.set(broker(id), followerRate, rates[followerRate])
			}
		}
	}
	if t.LogDir >= 0 {
		for replica := range s.Dirs {
			c.set(broker(replica.Broker), logDirRate, rates[logDirRate])
		}
	}
	slices.Sort(whole)
	return whole, c.apply(ctx, a)
}

// move has the brokers that copy one partition.
type move struct {
	partition          int32
	senders, receivers []int32
}

func (s *Status) movesByTopic() map[string][]move {
	targets := map[client.TopicPartition][]int32{}
	for tp, reassignment := range s.Moving {
		targets[tp] = reassignment.Adding
	}
	maps.Copy(targets, s.Replicas)
	moves := map[string][]move{}
	for tp, target := range targets {
		m := move{partition: tp.Partition, senders: s.Origin(tp), receivers: snapshot.Without(target, s.Origin(tp))}
		moves[tp.Topic] = append(moves[tp.Topic], m)
	}
	return moves
}

func liveBrokersOf(moves []move, live []int32) []int32 {
	involved := map[int32]bool{}
	for _, m := range moves {
		for _, id := range slices.Concat(m.senders, m.receivers) {
			involved[id] = true
		}
	}
	return slices.DeleteFunc(slices.Clone(live), func(id int32) bool { return !involved[id] })
}

const allReplicas = "*"

// replicaList is as Kafka's tool writes it. If that is too long for the protocol, it leaves out the partitions that
// copy nothing, and failing that stands for all replicas.
func replicaList(moves []move, brokers func(move) []int32) string {
	copying := slices.DeleteFunc(slices.Clone(moves), func(m move) bool { return len(m.receivers) == 0 })
	for _, listed := range [][]move{moves, copying} {
		var entries []string
		for _, m := range listed {
			for _, id := range brokers(m) {
				entries = append(entries, fmt.Sprintf("%d:%d", m.partition, id))
			}
		}
		slices.Sort(entries)
		if list := strings.Join(entries, ","); len(list) <= math.MaxInt16 {
			return list
		}
	}
	return allReplicas
}

// Clear undoes Set. It knows its rates by their values, since an earlier run may have set some of them.
func (t Throttles) Clear(ctx context.Context, a *admin.Admin, s *Status) error {
	var brokers []admin.Resource
	for _, id := range s.Brokers {
		brokers = append(brokers, broker(id))
	}
	c := changes{}
	rates := t.rates()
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
