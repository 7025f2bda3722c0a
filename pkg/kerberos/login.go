package kerberos

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"
	"sort"
	"strings"
	"time"

	"github.com/jcmturner/gokrb5/v8/credentials"
	"github.com/jcmturner/gokrb5/v8/keytab"
)

const maxCredentialsBytes = 64 << 20

// login says where a client's credentials are. Either of keytab and cache may be empty.
type login struct {
	conf *krb5Conf
	// principal has its realm. It is empty if it is whoever the cache belongs to.
	principal     string
	keytab, cache string
}

// identity is a principal with its keys or with a ticket-granting ticket.
type identity struct {
	user, realm string
	keys        *keytab.Keytab
	granting    ticket
}

func (i identity) String() string { return i.user + "@" + i.realm }

// load reads the files as they are now. As in Java, the keytab is for when the cache has no ticket.
func (l *login) load() (identity, error) {
	if l.cache == "" {
		return l.loadKeytab()
	}
	found, err := l.loadCache()
	if err != nil && l.keytab != "" {
		return l.loadKeytab()
	}
	return found, err
}

func (l *login) loadKeytab() (identity, error) {
	data, err := readBinary(l.keytab)
	if errors.Is(err, fs.ErrNotExist) {
		return identity{}, fmt.Errorf("the keytab %s does not exist; check keyTab in the JAAS login", l.keytab)
	} else if err != nil {
		return identity{}, fmt.Errorf("the keytab cannot be read: %w", err)
	}
	all := keytab.New()
	if !parses(all.Unmarshal, data) {
		return identity{}, fmt.Errorf("%s is not a keytab, or is damaged", l.keytab)
	}

	own := keytab.New()
	var others []string
	for _, entry := range all.Entries {
		name := strings.Join(entry.Principal.Components, "/") + "@" + entry.Principal.Realm
		if name != l.principal {
			others = append(others, name)
			continue
		}
		// The library takes the key written last, and the first of equals. This makes it take the highest version.
		entry.Timestamp = time.Unix(1, 0)
		own.Entries = append(own.Entries, entry)
	}
	if len(own.Entries) == 0 {
		slices.Sort(others)
		return identity{}, fmt.Errorf("the keytab %s has no key for %s, only for: %.500s",
			l.keytab, l.principal, cmp.Or(strings.Join(slices.Compact(others), ", "), "nobody"))
	}
	sort.SliceStable(own.Entries, func(i, j int) bool { return own.Entries[i].KVNO > own.Entries[j].KVNO })
	at := strings.LastIndexByte(l.principal, '@')
	return identity{user: l.principal[:at], realm: l.principal[at+1:], keys: own}, nil
}

func (l *login) loadCache() (identity, error) {
	if !isFile(l.cache) {
		return identity{}, fmt.Errorf("the ticket cache %s is not a file; set KRB5CCNAME=FILE:path and run kinit", l.cache)
	}
	data, err := readBinary(l.cache)
	if errors.Is(err, fs.ErrNotExist) {
		return identity{}, fmt.Errorf("there is no ticket cache at %s; run kinit -c FILE:%[1]s", l.cache)
	} else if err != nil {
		return identity{}, fmt.Errorf("the ticket cache cannot be read: %w", err)
	}
	var cache credentials.CCache
	if !parses(cache.Unmarshal, data) {
		return identity{}, fmt.Errorf("%s is not a ticket cache, or is damaged; run kinit", l.cache)
	}

	found := identity{user: cache.GetClientPrincipalName().PrincipalNameString(), realm: cache.GetClientRealm()}
	if l.principal != "" && found.String() != l.principal {
		return identity{}, fmt.Errorf("the ticket cache %s is that of %s, not of %s", l.cache, found, l.principal)
	}
	entry, ok := cache.GetEntry(grantingService(found.realm))
	if !ok || !parses(found.granting.Unmarshal, entry.Ticket) {
		return identity{}, fmt.Errorf("the ticket cache %s has no ticket-granting ticket; run kinit", l.cache)
	}
	if time.Now().After(entry.EndTime) {
		return identity{}, fmt.Errorf("the ticket of %s in %s expired at %s; run kinit",
			found, l.cache, entry.EndTime.Format(time.RFC3339))
	}
	found.granting.key = entry.Key
	found.granting.renewAt = renewalTime(entry.EndTime)
	return found, nil
}

// readBinary does not go through package textfile, which would take some first bytes for a byte order mark.
func readBinary(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	data, err := io.ReadAll(io.LimitReader(file, maxCredentialsBytes+1))
	if len(data) > maxCredentialsBytes {
		return nil, fmt.Errorf("%s is larger than %d MiB", path, maxCredentialsBytes>>20)
	}
	return data, err
}

// parses hides the errors of the library's parsers, which quote the keys, and their panics on a file that is cut short.
func parses(parse func([]byte) error, data []byte) (ok bool) {
	defer func() { ok = recover() == nil && ok }()
	return parse(slices.Clip(data)) == nil
}
