package units_test

import (
	"math/rand/v2"
	"testing"
	"time"

	"github.com/kgo-cli/kgo/internal/units"
)

func TestSettingsTakeUnitsByTheirNames(t *testing.T) {
	for _, c := range []struct{ key, value, want string }{
		{"retention.ms", "7d", "604800000"},
		{"retention.ms", " 1.5 H ", "5400000"},
		{"retention.ms", "1m30s", "90000"},
		{"retention.ms", "010s", "10000"},
		{"retention.ms", "-1", "-1"},
		{"retention.ms", "1M", "1M"},
		{"retention.ms", "0.5ms", "0.5ms"},
		{"retention.ms", "1e3s", "1e3s"},
		{"retention.ms", "5MB", "5MB"},
		{"retention.ms", "999999999999999d", "999999999999999d"},
		{"retention.bytes", "50MB", "50000000"},
		{"segment.bytes", "1gib", "1073741824"},
		{"producer_byte_rate", "1.5KiB", "1536"},
		{"cleanup.policy", "7d", "7d"},
	} {
		if got := units.Expand(c.key, c.value); got != c.want {
			t.Errorf("%s=%s became %q, want %q", c.key, c.value, got, c.want)
		}
	}
}

func TestValuesAreExplainedOnlyWhereThatHelps(t *testing.T) {
	for value, want := range map[string]string{"86400000": "86400000 (1d)", "1234": "1234", "-1": "-1", "x": "x"} {
		if got := units.Explain("retention.ms", value); got != want {
			t.Errorf("%s became %q, want %q", value, got, want)
		}
	}
}

func TestDurationsNeedAUnit(t *testing.T) {
	if got, err := units.ParseDuration("1d12h"); err != nil || got != 36*time.Hour {
		t.Errorf("got %v, %v", got, err)
	}
	for _, text := range []string{"5", "", "d", "200000d"} {
		if got, err := units.ParseDuration(text); err == nil {
			t.Errorf("%q became %v", text, got)
		}
	}
}

func TestWhatIsWrittenIsReadBack(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	factors := []int64{1, 1000, 1024, 60_000, 1 << 20, 86_400_000, 1e9}
	for range 5000 {
		n := (random.Int64N(1<<31) - 5) * factors[random.IntN(len(factors))]
		if got, err := units.ParseMillis(units.FormatMillis(n)); err != nil || got != n {
			t.Fatalf("%d ms came back as %d, %v", n, got, err)
		}
		if got, err := units.ParseBytes(units.FormatBytes(n)); err != nil || got != n {
			t.Fatalf("%d B came back as %d, %v", n, got, err)
		}
	}
}
