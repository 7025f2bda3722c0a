package perf

import (
	"context"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/kgo-cli/kgo/cmd/internal/cli"
	"github.com/kgo-cli/kgo/cmd/internal/output"
)

// maxReportedRuns is the number of colours that the page has.
const maxReportedRuns = 8

type reportOptions struct {
	env   *cli.Env
	files resultFiles
	paths []string
}

func newReport(env *cli.Env) *cobra.Command {
	o := &reportOptions{env: env}
	return cli.Command{
		Use:   "report FILE...",
		Short: "Print saved results as one HTML page that works offline",
		Long: `Print up to 8 saved results as one HTML page that works offline.

With --output table or json, print their summaries instead.`,
		Example: `  kgo perf report before.json after.json > report.html
  kgo perf report run.json --output table --histogram-log run.hlog`,
		Flags:     o.files.addHistogramFlag,
		Rules:     o.check,
		TakesArgs: true,
		Action:    cli.Action{ReadOnly: true, Load: o.files.check, Run: o.run},
	}.Build(env)
}

func (o *reportOptions) check(rules *cli.Rules) {
	o.paths = rules.Args()
	rules.Check(len(o.paths) > 0 && len(o.paths) <= maxReportedRuns, "give 1 to 8 saved results")
	forOne := rules.Has("histogram-log") || output.Format(rules.Value("output")) == output.FormatJSON
	rules.Check(len(o.paths) == 1 || !forOne, "--histogram-log and --output json take one result")
	if !rules.Has("output") {
		rules.AsJava("") // The page is what is asked for, whatever KGO_OUTPUT prefers.
	}
}

func (o *reportOptions) run(context.Context) (output.Result, error) {
	results, err := readResults(o.paths)
	if err != nil {
		return nil, err
	}
	if err := o.files.write(results[0]); err != nil {
		return nil, err
	}
	if o.env.Format != output.FormatJava {
		for _, result := range results {
			o.env.Show(summarize(result))
		}
		return nil, nil
	}
	var all runs
	for i, result := range results {
		all = append(all, namedRun{name: strings.TrimSuffix(filepath.ToSlash(o.paths[i]), ".json"), Result: result})
	}
	html, err := all.page().html()
	return verbatim(html), err
}
