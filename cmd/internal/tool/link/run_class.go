package link

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/kgo-cli/kgo/cmd/internal/cli"
	"github.com/kgo-cli/kgo/cmd/internal/output"
)

// NewRunClass returns the hidden command that gets a call of kafka-run-class with a class that kgo does not stand in
// for. It passes that on to Kafka's own script.
func NewRunClass(env *cli.Env) *cobra.Command {
	var args []string
	command := cli.Command{
		Use:          runClass + " CLASS",
		TakesArgs:    true,
		NoOutputFlag: true,
		Rules: func(rules *cli.Rules) {
			args = rules.Args()
			class, _ := splitAtClass(args)
			rules.Check(class != "", "give the class to run")
		},
		Action: cli.Action{Run: func(context.Context) (output.Result, error) {
			return nil, passOn(env.Getenv("PATH"), args)
		}},
	}.Build(env)
	command.Hidden = true
	return command
}

// passOn returns only if it fails.
func passOn(searchPath string, args []string) error {
	for _, dir := range filepath.SplitList(searchPath) {
		for _, name := range []string{runClass + ".sh", runClass} {
			script, err := exec.LookPath(filepath.Join(dir, name))
			if err == nil && !isOurs(script) && !isLauncher(script) {
				return fmt.Errorf("running %s: %w", script, syscall.Exec(script, append([]string{script}, args...), os.Environ()))
			}
		}
	}
	class, _ := splitAtClass(args)
	return fmt.Errorf("kgo cannot run %s this way, and no other %s.sh is on the PATH", class, runClass)
}
