package output

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"sync"
	"sync/atomic"
	"time"

	"github.com/kgo-cli/kgo/internal/protocol/errcode"
)

// Printer writes to a command's two output streams. Its methods may be called from several goroutines.
type Printer struct {
	Format Format
	// Out buffers Stdout, and keeps its first error for the end of the command.
	Out            *bufio.Writer
	Stdout, Stderr io.Writer
	// ShowProgress is true if Stderr is a terminal.
	ShowProgress bool
	// Width is that of the terminal that Stdout is, or else 0.
	Width int
	// DryRun is true if the command only shows what it would do.
	DryRun bool
	Now    func() time.Time

	mu            sync.Mutex // guards Out
	progressDrawn atomic.Bool
}

// Print writes to standard output.
func (p *Printer) Print(text string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	_, _ = p.Out.WriteString(text)
}

// Println writes a line to standard output.
func (p *Printer) Println(line string) { p.Print(line + "\n") }

// Printf writes formatted text to standard output.
func (p *Printer) Printf(format string, args ...any) { p.Print(fmt.Sprintf(format, args...)) }

// Flush shows what has been printed so far.
func (p *Printer) Flush() {
	p.mu.Lock()
	defer p.mu.Unlock()
	_ = p.Out.Flush()
}

// Notice writes a line to standard error, after all that has been printed, since harnesses merge the two.
func (p *Printer) Notice(line string) {
	p.EndProgress()
	p.Flush()
	_, _ = io.WriteString(p.Stderr, line+"\n")
}

// LogError writes err to standard error as the Java tools log one, without the stack.
func (p *Printer) LogError(err error) { p.log("ERROR", Thrown(err)) }

// LogWarning is [Printer.LogError] for what does not fail the command.
func (p *Printer) LogWarning(message string) { p.log("WARN", message) }

func (p *Printer) log(level, message string) {
	p.Notice(fmt.Sprintf("[%s] %s %s", p.Now().Format("2006-01-02 15:04:05,000"), level, message))
}

// Thrown is err's text, after the name of the Java exception that scripts know it by.
func Thrown(err error) string {
	if exception := errcode.Exception(err); exception != "" {
		return exception + ": " + err.Error()
	}
	if errors.Is(err, context.Canceled) {
		return "interrupted: " + err.Error()
	}
	return err.Error()
}
