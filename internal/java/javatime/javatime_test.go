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
		letters := rapid.SampledFrom([]string{"Z", "X", "XX", "XXX"}).Draw(t, "letters")
		text, _ := javatime.Format("yyyy-MM-dd'T'HH:mm:ss.SSS"+letters, want)
		if got, err := javatime.ParseTime(text); err != nil || !got.Equal(want) {
			t.Fatalf("%s is read as %v, %v", text, got, err)
		}
	})
}

func TestATimeWithoutAZoneIsUTC(t *testing.T) {
	want := time.Date(2026, 1, 31, 0, 0, 0, 0, time.UTC)
	for _, text := range []string{"2026-01-31", "2026-01-31 00:00", "2026-01-31t00:00:00", " 2026-01-31T00:00:00.000 "} {
		if got, err := javatime.ParseTime(text); err != nil || !got.Equal(want) {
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
	if got, err := javatime.ParseDuration("+pt1,5s"); got != 1500*time.Millisecond {
		t.Errorf("%v, %v", got, err)
	}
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

func TestNumbersNeedNoLeadingZeros(t *testing.T) {
	for text, want := range map[string]string{
		"2020-1-1T0:0:0.0":            "2020-01-01T00:00:00Z",
		"2020-1-2T3:4:5.678+01:00":    "2020-01-02T02:04:05.678Z",
		"2020-1-2T3:4:5.5-0130":       "2020-01-02T04:34:05.5Z",
		"2020-01-02 03:04:05,000001Z": "2020-01-02T03:04:05.000001Z",
		"2020-1-2":                    "2020-01-02T00:00:00Z",
	} {
		if got, err := javatime.ParseTime(text); err != nil || got.UTC().Format(time.RFC3339Nano) != want {
			t.Errorf("%q: %v, %v", text, got, err)
		}
	}
	for _, text := range []string{"2021-2-29T0:0:0.0", "2020-13-1", "2020-1-1T24:0:0.0", "2020-1-1T0:0:60", "1-1-2020"} {
		if got, err := javatime.ParseTime(text); err == nil {
			t.Errorf("%q is read as %v", text, got)
		}
	}
}

func TestKafkasDateTimeCountsMilliseconds(t *testing.T) {
	for fraction, want := range map[string]int64{"": 0, ".5": 5, ".50Z": 50, ".500": 500, ".250000": 250} {
		if got, err := javatime.ParseDateTime("1970-1-1T0:0:0" + fraction); err != nil || got.UnixMilli() != want {
			t.Errorf("%q: %v, %v", fraction, got, err)
		}
	}
}
