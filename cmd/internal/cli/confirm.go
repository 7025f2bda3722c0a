package cli

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"os"
	"strings"

	"golang.org/x/term"

	"github.com/kgo-cli/kgo/cmd/internal/output"
)

// maxListed keeps a question, and its first line above all, on one screen.
const maxListed = 20

// Question is what a destructive action is about to do to a protected cluster.
type Question struct {
	// Context is the one that protects the cluster. Its name is the answer.
	Context string
	// What completes "This will ...", and Items are the things that it touches.
	What  string
	Items []string
}

func (q Question) String() string {
	var text strings.Builder
	fmt.Fprintf(&text, "Context %q protects this cluster. This will %s", q.Context, output.Harmless(q.What))
	if len(q.Items) == 0 {
		return text.String() + "."
	}
	text.WriteString(":")
	for _, item := range q.Items[:min(len(q.Items), maxListed)] {
		text.WriteString("\n  " + output.Harmless(item))
	}
	if len(q.Items) > maxListed {
		fmt.Fprintf(&text, "\n  and %d more, %d in all", len(q.Items)-maxListed, len(q.Items))
	}
	return text.String()
}

func isDestructive(action Action) bool { return action.Destructive }

// Confirm returns nil if --yes was given, or if someone at the terminal types the context's name. Actions reach it
// through their cluster's Confirm, which knows whether there is anything to ask.
func (e *Env) Confirm(ctx context.Context, question Question) error {
	if e.yes {
		return nil
	}
	e.Notice(question.String())
	if !e.canAsk() {
		return fmt.Errorf("not confirmed: context %q wants its name typed, but there is no terminal; give --yes",
			question.Context)
	}
	_, _ = fmt.Fprintf(e.Stderr, "Type %s to go on: ", question.Context)
	answer, err := readLine(ctx, e.Stdin)
	if !strings.HasSuffix(answer, "\n") {
		e.Notice("") // The terminal did not end the line.
	}
	if err != nil {
		return err
	}
	if strings.TrimSpace(answer) != question.Context {
		return fmt.Errorf("not confirmed: the answer was not %q", question.Context)
	}
	return nil
}

// canAsk is true also while the output goes into a pipe. An answer from a pipe would be no sign that anyone has read
// the question.
func (e *Env) canAsk() bool {
	file, isFile := e.Stdin.(*os.File)
	return e.Interactive || isFile && term.IsTerminal(int(file.Fd()))
}

// readLine returns what was typed up to the end of the line or of the input. A terminal hands over one line at a time,
// so the buffer takes nothing that follows.
func readLine(ctx context.Context, terminal io.Reader) (string, error) {
	typed := make(chan string, 1)
	go func() {
		line, _ := bufio.NewReader(terminal).ReadString('\n')
		typed <- line
	}()
	select {
	case line := <-typed:
		return line, nil
	case <-ctx.Done():
		return "", ctx.Err()
	}
}
