package plain_test

import (
	"encoding/json"
	"math/big"
	"math/rand/v2"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/kgo-cli/kgo/internal/schema/plain"
)

func TestStringsAreReadBackByEncodingJSON(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	pieces := []string{
		"a", "abcdefgh", `"`, `\`, "\n", "\x00", "\x1f", " ", "\x7f", "é", "€", "😀", "\ufffd", "\xff", "\xc3",
	}
	for range 20_000 {
		var text string
		for range random.IntN(12) {
			text += pieces[random.IntN(len(pieces))]
		}
		quoted, err := plain.AppendString(nil, []byte(text))
		if (err == nil) != utf8.ValidString(text) {
			t.Fatalf("%q: %v", text, err)
		}
		if err != nil {
			continue
		}
		var theirs string
		ours, err := plain.Parse(quoted)
		if json.Unmarshal(quoted, &theirs) != nil || theirs != text || err != nil || ours.Text != text {
			t.Fatalf("%q became %s", text, quoted)
		}
	}
}

func TestDecimalsAgreeWithMathBig(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 2))
	for range 20_000 {
		unscaled := make([]byte, 1+random.IntN(40))
		for i := range unscaled {
			unscaled[i] = []byte{0, 0xff, 0x80, byte(random.Uint32())}[random.IntN(4)]
		}
		scale := random.IntN(60) - 10
		want := new(big.Int).SetBytes(unscaled)
		if unscaled[0] >= 0x80 {
			want.Sub(want, new(big.Int).Lsh(big.NewInt(1), uint(8*len(unscaled))))
		}
		printed, err := plain.AppendDecimal(nil, unscaled, scale)
		got, _ := new(big.Rat).SetString(string(printed))
		exact, _ := new(big.Rat).SetString(want.String() + "e" + big.NewInt(int64(-scale)).String())
		if err != nil || !json.Valid(printed) || got.Cmp(exact) != 0 {
			t.Fatalf("%x at scale %d became %s, %v", unscaled, scale, printed, err)
		}

		d, err := plain.Value{Kind: plain.Number, Text: string(printed)}.Decimal()
		again, _ := plain.AppendDecimal(nil, d.Unscaled(), d.Scale)
		if err != nil || string(again) != string(printed) || len(d.Unscaled()) > len(unscaled) {
			t.Fatalf("%s came back as %s in %x, %v", printed, again, d.Unscaled(), err)
		}
	}
	if _, err := plain.AppendDecimal(nil, []byte(strings.Repeat("x", 1<<20)), 0); err == nil {
		t.Error("a decimal of a megabyte was printed")
	}
}

func TestTimesAgreeWithPackageTime(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 3))
	for range 20_000 {
		second := plain.FirstSecond + random.Int64N(plain.LastSecond-plain.FirstSecond+1)
		micros := random.Int64N(1e6)
		got := plain.AppendFraction(plain.AppendClock(append(plain.AppendDate(nil, second), ' '), second), micros, 6)
		if want := time.Unix(second, micros*1000).UTC().Format("2006-01-02 15:04:05.000000"); string(got) != want {
			t.Fatalf("got %s, want %s", got, want)
		}
	}
}

func TestWholeNumbers(t *testing.T) {
	for text, want := range map[string]int64{"1e3": 1000, "-2.0": -2, "0e999999": 0, "9223372036854775807": 1<<63 - 1} {
		if got, err := (plain.Value{Kind: plain.Number, Text: text}).Int(64); err != nil || got != want {
			t.Errorf("%s: got %d, %v", text, got, err)
		}
	}
	for _, text := range []string{"1.5", "1e19", "1e-1", "9223372036854775808", "1e999999999", "1e99999999999999999999"} {
		if got, err := (plain.Value{Kind: plain.Number, Text: text}).Int(64); err == nil {
			t.Errorf("%s was taken for %d", text, got)
		}
	}
}
