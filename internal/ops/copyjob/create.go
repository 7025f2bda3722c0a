package copyjob

import (
	"cmp"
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

// LeftOut is a setting of the source that a new topic does not get.
type LeftOut struct {
	Name   string `json:"name"`
	Reason string `json:"reason"`
}

const timestampType = "message.timestamp.type"

// planTopic works out how a missing topic is created, and has the target validate that.
func (p *plan) planTopic(ctx context.Context, r *route) error {
	j := p.job
	if r.target.exists {
		p.noteUnapplied(r)
		return nil
	}
	topic := admin.NewTopic{
		Name:              r.target.name,
		Partitions:        cmp.Or(j.Partitions, r.source.Partitions),
		ReplicationFactor: cmp.Or(j.ReplicationFactor, min(r.source.ReplicationFactor, int16(min(p.brokers, 1<<14)))),
		Configs:           map[string]string{timestampType: "CreateTime"},
	}
	if r.source.Settings == nil {
		r.leftOut = append(r.leftOut, LeftOut{"*", "the source does not tell its settings"})
	}
	for _, name := range slices.Sorted(maps.Keys(r.source.Settings)) {
		value := r.source.Settings[name]
		if _, overridden := j.Settings[name]; overridden {
			continue
		}
		if reason := whyLeftOut(name, value, topic.ReplicationFactor); reason != "" {
			r.leftOut = append(r.leftOut, LeftOut{name, reason})
		} else {
			topic.Configs[name] = value
		}
	}
	maps.Copy(topic.Configs, j.Settings)

	err := p.validate(ctx, topic)
	if errors.Is(err, kafka.InvalidConfiguration) {
		p.leaveOutUnknown(ctx, r, topic)
		err = p.validate(ctx, topic)
	}
	r.creation = &topic
	r.target.partitions = topic.Partitions
	r.target.settings = topic.Configs
	return err
}

func (p *plan) noteUnapplied(r *route) {
	j := p.job
	for _, name := range slices.Sorted(maps.Keys(j.Settings)) {
		if has := r.target.settings[name]; has != j.Settings[name] {
			j.Notice(fmt.Sprintf("topic %q exists, so --config leaves its %s at %q", r.target.name, name, has))
		}
	}
	if j.Partitions != 0 && j.Partitions != r.target.partitions {
		j.Notice(fmt.Sprintf("topic %q exists, and keeps its %d partitions", r.target.name, r.target.partitions))
	}
}

func whyLeftOut(name, value string, replicas int16) string {
	number, _ := strconv.Atoi(value)
	switch {
	case strings.HasSuffix(name, ".throttled.replicas"):
		return "throttles name the source's brokers"
	case strings.HasPrefix(name, "remote.") || strings.HasPrefix(name, "local.retention."):
		return "tiered storage is the target's own choice"
	case name == timestampType && value != "CreateTime":
		return "the target keeps the records' timestamps"
	case strings.HasPrefix(name, "message.timestamp.") && strings.HasSuffix(name, ".max.ms"):
		return "it would refuse the timestamps of old records"
	case name == "min.insync.replicas" && number > int(replicas):
		return "the target has fewer replicas"
	default:
		return ""
	}
}

// validate takes a topic that exists for one that another process of the job has just created.
func (p *plan) validate(ctx context.Context, topic admin.NewTopic) error {
	err := p.admin.DryRun().CreateTopics(ctx, topic)[0].Err
	if errors.Is(err, kafka.TopicAlreadyExists) {
		return nil
	}
	return err
}

// leaveOutUnknown asks about each of the source's settings, since a refusal names only one. Kafka has the same code for
// a name that it does not know and for a bad value, and only its words tell them apart.
func (p *plan) leaveOutUnknown(ctx context.Context, r *route, topic admin.NewTopic) {
	for _, name := range slices.Sorted(maps.Keys(topic.Configs)) {
		if _, given := p.job.Settings[name]; given {
			continue
		}
		alone := topic
		alone.Configs = map[string]string{name: topic.Configs[name]}
		refusal, _ := errors.AsType[*client.Error](p.validate(ctx, alone))
		if refusal == nil || refusal.Code != kafka.InvalidConfiguration {
			continue
		}
		words := strings.ToLower(refusal.Message)
		if strings.Contains(words, "unknown") || strings.Contains(words, "does not model") {
			delete(topic.Configs, name)
			r.leftOut = append(r.leftOut, LeftOut{name, "the target does not know it"})
		}
	}
}

// create makes the missing topics, and checks them again with the defaults that the target has given them.
func (p *plan) create(ctx context.Context) error {
	var missing []admin.NewTopic
	if !p.progressTopic.exists {
		missing = append(missing, admin.NewTopic{
			Name: p.progressTopic.name, Partitions: progressPartitions, ReplicationFactor: int16(min(p.brokers, 3)),
			// Small segments are compacted soon, which keeps a start quick.
			Configs: map[string]string{"cleanup.policy": "compact", "segment.bytes": strconv.Itoa(8 << 20)},
		})
	}
	for _, r := range p.routes {
		if !r.target.exists {
			missing = append(missing, *r.creation)
		}
	}
	if len(missing) == 0 {
		return nil
	}
	for _, result := range p.admin.CreateTopics(ctx, missing...) {
		if result.Err != nil && !errors.Is(result.Err, kafka.TopicAlreadyExists) {
			return fmt.Errorf("creating topic %q on the target: %w", result.Name, result.Err)
		}
	}
	err := p.job.Target.Client.Retry(ctx, func(ctx context.Context) error {
		err := p.describeTargets(ctx)
		lacking := slices.ContainsFunc(p.routes, func(r *route) bool { return !r.target.exists })
		if err == nil && (lacking || !p.progressTopic.exists) {
			return &client.Error{Code: kafka.UnknownTopicOrPartition, Message: "the target does not show the new topics"}
		}
		return err
	})
	if err != nil {
		return err
	}
	return p.checkTargets(ctx, p.job.latest)
}
