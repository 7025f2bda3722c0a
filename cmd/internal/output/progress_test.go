package output

import (
	"bufio"
	"io"
	"strings"
	"testing"
)

func TestOnlyADrawnProgressLineIsErased(t *testing.T) {
	var terminal strings.Builder
	p := Printer{Out: bufio.NewWriter(io.Discard), Stderr: &terminal, ShowProgress: true, Width: 8}
	p.EndProgress()
	p.Progress(1, "too long")
	p.Notice("done")
	p.EndProgress()
	if got, want := terminal.String(), eraseLine+"100% ██"+eraseLine+"done\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
