//go:build kafka

package kafka_test

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/twmb/franz-go/pkg/kerr"
	franz "github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"
	"github.com/twmb/franz-go/pkg/sasl/scram"

	"github.com/kgo-cli/kgo/internal/testkit/kafkatest"
	"github.com/kgo-cli/kgo/pkg/admin"
	"github.com/kgo-cli/kgo/pkg/client"
)

// restrictedUser signs in on the SASL listeners, and may do only what its test allows.
type restrictedUser struct {
	t    *testing.T
	name string
	// file is a properties file that signs the user in, and flags are the two that make a tool use it.
	file, flags string
	// config does the same for the library.
	config client.Config
}

// newRestrictedUser returns a user without any ACL, once every broker knows its password.
func newRestrictedUser(t *testing.T) *restrictedUser {
	t.Helper()
	needs(t, "2.7")
	const mechanism = "SCRAM-SHA-256"
	u := &restrictedUser{t: t, name: unique("user")}
	password := admin.Password{Mechanism: mechanism, Text: unique("password")}
	a := kafkatest.Admin(t, cluster.Addresses)
	kafkatest.Must(t, a.AlterCredentials(kafkatest.Context(t), u.name, []admin.Password{password}))
	t.Cleanup(func() {
		kafkatest.Must(t, a.AlterCredentials(context.WithoutCancel(t.Context()), u.name, nil, mechanism))
	})
	for _, address := range cluster.SASLAddresses {
		auth := scram.Auth{User: u.name, Pass: password.Text}
		peer := peerClient(t, franz.SeedBrokers(address), franz.SASL(auth.AsSha256Mechanism()))
		kafkatest.Eventually(t, address+" knows "+u.name, func() bool { return peer.Ping(t.Context()) == nil })
	}

	bootstrap := strings.Join(cluster.SASLAddresses, ",")
	text := fmt.Sprintf(`bootstrap.servers=%s
security.protocol=SASL_PLAINTEXT
sasl.mechanism=%s
sasl.jaas.config=org.apache.kafka.common.security.scram.ScramLoginModule required username=%q password=%q;
`, bootstrap, mechanism, u.name, password.Text)
	u.file = saved(t, text)
	u.flags = " --bootstrap-server " + bootstrap + " --command-config " + u.file + " "
	properties, err := client.ReadProperties(strings.NewReader(text))
	kafkatest.Must(t, err)
	u.config, err = client.ConfigFromProperties(properties)
	kafkatest.Must(t, err)
	return u
}

// allow grants operations on a resource in the words of kafka-acls.sh, as in allow("topic", name, "Read"), and
// returns once every broker has them. The cluster's name is "kafka-cluster", and a name that ends in * is a prefix.
func (u *restrictedUser) allow(resourceType, name string, operations ...string) {
	t := u.t
	t.Helper()
	resource, err := kmsg.ParseACLResourceType(resourceType)
	kafkatest.Must(t, err)
	pattern := kmsg.ACLResourcePatternTypeLiteral
	if prefix, isPrefix := strings.CutSuffix(name, "*"); isPrefix && prefix != "" {
		pattern = kmsg.ACLResourcePatternTypePrefixed
		name = prefix
	}
	peer := peerClient(t, franz.SeedBrokers(cluster.Addresses...))
	for _, word := range operations {
		operation, err := kmsg.ParseACLOperation(word)
		kafkatest.Must(t, err)
		acl := kmsg.CreateACLsRequestCreation{
			ResourceType: resource, ResourceName: name, ResourcePatternType: pattern,
			Principal: "User:" + u.name, Host: "*", Operation: operation, PermissionType: kmsg.ACLPermissionTypeAllow,
		}
		request := kmsg.CreateACLsRequest{Creations: []kmsg.CreateACLsRequestCreation{acl}}
		created, err := request.RequestWith(kafkatest.Context(t), peer)
		kafkatest.Must(t, err)
		kafkatest.Must(t, kerr.ErrorForCode(created.Results[0].ErrorCode))
		awaitACL(t, peer, acl)
	}
}

func awaitACL(t *testing.T, peer *franz.Client, acl kmsg.CreateACLsRequestCreation) {
	t.Helper()
	query := kmsg.DescribeACLsRequest{
		ResourceType: acl.ResourceType, ResourceName: &acl.ResourceName, ResourcePatternType: acl.ResourcePatternType,
		Principal: &acl.Principal, Operation: acl.Operation, PermissionType: acl.PermissionType,
	}
	for i := range cluster.Addresses {
		kafkatest.Eventually(t, "every broker has the ACL", func() bool {
			reply, err := query.RequestWith(t.Context(), peer.Broker(i+1))
			return err == nil && len(reply.Resources) > 0
		})
	}
}

// peerClient is franz-go's client, which sets up what kgo is then tested on.
func peerClient(t *testing.T, options ...franz.Opt) *franz.Client {
	t.Helper()
	peer, err := franz.NewClient(options...)
	kafkatest.Must(t, err)
	t.Cleanup(peer.Close)
	return peer
}

// setQuota limits a "client-id" or a "user" until lift is called or the test ends. The limits are
// producer_byte_rate, consumer_byte_rate, request_percentage and controller_mutation_rate, each for one broker.
func setQuota(t *testing.T, entityType, name string, limits map[string]float64) (lift func()) {
	t.Helper()
	needs(t, "2.6")
	a := kafkatest.Admin(t, cluster.Addresses)
	entity := admin.QuotaEntity{entityType: name}
	kafkatest.Must(t, a.AlterQuota(kafkatest.Context(t), admin.Quota{Entity: entity, Limits: limits}))
	lift = func() {
		ctx := context.WithoutCancel(t.Context())
		kafkatest.Must(t, a.AlterQuota(ctx, admin.Quota{Entity: entity}, slices.Collect(maps.Keys(limits))...))
	}
	t.Cleanup(lift)
	return lift
}
