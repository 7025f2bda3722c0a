package output

import (
	"bufio"
	"io"
	"strings"
	"testing"
	"time"
)

func TestAWarningBreaksBetweenWordsOnlyOnATerminal(t *testing.T) {
	const message = "group billing-eu has no commit in orders.with.a.name.wider.than.the.terminal so far"
	const stamp = "[0001-01-01 00:00:00,000] WARN "
	for _, test := range []struct {
		width      int
		onTerminal bool
		want       string
	}{
		{40, true, stamp + "group\n  billing-eu has no commit in\n  orders.with.a.name.wider.than.the.terminal\n  so far\n"},
		{200, true, stamp + message + "\n"},
		{40, false, stamp + message + "\n"},
		{0, true, stamp + message + "\n"},
	} {
		var stderr strings.Builder
		p := Printer{
			Out: bufio.NewWriter(io.Discard), Stderr: &stderr, ShowProgress: test.onTerminal, Width: test.width,
			Now: func() time.Time { return time.Time{} },
		}
		p.LogWarning(message)
		if got := stderr.String(); got != test.want {
			t.Errorf("at %d columns got %q, want %q", test.width, got, test.want)
		}
	}
}
