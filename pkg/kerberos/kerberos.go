// Package kerberos authenticates with Kerberos (SASL GSSAPI), from a keytab or from the ticket cache that kinit fills.
// It is apart from package client, so that only programs that want it link a Kerberos library.
//
// It reads the JAAS options of Java's Krb5LoginModule and the krb5.conf that Java would read. A client with a keytab
// gets new tickets by itself. A ticket cache is read again whenever its ticket grows old, so another program may renew
// it.
package kerberos

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"strconv"
	"strings"

	"github.com/kgo-cli/kgo/internal/security/auth"
	"github.com/kgo-cli/kgo/pkg/client"
)

// Enable completes a config whose properties asked for GSSAPI, and leaves any other as it is. It reads krb5.conf and
// checks the keytab or the ticket cache, but contacts nobody.
//
// os.Getenv fits getenv. It is asked for KAFKA_OPTS, KRB5_CONFIG, KRB5CCNAME, KRB5_KTNAME and HOME.
func Enable(config *client.Config, getenv func(string) string) error {
	wanted, ok := config.SASL.(auth.Kerberos)
	if !ok {
		return nil
	}
	source, err := newLogin(wanted.Options, getenv)
	if err == nil {
		_, err = source.load()
	}
	if err != nil {
		return fmt.Errorf("logging in with Kerberos: %w", err)
	}
	config.SASL = mechanism{tickets: newTickets(source, wanted.ServiceName)}
	return nil
}

// newLogin finds the files as Java's Krb5LoginModule does.
func newLogin(options map[string]string, getenv func(string) string) (*login, error) {
	system := auth.SystemProperties(getenv)
	conf, err := findConf(system, getenv)
	if err != nil {
		return nil, err
	}
	l := &login{conf: conf, principal: options["principal"]}
	if l.principal != "" && !strings.Contains(l.principal, "@") {
		if conf.defaultRealm() == "" {
			return nil, fmt.Errorf("the principal %s has no @REALM, and %s has no default_realm", l.principal, conf.name)
		}
		l.principal += "@" + conf.defaultRealm()
	}

	isOn := func(name string) bool { return strings.EqualFold(options[name], "true") }
	home := strings.NewReplacer("${user.home}", cmp.Or(system["user.home"], getenv("HOME")))
	if isOn("useKeyTab") {
		name := cmp.Or(options["keyTab"], getenv("KRB5_KTNAME"), conf.libdefault("default_keytab_name"))
		l.keytab = withoutType(home.Replace(cmp.Or(name, "/etc/krb5.keytab")))
	}
	if isOn("useTicketCache") {
		l.cache = withoutType(home.Replace(cmp.Or(options["ticketCache"], getenv("KRB5CCNAME"), defaultCache(conf))))
	}
	switch {
	case l.keytab == "" && l.cache == "":
		return nil, errors.New("the JAAS login needs useKeyTab=true or useTicketCache=true")
	case l.keytab != "" && l.principal == "":
		return nil, errors.New("the JAAS login needs a principal beside its keytab")
	default:
		return l, nil
	}
}

// defaultCache passes over a default that is no file, as Java does, since its users then run kinit -c.
func defaultCache(conf *krb5Conf) string {
	uid := strconv.Itoa(os.Getuid())
	expand := strings.NewReplacer("%{uid}", uid, "%{euid}", strconv.Itoa(os.Geteuid()), "%{TEMP}", "/tmp")
	name := withoutType(expand.Replace(conf.libdefault("default_ccache_name")))
	if name == "" || !isFile(name) {
		return "/tmp/krb5cc_" + uid
	}
	return name
}

func withoutType(name string) string {
	for _, prefix := range []string{"FILE:", "WRFILE:", "file://", "file:"} {
		name = strings.TrimPrefix(name, prefix)
	}
	return name
}

func isFile(name string) bool {
	switch kind, _, _ := strings.Cut(name, ":"); kind {
	case "KEYRING", "KCM", "DIR", "API", "MEMORY", "MSLSA":
		return false
	default:
		return true
	}
}
