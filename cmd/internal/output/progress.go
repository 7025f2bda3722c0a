package output

import (
	"fmt"
	"io"
	"strings"
)

const eraseLine = "\r\x1b[K"

// Progress redraws one line on standard error, if that is a terminal.
func (p *Printer) Progress(share float64, text string) {
	if p.ShowProgress {
		p.Flush()
		_, _ = fmt.Fprintf(p.Stderr, "%s%3.0f%% %s %s", eraseLine, 100*min(max(share, 0), 1), Bar(share, 20), text)
	}
}

// EndProgress erases the line.
func (p *Printer) EndProgress() {
	if p.ShowProgress {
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
