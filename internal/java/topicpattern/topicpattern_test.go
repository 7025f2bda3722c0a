package topicpattern_test

import (
	"strings"
	"testing"

	"github.com/kgo-cli/kgo/internal/java/topicpattern"
)

func TestMatch(t *testing.T) {
	for text, want := range map[string]string{
		"a": "a", "a.b": "a.b a-b", `a\.b`: "a.b", "a , ab": "a ab",
		`"a.*"`: "a ab a.b a-b", "(?!__).*b": "ab a.b a-b", "": "",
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
	for _, text := range []string{
		`[\b]`, "[&&]", "a(", "*", "a)|(.*", "a{1,2}", "[a", `\p{Nothing}`, `a\`, strings.Repeat("[", 1e4),
	} {
		if _, err := topicpattern.Compile(text); err == nil {
			t.Errorf("%q compiles", text)
		}
	}
	pattern, _ := topicpattern.Compile("(a+)+b")
	if _, err := pattern.Match(strings.Repeat("a", 200)); err == nil {
		t.Error("endless backtracking was not stopped")
	}
}

// The results are those of java.util.regex.
func TestJavasSyntax(t *testing.T) {
	for source, want := range map[string]string{
		`\Qa.b\E`:                      "a.b",
		`\Qa.b`:                        "a.b",
		`\Qa\E+b?`:                     "a ab aab",
		`a[\Q.-\E]b`:                   "a.b a-b",
		`\_\_b`:                        "__b",
		`\p{Alpha}+`:                   "a ab aab A",
		`\p{Lower}\P{Alnum}.`:          "a.b a-b",
		`[\p{Upper}\p{Digit}a]+`:       "a A a1",
		`\p{javaLowerCase}\p{IsDigit}`: "a1",
		`\pL\p{Punct}b`:                "a.b a-b",
		`a++b`:                         "ab aab",
		`a*+a`:                         "",
		`(a|b){1,2}+`:                  "a ab",
		`[a-z&&[^b]]+`:                 "a",
		`[a[0-9]]+`:                    "a a1",
		`[^a[_]]`:                      "A",
		`[a-c-[b]]+`:                   "a ab aab a-b",
		`a[].]b`:                       "a.b",
		`(?<x>a)\k<x>(b)`:              "aab",
		`(?<x>a)(c)?\1b`:               "aab",
		`(?iu)a`:                       "a A",
		`\x{61}\H\0142`:                "aab a.b a-b",
	} {
		pattern, err := topicpattern.Exact(source)
		if err != nil {
			t.Error(err)
			continue
		}
		var got []string
		for _, topic := range []string{"a", "ab", "aab", "a.b", "a-b", "__b", "A", "a1"} {
			if matches, _ := pattern.Match(topic); matches {
				got = append(got, topic)
			}
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%s matches %q, want %q", source, got, want)
		}
	}
}

func TestNames(t *testing.T) {
	for text, want := range map[string]string{"a.b, c": "a.b c", "a.*": "", "..": "", strings.Repeat("a", 250): ""} {
		pattern, _ := topicpattern.Compile(text)
		if names, plain := pattern.Names(); strings.Join(names, " ") != want || plain != (want != "") {
			t.Errorf("%q has the names %q", text, names)
		}
	}
}

func FuzzExact(f *testing.F) {
	f.Add(`(?<x>[a-z&&[^\Q]\E]]{1,2}+)\k<x>\p{Alpha}\x{61}`)
	f.Fuzz(func(t *testing.T, text string) {
		_, _ = topicpattern.Exact(text) // It may be refused, but must not panic.
		if topicpattern.Check(text) != nil {
			return
		}
		quoted, err := topicpattern.Exact(`\Q` + text + `\E`)
		if err != nil {
			t.Fatal(err)
		}
		if matches, _ := quoted.Match(text); !matches {
			t.Errorf("%q does not match itself", text)
		}
	})
}
