package topicpattern_test

import (
	"strings"
	"testing"

	"github.com/kgo-cli/kgo/internal/java/topicpattern"
)

func TestMatch(t *testing.T) {
	for text, want := range map[string]string{
		"a": "a", "a.b": "a.b a-b", `a\.b`: "a.b", "a , ab": "a ab", `"a.*"`: "a ab a.b a-b", "(?!__).*b": "ab a.b a-b", "": "",
	} {
		pattern, err := topicpattern.Compile(text)
		if err != nil {
			t.Fatal(err)
		}
		var got []string
		for _, topic := range []string{"a", "ab", "a.b", "a-b", "__b"} {
			if matches, _ := pattern.Match(topic); matches {
				got = append(got, topic)
			}
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%q matches %q, want %q", text, got, want)
		}
	}
}

func TestBadPatterns(t *testing.T) {
	for _, text := range []string{"a(", "*", "a)|(.*"} {
		if _, err := topicpattern.Compile(text); err == nil {
			t.Errorf("%q compiles", text)
		}
	}
	pattern, _ := topicpattern.Compile("(a+)+b")
	if _, err := pattern.Match(strings.Repeat("a", 200)); err == nil {
		t.Error("endless backtracking was not stopped")
	}
}
