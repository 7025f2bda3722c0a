package output

import (
	"cmp"
	"fmt"
	"io"
	"strings"
)

const eraseLine = "\r\x1b[K"

// Progress redraws one line on standard error, if that is a terminal.
func (p *Printer) Progress(share float64, text string) {
	if !p.ShowProgress {
		return
	}
	p.Flush()
	line := fmt.Sprintf("%3.0f%% %s %s", 100*min(max(share, 0), 1), Bar(share, 20), text)
	// A line that wrapped could not be erased. The terminal's width is not known while stdout is a pipe.
	_, _ = fmt.Fprintf(p.Stderr, "%s%.*s", eraseLine, cmp.Or(p.Width, 80)-1, line)
	p.progressDrawn.Store(true)
}

// EndProgress erases the line, if there is one.
func (p *Printer) EndProgress() {
	if p.progressDrawn.Swap(false) {
		_, _ = io.WriteString(p.Stderr, eraseLine)
	}
}

// Bar draws a share from 0 to 1.
func Bar(share float64, width int) string {
	filled := min(max(int(share*float64(width)+0.5), 0), width)
	return strings.Repeat("█", filled) + strings.Repeat("░", width-filled)
}

// Share is part divided by whole, and 0 of nothing.
func Share[T int | int64](part, whole T) float64 { return float64(part) / float64(max(whole, 1)) }
