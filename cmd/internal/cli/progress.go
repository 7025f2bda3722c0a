package cli

import (
	"fmt"
	"io"
	"strings"
)

const eraseLine = "\r\x1b[K"

// Progress redraws one line on standard error, if that is a terminal.
func (e *Env) Progress(share float64, text string) {
	if e.ShowProgress {
		e.Flush()
		_, _ = fmt.Fprintf(e.Stderr, "%s%3.0f%% %s %s", eraseLine, 100*min(max(share, 0), 1), Bar(share, 20), text)
	}
}

// EndProgress erases the line.
func (e *Env) EndProgress() {
	if e.ShowProgress {
		_, _ = io.WriteString(e.Stderr, eraseLine)
	}
}

// Bar draws a share from 0 to 1.
func Bar(share float64, width int) string {
	filled := min(max(int(share*float64(width)+0.5), 0), width)
	return strings.Repeat("█", filled) + strings.Repeat("░", width-filled)
}

// Share is 0 of nothing.
func Share[T int | int64](part, whole T) float64 { return float64(part) / float64(max(whole, 1)) }

// Bytes is a size for people.
func Bytes(n int64) string {
	size, units := float64(n), []string{"KiB", "MiB", "GiB", "TiB", "PiB"}
	if n < 1024 {
		return Number(n) + " B"
	}
	for size /= 1024; size >= 1024 && len(units) > 1; size /= 1024 {
		units = units[1:]
	}
	return fmt.Sprintf("%.1f %s", size, units[0])
}
