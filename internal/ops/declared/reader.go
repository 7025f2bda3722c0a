package declared

import (
	"math"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/kgo-cli/kgo/internal/java/topicpattern"
	"github.com/kgo-cli/kgo/internal/suggest"
	"github.com/kgo-cli/kgo/internal/units"
	"github.com/kgo-cli/kgo/pkg/admin"
)

// reader gathers a state from documents of both formats, and holds the rules that they share.
type reader struct {
	nodes
	state State
	// documents counts those that can declare something.
	documents int

	topics, quotas map[string]Position
	acls           map[admin.ACL]bool
	// strimziCluster is the first label strimzi.io/cluster that was seen.
	strimziCluster Setting
}

func newReader() *reader {
	return &reader{topics: map[string]Position{}, quotas: map[string]Position{}, acls: map[admin.ACL]bool{}}
}

func (r *reader) addDocument(root *yaml.Node) {
	if r.resolve(root) == nil { // Templates leave empty documents.
		return
	}
	if top := r.fields(root, "a document"); top["kind"] != nil || top["apiVersion"] != nil {
		r.addManifest(root, top)
	} else {
		r.addOwnDocument(root, top)
	}
}

func (r *reader) addTopic(node *yaml.Node, topic Topic) {
	topic.At = r.at(node)
	if err := topicpattern.Check(topic.Name); err != nil {
		r.failf(node, "%v", err)
	}
	if first, repeated := r.topics[topic.Name]; repeated {
		r.failf(node, "the topic %q is already declared at %v", topic.Name, first)
	}
	r.topics[topic.Name] = topic.At
	r.state.Topics = append(r.state.Topics, topic)
}

// configs takes a list as its items with commas between, which is how Kafka writes one.
func (r *reader) configs(node *yaml.Node, what string) map[string]Setting {
	if node == nil {
		return nil
	}
	configs := map[string]Setting{}
	for _, e := range r.entries(node, what) {
		key := r.text(e.key, "a setting's name")
		value := strings.TrimSpace(strings.Join(r.texts(e.value, key), ","))
		configs[key] = Setting{Value: units.Expand(key, value), At: r.at(e.key)}
	}
	return configs
}

// addACLs adds the rule once for each operation. The same ACL may be declared many times.
func (r *reader) addACLs(node *yaml.Node, rule admin.ACL, operations []string) {
	if kind, name, _ := strings.Cut(rule.Principal, ":"); kind == "" || name == "" {
		r.failf(node, "the principal %.100q must have a type and a name, as in User:alice", rule.Principal)
	}
	for _, word := range operations {
		operation, err := admin.ParseACLOperation(word)
		if err != nil {
			r.failf(node, "%v", err)
		}
		rule.Operation = operation
		if !r.acls[rule] {
			r.state.ACLs = append(r.state.ACLs, ACL{ACL: rule, At: r.at(node)})
		}
		r.acls[rule] = true
	}
}

// host is * if it is left out.
func (r *reader) host(owner *yaml.Node, found fields) string {
	if found["host"] == nil {
		return "*"
	}
	return r.required(owner, found, "host")
}

func (r *reader) addQuota(node *yaml.Node, quota admin.Quota) {
	name := EntityName(quota.Entity)
	if first, repeated := r.quotas[name]; repeated {
		r.failf(node, "the quota of %s is already declared at %v", name, first)
	}
	r.quotas[name] = r.at(node)
	r.state.Quotas = append(r.state.Quotas, Quota{Quota: quota, At: r.at(node)})
}

// limit leaves a key that is like none of Kafka's for the cluster to judge, since some services have their own.
func (r *reader) limit(node *yaml.Node, key string) float64 {
	known := []string{
		"producer_byte_rate", "consumer_byte_rate", "request_percentage", "controller_mutation_rate",
		"connection_creation_rate",
	}
	if hint := suggest.Hint(key, known); hint != "" {
		r.failf(node, "there is no limit %.100q%s", key, hint)
	}
	text := strings.TrimSpace(r.text(node, key))
	limit, err := strconv.ParseFloat(units.Expand(key, text), 64)
	if err != nil || limit < 0 || math.IsNaN(limit) || math.IsInf(limit, 0) {
		r.failf(node, "%s is %.100q, but must be a number, and not negative", key, text)
	}
	return limit
}
