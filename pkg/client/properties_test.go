package client_test

import (
	"maps"
	"strings"
	"testing"

	"github.com/kgo-cli/kgo/pkg/client"
)

func TestPropertiesAreReadAsJavaReadsThem(t *testing.T) {
	for text, want := range map[string]client.Properties{
		"a=1\\\r\n  2\r\nb=3\r\n":    {"a": "12", "b": "3"},
		"a=1\\\r  2\rb=3":            {"a": "12", "b": "3"},
		"lo\\\n  ng = 1":             {"long": "1"},
		"a=1\\\n\nb=2":               {"a": "1", "b": "2"},
		"a=1\\\n#2":                  {"a": "1#2"},
		"# note \\\na=1\n! b=2":      {"a": "1"},
		"a=1\\":                      {"a": "1"},
		"a=1\\\\\nb=2":               {"a": `1\`, "b": "2"},
		`a=\uD83D\uDE00\u00e9é`:      {"a": "😀éé"},
		"a=\\u00\\\n e9":             {"a": "é"},
		`a\ b\=c:=\t\q `:             {"a b=c": "=\tq "},
		"a  1\nb\nc\f:\t2\na = = 3":  {"a": "= 3", "b": "", "c": "2"},
		"\ufeffa=${b}":               {"a": "${b}"},
		"# caf\xe9\nother=caf\xe9\n": {"other": "caf\xe9"},
	} {
		if got, err := client.ReadProperties(strings.NewReader(text)); err != nil || !maps.Equal(got, want) {
			t.Errorf("%q is read as %q, %v", text, got, err)
		}
	}
}

func TestABadEscapeIsNamedByItsLine(t *testing.T) {
	_, err := client.ReadProperties(strings.NewReader("a=1\r\n\r\npassword=hunter2\\users"))
	if err == nil || !strings.Contains(err.Error(), "line 3") || strings.Contains(err.Error(), "hunter2") {
		t.Error(err)
	}
}

func TestAValueThatIsNotUTF8IsNamedIfItIsUsed(t *testing.T) {
	const login = "security.protocol=SASL_PLAINTEXT\nsasl.mechanism=PLAIN\nsasl.username=u\n"
	for text, want := range map[string]string{
		"other.program=caf\xe9":             "",
		"client.id=caf\xe9":                 "property client.id: byte 4 of its value is not UTF-8",
		`client.id=\uD83D`:                  "property client.id: byte 1 of its value is not UTF-8",
		login + "sasl.password=hunter2\xe9": "property sasl.password: byte 8 of its value is not UTF-8",
	} {
		properties, err := client.ReadProperties(strings.NewReader(text))
		if err != nil {
			t.Fatal(err)
		}
		got := ""
		if _, err := client.ConfigFromProperties(properties); err != nil {
			got = err.Error()
		}
		if (got == "") != (want == "") || want != "" && strings.Count(got, want) != 1 || strings.Contains(got, "hunter2") {
			t.Errorf("%q: %s", text, got)
		}
	}
}
