package kerberos_test

import (
	"bytes"
	"errors"
	"os"
	"testing"

	"github.com/jcmturner/gokrb5/v8/crypto"
	"github.com/jcmturner/gokrb5/v8/gssapi"
	"github.com/jcmturner/gokrb5/v8/iana/keyusage"
	"github.com/jcmturner/gokrb5/v8/keytab"
	"github.com/jcmturner/gokrb5/v8/messages"
	"github.com/segmentio/kafka-go/sasl"

	"github.com/kgo-cli/kgo/internal/security/auth"
	"github.com/kgo-cli/kgo/internal/testkit/kafkatest"
	"github.com/kgo-cli/kgo/internal/testkit/kdctest"
)

// realm is a real KDC, and stands in for a broker that has a key in it. A real broker is in the Kafka suite.
type realm struct {
	*kdctest.KDC
	t            *testing.T
	brokerKeytab string
	clientConf   string
}

func startRealm(t *testing.T, name string) *realm {
	t.Parallel()
	kdc := kdctest.Start(t, name)
	return &realm{KDC: kdc, t: t, brokerKeytab: kdc.Add("kafka/localhost"), clientConf: kdc.Conf}
}

func (r *realm) mechanism(options string) sasl.Mechanism {
	r.t.Helper()
	config, err := enable(r.t, options, variables{"KAFKA_OPTS": "-Djava.security.krb5.conf=" + r.clientConf})
	kafkatest.Must(r.t, err)
	return config.SASL
}

// authenticate returns the principal that the broker sees.
func (r *realm) authenticate(mechanism sasl.Mechanism, host string) (principal string, err error) {
	t := r.t
	t.Helper()
	steps, token, err := mechanism.Start(sasl.WithMetadata(t.Context(), &sasl.Metadata{Host: host}))
	if err != nil {
		return "", err
	}
	keys, err := keytab.Load(r.brokerKeytab)
	kafkatest.Must(t, err)
	var request messages.APReq
	_, encoded, _ := bytes.Cut(token, []byte("\x12\x01\x02\x02\x01\x00")) // The mechanism's OID ends, and the token's id.
	kafkatest.Must(t, request.Unmarshal(encoded))
	kafkatest.Must(t, request.Ticket.DecryptEncPart(keys, nil))
	opened := request.Ticket.DecryptedEncPart
	kafkatest.Must(t, request.DecryptAuthenticator(opened.Key))

	kind, err := crypto.GetEtype(opened.Key.KeyType)
	kafkatest.Must(t, err)
	offer := gssapi.WrapToken{Flags: 1, EC: uint16(kind.GetHMACBitLength() / 8), Payload: []byte{1, 1, 0, 0}}
	kafkatest.Must(t, offer.SetCheckSum(opened.Key, keyusage.GSSAPI_ACCEPTOR_SEAL))
	challenge, err := offer.Marshal()
	kafkatest.Must(t, err)

	_, _, err = steps.Next(t.Context(), append(bytes.Clone(challenge[:len(challenge)-1]), ^challenge[len(challenge)-1]))
	expect(t, err, "has not proved that it is kafka/localhost@"+r.Realm)
	_, answer, err := steps.Next(t.Context(), challenge)
	kafkatest.Must(t, err)
	var choice gssapi.WrapToken
	kafkatest.Must(t, choice.Unmarshal(answer, false))
	_, err = choice.Verify(opened.Key, keyusage.GSSAPI_INITIATOR_SEAL)
	return opened.CName.PrincipalNameString() + "@" + opened.CRealm, err
}

func (r *realm) admits(options, host, want string) {
	r.t.Helper()
	if got, err := r.authenticate(r.mechanism(options), host); got != want || err != nil {
		r.t.Errorf("%s: %q, %v", options, got, err)
	}
}

func (r *realm) refuses(options, want string) {
	r.t.Helper()
	_, err := r.authenticate(r.mechanism(options), "localhost")
	expect(r.t, err, want)
}

func TestEachWayToLogIn(t *testing.T) {
	r := startRealm(t, "A.TEST")
	alice := r.Add("alice", "+requires_preauth")
	r.admits(withKeytab("alice", alice), "localhost", "alice@A.TEST")
	r.admits(withKeytab("alice", alice), "LOCALHOST", "alice@A.TEST")
	r.admits("useTicketCache=true ticketCache="+r.Kinit("alice", alice), "localhost", "alice@A.TEST")
	r.admits(withKeytab("app/host", r.Add("app/host")), "localhost", "app/host@A.TEST")

	// The keytab now has two versions, of which the newer has only one kind of key.
	r.Admin("ktadd", "-e", "aes256-sha2:normal", "-k", alice, "alice")
	r.admits(withKeytab("alice", alice), "localhost", "alice@A.TEST")
}

func TestAUserOfAnotherRealm(t *testing.T) {
	r := startRealm(t, "B.TEST")
	home := kdctest.Start(t, "A.TEST")
	options := withKeytab("alice@A.TEST", home.Add("alice"))
	r.clientConf = saved(t, "include "+home.Conf+"\ninclude "+r.Conf+"\n[domain_realm]\nlocalhost = B.TEST")
	r.refuses(options, "the realms do not trust each other")
	for _, kdc := range []*kdctest.KDC{home, r.KDC} {
		kdc.Admin("addprinc", "-pw", "shared", "krbtgt/B.TEST@A.TEST")
	}
	r.admits(options, "localhost", "alice@A.TEST")
}

func TestEachFailureHasItsOwnMessage(t *testing.T) {
	r := startRealm(t, "A.TEST")
	alice := r.Add("alice", "+requires_preauth")
	r.refuses(withKeytab("alice", alice)+" serviceName=kafkaa",
		"knows no service kafkaa/localhost@A.TEST; check sasl.kerberos.service.name")

	cache := r.Kinit("alice", alice)
	_, err := enable(t, "useTicketCache=true principal=bob ticketCache="+cache, variables{"KRB5_CONFIG": r.Conf})
	expect(t, err, "is that of alice@A.TEST, not of bob@A.TEST")

	r.Admin("cpw", "-randkey", "alice")
	r.refuses(withKeytab("alice", alice), "does not accept the key of alice@A.TEST")
	r.Admin("modprinc", "-allow_tix", "alice")
	r.refuses(withKeytab("alice", alice), "is locked")
	r.Admin("delprinc", "alice")
	r.refuses(withKeytab("alice", alice), "knows no principal alice@A.TEST")
	r.Stop()
	r.refuses(withKeytab("alice", alice), "no KDC of the realm A.TEST answers")
}

func TestASkewedClock(t *testing.T) {
	r := startRealm(t, "A.TEST")
	alice := r.Add("alice", "+requires_preauth")
	bob := r.Add("bob")
	cache := r.Kinit("alice", alice)
	for _, skew := range []string{"+1h", "-1h"} {
		r.Restart(skew)
		r.refuses(withKeytab("alice", alice), "clock skew")
		r.refuses(withKeytab("bob", bob), "clock skew")
		r.refuses("useTicketCache=true ticketCache="+cache, "clock skew")
	}
}

func TestTicketsAreKeptAndThenRenewed(t *testing.T) {
	r := startRealm(t, "A.TEST")
	lasting := r.mechanism(withKeytab("alice", r.Add("alice")))
	brief := r.mechanism(withKeytab("bob", r.Add("bob", "-maxlife", "2 seconds")))
	try := func(mechanism sasl.Mechanism) error {
		_, err := r.authenticate(mechanism, "localhost")
		return err
	}
	kafkatest.Must(t, try(lasting))
	kafkatest.Must(t, try(brief))

	r.Stop()
	kafkatest.Eventually(t, "a new ticket is needed", func() bool { return errors.Is(try(brief), auth.ErrUnavailable) })
	kafkatest.Must(t, try(lasting))
	r.Restart("")
	kafkatest.Must(t, try(brief))
}

func TestATicketCacheThatHasExpiredOrIsCutShort(t *testing.T) {
	r := startRealm(t, "A.TEST")
	alice := r.Add("alice")
	whole, err := os.ReadFile(r.Kinit("alice", alice))
	kafkatest.Must(t, err)
	environment := variables{"KRB5_CONFIG": r.Conf}
	for length := 0; length < len(whole); length += 7 {
		_, err := enable(t, "useTicketCache=true ticketCache="+saved(t, string(whole[:length])), environment)
		expect(t, err, "run kinit")
	}

	environment["KRB5CCNAME"] = "FILE:" + r.Kinit("alice", alice, "-l", "2s")
	kafkatest.Eventually(t, "the ticket has expired", func() bool {
		_, err = enable(t, "useTicketCache=true", environment)
		return err != nil
	})
	expect(t, err, "expired at")
}
