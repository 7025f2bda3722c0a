package declared

import (
	"cmp"
	_ "embed" // for the schema
	"encoding/json"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/kgo-cli/kgo/internal/units"
	"github.com/kgo-cli/kgo/pkg/admin"
)

//go:embed schema.json
var schema string

// Schema is the JSON Schema of kgo's own format, for editors.
func Schema() string { return schema }

// Document is a state in kgo's own format. As JSON it is a file of that format too.
type Document struct {
	Version int          `json:"version"          yaml:"version"`
	Topics  []topicEntry `json:"topics,omitempty" yaml:"topics,omitempty"`
	ACLs    []aclEntry   `json:"acls,omitempty"   yaml:"acls,omitempty"`
	Quotas  []quotaEntry `json:"quotas,omitempty" yaml:"quotas,omitempty"`
}

type topicEntry struct {
	Name              string           `json:"name"                         yaml:"name"`
	Partitions        int32            `json:"partitions,omitempty"         yaml:"partitions,omitempty"`
	ReplicationFactor int16            `json:"replication_factor,omitempty" yaml:"replication_factor,omitempty"`
	Configs           map[string]value `json:"configs"                      yaml:"configs"`
}

type aclEntry struct {
	Principal       string   `json:"principal"                  yaml:"principal"`
	Topic           string   `json:"topic,omitempty"            yaml:"topic,omitempty"`
	Group           string   `json:"group,omitempty"            yaml:"group,omitempty"`
	Cluster         bool     `json:"cluster,omitempty"          yaml:"cluster,omitempty"`
	TransactionalID string   `json:"transactional_id,omitempty" yaml:"transactional_id,omitempty"`
	DelegationToken string   `json:"delegation_token,omitempty" yaml:"delegation_token,omitempty"`
	UserPrincipal   string   `json:"user_principal,omitempty"   yaml:"user_principal,omitempty"`
	Pattern         string   `json:"pattern,omitempty"          yaml:"pattern,omitempty"`
	Host            string   `json:"host,omitempty"             yaml:"host,omitempty"`
	Allow           []string `json:"allow,omitempty"            yaml:"allow,omitempty,flow"`
	Deny            []string `json:"deny,omitempty"             yaml:"deny,omitempty,flow"`
}

type quotaEntry struct {
	User     string           `json:"user,omitempty"      yaml:"user,omitempty"`
	ClientID string           `json:"client_id,omitempty" yaml:"client_id,omitempty"`
	IP       string           `json:"ip,omitempty"        yaml:"ip,omitempty"`
	Limits   map[string]value `json:"limits"              yaml:"limits"`
}

// value is a setting or a limit. YAML has it with a unit if that is shorter, and JSON as Kafka has it.
type value struct{ key, text string }

func (v value) MarshalJSON() ([]byte, error) { return json.Marshal(v.text) }

func (v value) MarshalYAML() (any, error) {
	node := &yaml.Node{Kind: yaml.ScalarNode, Value: Brief(v.key, v.text)}
	if _, err := strconv.ParseFloat(node.Value, 64); err != nil && v.text != "true" && v.text != "false" {
		node.Tag = "!!str" // This puts quotes around what would be read as something else.
	}
	return node, nil
}

// Brief is a setting's value with a unit, where that is shorter.
func Brief(key, text string) string {
	number, err := strconv.ParseInt(text, 10, 64)
	if err != nil {
		return text
	}
	for _, short := range []string{units.FormatMillis(number), units.FormatBytes(number)} {
		if len(short) < len(text) && units.Expand(key, short) == text {
			return short
		}
	}
	return text
}

// FormatLimit writes a quota's limit without an exponent.
func FormatLimit(limit float64) string { return strconv.FormatFloat(limit, 'f', -1, 64) }

// DocumentOf keeps the order of the topics and quotas. It gathers the ACLs by principal.
func DocumentOf(state State) Document {
	document := Document{Version: Version, ACLs: aclEntries(state.ACLs)}
	for _, topic := range state.Topics {
		entry := topicEntry{
			Name: topic.Name, Partitions: topic.Partitions, ReplicationFactor: topic.ReplicationFactor,
			Configs: map[string]value{},
		}
		for key, setting := range topic.Configs {
			entry.Configs[key] = value{key: key, text: setting.Value}
		}
		document.Topics = append(document.Topics, entry)
	}
	for _, quota := range state.Quotas {
		name := func(kind string) string {
			if name, ok := quota.Entity[kind]; !ok || name != "" {
				return name
			}
			return DefaultEntity
		}
		entry := quotaEntry{User: name("user"), ClientID: name("client-id"), IP: name("ip"), Limits: map[string]value{}}
		for key, limit := range quota.Limits {
			entry.Limits[key] = value{key: key, text: FormatLimit(limit)}
		}
		document.Quotas = append(document.Quotas, entry)
	}
	return document
}

func aclEntries(acls []ACL) (entries []aclEntry) {
	sorted := slices.SortedFunc(slices.Values(acls), func(a, b ACL) int {
		return cmp.Or(cmp.Compare(a.Principal, b.Principal), a.Compare(b.ACL))
	})
	var last admin.ACL
	for _, acl := range sorted {
		if acl.ResourcePattern != last.ResourcePattern || acl.Principal != last.Principal || acl.Host != last.Host {
			entries = append(entries, aclEntryOf(acl.ACL))
		}
		last = acl.ACL
		entry := &entries[len(entries)-1]
		if acl.Permission == admin.ACLDeny {
			entry.Deny = append(entry.Deny, operationName(acl.Operation))
		} else {
			entry.Allow = append(entry.Allow, operationName(acl.Operation))
		}
	}
	return entries
}

func aclEntryOf(acl admin.ACL) aclEntry {
	name := func(kind admin.ACLResourceType) string {
		if acl.Type != kind {
			return ""
		}
		return acl.Name
	}
	entry := aclEntry{
		Principal: acl.Principal, Topic: name(admin.ACLTopic), Group: name(admin.ACLGroup),
		Cluster: acl.Type == admin.ACLCluster, TransactionalID: name(admin.ACLTransactionalID),
		DelegationToken: name(admin.ACLDelegationToken), UserPrincipal: name(admin.ACLUser),
	}
	if acl.PatternType == admin.ACLPrefixed {
		entry.Pattern = "prefixed"
	}
	if acl.Host != "*" {
		entry.Host = acl.Host
	}
	return entry
}

// operationName is as in DescribeConfigs, the spelling of kafka-acls and of Strimzi.
func operationName(operation admin.ACLOperation) (name string) {
	for word := range strings.SplitSeq(string(operation), "_") {
		name += word[:1] + strings.ToLower(word[1:])
	}
	return name
}

// YAML is the document as a file.
func (d Document) YAML() string {
	var text strings.Builder
	encoder := yaml.NewEncoder(&text)
	encoder.SetIndent(2)
	_ = encoder.Encode(d) // These types always encode, and a Builder takes every write.
	_ = encoder.Close()
	return text.String()
}
