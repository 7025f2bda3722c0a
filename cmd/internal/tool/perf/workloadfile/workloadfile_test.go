package workloadfile

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/kgo-cli/kgo/internal/testkit/kafkatest"
)

func read(t *testing.T, text string) (*Workload, error) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "workload.yaml")
	kafkatest.Must(t, os.WriteFile(path, []byte(text), 0o600))
	return Read(path)
}

func TestAFileMeansTheSameHoweverItWasSaved(t *testing.T) {
	const clean = "version: 1\nconfig: {a: 1}\n" +
		"loads:\n  - &one\n    topic: t\n    config: b=2\n  - <<: *one\n    topic: u\n"
	want := []Load{
		{Flags: Flags{"topic": {"t"}, "config": {"a=1", "b=2"}}},
		{Flags: Flags{"topic": {"u"}, "config": {"a=1", "b=2"}}},
	}
	wide := []byte{0xff, 0xfe}
	for _, unit := range utf16.Encode([]rune(clean)) {
		wide = append(wide, byte(unit), byte(unit>>8))
	}
	for _, text := range []string{
		clean, "\ufeff" + clean, strings.ReplaceAll(clean, "\n", " \r\n\r\n"), string(wide), "---\n" + clean + "---\n",
	} {
		w, err := read(t, text)
		if err != nil || !reflect.DeepEqual(w.Loads, want) {
			t.Errorf("%q: %+v, %v", text, w, err)
		}
	}
}

func TestBadFilesAreRefusedByTheirCause(t *testing.T) {
	doubling := "version: 1\na0: &a0 [x, x]\n"
	var keys strings.Builder
	for i := range 2000 {
		fmt.Fprintf(&keys, "key%d: 1\n", i)
		if i < 60 {
			doubling += fmt.Sprintf("a%d: &a%[1]d [*a%d, *a%[2]d]\n", i+1, i)
		}
	}
	const theirs = "topics: 1\npartitionsPerTopic: 1\nproducersPerTopic: 1\nmessageSize: 1000\n"
	for text, want := range map[string]string{
		"":                                      "empty",
		"- 1":                                   "not a YAML mapping",
		"a: 1":                                  "neither kgo's",
		"version: 1\n---\nversion: 1":           "more than one",
		"version: 1\n\ttopic: t":                "line 2: the line is indented with a tab",
		"version:\u00a01\ntopic: t":             "line 1: the line has a no-break space",
		"```yaml\nversion: 1\n```":              "line 1: ``` is Markdown",
		"version: 1\ntopic: a\ntopic: b":        "already defined",
		"version: 1\nconfig: {a: [1]}":          "line 2: a flag takes",
		"version: 1\na: &a [*a]":                "limit of 100000 values",
		doubling:                                "limit of 100000 values",
		keys.String():                           "limit of 1000 keys",
		strings.Repeat("#", 2<<20):              "limit of 1 MiB",
		theirs:                                  "needs a payloadFile",
		theirs + "payloadFile: absent":          "neither in the current folder",
		theirs + "payloadFile: workload.yaml":   "does not have the messageSize",
		theirs + "keyDistributor: ZIPF":         "keyDistributor",
		theirs + "producerRate: .nan":           "0 or more",
		theirs + "consumerBacklogSizeGB: 1":     "needs a producerRate",
		theirs + "useRandomizedPayloads: true":  "randomizedPayloadPoolSize",
		theirs + "subscriptionsPerTopic: 99999": "subscriptionsPerTopic",
	} {
		if _, err := read(t, text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.80q: got %v, want %q", text, err, want)
		}
	}
}

func TestRandomizedPayloadsAreRandomAndThenZeros(t *testing.T) {
	w, err := read(t, "{topics: 1, partitionsPerTopic: 1, producersPerTopic: 1, messageSize: 100, "+
		"useRandomizedPayloads: true, randomBytesRatio: 0.25, randomizedPayloadPoolSize: 2}")
	kafkatest.Must(t, err)
	first := w.Loads[0].Payloads[0]
	second := w.Loads[0].Payloads[1]
	if !bytes.Equal(first[25:], make([]byte, 75)) || bytes.Equal(first[:25], second[:25]) {
		t.Errorf("%x", w.Loads[0].Payloads)
	}
}

func FuzzWorkload(f *testing.F) {
	f.Add("version: 1\nloads: [{topic: t, groups: [{backlog: 1}], config: {a: b}}]")
	f.Add("driverClass: KafkaBenchmarkDriver\ncommonConfig: a=b")
	f.Fuzz(func(_ *testing.T, text string) {
		_, _ = parseDriver([]byte(text))
		if root, err := parseYAML([]byte(text)); err == nil {
			_, _ = readOwn(root)
		}
	})
}
