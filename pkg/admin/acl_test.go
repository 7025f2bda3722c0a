package admin_test

import (
	"errors"
	"fmt"
	"net/netip"
	"slices"
	"strings"
	"testing"

	"github.com/segmentio/kafka-go"
	"github.com/twmb/franz-go/pkg/kmsg"
	"pgregory.net/rapid"

	"github.com/kgo-cli/kgo/internal/testkit/kafkatest"
	"github.com/kgo-cli/kgo/pkg/admin"
)

// parseACL reads "PERMISSION principal OPERATION TYPE name PATTERN host".
func parseACL(text string) (acl admin.ACL) {
	_, _ = fmt.Sscan(text, &acl.Permission, &acl.Principal, &acl.Operation, &acl.Type, &acl.Name, &acl.PatternType,
		&acl.Host)
	return acl
}

// The embedded cluster does not know the pattern type MATCH, so the Kafka suite tries that.
func TestADryRunFindsTheACLsThatAFilterThenDeletes(t *testing.T) {
	a := kafkatest.Admin(t, kafkatest.Unenforced(t))
	ctx := t.Context()
	// With orAny, each field may also be left empty.
	draw := func(t *rapid.T, orAny bool) admin.ACL {
		pick := func(words ...string) string {
			if orAny {
				words = append(words, "")
			}
			return rapid.SampledFrom(words).Draw(t, "word")
		}
		return admin.ACL{
			ResourcePattern: admin.ResourcePattern{
				Type: admin.ACLResourceType(pick("TOPIC", "GROUP")), Name: pick("a", "ab", "*"),
				PatternType: admin.ACLPatternType(pick("LITERAL", "PREFIXED")),
			},
			ACLEntry: admin.ACLEntry{
				Principal: pick("User:a", "User:*"), Host: pick("*"),
				Operation: admin.ACLOperation(pick("READ", "ALL")), Permission: admin.ACLPermission(pick("ALLOW")),
			},
		}
	}
	rapid.Check(t, func(t *rapid.T) {
		acls := rapid.SliceOfN(rapid.Custom(func(t *rapid.T) admin.ACL { return draw(t, false) }), 1, 20).Draw(t, "ACLs")
		filter := admin.ACLFilter(draw(t, true))
		if filter == (admin.ACLFilter{}) {
			t.Skip("it is refused")
		}
		if failed := a.CreateACLs(ctx, acls...); len(failed) > 0 {
			t.Fatal(failed)
		}
		other := admin.ACLFilter(parseACL("DENY User:other READ TOPIC other LITERAL *"))
		tried := a.DryRun().DeleteACLs(ctx, filter, other)[0]
		described, err := a.DescribeACLs(ctx, filter)
		deleted := a.DeleteACLs(ctx, filter)[0]
		left, leftErr := a.DescribeACLs(ctx, filter)
		if errors.Join(tried.Err, err, deleted.Err, leftErr) != nil || len(left) > 0 ||
			!slices.Equal(tried.ACLs, deleted.ACLs) || !slices.Equal(described, deleted.ACLs) {
			t.Fatal(tried, described, deleted, left)
		}
	})
}

func TestInvalidACLsAreRefusedAndTheOthersAdded(t *testing.T) {
	a := kafkatest.Admin(t, kafkatest.Unenforced(t))
	good := parseACL("ALLOW User:a READ TOPIC t LITERAL *")
	bad := []admin.ACL{
		parseACL("ALLOW alice READ TOPIC t LITERAL *"), parseACL("ALLOW User:a READ TOPIC t MATCH *"),
		parseACL("ALLOW User:a FLY TOPIC t LITERAL *"), parseACL("ALLOW User:a READ TOPIC t LITERAL"),
		parseACL("ALLOW User:a ALTER CLUSTER mine LITERAL *"),
		parseACL("ALLOW User:a READ TOPIC " + strings.Repeat("t", 40_000) + " LITERAL *"),
	}
	for _, tried := range []*admin.Admin{a.DryRun(), a} {
		if failed := tried.CreateACLs(t.Context(), append(bad, good)...); len(failed) != len(bad) || failed[good] != nil {
			t.Errorf("%.100v", failed)
		}
	}
	if err := a.DeleteACLs(t.Context(), admin.ACLFilter{})[0].Err; !errors.Is(err, kafka.InvalidRequest) {
		t.Errorf("an empty filter: %v", err)
	}
	if acls, err := a.DescribeACLs(t.Context(), admin.ACLFilter{}); !slices.Equal(acls, []admin.ACL{good}) {
		t.Error(acls, err)
	}
}

func TestAReplyWithoutResultsIsNoSuccess(t *testing.T) {
	proxy := kafkatest.NewProxy(t, kafkatest.Unenforced(t))
	sayNothing := func(e *kafkatest.Exchange) { e.Reply(e.Request.ResponseKind()) }
	proxy.Inject(kafkatest.Fault{Key: kmsg.CreateACLs, Do: sayNothing})
	proxy.Inject(kafkatest.Fault{Key: kmsg.DeleteACLs, Do: sayNothing})
	a := kafkatest.Admin(t, proxy.Addresses)
	acl := parseACL("ALLOW User:a READ TOPIC t LITERAL *")
	if a.CreateACLs(t.Context(), acl)[acl] == nil || a.DeleteACLs(t.Context(), admin.ACLFilter(acl))[0].Err == nil {
		t.Error("a change was reported that no broker has confirmed")
	}
}

func TestWhichACLDecides(t *testing.T) {
	a := kafkatest.Admin(t, kafkatest.Unenforced(t))
	acls := []admin.ACL{
		parseACL("ALLOW User:a WRITE TOPIC ord PREFIXED *"),
		parseACL("DENY User:* WRITE TOPIC orders-old LITERAL *"),
		parseACL("ALLOW User:b READ TOPIC orders LITERAL 10.0.0.0/8"),
		parseACL("ALLOW User:b WRITE TOPIC orders LITERAL fd00:0:0:0:0:0:0:1"),
		parseACL("ALLOW User:c CREATE CLUSTER kafka-cluster LITERAL *"),
	}
	if failed := a.CreateACLs(t.Context(), acls...); len(failed) > 0 {
		t.Fatal(failed)
	}
	for question, want := range map[string]string{
		"User:a WRITE orders":          "allowed by 0",
		"User:a DESCRIBE orders":       "allowed by 0",
		"User:a READ orders":           "denied",
		"User:a WRITE orders-old":      "denied by 1",
		"User:a DESCRIBE orders-old":   "allowed by 0",
		"User:a WRITE other":           "denied, unprotected",
		"User:b READ orders":           "denied, 1 for hosts",
		"User:b READ orders 10.1.2.3":  "allowed by 2",
		"User:b READ orders 127.0.0.1": "denied",
		"User:b WRITE orders fd00::1":  "allowed by 3",
		"User:c CREATE orders":         "allowed by 4",
	} {
		access := admin.Access{Type: admin.ACLTopic}
		var host string
		_, _ = fmt.Sscan(question, &access.Principal, &access.Operation, &access.Name, &host)
		access.Host, _ = netip.ParseAddr(host)
		verdicts, err := a.CheckAccess(t.Context(), access)
		kafkatest.Must(t, err)
		verdict := verdicts[0]
		got := map[bool]string{true: "allowed", false: "denied"}[verdict.Allowed]
		if verdict.Rule != nil {
			got += fmt.Sprint(" by ", slices.Index(acls, *verdict.Rule))
		}
		if verdict.Unprotected {
			got += ", unprotected"
		}
		if len(verdict.HostRules) > 0 {
			got += fmt.Sprintf(", %d for hosts", len(verdict.HostRules))
		}
		if got != want {
			t.Errorf("%s: %s", question, got)
		}
	}
}
