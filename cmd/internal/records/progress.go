package records

import (
	"context"
	"fmt"
	"io"
	"sync"
	"time"

	"github.com/kgo-cli/kgo/cmd/internal/output"
	"github.com/kgo-cli/kgo/internal/pipeline"
)

// Progress shows on a terminal how far a search has come, and keeps its line out of the way of the records.
type Progress struct {
	printer *output.Printer
	stdout  io.Writer

	mu      sync.Mutex
	drawn   bool
	midLine bool // the records' last line has not ended, and drawing would erase it
}

// NewProgress takes over the printer's Stdout if that is a terminal too, so it comes before [Display.Attach].
func NewProgress(printer *output.Printer) *Progress {
	p := &Progress{printer: printer, stdout: printer.Stdout}
	if printer.ShowProgress && printer.Width > 0 {
		printer.Stdout = p
	}
	return p
}

// Write erases the line, and writes to standard output.
func (p *Progress) Write(text []byte) (int, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.drawn {
		p.printer.EndProgress()
		p.drawn = false
	}
	if len(text) > 0 {
		p.midLine = text[len(text)-1] != '\n'
	}
	return p.stdout.Write(text)
}

// Show redraws the line until stop is called. Left is about how many records are still to be read.
func (p *Progress) Show(ctx context.Context, counts func() pipeline.Counts, left func() int64) (stop func()) {
	if !p.printer.ShowProgress {
		return func() {}
	}
	ctx, cancel := context.WithCancel(ctx)
	var drawing sync.WaitGroup
	drawing.Go(func() {
		ticker := time.NewTicker(500 * time.Millisecond)
		defer ticker.Stop()
		for {
			select {
			case <-ctx.Done():
				return
			case <-ticker.C:
				p.draw(counts(), left())
			}
		}
	})
	return func() {
		cancel()
		drawing.Wait()
		p.printer.EndProgress()
	}
}

func (p *Progress) draw(counts pipeline.Counts, left int64) {
	if !p.mu.TryLock() { // Records are being written, perhaps for ever.
		return
	}
	defer p.mu.Unlock()
	if !p.midLine {
		p.drawn = true
		text := fmt.Sprintf("%d read, %d found", counts.Read, counts.Passed)
		p.printer.Progress(output.Share(counts.Read, counts.Read+left), text)
	}
}
