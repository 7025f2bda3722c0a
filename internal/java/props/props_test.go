package props_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"
	"unicode/utf16"

	"pgregory.net/rapid"

	"github.com/kgo-cli/kgo/internal/java/props"
)

// escaped writes text in one of the ways that Java reads, with continuations anywhere between its characters.
func escaped(t *rapid.T, text string) string {
	var out strings.Builder
	for _, c := range text {
		out.WriteString(rapid.SampledFrom([]string{"", "", "\\\n", "\\\r\n \t", "\\\r  "}).Draw(t, "continuation"))
		if c > ' ' && !strings.ContainsRune(`\=:#!`, c) && rapid.Bool().Draw(t, "plain") {
			out.WriteRune(c)
			continue
		}
		for _, unit := range utf16.AppendRune(nil, c) {
			fmt.Fprintf(&out, `\u%04x`, unit)
		}
	}
	return out.String()
}

func TestAnyPropertiesReadBack(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		want := rapid.MapOfN(rapid.StringN(1, 8, -1), rapid.StringN(0, 8, -1), 0, 4).Draw(t, "properties")
		text := ""
		for _, key := range slices.Sorted(maps.Keys(want)) {
			text += escaped(t, key) + rapid.SampledFrom([]string{"=", " : ", "\t"}).Draw(t, "separator")
			text += escaped(t, want[key]) + rapid.SampledFrom([]string{"\n", "\r\n", "\r #\\\r"}).Draw(t, "ending")
		}
		if got, err := props.Parse([]byte(text)); err != nil || !maps.Equal(got, want) {
			t.Fatalf("%q is read as %q, %v", text, got, err)
		}
	})
}

func FuzzParse(f *testing.F) {
	f.Add("a\\ b = \\uD83D\\uDE00\\\r\n c\n#d")
	f.Fuzz(func(t *testing.T, text string) {
		withLF := strings.ReplaceAll(text, "\r", "")
		want, wantErr := props.Parse([]byte(withLF))
		got, err := props.Parse([]byte(strings.ReplaceAll(withLF, "\n", "\r\n")))
		if !maps.Equal(got, want) || fmt.Sprint(err) != fmt.Sprint(wantErr) {
			t.Errorf("%q is read otherwise with CRLF", withLF)
		}
	})
}

type settings struct {
	name    string
	enabled bool
	count   int
	wait    time.Duration
}

func read(values map[string]string) (settings, error) {
	s := settings{name: "default", count: 1, wait: time.Second}
	r := props.NewReader(values)
	r.String("name", &s.name)
	r.Bool("enabled", &s.enabled)
	r.Int("count", &s.count, 1)
	r.Millis("wait", &s.wait)
	r.Only("class", "it is fixed", "Known")
	return s, r.Err()
}

func TestValuesAreTypedAndEmptyOnesLeaveTheDefault(t *testing.T) {
	got, err := read(map[string]string{
		"name": " ", "enabled": "TRUE ", "count": " 7", "wait": "9223372036854775807", "class": "known",
	})
	if want := (settings{name: "default", enabled: true, count: 7, wait: 876000 * time.Hour}); err != nil || got != want {
		t.Errorf("%+v, %v", got, err)
	}
	if list := props.NewReader(map[string]string{"l": "a, b,,c"}).List("l"); strings.Join(list, "|") != "a|b|c" {
		t.Errorf("%q", list)
	}
}

func TestEveryBadValueIsNamed(t *testing.T) {
	_, err := read(map[string]string{"enabled": "yes", "count": "0", "wait": "1s", "class": "Other"})
	const want = `property enabled=yes: must be one of true, false
property count=0: must be a whole number, 1 or more
property wait=1s: must be a whole number, 0 or more
property class=Other: it is fixed`
	if fmt.Sprint(err) != want {
		t.Error(err)
	}
}
