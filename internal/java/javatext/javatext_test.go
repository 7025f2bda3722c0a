package javatext_test

import (
	"strings"
	"testing"

	"github.com/kgo-cli/kgo/internal/java/javatext"
)

func TestBadBytesAreReplacedAsInJava(t *testing.T) {
	for data, want := range map[string]string{
		"é😀\ufffd": "é😀?", "\xff\xfe": "??", "\xc3": "?", "\xc0\x80": "??", "\xe2\x82a": "?a", "\xe0\x80\x80": "???",
		"\xed\xa0\x80": "?", "\xed\xa0a": "?a", "\xf0\x9f\x98": "?", "\xf0\x9f\x98é": "?é", "\xf4\x90\x80\x80": "????",
	} {
		got := strings.ReplaceAll(string(javatext.Append(nil, []byte(data))), "\ufffd", "?")
		if got != want {
			t.Errorf("%q: got %q, want %q", data, got, want)
		}
	}
}
