// Package statetest makes random declared states, for tests of kgo apply.
package statetest

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/kgo-cli/kgo/internal/ops/declared"
)

// States is a series in which a cluster can go from each state to the next. All its names have one prefix.
type States struct {
	// MaxFactor above 1 lets topics change their replication factor.
	MaxFactor int

	random     *rand.Rand
	prefix     string
	partitions map[string]int
	text       strings.Builder
	listed     []string
}

// New starts a series.
func New(seed uint64, prefix string) *States {
	return &States{MaxFactor: 1, random: rand.New(rand.NewPCG(seed, 0)), prefix: prefix, partitions: map[string]int{}}
}

// Next returns the next state as a file.
func (s *States) Next() string {
	s.text.Reset()
	s.listed = nil
	s.text.WriteString("version: 1\ntopics:\n")
	for _, suffix := range []string{".a", ".b", "-c", "-d"} {
		s.addTopic(s.prefix + suffix)
	}
	s.text.WriteString("acls:\n")
	for range s.random.IntN(6) {
		s.addACL()
	}
	s.text.WriteString("quotas:\n")
	s.addQuota("user: NAME", `user "NAME"`)
	s.addQuota("client_id: NAME", `client-id "NAME"`)
	s.addQuota("user: <default>, client_id: NAME", `user <default>, client-id "NAME"`)
	return s.text.String()
}

// Listed is what [Listed] must say of the cluster once the last state is applied. It is worked out apart from the
// code under test.
func (s *States) Listed() string {
	return strings.Join(slices.Compact(slices.Sorted(slices.Values(s.listed))), "\n")
}

// spelling is a value as a file has it, and as Kafka does.
type spelling struct{ written, plain string }

func pick[T any](s *States, choices ...T) T { return choices[s.random.IntN(len(choices))] }

// some picks a value for about half of the keys.
func (s *States) some(choices map[string][]spelling) (written, plain string) {
	for _, key := range slices.Sorted(maps.Keys(choices)) {
		if value := pick(s, choices[key]...); pick(s, true, false) {
			written += key + ": " + value.written + ", "
			plain += " " + key + "=" + value.plain
		}
	}
	return "{" + written + "}", plain
}

func (s *States) addTopic(name string) {
	if s.random.IntN(4) == 0 {
		delete(s.partitions, name)
		return
	}
	s.partitions[name] = max(s.partitions[name], 1) + pick(s, 0, 0, 1)
	factor := 1 + s.random.IntN(s.MaxFactor)
	written, plain := s.some(map[string][]spelling{
		"retention.ms":      {{"1d", "86400000"}, {`"86400000"`, "86400000"}, {"-1", "-1"}, {"7d", "604800000"}},
		"max.message.bytes": {{"2MiB", "2097152"}, {"1000", "1000"}},
		"cleanup.policy":    {{"compact", "compact"}, {"[compact, delete]", "compact,delete"}, {"delete", "delete"}},
	})
	fmt.Fprintf(&s.text, "- {name: %s, partitions: %d, replication_factor: %d, configs: %s}\n",
		name, s.partitions[name], factor, written)
	s.listed = append(s.listed, fmt.Sprintf("topic %s %d %d%s", name, s.partitions[name], factor, plain))
}

func (s *States) addACL() {
	principal := "User:" + s.prefix + pick(s, "-x", "-y")
	resource := pick(s, "topic", "group")
	pattern := pick(s, spelling{"literal", ""}, spelling{"prefixed", "prefix "})
	host := pick(s, spelling{`"*"`, ""}, spelling{"127.0.0.9", " from 127.0.0.9"})
	permission := pick(s, "allow", "deny")
	operation := pick(s, spelling{"Read", "READ"}, spelling{"DescribeConfigs", "DESCRIBE_CONFIGS"})
	fmt.Fprintf(&s.text, "- {principal: %q, %s: %s, pattern: %s, host: %s, %s: [%s]}\n",
		principal, resource, s.prefix, pattern.written, host.written, permission, operation.written)
	s.listed = append(s.listed, fmt.Sprintf("%s %s %s on %s %s%s%s",
		permission, principal, operation.plain, resource, pattern.plain, s.prefix, host.plain))
}

func (s *States) addQuota(entity, name string) {
	written, plain := s.some(map[string][]spelling{
		"producer_byte_rate": {{"1MB", "1000000"}, {"1024", "1024"}},
		"request_percentage": {{"12.5", "12.5"}, {"200", "200"}},
	})
	named := strings.NewReplacer("NAME", s.prefix)
	if plain != "" || pick(s, true, false) {
		fmt.Fprintf(&s.text, "- {%s, limits: %s}\n", named.Replace(entity), written)
	}
	if plain != "" {
		s.listed = append(s.listed, "quota "+named.Replace(name)+plain)
	}
}

// Listed has a sorted line for each thing in a state.
func Listed(state declared.State) string {
	var lines []string
	for _, topic := range state.Topics {
		line := fmt.Sprintf("topic %s %d %d", topic.Name, topic.Partitions, topic.ReplicationFactor)
		for _, key := range slices.Sorted(maps.Keys(topic.Configs)) {
			line += " " + key + "=" + topic.Configs[key].Value
		}
		lines = append(lines, line)
	}
	for _, acl := range state.ACLs {
		lines = append(lines, acl.String())
	}
	for _, quota := range state.Quotas {
		line := "quota " + declared.EntityName(quota.Entity)
		for _, key := range slices.Sorted(maps.Keys(quota.Limits)) {
			line += " " + key + "=" + declared.FormatLimit(quota.Limits[key])
		}
		lines = append(lines, line)
	}
	slices.Sort(lines)
	return strings.Join(lines, "\n")
}
