package kerberos_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/jcmturner/gokrb5/v8/iana/etypeID"
	"github.com/jcmturner/gokrb5/v8/keytab"

	"github.com/kgo-cli/kgo/internal/testkit/kafkatest"
	"github.com/kgo-cli/kgo/pkg/client"
	"github.com/kgo-cli/kgo/pkg/kerberos"
)

type variables map[string]string

func enable(t *testing.T, options string, environment variables) (client.Config, error) {
	t.Helper()
	config, err := client.ConfigFromProperties(client.Properties{
		"security.protocol": "SASL_PLAINTEXT",
		"sasl.jaas.config":  "com.sun.security.auth.module.Krb5LoginModule required " + options + ";",
	})
	kafkatest.Must(t, err)
	err = kerberos.Enable(&config, func(name string) string { return environment[name] })
	return config, err
}

func withKeytab(principal, path string) string {
	return fmt.Sprintf("useKeyTab=true storeKey=true keyTab=%q principal=%q", path, principal)
}

func saved(t *testing.T, text string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "file")
	kafkatest.Must(t, os.WriteFile(path, []byte(text), 0o600))
	return path
}

// expect wants no error if want is empty, and otherwise one that has want in it.
func expect(t *testing.T, err error, want string) {
	t.Helper()
	if (err == nil) != (want == "") || !strings.Contains(fmt.Sprint(err), want) {
		t.Errorf("want %q, got %v", want, err)
	}
}

func alicesKeytab(t *testing.T) string {
	keys := keytab.New()
	kafkatest.Must(t, keys.AddEntry("alice", "A.TEST", "password", time.Now(), 1, etypeID.AES256_CTS_HMAC_SHA1_96))
	data, err := keys.Marshal()
	kafkatest.Must(t, err)
	return string(data)
}

func TestFilesAreCheckedBeforeConnecting(t *testing.T) {
	alice := saved(t, alicesKeytab(t))
	absent := filepath.Join(t.TempDir(), "absent")
	environment := variables{
		"KRB5_CONFIG": saved(t, "[libdefaults]\ndefault_realm = A.TEST"), "KRB5CCNAME": absent, "HOME": filepath.Dir(alice),
	}
	for options, want := range map[string]string{
		withKeytab("alice", alice):                          "",
		withKeytab("alice@A.TEST", "FILE:"+alice):           "",
		withKeytab("alice", "${user.home}/file"):            "",
		withKeytab("alice", alice) + " useTicketCache=true": "",
		withKeytab("alice", absent):                         "the keytab " + absent + " does not exist",
		withKeytab("bob", alice):                            "no key for bob@A.TEST, only for: alice@A.TEST",
		withKeytab("alice", saved(t, "text")):               "is not a keytab",
		withKeytab("", alice):                               "needs a principal",
		"useTicketCache=true":                               "there is no ticket cache at " + absent,
		`useTicketCache=true ticketCache="KCM:0"`:           "is not a file",
		"useTicketCache=true ticketCache=" + saved(t, ""):   "is not a ticket cache",
		"debug=true": "needs useKeyTab=true or useTicketCache=true",
	} {
		_, err := enable(t, options, environment)
		expect(t, err, want)
	}
}

func TestAKeytabThatIsCutShortIsRefusedWithoutItsContent(t *testing.T) {
	whole := alicesKeytab(t)
	environment := variables{"KRB5_CONFIG": os.DevNull}
	for length := range len(whole) {
		_, err := enable(t, withKeytab("alice@A.TEST", saved(t, whole[:length])), environment)
		if err == nil || strings.ContainsRune(err.Error(), 0) {
			t.Errorf("%d bytes: %q", length, err)
		}
	}
}

func TestAPasswordLoginWithoutAMechanismIsNotTakenForKerberos(t *testing.T) {
	_, err := client.ConfigFromProperties(client.Properties{
		"security.protocol": "SASL_PLAINTEXT", "sasl.jaas.config": "a.PlainLoginModule required username=a password=b;",
	})
	expect(t, err, "sasl.mechanism: it is not set, which means Kerberos")
}

func ExampleEnable() {
	config, err := client.ConfigFromProperties(client.Properties{
		"bootstrap.servers": "kafka.example.com:9093", "security.protocol": "SASL_SSL", "sasl.mechanism": "GSSAPI",
		"sasl.kerberos.service.name": "kafka",
		"sasl.jaas.config": `com.sun.security.auth.module.Krb5LoginModule required
			useKeyTab=true keyTab="orders.keytab" principal="orders@EXAMPLE.COM";`,
	})
	if err == nil {
		err = kerberos.Enable(&config, os.Getenv)
	}
	fmt.Println(err)
	// Output: logging in with Kerberos: the keytab orders.keytab does not exist; check keyTab in the JAAS login
}
