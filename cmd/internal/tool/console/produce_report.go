package console

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"sync"

	"github.com/kgo-cli/kgo/cmd/internal/cli"
	"github.com/kgo-cli/kgo/pkg/produce"
)

// lineCounts is also the JSON document.
type lineCounts struct {
	Acknowledged int64 `json:"acknowledged_records"`
	Failed       int64 `json:"failed_records"`
	Unknown      int64 `json:"unknown_records"`
}

// lineReport tells what became of each line, and keeps those that failed. The sender and the producer's
// callbacks use it at once.
type lineReport struct {
	env *cli.Env

	mu sync.Mutex // guards all but Acknowledged, which is the callbacks' alone
	lineCounts
	file    *os.File // nil without --failed-to
	kept    *bufio.Writer
	keepErr error
}

func newLineReport(env *cli.Env, path string) (r *lineReport, err error) {
	r = &lineReport{env: env}
	if path == "" {
		return r, nil
	}
	if r.file, err = os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o666); err != nil {
		return nil, err
	}
	r.kept = bufio.NewWriter(r.file)
	if input, ok := env.Stdin.(*os.File); ok {
		from, _ := input.Stat()
		if to, _ := r.file.Stat(); os.SameFile(from, to) && to.Mode().IsRegular() {
			return nil, errors.Join(cli.Misuse("--failed-to is the input itself; name another file"), r.file.Close())
		}
	}
	return r, nil
}

func (r *lineReport) prompt() {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.env.Print(">")
	r.env.Flush()
}

// settle takes the result of a send whose Tag is the line's number.
func (r *lineReport) settle(result *produce.Result, line []byte) {
	switch result.Outcome {
	case produce.Acknowledged:
		r.Acknowledged++
	case produce.Unknown:
		r.note(&r.Unknown, fmt.Errorf("line %d may not have been written: %w", result.Tag, result.Err), bytes.NewReader(line))
	default:
		r.refuse(result.Tag, result.Err, bytes.NewReader(line))
	}
}

// refuse reads all of line.
func (r *lineReport) refuse(number uint64, cause error, line io.Reader) {
	if missing, ok := errors.AsType[missingError](cause); ok {
		r.note(&r.Failed, fmt.Errorf("No %s found on line number %d", string(missing), number), line) //nolint:staticcheck // Java's words
	} else {
		r.note(&r.Failed, fmt.Errorf("line %d was not written: %w", number, cause), line)
	}
}

func (r *lineReport) note(count *int64, failure error, line io.Reader) {
	r.mu.Lock()
	defer r.mu.Unlock()
	*count++
	r.env.LogError(failure)
	if r.file == nil {
		_, _ = io.Copy(io.Discard, line) // The next read meets any error again.
	} else {
		r.keep(line)
	}
}

// abandon counts the line that stopped the run, and keeps rest, which begins with it.
func (r *lineReport) abandon(rest io.Reader) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.Failed++; r.file != nil {
		r.keep(rest)
	}
}

// keep ends the text with a newline, since more may follow the input's last line.
func (r *lineReport) keep(text io.Reader) {
	tail := &lastByte{Writer: r.kept}
	_, err := io.Copy(tail, text)
	if tail.last != '\n' {
		_ = r.kept.WriteByte('\n') // Flush reports it.
	}
	r.keepErr = cmp.Or(r.keepErr, err, r.kept.Flush())
}

type lastByte struct {
	io.Writer
	last byte
}

func (w *lastByte) Write(data []byte) (int, error) {
	if len(data) > 0 {
		w.last = data[len(data)-1]
	}
	return w.Writer.Write(data)
}

func (r *lineReport) close() error {
	if r.file == nil {
		return nil
	}
	if err := cmp.Or(r.keepErr, r.file.Close()); err != nil {
		return fmt.Errorf("%s lacks some of the failed lines: %w", r.file.Name(), err)
	}
	return nil
}

// print is silent in Java's format.
func (r *lineReport) print(format cli.Format) {
	switch format {
	case cli.JSON:
		cli.PrintJSON(r.env, r.lineCounts)
	case cli.Table:
		r.env.PrintTable([]string{"Acknowledged", "Failed", "Unknown"}, [][]string{{cli.Number(r.Acknowledged), cli.Number(r.Failed), cli.Number(r.Unknown)}})
	}
}
