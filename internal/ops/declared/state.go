// Package declared reads and writes the files that say which topics, ACLs and quotas a cluster should have: kgo's own
// YAML format, and Strimzi's manifests.
package declared

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/kgo-cli/kgo/pkg/admin"
)

// State is what some files declare.
type State struct {
	Topics []Topic
	ACLs   []ACL
	Quotas []Quota
	// PassedOver names what the files have besides, such as manifests of other kinds.
	PassedOver []string
}

// Position is a line of a file.
type Position struct {
	File string
	Line int
}

func (p Position) String() string { return fmt.Sprintf("%s:%d", p.File, p.Line) }

// Topic is a topic that must exist. What it leaves out is left as it is, and is the cluster's default in a new topic.
type Topic struct {
	Name string
	// Partitions and ReplicationFactor are 0 if they are left out.
	Partitions        int32
	ReplicationFactor int16
	// Configs is all of the topic's own settings. It is nil if they are left out, and empty if there are to be none.
	Configs map[string]Setting
	// Unmanaged is true of a topic that is to be neither created, changed nor pruned.
	Unmanaged bool
	At        Position
}

// Setting is a value as Kafka takes it, without a unit.
type Setting struct {
	Value string
	At    Position
}

// ACL is one that must exist.
type ACL struct {
	admin.ACL
	At Position
}

// Quota has all the limits of an entity.
type Quota struct {
	admin.Quota
	At Position
}

// DefaultEntity stands for every user, client id or address that has no quota of its own.
const DefaultEntity = "<default>"

// entityKey pairs a key of the format with the protocol's name for it.
type entityKey struct{ inFile, kind string }

func entityKeys() []entityKey {
	return []entityKey{{"user", "user"}, {"client_id", "client-id"}, {"ip", "ip"}}
}

// EntityName is as in `user "alice", client-id <default>`. No two entities have the same.
func EntityName(entity admin.QuotaEntity) string {
	var parts []string
	for _, key := range entityKeys() {
		if name, ok := entity[key.kind]; ok && name == "" {
			parts = append(parts, key.kind+" "+DefaultEntity)
		} else if ok {
			parts = append(parts, fmt.Sprintf("%s %q", key.kind, name))
		}
	}
	return cmp.Or(strings.Join(parts, ", "), fmt.Sprint(entity))
}

// resourceKey pairs a key of the format with the type of resource that it names.
type resourceKey struct {
	inFile string
	kind   admin.ACLResourceType
}

func resourceKeys() []resourceKey {
	return []resourceKey{
		{"topic", admin.ACLTopic}, {"group", admin.ACLGroup}, {"cluster", admin.ACLCluster},
		{"transactional_id", admin.ACLTransactionalID}, {"delegation_token", admin.ACLDelegationToken},
		{"user_principal", admin.ACLUser},
	}
}
