package kerberos

import (
	"cmp"
	"context"
	"errors"
	"net"
	"slices"
	"strings"
	"time"

	krb "github.com/jcmturner/gokrb5/v8/client"
	"github.com/jcmturner/gokrb5/v8/iana/etypeID"
	"github.com/jcmturner/gokrb5/v8/iana/nametype"
	"github.com/jcmturner/gokrb5/v8/keytab"
	"github.com/jcmturner/gokrb5/v8/messages"
	"github.com/jcmturner/gokrb5/v8/types"
)

// ticket is one of the KDC's tickets, with its session key.
type ticket struct {
	messages.Ticket
	key     types.EncryptionKey
	renewAt time.Time
}

func newTicket(reply messages.KDCRepFields) ticket {
	secret := reply.DecryptedEncPart
	return ticket{Ticket: reply.Ticket, key: secret.Key, renewAt: renewalTime(secret.EndTime)}
}

// renewalTime is at four fifths of the time that is left, which is also Java's default.
func renewalTime(end time.Time) time.Time { return time.Now().Add(time.Until(end) / 5 * 4) }

func (t ticket) isFresh() bool { return time.Now().Before(t.renewAt) }

func grantingService(realm string) types.PrincipalName {
	return types.NewPrincipalName(nametype.KRB_NT_SRV_INST, "krbtgt/"+realm)
}

// tickets keeps a client's tickets, and gets new ones when they are needed. The library could do that too, but only
// with goroutines that nothing would end.
type tickets struct {
	login       *login
	serviceName string

	turn     chan struct{} // held by whoever reads or gets tickets; guards the rest
	identity identity
	byHost   map[string]ticket
	// hasWorked tells a KDC that is down for a while from one that is named wrongly.
	hasWorked bool
}

func newTickets(source *login, serviceName string) *tickets {
	return &tickets{login: source, serviceName: serviceName, turn: make(chan struct{}, 1), byHost: map[string]ticket{}}
}

// forHost returns a ticket for the broker on a host, and whose it is. The library takes no context, so an exchange
// that is given up runs on until its own timeouts end it.
func (t *tickets) forHost(ctx context.Context, host string) (identity, ticket, error) {
	select {
	case t.turn <- struct{}{}:
	case <-ctx.Done():
		return identity{}, ticket{}, ctx.Err()
	}
	type outcome struct {
		owner  identity
		ticket ticket
		err    error
	}
	done := make(chan outcome, 1)
	go func() {
		defer func() { <-t.turn }()
		err := t.refresh(ctx, host)
		done <- outcome{owner: t.identity, ticket: t.byHost[host], err: err}
	}()
	select {
	case result := <-done:
		return result.owner, result.ticket, result.err
	case <-ctx.Done():
		return identity{}, ticket{}, ctx.Err()
	}
}

func (t *tickets) refresh(ctx context.Context, host string) error {
	if t.byHost[host].isFresh() {
		return nil
	}
	if !t.identity.granting.isFresh() {
		if err := t.logIn(); err != nil {
			return err
		}
	}
	granted, err := t.askForService(host)
	if errors.Is(err, errUnknownService) {
		if name := t.fullName(ctx, host); name != host {
			granted, err = t.askForService(name)
		}
	}
	if err != nil {
		return err
	}
	t.byHost[host] = granted
	t.hasWorked = true
	return nil
}

func (t *tickets) logIn() error {
	found, err := t.login.load()
	if err != nil {
		return err
	}
	if found.keys != nil {
		kdc := t.clientFor(found)
		request, err := messages.NewASReqForTGT(found.realm, kdc.Config, kdc.Credentials.CName())
		if err != nil {
			return err
		}
		reply, err := kdc.ASExchange(found.realm, request, 0)
		if err != nil {
			return t.explain(err, found, "krbtgt/"+found.realm+"@"+found.realm)
		}
		found.granting = newTicket(reply.KDCRepFields)
	}
	if found.String() != t.identity.String() { // Someone has run kinit as another user.
		clear(t.byHost)
	}
	t.identity = found
	return nil
}

// askForService goes through the realm that krb5.conf gives the host, if that is not the user's.
func (t *tickets) askForService(host string) (ticket, error) {
	kdc := t.clientFor(t.identity)
	defer kdc.Destroy()
	ask := func(service types.PrincipalName, realm string, granting ticket) (ticket, error) {
		_, reply, err := kdc.TGSREQGenerateAndExchange(service, realm, granting.Ticket, granting.key, false)
		if err != nil {
			return ticket{}, t.explain(err, t.identity, service.PrincipalNameString()+"@"+realm)
		}
		return newTicket(reply.KDCRepFields), nil
	}

	host = strings.TrimSuffix(strings.ToLower(host), ".")
	realm := cmp.Or(kdc.Config.ResolveRealm(host), t.identity.realm)
	granting := t.identity.granting
	if realm != t.identity.realm {
		var err error
		granting, err = ask(grantingService(realm), t.identity.realm, granting)
		if err != nil {
			return ticket{}, err
		}
	}
	return ask(types.NewPrincipalName(nametype.KRB_NT_SRV_HST, t.serviceName+"/"+host), realm, granting)
}

// fullName is the name that Java would use: that of an address, or a short name with its domain.
func (t *tickets) fullName(ctx context.Context, host string) string {
	if net.ParseIP(host) != nil {
		names, _ := net.DefaultResolver.LookupAddr(ctx, host)
		return cmp.Or(append(names, host)...)
	}
	if t.login.conf.isOff("dns_canonicalize_hostname") {
		return host
	}
	name, _ := net.DefaultResolver.LookupCNAME(ctx, host)
	name = strings.TrimSuffix(name, ".")
	if strings.HasPrefix(name, host+".") {
		return name
	}
	return host
}

// clientFor asks for AES session keys, since older kinds have other GSSAPI tokens. For the login itself it asks first
// for the kinds of key that the keytab has in its newest version.
func (t *tickets) clientFor(who identity) *krb.Client {
	aes := []int32{
		etypeID.AES256_CTS_HMAC_SHA1_96, etypeID.AES128_CTS_HMAC_SHA1_96,
		etypeID.AES256_CTS_HMAC_SHA384_192, etypeID.AES128_CTS_HMAC_SHA256_128,
	}
	keys := cmp.Or(who.keys, keytab.New())
	newest := 0
	if len(keys.Entries) > 0 {
		newest = int(keys.Entries[0].KVNO)
	}
	var held, others []int32
	for _, kind := range append(slices.Clone(aes), etypeID.DES3_CBC_SHA1_KD, etypeID.RC4_HMAC) {
		_, _, err := keys.GetEncryptionKey(who.name(), who.realm, newest, kind)
		if err == nil {
			held = append(held, kind)
		} else if slices.Contains(aes, kind) {
			others = append(others, kind)
		}
	}
	conf := t.login.conf.forLibrary()
	conf.LibDefaults.DefaultTktEnctypeIDs = slices.Concat(held, others)
	conf.LibDefaults.DefaultTGSEnctypeIDs = aes
	// Active Directory does not answer the library's probe for FAST.
	return krb.NewWithKeytab(who.user, who.realm, keys, conf, krb.DisablePAFXFAST(true))
}

func (i identity) name() types.PrincipalName {
	return types.NewPrincipalName(nametype.KRB_NT_PRINCIPAL, i.user)
}
