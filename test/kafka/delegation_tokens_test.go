//go:build kafka

package kafka_test

import (
	"encoding/json"
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/kgo-cli/kgo/internal/testkit/kafkatest"
	"github.com/kgo-cli/kgo/pkg/admin"
)

var tokens = tool{"delegation-tokens", "delegation-tokens"}

// withoutTokenValues hides ids, secrets and dates.
func withoutTokenValues(text string) string {
	text = regexp.MustCompile(`[\w+/]{86}==|\[hidden\]`).ReplaceAllString(text, "HMAC")
	text = regexp.MustCompile(`(?m)(^|: )[\w-]{22}( |$)`).ReplaceAllString(text, "ID")
	return regexp.MustCompile(`\d{4}-\d\d-\d\dT\d\d:\d\d`).ReplaceAllString(text, "DATE")
}

func newToken(t *testing.T, line string) (id, hmac string) {
	var created struct {
		Token struct {
			ID   string `json:"token_id"`
			HMAC string
		}
	}
	document := tokens.kgo(t, "--create --output json --max-life-time-period 600000 "+line).output()
	kafkatest.Must(t, json.Unmarshal([]byte(document), &created))
	return created.Token.ID, created.Token.HMAC
}

func TestDelegationTokensAsJava(t *testing.T) {
	t.Parallel()
	needs(t, "3.6") // the first with tokens under KRaft
	u := newRestrictedUser(t)
	tokens.same(t, "--create --max-life-time-period 600000 --renewer-principal User:r"+u.flags, withoutTokenValues)
	tokens.same(t, "--describe --owner-principal User:"+u.name+u.flags, sortedLines)
	// Java's tool sends an empty list of owners here, and so finds no token, although its help promises the user's.
	if described := tokens.kgo(t, "--describe"+u.flags).output(); !strings.Contains(described, "tokens : 2") {
		t.Error(described)
	}
	if testing.Short() {
		return
	}
	_, hmac := newToken(t, u.flags)
	tokens.same(t, "--renew --renew-time-period -1 --hmac "+hmac+u.flags, withoutTokenValues)
	tokens.same(t, "--expire --expiry-time-period 60000 --hmac "+hmac+u.flags, withoutTokenValues)
	tokens.same(t, "--renew --renew-time-period -1 --hmac AAAA"+u.flags, func(text string) string {
		return strings.Replace(text, "[hidden]", "AAAA", 1)
	})
}

func TestLoggingInWithADelegationToken(t *testing.T) {
	t.Parallel()
	needs(t, "3.6")
	u := newRestrictedUser(t)
	removeACLsOf(t, "User:"+u.name)
	topic := uniqueTopic(t, admin.NewTopic{Name: "by-token", Partitions: 1, ReplicationFactor: 1})
	u.allow("topic", topic, "Describe")
	id, hmac := newToken(t, u.flags)
	withToken := func(mechanism string) string {
		return " --bootstrap-server " + strings.Join(cluster.SASLAddresses, ",") + " --command-config " + saved(t,
			fmt.Sprintf("security.protocol=SASL_PLAINTEXT\nsasl.mechanism=%s\n"+
				"sasl.jaas.config=a.ScramLoginModule required username=%q password=%q tokenauth=true;", mechanism, id, hmac))
	}
	fails := func(run *process, want string) {
		t.Helper()
		if run.exit() != 1 || !strings.Contains(run.stderr.String(), want) {
			t.Errorf("want %q, got %s%s", want, &run.stdout, &run.stderr)
		}
	}

	const expire = "--expire --expiry-time-period -1 --hmac "
	awaitBrokersKnow := func(known bool) {
		for _, address := range cluster.SASLAddresses {
			line := "--dry-run " + expire + hmac + " --bootstrap-server " + address + " --command-config " + u.file
			kafkatest.Eventually(t, address+" has caught up with the token", func() bool {
				return (tokens.kgo(t, line).exit() == 0) == known
			})
		}
	}
	awaitBrokersKnow(true)
	for _, mechanism := range []string{"SCRAM-SHA-256", "SCRAM-SHA-512"} {
		if listed := topics.kgo(t, "--list"+withToken(mechanism)).output(); listed != topic+"\n" {
			t.Errorf("with the token, the user sees %q", listed)
		}
	}
	for _, dryRun := range []string{"", " --dry-run"} {
		create := "--create --max-life-time-period -1" + dryRun
		fails(tokens.kgo(t, create+withToken("SCRAM-SHA-256")), "and not with a token")
		fails(tokens.kgo(t, create), "only for clients that have logged in")
		fails(tokens.kgo(t, expire+"AAAA"+dryRun+u.flags), "no token with that HMAC")
	}
	fails(tokens.kgo(t, "--create --max-life-time-period -1 --owner-principal User:other"+u.flags), "CreateTokens")

	tokens.kgo(t, expire+hmac+u.flags).output()
	awaitBrokersKnow(false)
	fails(topics.kgo(t, "--list"+withToken("SCRAM-SHA-256")), "does not accept the credentials")
}
