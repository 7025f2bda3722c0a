// Package link lets kgo stand under the names of Kafka's tools.
package link

import (
	"cmp"
	"debug/buildinfo"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/kgo-cli/kgo/cmd/internal/cli"
)

// Tools has kgo's command for each of Kafka's tools.
func Tools() map[string]string {
	return map[string]string{
		"kafka-topics": "topics", "kafka-console-producer": "produce", "kafka-console-consumer": "consume",
		"kafka-consumer-groups": "groups", "kafka-configs": "configs", "kafka-reassign-partitions": "reassign",
		"kafka-leader-election": "leader-election", "kafka-get-offsets": "get-offsets", "kafka-log-dirs": "log-dirs",
		"kafka-delete-records": "delete-records", "kafka-broker-api-versions": "broker-api-versions",
		"kafka-producer-perf-test": "perf producer", "kafka-consumer-perf-test": "perf consumer", "kafka-e2e-latency": "perf e2e",
	}
}

// CommandFor returns the words that a program's name stands for, if it is that of one of Kafka's tools.
func CommandFor(program string) []string {
	return strings.Fields(Tools()[strings.TrimSuffix(strings.TrimSuffix(filepath.Base(program), ".exe"), ".sh")])
}

type document struct {
	Links []entry `json:"links"`
}

type entry struct {
	Path string `json:"path"`
	cli.Status
}

// New returns the command.
func New(env *cli.Env) *cobra.Command {
	var output cli.Format
	command := &cobra.Command{
		Use:     "link DIR",
		Short:   "Make links to kgo under the names of Kafka's tools",
		Example: `  kgo link ~/.local/kgo-bin && export PATH=~/.local/kgo-bin:$PATH`,
		RunE: func(_ *cobra.Command, args []string) error {
			if len(args) != 1 {
				return cli.Misuse("give the one folder to make the links in")
			}
			if err := output.Resolve(env); err != nil {
				return err
			}
			return run(env, output, args[0])
		},
	}
	output.AddFlag(command.Flags())
	return command
}

func run(env *cli.Env, output cli.Format, dir string) (failure error) {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return err
	}
	endings := []string{"", ".sh"}
	if runtime.GOOS == "windows" {
		endings = []string{".exe"}
	}
	var d document
	var rows [][]string
	made := 0
	for _, name := range slices.Sorted(maps.Keys(Tools())) {
		for _, ending := range endings {
			path := filepath.Join(dir, name+ending)
			err := place(self, path)
			if failure = cmp.Or(env.Fail(err, path), failure); err == nil {
				made++
			}
			d.Links, rows = append(d.Links, entry{path, cli.StatusOf(err, "linked")}), append(rows, []string{path, cli.StatusOf(err, "linked").Status})
		}
	}
	switch output {
	case cli.JSON:
		cli.PrintJSON(env, d)
	case cli.Table:
		env.PrintTable([]string{"Link", "Status"}, rows)
	default:
		env.Println(fmt.Sprintf("%d links to %s are in %s. Put that on the PATH, before Kafka's own bin.", made, self, dir))
	}
	return failure
}

func place(self, path string) error {
	err := os.Symlink(self, path)
	switch target, notALink := os.Readlink(path); {
	case !errors.Is(err, fs.ErrExist):
		return err
	case target == self:
		return nil
	case notALink != nil || !leadsToKgo(path, target):
		return errors.New("it exists and is not a link to kgo, so it was left as it is")
	}
	if err := os.Remove(path); err != nil {
		return err
	}
	return os.Symlink(self, path)
}

// leadsToKgo is true for a link to any build of kgo, or to where one was.
func leadsToKgo(path, target string) bool {
	theirs, err := buildinfo.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return strings.TrimSuffix(filepath.Base(target), ".exe") == "kgo"
	}
	ours, known := debug.ReadBuildInfo()
	return err == nil && known && theirs.Path == ours.Path
}
