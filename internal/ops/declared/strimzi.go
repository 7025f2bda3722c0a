package declared

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/kgo-cli/kgo/internal/suggest"
	"github.com/kgo-cli/kgo/pkg/admin"
)

// manifest is one of Strimzi's Kubernetes objects.
type manifest struct {
	root, spec *yaml.Node
	name       string
	// unmanaged is true if an annotation keeps Strimzi's operators from acting on it.
	unmanaged bool
}

// addManifest also takes the list that kubectl get prints.
func (r *reader) addManifest(root *yaml.Node, top fields) {
	if top["items"] == nil || !strings.HasSuffix(r.text(top["kind"], "kind"), "List") {
		r.addObject(root, top)
		return
	}
	for _, item := range r.list(top["items"], "items") {
		r.addObject(item, r.fields(item, "an item"))
	}
}

func (r *reader) addObject(root *yaml.Node, top fields) {
	const group = "kafka.strimzi.io"
	kinds := []string{"KafkaTopic", "KafkaUser"}
	kind := r.required(root, top, "kind")
	apiGroup, _, _ := strings.Cut(r.required(root, top, "apiVersion"), "/")
	metadata := r.fields(top["metadata"], "metadata")

	// A manifest that was passed over for a slip would have its topic pruned.
	isOurKind := kind == kinds[0] || kind == kinds[1]
	if hint := suggest.Hint(kind, kinds); hint != "" && apiGroup == group && !isOtherStrimziKind(kind) {
		r.failf(top["kind"], "Strimzi has no kind %.100q%s", kind, hint)
	}
	if hint := suggest.Hint(apiGroup, []string{group}); hint != "" && isOurKind {
		r.failf(top["apiVersion"], "the API group is %.100q%s", apiGroup, hint)
	}
	if !isOurKind || apiGroup != group {
		r.passOver(root, strings.TrimSpace(kind+" "+r.text(metadata["name"], "name")))
		return
	}

	r.documents++
	r.fields(root, "a "+kind, "apiVersion", "kind", "metadata", "spec", "status")
	r.checkSameCluster(r.fields(metadata["labels"], "labels")["strimzi.io/cluster"])
	annotations := r.fields(metadata["annotations"], "annotations")
	m := manifest{root: root, spec: top["spec"], name: r.required(root, metadata, "name")}
	m.unmanaged = r.text(annotations["strimzi.io/managed"], "the annotation") == "false" ||
		r.text(annotations["strimzi.io/pause-reconciliation"], "the annotation") == "true"
	if kind == "KafkaTopic" {
		r.addKafkaTopic(m)
	} else {
		r.addKafkaUser(m)
	}
}

func isOtherStrimziKind(kind string) bool {
	return kind == "Kafka" || kind == "KafkaBridge" || kind == "KafkaConnect" || kind == "KafkaNodePool"
}

func (r *reader) passOver(node *yaml.Node, what string) {
	r.state.PassedOver = append(r.state.PassedOver, fmt.Sprintf("%s (%v)", what, r.at(node)))
}

// checkSameCluster keeps one cluster from getting the topics of another, when a folder has the manifests of both.
func (r *reader) checkSameCluster(label *yaml.Node) {
	name := r.text(label, "strimzi.io/cluster")
	switch first := r.strimziCluster; {
	case name == "":
	case first.Value == "":
		r.strimziCluster = Setting{Value: name, At: r.at(label)}
	case name != first.Value:
		r.failf(label, "the manifest is for the cluster %q, but that at %v is for %q", name, first.At, first.Value)
	}
}

func (r *reader) addKafkaTopic(m manifest) {
	spec := r.fields(m.spec, "a KafkaTopic's spec", "topicName", "partitions", "replicas", "config")
	if m.unmanaged {
		r.passOver(m.root, "KafkaTopic "+m.name+", which is paused or not managed")
	}
	r.addTopic(m.root, Topic{
		Name:              cmp.Or(r.text(spec["topicName"], "topicName"), m.name),
		Partitions:        int32(r.count(spec["partitions"], "partitions", 32)),
		ReplicationFactor: int16(r.count(spec["replicas"], "replicas", 16)),
		Configs:           r.configs(spec["config"], "config"),
		Unmanaged:         m.unmanaged,
	})
}

// addKafkaUser takes a paused user too, since its ACLs could not otherwise be kept from a prune.
func (r *reader) addKafkaUser(m manifest) {
	spec := r.fields(m.spec, "a KafkaUser's spec", "authentication", "authorization", "quotas", "template")
	user := m.name
	if login := r.fields(spec["authentication"], "authentication"); len(login) > 0 {
		r.required(spec["authentication"], login, "type")
		kind := r.choice(login["type"], "the type of authentication", "tls", "tls-external", "scram-sha-512")
		if kind != "scram-sha-512" {
			user = "CN=" + m.name
		}
		if kind != "tls-external" {
			r.passOver(spec["authentication"], "the credentials of KafkaUser "+m.name)
		}
	}

	authorization := r.fields(spec["authorization"], "authorization", "type", "acls")
	r.choice(authorization["type"], "the type of authorization", "simple")
	for _, node := range r.list(authorization["acls"], "acls") {
		r.addStrimziACLs(node, "User:"+user)
	}

	limits := map[string]string{
		"producerByteRate": "producer_byte_rate", "consumerByteRate": "consumer_byte_rate",
		"requestPercentage": "request_percentage", "controllerMutationRate": "controller_mutation_rate",
	}
	quota := admin.Quota{Entity: admin.QuotaEntity{"user": user}, Limits: map[string]float64{}}
	given := r.fields(spec["quotas"], "quotas", slices.Sorted(maps.Keys(limits))...)
	for name, key := range limits {
		if given[name] != nil {
			quota.Limits[key] = r.limit(given[name], key)
		}
	}
	if spec["quotas"] != nil {
		r.addQuota(spec["quotas"], quota)
	}
}

func (r *reader) addStrimziACLs(node *yaml.Node, principal string) {
	found := r.fields(node, "an ACL rule", "type", "resource", "host", "operation", "operations")
	resource := r.fields(found["resource"], "a resource", "type", "name", "patternType")
	r.required(node, resource, "type")
	rule := admin.ACL{
		ResourcePattern: admin.ResourcePattern{Name: admin.ACLClusterName, PatternType: admin.ACLLiteral},
		ACLEntry:        admin.ACLEntry{Principal: principal, Host: r.host(node, found)},
	}
	rule.Permission = admin.ACLPermission(strings.ToUpper(r.choice(found["type"], "type", "allow", "deny")))
	rule.Type = map[string]admin.ACLResourceType{
		"topic": admin.ACLTopic, "group": admin.ACLGroup, "cluster": admin.ACLCluster,
		"transactionalId": admin.ACLTransactionalID,
	}[r.choice(resource["type"], "a resource's type", "topic", "group", "cluster", "transactionalId")]
	if rule.Type != admin.ACLCluster {
		rule.Name = r.required(node, resource, "name")
		if r.choice(resource["patternType"], "patternType", "literal", "prefix") == "prefix" {
			rule.PatternType = admin.ACLPrefixed
		}
	}

	operations := append(r.texts(found["operation"], "operation"), r.texts(found["operations"], "operations")...)
	if len(operations) == 0 {
		r.failf(node, "an ACL rule needs operations")
	}
	r.addACLs(node, rule, operations)
}
