package apply

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/kgo-cli/kgo/internal/ops/declared"
	"github.com/kgo-cli/kgo/internal/suggest"
	"github.com/kgo-cli/kgo/pkg/admin"
)

// hiddenValue stands for that of a setting which the brokers take for a secret.
const hiddenValue = "[hidden]"

type topicSettings struct {
	topic  string
	change admin.ConfigChange
}

// isThrottle is true of the settings that a reassignment sets for as long as it lasts.
func isThrottle(key string) bool { return strings.HasSuffix(key, ".replication.throttled.replicas") }

// ownSettings are those that were made on the topic itself.
func ownSettings(topic admin.Topic) map[string]admin.Config {
	own := map[string]admin.Config{}
	resource := admin.Resource{Type: admin.TopicResource, Name: topic.Name}
	for _, config := range topic.Configs {
		// Owns is slow for the dozens of defaults that every topic has.
		if !strings.HasPrefix(config.Source, "DEFAULT") && resource.Owns(config) {
			own[config.Name] = config
		}
	}
	return own
}

func findConfig(configs []admin.Config, key string) (admin.Config, bool) {
	for _, config := range configs {
		if config.Name == key {
			return config, true
		}
	}
	return admin.Config{}, false
}

// checkKeys finds slips without asking the cluster to validate, which someone who may only read cannot do. A key that
// is like none of the known ones is left for the cluster to judge.
func (p *Plan) checkKeys(topic declared.Topic, described []admin.Config) {
	for _, key := range slices.Sorted(maps.Keys(topic.Configs)) {
		now, known := findConfig(described, key)
		if topic.Configs[key].Value == hiddenValue && !strings.HasPrefix(now.Source, "DYNAMIC_TOPIC") {
			p.refusef(topic.Configs[key].At, "%s was hidden from the export; put its value in", key)
		}
		if known || slices.Contains(kafkasKeys(), key) {
			continue
		}
		if hint := suggest.Hint(key, kafkasKeys()); hint != "" {
			p.refusef(topic.Configs[key].At, "topics have no setting %.100q%s", key, hint)
		}
	}
}

// kafkasKeys are the topic settings of Kafka 2.4 to 4.4.
func kafkasKeys() []string {
	return []string{
		"cleanup.policy", "compression.gzip.level", "compression.lz4.level", "compression.type",
		"compression.zstd.level", "delete.retention.ms", "errors.deadletterqueue.group.enable", "file.delete.delay.ms",
		"flush.messages", "flush.ms", "follower.replication.throttled.replicas", "index.interval.bytes",
		"leader.replication.throttled.replicas", "local.retention.bytes", "local.retention.ms", "max.compaction.lag.ms",
		"max.decompressed.message.bytes", "max.message.bytes", "message.downconversion.enable", "message.format.version",
		"message.timestamp.after.max.ms", "message.timestamp.before.max.ms", "message.timestamp.difference.max.ms",
		"message.timestamp.type", "min.cleanable.dirty.ratio", "min.compaction.lag.ms", "min.insync.replicas",
		"preallocate", "remote.copy.lag.bytes", "remote.copy.lag.ms", "remote.log.copy.disable",
		"remote.log.delete.on.disable", "remote.storage.enable", "retention.bytes", "retention.ms", "segment.bytes",
		"segment.index.bytes", "segment.jitter.ms", "segment.ms", "unclean.leader.election.enable",
	}
}

// compareSettings puts the changes after a move that adds replicas, since a higher min.insync.replicas needs those.
func (p *Plan) compareSettings(topic declared.Topic, current admin.Topic, afterMove bool) {
	own := ownSettings(current)
	maps.DeleteFunc(own, func(key string, _ admin.Config) bool {
		_, isDeclared := topic.Configs[key]
		return isThrottle(key) && !isDeclared
	})
	if topic.Configs == nil {
		if len(own) > 0 {
			p.Notes = append(p.Notes, fmt.Sprintf("topic %s keeps %s, since %v declares no settings",
				topic.Name, strings.Join(slices.Sorted(maps.Keys(own)), ", "), topic.At))
		}
		return
	}

	request := admin.ConfigChange{Set: map[string]string{}}
	var changes []*Change
	for _, key := range slices.Sorted(maps.Keys(topic.Configs)) {
		wanted := topic.Configs[key]
		now, _ := findConfig(current.Configs, key)
		_, isOwn := own[key]
		change := &Change{Action: Update, Kind: Topic, Name: topic.Name, Field: key, To: &wanted.Value, At: wanted.At}
		switch {
		case isOwn && now.Sensitive:
			p.Notes = append(p.Notes, fmt.Sprintf("%s of topic %s is not compared: the brokers hide it", key, topic.Name))
			continue
		case isOwn && sameValue(now.Value, wanted.Value):
			continue
		case now.Sensitive:
			change.To = new(hiddenValue)
		case isOwn:
			change.From = &now.Value
		case now.Value != "":
			change.Detail = "it inherits " + declared.Brief(key, now.Value) + " now"
		}
		change.Risk = riskOf(key, now.Value, wanted.Value)
		request.Set[key] = wanted.Value
		changes = append(changes, change)
	}
	for _, key := range slices.Sorted(maps.Keys(own)) {
		if _, isDeclared := topic.Configs[key]; !isDeclared {
			request.Delete = append(request.Delete, key)
			changes = append(changes, &Change{
				Action: Update, Kind: Topic, Name: topic.Name, At: topic.At,
				Field: key, From: new(own[key].Value), Risk: riskOfReset(key),
			})
		}
	}

	tasks := &p.settings
	if afterMove {
		tasks = &p.lateSettings
	}
	add(p, tasks, topicSettings{topic: topic.Name, change: request}, changes...)
}

// sameValue allows for a broker's own spelling of numbers, booleans and lists.
func sameValue(a, b string) bool {
	if a == b {
		return true
	}
	wholeA, errA := strconv.ParseInt(a, 10, 64)
	wholeB, errB := strconv.ParseInt(b, 10, 64)
	if errA == nil && errB == nil { // Large ones that differ may be the same as floats.
		return wholeA == wholeB
	}
	realA, errA := strconv.ParseFloat(a, 64)
	realB, errB := strconv.ParseFloat(b, 64)
	if errA == nil && errB == nil {
		return realA == realB
	}
	if strings.EqualFold(a, "true") || strings.EqualFold(a, "false") {
		return strings.EqualFold(a, b)
	}
	return slices.Equal(items(a), items(b))
}

func items(list string) []string {
	all := strings.Split(list, ",")
	for i := range all {
		all[i] = strings.TrimSpace(all[i])
	}
	slices.Sort(all)
	return slices.Compact(all)
}

func riskOf(key, from, to string) string {
	// To Kafka a negative retention is none.
	retention := func(text string) int64 {
		if n, err := strconv.ParseInt(text, 10, 64); err == nil && n >= 0 {
			return n
		}
		return math.MaxInt64
	}
	switch {
	case sameValue(from, to):
		return ""
	case (key == "retention.ms" || key == "retention.bytes") && retention(to) < retention(from):
		return "loses data: records beyond the new retention are deleted"
	case key == "cleanup.policy":
		return "may lose data: another cleanup policy keeps other records"
	case key == "remote.storage.enable" && strings.EqualFold(from, "true"):
		return "loses data: the records in remote storage are deleted"
	case key == "unclean.leader.election.enable" && strings.EqualFold(to, "true"):
		return "may lose data: a replica that is out of sync may become the leader"
	default:
		return ""
	}
}

// riskOfReset cannot be more exact, since brokers do not always tell the value that a topic would inherit.
func riskOfReset(key string) string {
	if slices.Contains([]string{"retention.ms", "retention.bytes", "cleanup.policy", "remote.storage.enable"}, key) {
		return "may lose data: the brokers' default may keep fewer records"
	}
	return ""
}
