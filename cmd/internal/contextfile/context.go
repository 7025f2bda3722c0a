// Package contextfile keeps contexts: named Java properties files that say how to reach a cluster, and how it is
// protected.
package contextfile

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/kgo-cli/kgo/internal/java/props"
	"github.com/kgo-cli/kgo/internal/suggest"
	"github.com/kgo-cli/kgo/pkg/client"
)

// The keys that are kgo's own. Java's clients pass over them.
const (
	ownPrefix    = "kgo."
	versionKey   = ownPrefix + "context.version"
	protectKey   = ownPrefix + "protect"
	clusterIDKey = ownPrefix + "cluster.id"
)

// version is that of the files that are written. A file without one was written by hand, and is read as version 1.
const version = "1"

// Context is a named way to a cluster.
type Context struct {
	Name    string
	Protect Protection
	// ClusterID is that of the cluster that Protect applies to. A context without protection needs none.
	ClusterID string
	// Properties are the client's, with config providers' placeholders still in them.
	Properties client.Properties
}

// Address is the context's brokers, or else its controllers.
func (c Context) Address() string { return AddressIn(c.Properties) }

// AddressIn returns the address that properties give, under any of its keys.
func AddressIn(p client.Properties) string {
	value := func(key string) string { return strings.TrimSpace(p[key]) }
	return cmp.Or(value("bootstrap.servers"), value("bootstrap.controllers"), value("metadata.broker.list"))
}

// Protection says what kgo may do to a cluster. A greater one allows less.
type Protection int

// The protections.
const (
	None Protection = iota
	Confirm
	ReadOnly
)

// ProtectionNames are the values of --protect, from the weakest to the strongest.
func ProtectionNames() []string { return []string{"none", "confirm", "read-only"} }

func (p Protection) String() string { return ProtectionNames()[p] }

// Set implements pflag.Value.
func (p *Protection) Set(text string) error {
	at := slices.Index(ProtectionNames(), strings.ToLower(strings.TrimSpace(text)))
	if at < 0 {
		return errors.New("must be read-only, confirm or none")
	}
	*p = Protection(at)
	return nil
}

// Type implements pflag.Value.
func (*Protection) Type() string { return "level" }

func parse(text []byte) (Context, error) {
	if bytes.IndexByte(text, 0) >= 0 {
		return Context{}, errors.New("it is not text in UTF-8, or in UTF-16 with a byte order mark")
	}
	all, err := props.Parse(text)
	if err != nil {
		return Context{}, err
	}
	own := func(key string) string { return strings.TrimSpace(all[key]) }
	if found := cmp.Or(own(versionKey), version); found != version {
		return Context{}, fmt.Errorf("%s is %.20q, and this kgo reads only version %s", versionKey, found, version)
	}
	// A mistyped key must not leave a cluster unprotected in silence.
	known := []string{versionKey, protectKey, clusterIDKey}
	for _, key := range slices.Sorted(maps.Keys(all)) {
		if isOwn(key) && !slices.Contains(known, key) {
			return Context{}, fmt.Errorf("%.60q is not a key of contexts%s", key, suggest.Hint(key, known))
		}
	}

	c := Context{ClusterID: own(clusterIDKey), Properties: ClientProperties(all)}
	if err := c.Protect.Set(cmp.Or(own(protectKey), None.String())); err != nil {
		return Context{}, fmt.Errorf("%s %w", protectKey, err)
	}
	switch {
	case c.Protect != None && c.ClusterID == "":
		return Context{}, fmt.Errorf("%s needs %s; take the line out, and run 'kgo context protect'",
			protectKey, clusterIDKey)
	case c.Address() == "":
		return Context{}, errors.New("it has no bootstrap.servers")
	}
	return c, nil
}

func isOwn(key string) bool { return strings.HasPrefix(strings.ToLower(key), ownPrefix) }

// ClientProperties returns all but the keys that are kgo's own.
func ClientProperties(all client.Properties) client.Properties {
	kept := maps.Clone(all)
	maps.DeleteFunc(kept, func(key, _ string) bool { return isOwn(key) })
	return kept
}

// format writes ASCII alone, because Java's tools read a file as Latin-1 and kgo as UTF-8.
func (c Context) format() ([]byte, error) {
	var text bytes.Buffer
	text.WriteString("# A kgo context. Kafka's Java tools take it as --command-config.\n")
	text.WriteString(entry(versionKey, version))
	text.WriteString(entry(protectKey, c.Protect.String()))
	if c.ClusterID != "" {
		text.WriteString(entry(clusterIDKey, c.ClusterID))
	}
	text.WriteString("\n")
	for _, key := range slices.Sorted(maps.Keys(c.Properties)) {
		if !utf8.ValidString(key) {
			return nil, errors.New("a property's key is not UTF-8")
		}
		if err := props.CheckUTF8(key, c.Properties[key]); err != nil {
			return nil, err
		}
		text.WriteString(entry(key, c.Properties[key]))
	}
	if text.Len() > maxFileMiB<<20 {
		return nil, fmt.Errorf("the context would be larger than the limit of %d MiB", maxFileMiB)
	}
	return text.Bytes(), nil
}

// entry is one line of a properties file.
func entry(key, value string) string {
	escaped := escape(value, `\`)
	if strings.HasPrefix(escaped, " ") {
		escaped = `\` + escaped
	}
	return escape(key, `\ =:#!`) + "=" + escaped + "\n"
}

func escape(text, special string) string {
	var out strings.Builder
	for _, unit := range utf16.Encode([]rune(text)) {
		switch c := rune(unit); {
		case c == '\n':
			out.WriteString(`\n`)
		case c < ' ' || c > '~':
			fmt.Fprintf(&out, `\u%04X`, unit)
		case strings.ContainsRune(special, c):
			out.WriteString(`\` + string(c))
		default:
			out.WriteRune(c)
		}
	}
	return out.String()
}
