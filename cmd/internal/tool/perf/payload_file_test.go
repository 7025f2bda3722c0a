package perf

import (
	"regexp"
	"strings"
	"testing"
)

func TestPayloadsAreTheSameHoweverTheFileWasSaved(t *testing.T) {
	for text, delimiter := range map[string]*regexp.Regexp{
		"one\ntwo":                    nil,
		"\ufeffone\r\n\r\n \ntwo\r\n": nil,
		"one; two;\n":                 regexp.MustCompile(`;\s*`),
	} {
		got, err := readPayloads(strings.NewReader(text), delimiter)
		if err != nil || len(got) != 2 || string(got[0]) != "one" || string(got[1]) != "two" {
			t.Errorf("%q: %q, %v", text, got, err)
		}
	}
}
