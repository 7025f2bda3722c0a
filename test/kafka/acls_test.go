//go:build kafka

package kafka_test

import (
	"context"
	"math/rand/v2"
	"net/netip"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/kgo-cli/kgo/internal/protocol/wire"
	"github.com/kgo-cli/kgo/internal/testkit/kafkatest"
	"github.com/kgo-cli/kgo/pkg/admin"
	"github.com/kgo-cli/kgo/pkg/client"
)

// inAnyOrder hides the order of Java's ACLs, which follows hash codes that differ from run to run.
func inAnyOrder(text string) string { return sortedLines(strings.ReplaceAll(text, "\n \t", "\n\t")) }

// removeACLsOf leaves none of the principals' ACLs behind.
func removeACLsOf(t *testing.T, principals ...string) {
	a := kafkatest.Admin(t, cluster.Addresses)
	t.Cleanup(func() {
		for _, principal := range principals {
			filter := admin.ACLFilter{ACLEntry: admin.ACLEntry{Principal: principal}}
			kafkatest.Must(t, a.DeleteACLs(context.WithoutCancel(t.Context()), filter)[0].Err)
		}
	})
}

func TestACLsAsJava(t *testing.T) {
	t.Parallel()
	name := unique("acl") + "-{}"
	user := "User:" + name
	removeACLsOf(t, strings.ReplaceAll(user, "{}", "JVM"), strings.ReplaceAll(user, "{}", "KGO"))
	fill := strings.NewReplacer("NAME", name, "USER", user)
	lines := []string{
		"--add --allow-principal USER --producer --consumer --idempotent --topic NAME-a --group NAME --transactional-id NAME",
		"--add --allow-principal USER --deny-principal USER --deny-host 127.0.0.9 --operation read " +
			"--operation DescribeConfigs --topic NAME-a --topic NAME-b",
		"--add --allow-principal USER --topic NAME --resource-pattern-type PREFIXED",
		"--remove --force --allow-principal USER --operation Read --topic NAME-b",
		"--list --principal USER",
	}
	if !testing.Short() {
		lines = append(lines,
			"--add --allow-principal USER --operation ClusterAction --cluster kafka-cluster",
			"--add --allow-principal USER --operation Write --group NAME",
			"--list --principal USER --topic NAME-a --resource-pattern-type match",
			"--list --topic NAME --resource-pattern-type any",
			"--remove --force --allow-principal USER --consumer --topic NAME-a --group NAME",
			"--remove --force --topic NAME --resource-pattern-type any",
			"--list --principal USER")
	}
	for _, line := range lines {
		acls.same(t, fill.Replace(line), inAnyOrder)
	}
}

func TestBrokersEnforceWhatACLsSets(t *testing.T) {
	t.Parallel()
	u := newRestrictedUser(t)
	removeACLsOf(t, "User:"+u.name)
	topic := uniqueTopic(t, admin.NewTopic{Name: "enforced", Partitions: 1, ReplicationFactor: 1})
	who := " --allow-principal User:" + u.name + " --topic " + topic
	expect := func(run *process, code int) {
		t.Helper()
		if got := run.exit(); got != code {
			t.Fatalf("%v: exit code %d\n%s%s", run.Args, got, &run.stdout, &run.stderr)
		}
	}
	// No wait comes between a change and its effect: the command has waited for the brokers.
	mayWrite := func(produceCode, checkCode int) {
		t.Helper()
		expect(producer.kgo(t, "--topic "+topic+u.flags).input("a\n"), produceCode)
		expect(acls.kgo(t, "--check --principal User:"+u.name+" --operation Write --topic "+topic), checkCode)
	}

	expect(acls.kgo(t, "--add --producer --dry-run"+who), 0)
	mayWrite(1, 3)
	expect(acls.kgo(t, "--add --producer --idempotent"+who), 0)
	expect(acls.kgo(t, "--add --consumer --group "+topic+who), 0)
	mayWrite(0, 0)
	expect(consumer.kgo(t, "--from-beginning --max-messages 1 --group "+topic+" --topic "+topic+u.flags), 0)

	for _, denied := range []string{"--list", "--add" + who, "--add --dry-run" + who, "--remove --dry-run" + who} {
		expect(acls.kgo(t, denied+u.flags), 1)
	}
	expect(acls.kgo(t, "--remove --producer --dry-run"+who), 0)
	expect(acls.kgo(t, "--remove --producer"+who).input("n\n"), 1)
	mayWrite(0, 0)
	expect(acls.kgo(t, "--remove --producer"+who).input("y\n"), 0)
	mayWrite(1, 3)
}

func TestACLsThroughAController(t *testing.T) {
	t.Parallel()
	needs(t, "3.7")
	name := unique("acl")
	removeACLsOf(t, "User:"+name)
	run := func(line string) string {
		p := acls.kgo(t, line+" --topic "+name+" --output json")
		p.Args = append(p.Args[:len(p.Args)-2], "--bootstrap-controller", cluster.Controller())
		return p.output()
	}
	for _, step := range [][2]string{
		{"--add --dry-run --allow-principal User:" + name, `"would be added"`},
		{"--add --allow-principal User:" + name, `"added"`},
		{"--list", `"User:` + name},
		{"--check --operation Read --principal User:" + name, `"allowed": true`},
		{"--remove --force", `"removed"`},
		{"--list", `"acls": \[\]`},
	} {
		if got := run(step[0]); !regexp.MustCompile(step[1]).MatchString(got) {
			t.Errorf("%s: %s", step[0], got)
		}
	}
}

// The broker itself says which operations it allows the user on each topic (KIP-430). The test is not parallel,
// since its ACLs for everyone show its topics to other tests' users.
func TestCheckAgreesWithTheBrokerOnRandomACLs(t *testing.T) {
	u := newRestrictedUser(t)
	root := kafkatest.Admin(t, cluster.Addresses)
	own := kafkatest.Client(t, u.config)
	base := uniqueTopic(t, admin.NewTopic{Name: "random", Partitions: 1, ReplicationFactor: 1})
	names := []string{base, uniqueTopic(t, admin.NewTopic{Name: base, Partitions: 1, ReplicationFactor: 1})}
	ctx := context.WithoutCancel(t.Context())

	verdicts := map[bool]int{}
	for seed := range uint64(40) {
		rules := randomACLs(rand.New(rand.NewPCG(seed, 0)), "User:"+u.name, names)
		if failed := root.CreateACLs(ctx, rules...); len(failed) > 0 {
			t.Error(failed)
		}
		for _, name := range names {
			allowed := allowedOperations(t, own, name)
			for _, operation := range admin.ACLTopic.Operations() {
				decided, err := root.CheckAccess(ctx, admin.Access{
					Principal: "User:" + u.name, Host: netip.MustParseAddr("127.0.0.1"),
					Operation: operation, Type: admin.ACLTopic, Name: name,
				})
				kafkatest.Must(t, err)
				verdicts[decided[0].Allowed]++
				// A broker tells nothing more of a topic that the user may not describe.
				isTold := len(allowed) > 0 || operation == admin.ACLDescribe
				if isTold && decided[0].Allowed != slices.Contains(allowed, operation) {
					t.Errorf("seed %d, %s on %s: %+v, but the broker allows %v by %v",
						seed, operation, name, decided, allowed, rules)
				}
			}
		}
		var filters []admin.ACLFilter
		for _, rule := range rules {
			filters = append(filters, admin.ACLFilter(rule))
		}
		kafkatest.Must(t, root.DeleteACLs(ctx, filters...)[0].Err)
	}
	if verdicts[true] < 100 || verdicts[false] < 100 {
		t.Errorf("the ACLs are too one-sided to show much: %v", verdicts)
	}
}

func randomACLs(random *rand.Rand, user string, topics []string) (rules []admin.ACL) {
	pick := func(words ...string) string { return words[random.IntN(len(words))] }
	operations := append(admin.ACLTopic.Operations(), admin.ACLAll)
	hosts := []string{"*", "*", "127.0.0.1", "127.0.0.9"}
	if cluster.Version >= "4.4" {
		hosts = append(hosts, "127.0.0.0/30", "127.0.0.8/30")
	}
	for range 4 + random.IntN(20) {
		rule := admin.ACL{
			ResourcePattern: admin.ResourcePattern{
				Type: admin.ACLTopic, Name: pick(topics[0], topics[1], topics[0]+"-", "*"),
				PatternType: admin.ACLPatternType(pick("LITERAL", "PREFIXED")),
			},
			ACLEntry: admin.ACLEntry{
				Principal: pick(user, user, "User:*", user+"-other"), Host: pick(hosts...),
				Operation:  operations[random.IntN(len(operations))],
				Permission: admin.ACLPermission(pick("ALLOW", "ALLOW", "ALLOW", "DENY")),
			},
		}
		if rule.Name == "*" { // An ACL for everyone on all topics would reach other tests.
			rule.Principal = user
		}
		rules = append(rules, rule)
	}
	return rules
}

func allowedOperations(t *testing.T, c *client.Client, topic string) (allowed []admin.ACLOperation) {
	request := &kmsg.MetadataRequest{
		Topics: []kmsg.MetadataRequestTopic{{Topic: &topic}}, IncludeTopicAuthorizedOperations: true,
	}
	reply, err := wire.CallKmsg[*kmsg.MetadataResponse](t.Context(), c, client.AnyBroker(), wire.Kmsg{Request: request})
	kafkatest.Must(t, err)
	for _, operation := range admin.ACLTopic.Operations() {
		code, err := kmsg.ParseACLOperation(string(operation))
		kafkatest.Must(t, err)
		if reply.Topics[0].ErrorCode == 0 && reply.Topics[0].AuthorizedOperations&(1<<code) != 0 {
			allowed = append(allowed, operation)
		}
	}
	return allowed
}

// This broker allows everyone where there is no ACL, and hides that setting's value.
func (s *secured) testCheckDoesNotGuessAHiddenSetting(t *testing.T) {
	line := "--check --principal User:alice --operation Read --topic secret --bootstrap-server " + s.plain
	says(acls.kgo(t, line), 1, "the brokers set but hide")
	says(acls.kgo(t, line+" --allow-everyone-if-no-acl-found true"), 0, "ALLOWED")
}
