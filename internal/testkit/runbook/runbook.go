// Package runbook runs the commands of a page of the docs, so that the page stays true.
//
// In a console block a line that starts with "$ " is a command, which goes on after a backslash, and the lines below
// it are its output. The command must exit with 0, or with N if it ends in the comment "# exits N". Each line of
// output must be printed, in that order, on either stream. Numbers, spaces and the frames of tables may differ, and
// "…" stands for any text. Any other block is saved as a file if the text before it ends with `NAME`: in backquotes.
package runbook

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"
)

// Runbook is a section of a page, and the world that it runs in.
type Runbook struct {
	// Page is the file. Heading is the section's title without its #, or empty for the whole page.
	Page, Heading string
	// Env is added to the environment. Its PATH must lead to kgo.
	Env []string
	// Dir is where the commands run. It is a new folder if empty.
	Dir string
	// Before, if set, gets each command, and returns the one to run. A test puts its own addresses in, or does by
	// other means what the command stands for, and returns nothing.
	Before func(command string) string
}

// Run runs the section's commands one by one. What they export holds for the later ones.
func (r Runbook) Run(t *testing.T) {
	t.Helper()
	page, err := os.ReadFile(r.Page)
	if err != nil {
		t.Fatal(err)
	}
	steps := parse(string(page), r.Heading)
	if len(steps) == 0 {
		t.Fatalf("%s has no commands under %q", r.Page, r.Heading)
	}
	if r.Dir == "" {
		r.Dir = t.TempDir()
	}
	preamble := "set -o pipefail\n"
	for _, step := range steps {
		if r.Before != nil && step.file == "" {
			step.command = r.Before(step.command)
		}
		switch {
		case step.file != "":
			err = os.WriteFile(filepath.Join(r.Dir, step.file), []byte(strings.Join(step.lines, "\n")+"\n"), 0o600)
		case strings.HasPrefix(step.command, "export "):
			preamble += step.command + "\n"
		case step.command != "":
			err = r.run(t, preamble, step)
		}
		if err != nil {
			t.Fatalf("%s: %v", r.Page, err)
		}
	}
}

func (r Runbook) run(t *testing.T, preamble string, step step) error {
	shell := exec.CommandContext(t.Context(), "bash", "-c", preamble+step.command)
	shell.Dir = r.Dir
	shell.Env = append(os.Environ(), r.Env...)
	printed, err := shell.CombinedOutput()
	if shell.ProcessState == nil {
		return err
	}
	_, code, _ := strings.Cut(step.command, "# exits ")
	want, _ := strconv.Atoi(code)
	if got := shell.ProcessState.ExitCode(); got != want {
		return fmt.Errorf("%s\nexited with %d, not %d:\n%s", step.command, got, want, printed)
	}
	rest := blur(string(printed))
	for _, line := range step.lines {
		for part := range strings.SplitSeq(line, "…") {
			var found bool
			if _, rest, found = strings.Cut(rest, blur(part)); !found {
				return fmt.Errorf("%s\ndid not print %q:\n%s", step.command, line, printed)
			}
		}
	}
	return nil
}

// blur takes out what differs from run to run.
func blur(text string) string {
	text = regexp.MustCompile(`\d[\d.,]*`).ReplaceAllString(text, "0")
	return regexp.MustCompile(`[\s─-╿]+`).ReplaceAllString(text, "")
}
