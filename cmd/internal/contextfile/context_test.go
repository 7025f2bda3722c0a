//go:build unix

package contextfile_test

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
	"pgregory.net/rapid"

	"github.com/kgo-cli/kgo/cmd/internal/contextfile"
	"github.com/kgo-cli/kgo/internal/testkit/kafkatest"
	"github.com/kgo-cli/kgo/pkg/client"
)

func newStore(t *testing.T) contextfile.Store {
	home := t.TempDir()
	return contextfile.Open(func(name string) string { return map[string]string{"HOME": home}[name] })
}

func put(t *testing.T, path, text string) {
	t.Helper()
	kafkatest.Must(t, os.MkdirAll(filepath.Dir(path), 0o700))
	kafkatest.Must(t, os.WriteFile(path, []byte(text), 0o600))
}

func read(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	kafkatest.Must(t, err)
	return string(text)
}

func sample(t *testing.T, name string) string { return read(t, "../../../testdata/formats/"+name) }

// asSaved is a text as editors and Windows save it.
func asSaved(t *testing.T, text string) map[string]string {
	crlf := strings.ReplaceAll(text, "\n", "\r\n")
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(crlf)
	kafkatest.Must(t, err)
	return map[string]string{
		"as it is": text, "CRLF": crlf, "BOM": "\ufeff" + crlf, "UTF-16": utf16,
		"no last newline": strings.TrimSpace(text),
		"blank lines":     "\n \n" + strings.ReplaceAll(text, "\n", "\n\n\t"),
	}
}

func TestTheSampleIsReadHoweverItWasSavedAndWrittenAsItIs(t *testing.T) {
	clean := sample(t, "context-v1.properties")
	texts := asSaved(t, clean)
	texts["typed"] = strings.NewReplacer("protect=confirm", "protect : Confirm ", "2Qk", "2Qk ", `\u00E9`, "é",
		"kgo.context.version=1\n", "").Replace(clean)
	for name, text := range texts {
		store := newStore(t)
		put(t, store.Path("prod"), text)
		c, err := store.Load("prod")
		kafkatest.Must(t, err)
		if c.Protect != contextfile.Confirm || c.ClusterID != "MkU3OEVBNTcwNTJENDM2Qk" ||
			c.Properties["client.id"] != "café" || c.Properties["ssl.truststore.password"] != `change\it` {
			t.Errorf("%s: %+v", name, c)
		}
		kafkatest.Must(t, store.Save(c))
		if written := read(t, store.Path("prod")); written != clean {
			t.Errorf("%s: written as\n%s", name, written)
		}
	}
}

func TestTheCurrentContextIsReadHoweverItWasSaved(t *testing.T) {
	for name, text := range asSaved(t, sample(t, "current-context-v1")) {
		store := newStore(t)
		put(t, filepath.Join(store.Path("prod"), "..", "..", "current-context"), text)
		if current, err := store.Current(); current != "prod" || err != nil {
			t.Errorf("%s: %q, %v", name, current, err)
		}
	}
}

func TestABadFileIsNamedWithItsCause(t *testing.T) {
	const address = "bootstrap.servers=a:1\n"
	for text, want := range map[string]string{
		address + "kgo.context.version=2":           "reads only version 1",
		address + "kgo.protect=readonly":            "kgo.protect must be read-only, confirm or none",
		address + "kgo.protect=read-only":           "kgo.protect needs kgo.cluster.id",
		address + "kgo.protetc=read-only":           "did you mean kgo.protect?",
		address + "KGO.Protect=read-only":           `"KGO.Protect" is not a key of contexts`,
		address + `ssl.ca.location=C:\users\me.pem`: `line 2: \u must be followed`,
		"":                                   "no bootstrap.servers",
		"b\x00o\x00o\x00t\x00":               "UTF-16 with a byte order mark",
		address + strings.Repeat("#", 4<<20): "limit of 4 MiB",
	} {
		store := newStore(t)
		put(t, store.Path("prod"), text)
		_, err := store.Load("prod")
		if err == nil || !strings.Contains(err.Error(), want) || !strings.Contains(err.Error(), store.Path("prod")) {
			t.Errorf("%.60q: got %v, want %s", text, err, want)
		}
	}
}

func TestAnyPropertiesSurviveSaving(t *testing.T) {
	store := newStore(t)
	text := rapid.StringOf(rapid.RuneFrom([]rune(" \t\r\n\f\\=:#!\"u0aé😀\x00")))
	rapid.Check(t, func(t *rapid.T) {
		want := contextfile.Context{Name: "c", Properties: rapid.MapOf(text, text).Draw(t, "properties")}
		want.Properties["bootstrap.servers"] = "a:1"
		if err := store.Save(want); err != nil {
			t.Fatal(err)
		}
		if got, err := store.Load("c"); err != nil || !reflect.DeepEqual(got, want) {
			t.Fatalf("got %q, %v", got.Properties, err)
		}
	})
}

func TestOnlyContextsAreListedAndOnlySoMany(t *testing.T) {
	store := newStore(t)
	dir := filepath.Dir(store.Path("a"))
	for _, file := range []string{"a.properties", "a.properties~", ".a.properties.swp", "._a.properties", "notes"} {
		put(t, filepath.Join(dir, file), "bootstrap.servers=a:1")
	}
	if names := store.Names(); !slices.Equal(names, []string{"a"}) {
		t.Errorf("got %q", names)
	}
	for i := 1; i < contextfile.MaxContexts; i++ {
		put(t, store.Path(fmt.Sprint(i)), "")
	}
	if err := store.Save(contextfile.Context{Name: "b"}); err == nil {
		t.Error("one too many was saved")
	}
	kafkatest.Must(t, store.Save(contextfile.Context{Name: "a"}))
}

func TestPathsAreMadeAbsolute(t *testing.T) {
	for _, test := range [][3]string{
		{"ssl.truststore.location", "certs/ca.p12", "/home/op/certs/ca.p12"},
		{"schema.registry.ssl.keystore.location", "../me.p12 ", "/home/me.p12"},
		{"ssl.keystore.location", "/etc/me.p12", "/etc/me.p12"},
		{"ssl.keystore.location", "", ""},
		{"ssl.ca.location", "probe", "probe"},
		{"ssl.key.location", "${env:KEY}", "${env:KEY}"},
		{"sasl.password", "${file:secrets.properties:a} ${other:b:c}", "${file:/home/op/secrets.properties:a} ${other:b:c}"},
		{"sasl.password", "${env::NAME}", "${env::NAME}"},
		{"config.providers.file.param.allowed.paths", "a, /b", "/home/op/a, /b"},
		{"sasl.oauthbearer.token.endpoint.url", "file:token", "file:/home/op/token"},
		{"sasl.oauthbearer.token.endpoint.url", "file:///token", "file:///token"},
		{"sasl.jaas.config", `M required keyTab="a.keytab";`, `M required keyTab="/home/op/a.keytab";`},
		{"sasl.jaas.config", `M required keyTab = a.keytab;`, `M required keyTab = "/home/op/a.keytab";`},
		{"sasl.jaas.config", `M required password="keyTab=a";`, `M required password="keyTab=a";`},
		{"sasl.jaas.config", `M required password='${file:s:p}';`, `M required password='${file:/home/op/s:p}';`},
	} {
		key, given, want := test[0], test[1], test[2]
		got, err := contextfile.WithAbsolutePaths(client.Properties{key: given, "config.providers": "file,env"}, "/home/op")
		if err != nil || got[key] != want {
			t.Errorf("%s=%s: got %s, %v", key, given, got[key], err)
		}
	}
}

func TestSecretsAreHidden(t *testing.T) {
	harmless := client.Properties{
		"bootstrap.servers": "a:1", "security.protocol": "SSL", "acks": "all", "config.providers": "env",
		"ssl.key.password": "${env:PASSWORD}", "schema.registry.url": "https://registry:8081", "ssl.ca.pem": "",
	}
	c := contextfile.Context{Properties: client.Properties{
		"sasl.jaas.config": `M required password="hunter2";`, "sasl.password": "hunter2", "ssl.keystore.key": "hunter2",
		"basic.auth.user.info": "me:hunter2", "some.other.programs.key": "hunter2", "a.secret": "${env:A}hunter2${env:B}",
		"b.secret": "${hunter2:x}", "token.url": "https://me:hunter2@host", "login.url": "https://host?key=hunter2",
		"jdbc.connection": "host;password=hunter2",
		"hunter2":         "", `hunter2.id";`: "", "password": `"hunter2";`,
	}}
	maps.Copy(c.Properties, harmless)
	shown := c.WithoutSecrets()
	if text := fmt.Sprint(shown); strings.Contains(text, "hunter2") {
		t.Error(text)
	}
	for key, want := range harmless {
		if got, isShown := shown[key]; !isShown || got != want {
			t.Errorf("%s is shown as %q", key, got)
		}
	}
}
