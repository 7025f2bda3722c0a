package declared

import (
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/kgo-cli/kgo/pkg/admin"
)

// Version is that of kgo's own format.
const Version = 1

// addOwnDocument reads kgo's own format. The version comes first, since a later one may have other keys.
func (r *reader) addOwnDocument(root *yaml.Node, top fields) {
	if version := r.count(top["version"], "version", 16); version > Version {
		r.failf(top["version"], "version %d of the format needs a newer kgo; this one reads %d", version, Version)
	}
	top = r.fields(root, "a document", "version", "topics", "acls", "quotas")
	if top["version"] == nil {
		r.failf(root, "the document needs the line version: %d, or else the apiVersion and kind of a manifest", Version)
	}
	r.documents++
	for _, node := range r.list(top["topics"], "topics") {
		r.addOwnTopic(node)
	}
	for _, node := range r.list(top["acls"], "acls") {
		r.addOwnACLs(node)
	}
	for _, node := range r.list(top["quotas"], "quotas") {
		r.addOwnQuota(node)
	}
}

func (r *reader) addOwnTopic(node *yaml.Node) {
	found := r.fields(node, "a topic", "name", "partitions", "replication_factor", "configs")
	r.addTopic(node, Topic{
		Name:              r.required(node, found, "name"),
		Partitions:        int32(r.count(found["partitions"], "partitions", 32)),
		ReplicationFactor: int16(r.count(found["replication_factor"], "replication_factor", 16)),
		Configs:           r.configs(found["configs"], "configs"),
	})
}

func (r *reader) addOwnACLs(node *yaml.Node) {
	var resources []string
	for _, key := range resourceKeys() {
		resources = append(resources, key.inFile)
	}
	found := r.fields(node, "an ACL", append([]string{"principal", "allow", "deny", "pattern", "host"}, resources...)...)
	rule := admin.ACL{ACLEntry: admin.ACLEntry{Principal: r.required(node, found, "principal"), Host: r.host(node, found)}}
	rule.PatternType = admin.ACLPatternType(strings.ToUpper(r.choice(found["pattern"], "pattern", "literal", "prefixed")))

	named := 0
	for _, key := range resourceKeys() {
		if found[key.inFile] != nil {
			named++
			rule.Type = key.kind
			rule.Name = r.required(node, found, key.inFile)
		}
	}
	if named != 1 {
		r.failf(node, "an ACL needs exactly one of %s", strings.Join(resources, ", "))
	}
	if rule.Type == admin.ACLCluster {
		r.choice(found["cluster"], "cluster", "true")
		rule.Name = admin.ACLClusterName
	}

	allowed := r.texts(found["allow"], "allow")
	denied := r.texts(found["deny"], "deny")
	if len(allowed)+len(denied) == 0 {
		r.failf(node, "an ACL needs operations under allow or deny")
	}
	rule.Permission = admin.ACLAllow
	r.addACLs(node, rule, allowed)
	rule.Permission = admin.ACLDeny
	r.addACLs(node, rule, denied)
}

func (r *reader) addOwnQuota(node *yaml.Node) {
	found := r.fields(node, "a quota", "user", "client_id", "ip", "limits")
	quota := admin.Quota{Entity: admin.QuotaEntity{}, Limits: map[string]float64{}}
	for _, key := range entityKeys() {
		if found[key.inFile] == nil {
			continue
		}
		quota.Entity[key.kind] = r.required(node, found, key.inFile)
		if quota.Entity[key.kind] == DefaultEntity {
			quota.Entity[key.kind] = ""
		}
	}
	if len(quota.Entity) == 0 || found["ip"] != nil && len(quota.Entity) > 1 {
		r.failf(node, "a quota needs a user, a client_id or both, or else an ip")
	}
	if found["limits"] == nil {
		r.failf(node, "a quota needs limits")
	}
	for _, e := range r.entries(found["limits"], "limits") {
		quota.Limits[e.key.Value] = r.limit(e.value, r.text(e.key, "a limit's name"))
	}
	r.addQuota(node, quota)
}
