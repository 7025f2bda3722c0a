package declared_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/jsonschema-go/jsonschema"
	"go.yaml.in/yaml/v3"
	"golang.org/x/text/encoding/unicode"
	"pgregory.net/rapid"

	"github.com/kgo-cli/kgo/internal/ops/declared"
	"github.com/kgo-cli/kgo/pkg/admin"
)

func sample(t testing.TB, name string) string {
	text, err := os.ReadFile(filepath.Join("../../../testdata/formats", name))
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func read(t testing.TB, text string) (declared.State, error) {
	return declared.Read(t.Context(), []string{"-"}, strings.NewReader(text))
}

// listed has a line for each thing, without its position.
func listed(state declared.State) string {
	var lines []string
	for _, topic := range state.Topics {
		line := fmt.Sprintf("topic %s %d %d", topic.Name, topic.Partitions, topic.ReplicationFactor)
		for _, key := range slices.Sorted(maps.Keys(topic.Configs)) {
			line += fmt.Sprintf(" %s=%q", key, topic.Configs[key].Value)
		}
		if topic.Unmanaged {
			line += " unmanaged"
		}
		lines = append(lines, line)
	}
	for _, acl := range state.ACLs {
		lines = append(lines, acl.String())
	}
	for _, quota := range state.Quotas {
		lines = append(lines, fmt.Sprint("quota ", declared.EntityName(quota.Entity), " ", quota.Limits))
	}
	slices.Sort(lines)
	return strings.Join(append(lines, state.PassedOver...), "\n")
}

const ownSample = `allow User:CN=shop,O=Example WRITE on transactional id *
allow User:billing DESCRIBE on topic prefix orders
allow User:billing READ on group billing from 10.0.0.7
allow User:billing READ on topic prefix orders
allow User:ops CREATE_TOKENS on user User:billing
allow User:ops DESCRIBE on delegation token *
allow User:ops DESCRIBE_CONFIGS on the cluster
deny User:billing WRITE on topic prefix orders
quota ip "10.0.0.7" map[connection_creation_rate:20]
quota user "billing" map[consumer_byte_rate:1e+07 request_percentage:12.5]
quota user <default>, client-id "backfill" map[producer_byte_rate:1.048576e+06]
topic orders 6 3 max.message.bytes="2097152" min.insync.replicas="2" retention.ms="604800000"
topic orders.latest 1 1 cleanup.policy="compact,delete" retention.ms="-1"
topic orders.retries 0 0`

const strimziSample = `allow User:CN=shop DESCRIBE on topic prefix Order_
allow User:CN=shop WRITE on topic prefix Order_
deny User:CN=shop ALTER on the cluster
quota user "CN=shop" map[controller_mutation_rate:0.5 producer_byte_rate:1.048576e+06]
topic Order_Events 3 2 retention.ms="7200000"
topic legacy 1 0 unmanaged
Kafka shop (standard input:1)
KafkaTopic legacy, which is paused or not managed (standard input:26)
the credentials of KafkaUser shop (standard input:44)`

func TestTheSamplesAsEditorsAndWindowsSaveThem(t *testing.T) {
	for name, want := range map[string]string{"state-v1.yaml": ownSample, "state-strimzi.yaml": strimziSample} {
		text := sample(t, name)
		windows := strings.ReplaceAll(text, "\n", "\r\n")
		little, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(windows)
		big, _ := unicode.UTF16(unicode.BigEndian, unicode.UseBOM).NewEncoder().String(text)
		for i, saved := range []string{
			text, windows, "\ufeff" + windows, little, big, strings.TrimSpace(text), text + "\n\n---\n...\n",
			strings.ReplaceAll(text, "\n", "  \n"), strings.ReplaceAll(text, "partitions: ", "partitions:\t"),
		} {
			if state, err := read(t, saved); err != nil || listed(state) != want {
				t.Errorf("%s, variant %d: %v\n%s", name, i, err, listed(state))
			}
		}
	}
}

func TestAMistakeIsNamedWithItsLine(t *testing.T) {
	const topics, acls, quotas = "version: 1\ntopics:\n", "version: 1\nacls:\n", "version: 1\nquotas:\n"
	const strimzi = "apiVersion: kafka.strimzi.io/v1beta2\nkind: KafkaTopic\nmetadata: {name: a}\n"
	const labelled = "apiVersion: kafka.strimzi.io/v1\nkind: KafkaUser\nmetadata: {name: u, labels: {strimzi.io/cluster: "
	for _, c := range [][2]string{
		{topics + "- name: a\n  partitons: 3", `:4: a topic has no key "partitons"; did you mean partitions?`},
		{topics + "- name: a\n  replicationFactor: 3", "did you mean replication_factor?"},
		{topics + "- name:\u00a0a\n  partitions: 3", ":3: the line has a no-break space"},
		{topics + "- name: a\n\tpartitions: 3", ":4: the line is indented with a tab"},
		{topics + "- name: a\n- name: a", `:4: the topic "a" is already declared at standard input:3`},
		{topics + "- name: a\n---\n" + strimzi, `:5: the topic "a" is already declared`},
		{topics + "- name: a\n  partitions: 1\n  partitions: 2", `:5: the key "partitions" is already on line 4`},
		{topics + "- name: a\n  partitions: 0", `:4: partitions is "0", but must be a whole number from 1`},
		{topics + "- name: a\n  partitions:", ":4: partitions has no value"},
		{topics + "- name: a\n  configs:\n    retention.ms:", ":5: retention.ms has no value"},
		{topics + "- name: a\n  configs:\n    retention:\n      ms: 1", ":6: retention must be a single value"},
		{topics + "- name: a\n  configs: [retention.ms=1]", ":4: configs must be a mapping"},
		{topics + "- name: a\n  configs: {a: " + strings.Repeat("x", 40_000) + "}", ":4: "},
		{topics + "- name: a b", `:3: `},
		{topics + "- name: caf\xe9", ":3: the text is not UTF-8"},
		{topics + "- name: {{ .Values.name }}", ":3: name must be a single value"},
		{topics + "  a: {}", ":3: topics must be a list"},
		{topics + "- partitions: 1", ":3: name is missing"},
		{topics + "- name: 'a", "unexpected end of stream"},
		{acls + "- {principal: alice, topic: a, allow: Read}", ":3: the principal"},
		{acls + "- {principal: 'User:a', topic: a, allow: Raed}", "did you mean READ?"},
		{acls + "- {principal: 'User:a', topic: a, group: b, allow: Read}", "exactly one of topic, group"},
		{acls + "- {principal: 'User:a', cluster: false, allow: Read}", `cluster is "false", but must be true`},
		{acls + "- {principal: 'User:a', topic: a}", "needs operations"},
		{acls + "- {principal: 'User:a', topic: a, allow: Read, host: ''}", "host is missing or empty"},
		{acls + "- principal: User:a\n  topic: *\n  allow: Read", ":4: a * needs quotes"},
		{quotas + "- {user: a, limits: {producer_bytes_rate: 1}}", "did you mean producer_byte_rate?"},
		{quotas + "- {user: a, limits: {producer_byte_rate: fast}}", "must be a number"},
		{quotas + "- {user: a, ip: b, limits: {}}", "or else an ip"},
		{quotas + "- {user: a, limits: {}}\n- {user: a, limits: {}}", `:4: the quota of user "a" is already declared`},
		{"version: 2\nstreams: []", ":1: version 2 of the format needs a newer kgo"},
		{"topics: []", ":1: the document needs the line version: 1"},
		{"- a", ":1: a document must be a mapping"},
		{"", "nothing is declared"},
		{"apiVersion: v1\nkind: Secret", "nothing is declared"},
		{strimzi + "spec: {replica: 3}", `:4: a KafkaTopic's spec has no key "replica"; did you mean replicas?`},
		{strimzi + "specs: {}", "did you mean spec?"},
		{strings.Replace(strimzi, "KafkaTopic", "Kafkatopic", 1), ":2: Strimzi has no kind"},
		{strings.Replace(strimzi, "strimzi", "strimzy", 1), ":1: the API group is"},
		{labelled + "one}}\n---\n" + labelled + "two}}", `:7: the manifest is for the cluster "two"`},
	} {
		if _, err := read(t, c[0]); !strings.Contains(fmt.Sprint(err), c[1]) {
			t.Errorf("%.100q: want %q, got %.200v", c[0], c[1], err)
		}
	}
}

func TestFilesBeyondTheLimitsAreRefused(t *testing.T) {
	doubling := "version: 1\nx-0: &a0 {k: v}\n"
	for i := range 15 {
		doubling += fmt.Sprintf("x-%d: &a%[1]d {<<: [%s]}\n", i+1, strings.Repeat(fmt.Sprintf("*a%d, ", i), 9))
	}
	for _, c := range [][2]string{
		{strings.Repeat("#", 5<<20), "4 MiB"},
		{"version: 1\ntopics: [" + strings.Repeat("{},", 1<<20) + "]", "more than 500000 lines and list items"},
		{doubling + "topics: [{name: a, configs: *a15}]", "more than 5000000 values"},
		{"version: 1\ntopics: [&a {name: a, <<: *a}]", "nested more than 16 deep"},
		{strings.Repeat("[", 20_000), "depth"},
	} {
		if _, err := read(t, c[0]); !strings.Contains(fmt.Sprint(err), c[1]) {
			t.Errorf("want %q, got %.200v", c[1], err)
		}
	}
}

func TestAFolderIsReadAtAnyDepthWithoutItsHiddenParts(t *testing.T) {
	dir := t.TempDir()
	for i, name := range []string{"a.yaml", "sub/b.YML", ".github/c.yaml", ".d.yaml", "e.md"} {
		path := filepath.Join(dir, name)
		_ = os.MkdirAll(filepath.Dir(path), 0o700)
		if err := os.WriteFile(path, fmt.Appendf(nil, "version: 1\ntopics: [name: t%d]", i), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	state, err := declared.Read(t.Context(), []string{dir, filepath.Join(dir, "a.yaml")}, nil)
	if err != nil || listed(state) != "topic t0 0 0\ntopic t1 0 0" {
		t.Error(listed(state), err)
	}
}

func TestAnyStateReadsBackAsYAMLAndAsJSON(t *testing.T) {
	tricky := rapid.SampledFrom([]string{
		"*", "null", "~", "no", "1e3", "010", "0x1F", "a: b", "#", "- a", "<<", "'", "2001-01-01", "a\nb", ".inf", "86400000",
	})
	text := rapid.OneOf(tricky, rapid.StringMatching(`[!-~é]([ -~é]{0,8}[!-~])?`))
	rapid.Check(t, func(rt *rapid.T) {
		var state declared.State
		names := rapid.OneOf(rapid.StringMatching(`[a-z0-9_-][a-z0-9._-]{0,5}`), rapid.SampledFrom([]string{"null", "1.0"}))
		for _, name := range rapid.SliceOfDistinct(names, rapid.ID).Draw(rt, "topics") {
			state.Topics = append(state.Topics, declared.Topic{Name: name, Partitions: 1, Configs: map[string]declared.Setting{
				"a":            {Value: rapid.OneOf(text, rapid.Just("")).Draw(rt, "text")},
				"retention.ms": {Value: fmt.Sprint(rapid.Int64Range(-1, 1e6).Draw(rt, "seconds") * 1000)},
			}})
		}
		for _, name := range rapid.SliceOfDistinct(text, rapid.ID).Draw(rt, "names") {
			state.ACLs = append(state.ACLs, declared.ACL{ACL: admin.ACL{
				ResourcePattern: admin.ResourcePattern{Type: admin.ACLGroup, Name: name, PatternType: admin.ACLPrefixed},
				ACLEntry: admin.ACLEntry{
					Principal: "User:" + name, Host: name, Operation: admin.ACLAlterConfigs, Permission: admin.ACLDeny,
				},
			}})
			state.Quotas = append(state.Quotas, declared.Quota{Quota: admin.Quota{
				Entity: admin.QuotaEntity{"user": "", "client-id": name},
				Limits: map[string]float64{"producer_byte_rate": rapid.Float64Range(0, 1e19).Draw(rt, "limit")},
			}})
		}
		document := declared.DocumentOf(state)
		asJSON, _ := json.Marshal(document)
		for _, saved := range []string{document.YAML(), string(asJSON)} {
			if again, err := read(t, saved); err != nil || listed(again) != listed(state) {
				rt.Fatalf("%v\n%s\n%s", err, saved, listed(again))
			}
		}
	})
}

func TestTheSchemaTakesWhatTheReaderTakes(t *testing.T) {
	var schema jsonschema.Schema
	if err := json.Unmarshal([]byte(declared.Schema()), &schema); err != nil {
		t.Fatal(err)
	}
	resolved, err := schema.Resolve(nil)
	if err != nil {
		t.Fatal(err)
	}
	text := sample(t, "state-v1.yaml")
	state, _ := read(t, text)
	variants := []string{text, declared.DocumentOf(state).YAML()}
	for _, slip := range [][2]string{
		{"version: 1", "version: 2"}, {"partitions: 6", "partitons: 6"}, {"partitions: 6", "partitions: 0"},
		{"deny: Write", "deny: Right"}, {"pattern: prefixed", "group: g"}, {"client_id: backfill", "ip: a"},
		{"User:ops", "ops"}, {"name: orders\n", "name: or ders\n"},
	} {
		variants = append(variants, strings.Replace(text, slip[0], slip[1], 1))
	}
	for i, variant := range variants {
		var document map[string]any
		if err := yaml.Unmarshal([]byte(variant), &document); err != nil {
			t.Fatal(err)
		}
		_, readErr := read(t, variant)
		if schemaErr := resolved.Validate(document); (readErr == nil) != (i < 2) || (schemaErr == nil) != (i < 2) {
			t.Errorf("variant %d: the reader says %v, and the schema %v", i, readErr, schemaErr)
		}
	}
}

func FuzzRead(f *testing.F) {
	f.Add(sample(f, "state-v1.yaml"))
	f.Add(sample(f, "state-strimzi.yaml"))
	f.Fuzz(func(t *testing.T, text string) {
		if state, err := read(t, text); err == nil {
			if _, err := read(t, declared.DocumentOf(state).YAML()); err != nil {
				t.Error(err)
			}
		}
	})
}
