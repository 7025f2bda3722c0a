// Package link lets kgo stand under the names of Kafka's tools.
package link

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"slices"

	"github.com/spf13/cobra"

	"github.com/kgo-cli/kgo/cmd/internal/cli"
	"github.com/kgo-cli/kgo/cmd/internal/output"
)

type options struct {
	env   *cli.Env
	tools JavaTools
	dir   string
}

// New returns the command.
func New(env *cli.Env, tools JavaTools) *cobra.Command {
	o := &options{env: env, tools: tools}
	return cli.Command{
		Use:       "link DIR",
		Short:     "Make links to kgo under the names of Kafka's tools",
		Example:   `  kgo link ~/.local/kgo-bin && export PATH=~/.local/kgo-bin:$PATH`,
		TakesArgs: true,
		Rules:     o.check,
		Action:    cli.Action{Run: o.run},
	}.Build(env)
}

func (o *options) check(rules *cli.Rules) {
	rules.Check(len(rules.Args()) == 1, "give the one folder to make the links in")
	if len(rules.Args()) == 1 {
		o.dir = rules.Args()[0]
	}
}

func (o *options) run(context.Context) (output.Result, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	if err := os.MkdirAll(o.dir, 0o777); err != nil {
		return nil, err
	}
	endings := []string{"", ".sh"}
	if runtime.GOOS == "windows" {
		endings = []string{".exe"}
	}
	scripts := append(output.Map(o.tools, func(tool JavaTool) string { return tool.Script }), runClass)
	slices.Sort(scripts)

	result := links{self: self, dir: o.dir}
	var failures cli.Failures
	for _, script := range scripts {
		for _, ending := range endings {
			path := filepath.Join(o.dir, script+ending)
			err := place(self, script, path)
			status := output.StatusOf(err, linked)
			if errors.Is(err, errTaken) && !firstLinked(script) {
				o.env.Notice("Skipped " + path + ": " + err.Error())
				status = output.StatusOf(nil, "skipped")
			} else {
				failures.AddFor(path, err)
			}
			result.Links = append(result.Links, link{Path: path, Status: status})
		}
	}
	return result, failures.Err()
}

const linked = "linked"

type links struct {
	Links     []link `json:"links"`
	self, dir string
}

type link struct {
	Path string `json:"path"`
	output.Status
}

func (r links) Java(p *output.Printer) {
	made := 0
	for _, link := range r.Links {
		if link.Status.Status == linked {
			made++
		}
	}
	p.Printf("%d links to %s are in %s. Put that on the PATH, before Kafka's own bin.\n", made, r.self, r.dir)
}

func (r links) Table(p *output.Printer) {
	table := output.NewTable("Link", "Status")
	for _, link := range r.Links {
		table.Add(link.Path, link.Status.Status)
	}
	p.Table(table)
}
