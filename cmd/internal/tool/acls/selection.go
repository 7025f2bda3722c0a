package acls

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/kgo-cli/kgo/cmd/internal/cli"
	"github.com/kgo-cli/kgo/pkg/admin"
)

// selection is the flags that name resources, and the entries for them.
type selection struct {
	topics, groups, transactionalIDs, tokens, users []string
	patternWord                                     string
	operationWords                                  []string
	allowed, denied, allowedHosts, deniedHosts      []string
	producer, consumer, idempotent                  bool

	// These are what check makes of the flags.
	patternType admin.ACLPatternType
	operations  []admin.ACLOperation
	onCluster   bool
}

// target is a pattern with entries. Without entries it stands for all that the pattern has.
type target struct {
	pattern admin.ResourcePattern
	entries []admin.ACLEntry
}

func (s *selection) addFlags(flags *pflag.FlagSet) {
	flags.StringArrayVar(&s.topics, "topic", nil, "topic `name`, or * for all; every resource flag may be repeated")
	flags.StringArrayVar(&s.groups, "group", nil, "group `id`, or *")
	flags.StringArrayVar(&s.transactionalIDs, "transactional-id", nil, "transactional `id`, or *")
	flags.StringArrayVar(&s.tokens, "delegation-token", nil, "delegation token `id`, or *")
	flags.StringArrayVar(&s.users, "user-principal", nil, "`principal` whose tokens are the resource")
	flags.String("cluster", "", "the cluster as the resource") // Scripts often add a name, which Java ignores.
	cli.OptionalValue(flags, "cluster")
	flags.StringVar(&s.patternWord, "resource-pattern-type", "literal",
		"`type`: literal or prefixed; to list or remove also any, or match for all ACLs that cover the name")

	flags.StringArrayVar(&s.operationWords, "operation", nil, "`operation` such as Read, Write or Describe (default All)")
	flags.StringArrayVar(&s.allowed, "allow-principal", nil, "`principal` to allow, such as User:alice or User:*")
	flags.StringArrayVar(&s.denied, "deny-principal", nil, "`principal` to deny; a denial wins over any grant")
	flags.StringArrayVar(&s.allowedHosts, "allow-host", nil, "IP `address` that is allowed (default *)")
	flags.StringArrayVar(&s.deniedHosts, "deny-host", nil, "IP `address` that is denied (default *)")
	flags.BoolVar(&s.producer, "producer", false,
		"stands for Write, Describe and Create on topics, and Write and Describe on transactional ids")
	flags.BoolVar(&s.consumer, "consumer", false, "stands for Read and Describe on topics, and Read on groups")
	flags.BoolVar(&s.idempotent, "idempotent", false, "with --producer, also IdempotentWrite on the cluster")
}

func (s *selection) check(rules *cli.Rules) {
	for _, role := range []string{"producer", "consumer"} {
		rules.Excludes(role, "operation", "deny-principal", "deny-host")
		rules.Needs(role, "topic")
		rules.Needs(role, "allow-principal")
	}
	rules.Needs("consumer", "group")
	rules.Needs("idempotent", "producer")
	if !s.producer {
		rules.Excludes("consumer", "cluster", "transactional-id")
	}
	rules.Needs("add", "allow-principal", "deny-principal")
	checkPrincipals(rules, "allow-principal", s.allowed)
	checkPrincipals(rules, "deny-principal", s.denied)
	if rules.Has("remove") && !rules.Has("allow-principal", "deny-principal") {
		narrowing := rules.Given("operation", "allow-host", "deny-host")
		rules.Check(len(narrowing) == 0, "--"+strings.Join(narrowing, " and --")+
			" must have --allow-principal or --deny-principal beside it, or else all ACLs of the resource would go")
	}
	rules.Needs("allow-host", "allow-principal")
	rules.Needs("deny-host", "deny-principal")
	s.onCluster = rules.Has("cluster")
	s.readWords(rules)

	// To a broker an empty name or host is a filter's "any", so an unset shell variable would remove too much.
	for _, value := range slices.Concat(s.topics, s.groups, s.transactionalIDs, s.tokens, s.users,
		s.allowedHosts, s.deniedHosts) {
		rules.Check(strings.TrimSpace(value) != "", "a resource's name or a host is empty; * stands for all")
	}
	rules.Check(rules.Has("list") || len(s.patterns()) > 0, "give a resource: --topic, --group, --transactional-id, "+
		"--delegation-token, --user-principal, or --cluster with a literal pattern")
	if !rules.Has("list") {
		s.checkOperations(rules)
	}
}

func (s *selection) readWords(rules *cli.Rules) {
	patternTypes := map[string]admin.ACLPatternType{
		"literal": admin.ACLLiteral, "prefixed": admin.ACLPrefixed, "match": admin.ACLMatch, "any": "",
	}
	patternType, known := patternTypes[strings.ToLower(strings.TrimSpace(s.patternWord))]
	rules.Check(known, "--resource-pattern-type must be literal, prefixed, any or match")
	isSpecific := patternType == admin.ACLLiteral || patternType == admin.ACLPrefixed
	rules.Check(isSpecific || !rules.Has("add"), "--add needs a --resource-pattern-type of literal or prefixed")
	s.patternType = patternType

	for _, word := range s.operationWords {
		operation, err := admin.ParseACLOperation(word)
		rules.Refuse("--operation", err)
		s.operations = append(s.operations, operation)
	}
	if len(s.operations) == 0 {
		s.operations = []admin.ACLOperation{admin.ACLAll}
	}
}

func (s *selection) checkOperations(rules *cli.Rules) {
	for _, pattern := range s.patterns() {
		supported := append(pattern.Type.Operations(), admin.ACLAll)
		for _, operation := range s.operations {
			rules.Check(slices.Contains(supported, operation),
				fmt.Sprintf("ResourceType %s only supports operations %v, not %s", pattern.Type, supported, operation))
		}
	}
}

func clusterPattern() admin.ResourcePattern {
	return admin.ResourcePattern{Type: admin.ACLCluster, Name: admin.ACLClusterName, PatternType: admin.ACLLiteral}
}

// patterns are the named resources, in order and each once.
func (s *selection) patterns() (patterns []admin.ResourcePattern) {
	add := func(kind admin.ACLResourceType, names []string) {
		for _, name := range names {
			if kind != admin.ACLTransactionalID { // Java keeps the spaces only of these.
				name = strings.TrimSpace(name)
			}
			patterns = append(patterns, admin.ResourcePattern{Type: kind, Name: name, PatternType: s.patternType})
		}
	}
	add(admin.ACLTopic, s.topics)
	add(admin.ACLGroup, s.groups)
	add(admin.ACLTransactionalID, s.transactionalIDs)
	add(admin.ACLDelegationToken, s.tokens)
	add(admin.ACLUser, s.users)
	if s.onCluster && s.patternType == admin.ACLLiteral || s.idempotent {
		patterns = append(patterns, clusterPattern())
	}
	slices.SortFunc(patterns, func(a, b admin.ResourcePattern) int {
		return admin.ACL{ResourcePattern: a}.Compare(admin.ACL{ResourcePattern: b})
	})
	return slices.Compact(patterns)
}

// targets leaves out the resources that --producer and --consumer have no use for.
func (s *selection) targets() (targets []target) {
	for _, pattern := range s.patterns() {
		operations := s.operationsOn(pattern.Type)
		if len(operations) == 0 {
			continue
		}
		entries := slices.Concat(
			combine(admin.ACLAllow, s.allowed, s.allowedHosts, operations),
			combine(admin.ACLDeny, s.denied, s.deniedHosts, operations))
		slices.SortFunc(entries, func(a, b admin.ACLEntry) int {
			return admin.ACL{ACLEntry: a}.Compare(admin.ACL{ACLEntry: b})
		})
		targets = append(targets, target{pattern: pattern, entries: slices.Compact(entries)})
	}
	return targets
}

func (s *selection) operationsOn(kind admin.ACLResourceType) (operations []admin.ACLOperation) {
	if !s.producer && !s.consumer {
		return s.operations
	}
	grant := func(applies bool, granted ...admin.ACLOperation) {
		if applies {
			operations = append(operations, granted...)
		}
	}
	grant(s.producer && kind == admin.ACLTopic, admin.ACLWrite, admin.ACLDescribe, admin.ACLCreate)
	grant(s.producer && kind == admin.ACLTransactionalID, admin.ACLWrite, admin.ACLDescribe)
	grant(s.idempotent && kind == admin.ACLCluster, admin.ACLIdempotentWrite)
	grant(s.consumer && kind == admin.ACLTopic, admin.ACLRead, admin.ACLDescribe)
	grant(s.consumer && kind == admin.ACLGroup, admin.ACLRead)
	return operations
}

func combine(
	permission admin.ACLPermission, principals, hosts []string, operations []admin.ACLOperation,
) (entries []admin.ACLEntry) {
	if len(hosts) == 0 {
		hosts = []string{"*"}
	}
	for _, principal := range principals {
		for _, host := range hosts {
			for _, operation := range operations {
				entries = append(entries, admin.ACLEntry{
					Principal: principal, Host: strings.TrimSpace(host), Operation: operation, Permission: permission,
				})
			}
		}
	}
	return entries
}

// warnOfIgnored names the resources that Java's tool passes over in silence. Taking them would change more than the
// same script does with that tool.
func (s *selection) warnOfIgnored(env *cli.Env) {
	if s.onCluster && s.patternType != admin.ACLLiteral {
		env.LogWarning("--cluster is ignored, since it counts only with --resource-pattern-type literal")
	}
	for _, pattern := range s.patterns() {
		if len(s.operationsOn(pattern.Type)) == 0 {
			env.LogWarning(fmt.Sprintf("%s %q is ignored, since the role has no operation on it", pattern.Type, pattern.Name))
		}
	}
}
