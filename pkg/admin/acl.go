package admin

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/kgo-cli/kgo/internal/suggest"
)

// ACLResourceType is a kind of thing that ACLs protect.
type ACLResourceType string

// The types of resources.
const (
	ACLTopic           ACLResourceType = "TOPIC"
	ACLGroup           ACLResourceType = "GROUP"
	ACLCluster         ACLResourceType = "CLUSTER"
	ACLTransactionalID ACLResourceType = "TRANSACTIONAL_ID"
	ACLDelegationToken ACLResourceType = "DELEGATION_TOKEN"
	ACLUser            ACLResourceType = "USER"
)

// ACLClusterName is the name of the one resource of the type [ACLCluster].
const ACLClusterName = "kafka-cluster"

// ACLPatternType says how an ACL's name is compared with a resource's.
type ACLPatternType string

// The types of patterns.
const (
	// ACLLiteral covers the resource of that very name, or all resources if the name is *.
	ACLLiteral  ACLPatternType = "LITERAL"
	ACLPrefixed ACLPatternType = "PREFIXED"
	// ACLMatch is only for filters. It finds every ACL that covers the resource of that name.
	ACLMatch ACLPatternType = "MATCH"
)

// ACLOperation is something that a principal does to a resource.
type ACLOperation string

// The operations.
const (
	ACLAll             ACLOperation = "ALL"
	ACLRead            ACLOperation = "READ"
	ACLWrite           ACLOperation = "WRITE"
	ACLCreate          ACLOperation = "CREATE"
	ACLDelete          ACLOperation = "DELETE"
	ACLAlter           ACLOperation = "ALTER"
	ACLDescribe        ACLOperation = "DESCRIBE"
	ACLClusterAction   ACLOperation = "CLUSTER_ACTION"
	ACLDescribeConfigs ACLOperation = "DESCRIBE_CONFIGS"
	ACLAlterConfigs    ACLOperation = "ALTER_CONFIGS"
	ACLIdempotentWrite ACLOperation = "IDEMPOTENT_WRITE"
	ACLCreateTokens    ACLOperation = "CREATE_TOKENS"
	ACLDescribeTokens  ACLOperation = "DESCRIBE_TOKENS"
	ACLTwoPhaseCommit  ACLOperation = "TWO_PHASE_COMMIT"
)

// ACLPermission says whether an ACL allows or denies. A denial wins.
type ACLPermission string

// The permissions.
const (
	ACLAllow ACLPermission = "ALLOW"
	ACLDeny  ACLPermission = "DENY"
)

// ResourcePattern is the resources that an ACL covers.
type ResourcePattern struct {
	Type        ACLResourceType
	Name        string
	PatternType ACLPatternType
}

// ACLEntry is who may or may not do what.
type ACLEntry struct {
	// Principal is such as User:alice, or User:* for everyone.
	Principal string
	// Host is an IP address, or * for any. Kafka 4.4 also takes a range in CIDR notation.
	Host       string
	Operation  ACLOperation
	Permission ACLPermission
}

// ACL is one rule.
type ACL struct {
	ResourcePattern
	ACLEntry
}

// ACLFilter finds ACLs. A field that is empty matches any value, and * matches only *. An ACL converts to the filter
// that finds just it.
type ACLFilter ACL

// String is as in "allow User:alice READ on topic prefix orders from 10.0.0.1".
func (acl ACL) String() string {
	text := fmt.Sprintf("%s %s %s on %v",
		strings.ToLower(string(acl.Permission)), acl.Principal, acl.Operation, acl.ResourcePattern.describe())
	if acl.Host != "*" {
		text += " from " + acl.Host
	}
	return text
}

func (p ResourcePattern) describe() string {
	kind := strings.ToLower(strings.ReplaceAll(string(p.Type), "_", " "))
	switch {
	case p.Type == ACLCluster && p.Name == ACLClusterName:
		return "the cluster"
	case p.PatternType == ACLPrefixed:
		return kind + " prefix " + p.Name
	default:
		return kind + " " + p.Name
	}
}

// Compare orders ACLs by resource, and then by principal.
func (acl ACL) Compare(other ACL) int {
	return cmp.Or(
		cmp.Compare(acl.Type, other.Type), cmp.Compare(acl.Name, other.Name),
		cmp.Compare(acl.PatternType, other.PatternType), cmp.Compare(acl.Principal, other.Principal),
		cmp.Compare(acl.Host, other.Host), cmp.Compare(acl.Permission, other.Permission),
		cmp.Compare(acl.Operation, other.Operation),
	)
}

// Operations are those that brokers check on the type of resource. [ACLAll] stands for them.
func (t ACLResourceType) Operations() []ACLOperation {
	return map[ACLResourceType][]ACLOperation{
		ACLTopic: {
			ACLRead, ACLWrite, ACLCreate, ACLDelete, ACLAlter, ACLDescribe, ACLDescribeConfigs, ACLAlterConfigs,
		},
		ACLGroup: {ACLRead, ACLDelete, ACLDescribe, ACLDescribeConfigs, ACLAlterConfigs},
		ACLCluster: {
			ACLCreate, ACLAlter, ACLDescribe, ACLClusterAction, ACLDescribeConfigs, ACLAlterConfigs, ACLIdempotentWrite,
		},
		ACLTransactionalID: {ACLWrite, ACLDescribe, ACLTwoPhaseCommit},
		ACLDelegationToken: {ACLDescribe},
		ACLUser:            {ACLCreateTokens, ACLDescribeTokens},
	}[t]
}

// ParseACLOperation reads a name such as DescribeConfigs or DESCRIBE_CONFIGS, in any letter case.
func ParseACLOperation(name string) (ACLOperation, error) {
	plain := strings.NewReplacer("_", "", "-", "")
	var known []string
	for _, operation := range operationCodes()[firstSpecific:] {
		if strings.EqualFold(plain.Replace(strings.TrimSpace(name)), plain.Replace(string(operation))) {
			return operation, nil
		}
		known = append(known, string(operation))
	}
	hint := cmp.Or(suggest.Hint(strings.ToUpper(name), known), "; there are "+strings.Join(known, ", "))
	return "", fmt.Errorf("%.100q is no operation%s", name, hint)
}
