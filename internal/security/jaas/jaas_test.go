package jaas

import (
	"maps"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestAnyLoginReadsBack(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := rapid.OneOf(rapid.String(), rapid.StringMatching(`[\\"'/*;={} \nn]*`))
		want := Login{"a.B", rapid.MapOf(text, text).Draw(t, "options")}
		inline, err := ParseInline(want.String())
		const before = "Other { x required; };\n/* } */ KafkaClient { // ;\n"
		filed, fileErr := ParseFile(before + want.String() + " y optional; };")
		if err != nil || fileErr != nil ||
			!maps.Equal(inline.Options, want.Options) || !maps.Equal(filed.Options, want.Options) {
			t.Fatal(inline, err, filed, fileErr)
		}
	})
}

func TestErrorsNameTheCauseAndNoSecret(t *testing.T) {
	for text, want := range map[string]string{
		`a.B required password="hunter2" `:  "a space after a line's last backslash",
		`a.B required password="hunter2;`:   "quotation mark",
		`a.B required password=a hunter2;`:  "option 2",
		`a.B password="hunter2";`:           "the word required",
		`a.B required password="a";hunter2`: "more after",
	} {
		_, err := ParseInline(text)
		if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%s: %v", text, err)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add(`KafkaClient { a.B required x="y\"" /* c */ z='w'; };`)
	f.Fuzz(func(t *testing.T, text string) {
		for _, parse := range []func(string) (Login, error){ParseInline, ParseFile} {
			if login, err := parse(text); err == nil {
				if again, err := ParseInline(login.String()); err != nil || !maps.Equal(again.Options, login.Options) {
					t.Errorf("%q does not read back: %v", login, err)
				}
			}
		}
	})
}
