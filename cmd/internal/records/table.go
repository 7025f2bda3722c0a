package records

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/kgo-cli/kgo/cmd/internal/output"
	"github.com/kgo-cli/kgo/internal/pipeline/format"
)

// The first rows wait for the others, but only so many, so large and so long.
const (
	mostHeldRows = 1000
	longestHeld  = 4 << 10
	holdFor      = time.Second
)

// table draws the lines of [format.Cells] as one table. A short run gets the usual one. Otherwise the first rows set
// the widths and the rest are drawn as they come, since the usual one needs all rows, and pads each to the widest.
type table struct {
	printer *output.Printer
	mayHold bool

	mu    sync.Mutex
	held  [][]string
	timer *time.Timer
	frame *frame // nil until drawing has begun
}

func newTable(printer *output.Printer, mayHold bool) *table {
	return &table{printer: printer, mayHold: mayHold}
}

// Write takes whole lines.
func (t *table) Write(text []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	holds := t.mayHold && t.frame == nil
	for line := range bytes.Lines(text) {
		t.held = append(t.held, strings.Split(string(line[:len(line)-1]), "\t"))
		holds = holds && len(line) <= longestHeld && len(t.held) <= mostHeldRows
	}
	if !holds {
		return len(text), t.drawHeld()
	}
	if t.timer == nil {
		t.timer = time.AfterFunc(holdFor, t.stopHolding)
	}
	return len(text), nil
}

func (t *table) stopHolding() {
	t.mu.Lock()
	defer t.mu.Unlock()
	if len(t.held) > 0 {
		_ = t.drawHeld() // The frame keeps its first error.
	}
}

func (t *table) drawHeld() error {
	if t.frame == nil {
		t.frame = newFrame(t.printer.Stdout, format.CellTitles(), t.held, t.printer.Width)
	}
	for _, row := range t.held {
		t.frame.row(row)
	}
	t.held = nil
	return t.frame.out.Flush()
}

// finish must not follow a write that is still blocked.
func (t *table) finish() error {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.frame != nil {
		t.frame.rule("└", "┴", "┘")
		if err := t.frame.out.Flush(); err != nil {
			return fmt.Errorf("writing the output: %w", err)
		}
		return nil
	}
	slices.SortStableFunc(t.held, byPartition)
	whole := output.NewTable(format.CellTitles()...)
	for _, row := range t.held {
		whole.Add(row...)
	}
	t.held = nil
	if !whole.Empty() {
		t.printer.Table(whole)
	}
	return nil
}

// byPartition orders rows by their first two cells. Of two numbers, the shorter is the smaller.
func byPartition(a, b []string) int {
	return cmp.Or(cmp.Compare(a[0], b[0]), cmp.Compare(len(a[1]), len(b[1])), cmp.Compare(a[1], b[1]))
}
