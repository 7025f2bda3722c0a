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

// Remark is [Printer.Notice] for a sentence that people read. A terminal would break it inside a word, so there it is
// broken at spaces. It stays one line if either stream is redirected, since a script may then be reading.
func (p *Printer) Remark(sentence string) {
	if p.ShowProgress && p.Width > 0 {
		sentence = breakAtSpaces(sentence, p.Width)
	}
	p.Notice(sentence)
}

// LogError writes err to standard error as the Java tools log one, without the stack. It is always one line, since
// errors are searched for, and may hold a command to copy.
func (p *Printer) LogError(err error) { p.Notice(p.logLine("ERROR", Thrown(err))) }

// LogWarning is a [Printer.Remark] in the form of Java's log, for what does not fail the command.
func (p *Printer) LogWarning(message string) { p.Remark(p.logLine("WARN", message)) }

func (p *Printer) logLine(level, message string) string {
	return fmt.Sprintf("[%s] %s %s", p.Now().Format("2006-01-02 15:04:05,000"), level, message)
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
