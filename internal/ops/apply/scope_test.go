package apply

import (
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/kgo-cli/kgo/internal/java/topicpattern"
)

func TestEveryMatchStartsWithTheLiteralPrefix(t *testing.T) {
	if got := literalPrefix(`team-a\.orders.*`); got != "team-a.orders" {
		t.Error(got)
	}
	parts := rapid.SampledFrom([]string{"a", "b", `\.`, ".", "*", "?", "+", "{0}", "|", ",", "(a)", `\w`, " "})
	rapid.Check(t, func(t *rapid.T) {
		text := strings.Join(rapid.SliceOfN(parts, 1, 4).Draw(t, "pattern"), "")
		pattern, err := topicpattern.Compile(text)
		if err != nil {
			return
		}
		for _, name := range []string{"a", "b", "aa", "ab", "ba", "a.", ".a", "a.b"} {
			if matches, _ := pattern.Match(name); matches && !strings.HasPrefix(name, literalPrefix(text)) {
				t.Fatalf("%s matches, but the prefix is %s", name, literalPrefix(text))
			}
		}
	})
}
