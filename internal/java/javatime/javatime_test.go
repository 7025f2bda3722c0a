package javatime_test

import (
	"fmt"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/kgo-cli/kgo/internal/java/javatime"
)

func TestWhatIsFormattedParses(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		zone := time.FixedZone("", 3600*rapid.IntRange(-12, 12).Draw(t, "zone"))
		want := time.UnixMilli(rapid.Int64Range(0, 1<<42).Draw(t, "time")).In(zone)
		text, _ := javatime.Format("yyyy-MM-dd'T'HH:mm:ss.SSS"+rapid.SampledFrom([]string{"Z", "X", "XX", "XXX"}).Draw(t, "letters"), want)
		if got, err := javatime.ParseTime(text); err != nil || !got.Equal(want) {
			t.Fatalf("%s is read as %v, %v", text, got, err)
		}
	})
}

func TestATimeWithoutAZoneIsUTC(t *testing.T) {
	for _, text := range []string{"2026-01-31", "2026-01-31 00:00", "2026-01-31t00:00:00", " 2026-01-31T00:00:00.000 "} {
		if got, err := javatime.ParseTime(text); err != nil || !got.Equal(time.Date(2026, 1, 31, 0, 0, 0, 0, time.UTC)) {
			t.Errorf("%q: %v, %v", text, got, err)
		}
	}
}

func TestDurations(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		n := rapid.SliceOfN(rapid.Int64Range(0, 999), 4, 4).Draw(t, "parts")
		want := time.Duration(n[0]*86400+n[1]*3600+n[2]*60+n[3]) * time.Second
		if got, err := javatime.ParseDuration(fmt.Sprintf("P%dDT%dH%dM%dS", n[0], n[1], n[2], n[3])); got != want {
			t.Fatalf("%v, %v", got, err)
		}
	})
	for _, text := range []string{"", "P", "PT", "1h", "P1M", "P99999999D"} {
		if _, err := javatime.ParseDuration(text); err == nil {
			t.Errorf("%q parses", text)
		}
	}
}

func TestFormat(t *testing.T) {
	at := time.Date(2026, 3, 7, 0, 4, 5, 6e6, time.UTC)
	if got, _ := javatime.Format("EEE d MMM yy, h 'o''clock' a S", at); got != "Sat 7 Mar 26, 12 o'clock AM 6" {
		t.Errorf("got %q", got)
	}
	if _, err := javatime.Format("q", at); err == nil {
		t.Error("an unknown letter was accepted")
	}
}
