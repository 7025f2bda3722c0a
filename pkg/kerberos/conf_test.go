package kerberos

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
	"pgregory.net/rapid"
)

// shipped has what distributions and FreeIPA put in the file.
const shipped = `# To opt out of the system's crypto policy, remove the link.
includedir DIR/conf.d/
includedir DIR/absent/

[libdefaults]
	dns_canonicalize_hostname = fallback
	dns_lookup_kdc = no
	default_ccache_name = KEYRING:persistent:%{uid}
	default_realm = LATER.TEST
	udp_preference_limit = 0
[realms]
 A.TEST = {
  kdc = one.a.test # the main one
  auth_to_local_names = {
    kdc = nobody
  }
  auth_to_local = RULE:[1:$1@$0](^.*@A\.TEST$)s/@.*//
  kdc = tcp/two.a.test:1088
 }
[domain_realm]
 .B.test = B.TEST
[realms]
 B.TEST =
 {
  kdc = [::1]
 }
`

func readConf(t *testing.T, files map[string]string, flags map[string]string) (*krb5Conf, error) {
	t.Helper()
	dir := t.TempDir()
	if err := os.Mkdir(filepath.Join(dir, "conf.d"), 0o700); err != nil {
		t.Fatal(err)
	}
	for name, text := range files {
		text = strings.ReplaceAll(text, "DIR", dir)
		if name == "utf16" {
			text, _ = unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
		}
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return findConf(flags, func(string) string { return filepath.Join(dir, "krb5.conf") })
}

func kdcsOf(conf *krb5Conf, realm string) string {
	for _, found := range conf.forLibrary().Realms {
		if found.Realm == realm {
			return fmt.Sprint(found.KDC)
		}
	}
	return ""
}

func TestAFileAsDistributionsAndEditorsSaveIt(t *testing.T) {
	for _, main := range []string{shipped, "\ufeff" + strings.ReplaceAll(shipped, "\n", "\r\n"), "include DIR/utf16"} {
		conf, err := readConf(t, map[string]string{
			"krb5.conf": main, "utf16": shipped,
			"conf.d/realm.conf": "[libdefaults]\ndefault_realm = A.TEST\ninclude DIR/krb5.conf",
			"conf.d/realm.bak":  "[libdefaults]\nbroken",
		}, nil)
		if err != nil {
			t.Fatal(err)
		}
		converted := conf.forLibrary()
		got := fmt.Sprintln(conf.defaultRealm(), kdcsOf(conf, "A.TEST"), kdcsOf(conf, "B.TEST"),
			converted.ResolveRealm("kafka.b.test"), converted.LibDefaults.DNSLookupKDC, isFile(defaultCache(conf)))
		if want := "A.TEST [one.a.test:88 two.a.test:1088] [[::1]:88] B.TEST false true\n"; got != want {
			t.Errorf("got %swant %s", got, want)
		}
	}
}

func TestTheJVMsFlagsComeFirst(t *testing.T) {
	flags := map[string]string{"java.security.krb5.realm": "F.TEST", "java.security.krb5.kdc": "one:1088:two"}
	conf, err := readConf(t, map[string]string{"krb5.conf": shipped}, flags)
	if err != nil || conf.defaultRealm() != "F.TEST" || kdcsOf(conf, "F.TEST") != "[one:1088 two:88]" {
		t.Error(conf, err)
	}
}

func TestAMistakeIsNamedWithItsLine(t *testing.T) {
	for text, want := range map[string]string{
		"[realms]\nA = {\nkdc = a":                   "a { is not closed",
		"[realms]\nA = {\nkdc = a\n[domain_realm]":   "line 4: it is not name = value, or a } is missing",
		"[libdefaults]\ndefault_realm A":             "line 2: it is not name = value",
		"include DIR/absent":                         "absent",
		"[realms]\n" + strings.Repeat("a = {\n", 99): "nested more than 16 deep",
	} {
		_, err := readConf(t, map[string]string{"krb5.conf": text}, nil)
		if !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%q: %v", text, err)
		}
	}
}

func TestAnyLinesAreReadOrRefused(t *testing.T) {
	lines := rapid.SampledFrom([]string{
		"[realms]", "[domain_realm]", "[", "A = {", "{", "}", "kdc = a", "kdc =", "=", "= {", "= a", "a b = c", "", `a = "`,
	})
	rapid.Check(t, func(t *rapid.T) {
		conf := &krb5Conf{values: map[string][]string{}}
		if conf.add(strings.Join(rapid.SliceOf(lines).Draw(t, "lines"), "\n")) != nil {
			return
		}
		for _, realm := range conf.forLibrary().Realms {
			if len(realm.KDC) == 0 || realm.KDC[0] != "a:88" {
				t.Fatal(realm)
			}
		}
	})
}
