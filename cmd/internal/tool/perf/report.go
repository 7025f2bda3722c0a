package perf

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/kgo-cli/kgo/cmd/internal/cli"
	"github.com/kgo-cli/kgo/cmd/internal/output"
	"github.com/kgo-cli/kgo/pkg/perf"
)

// maxReportedRuns is the number of colours that the page has.
const maxReportedRuns = 8

type reportOptions struct {
	session
	paths []string
}

func newReport(env *cli.Env) *cobra.Command {
	o := &reportOptions{session: newSession(env)}
	return cli.Command{
		Use:   "report FILE...",
		Short: "Print saved results as one HTML page that works offline",
		Long: `Print up to 8 saved results as one HTML page that works offline.

It opens with the goal of each run, its verdict, and who was the limit. --assert adds goals to those that were saved.
With --output table or json, print their summaries instead.`,
		Example: `  kgo perf report before.json after.json > report.html
  kgo perf report run.json --output table --histogram-log run.hlog`,
		Flags:     o.files.addHistogramFlag,
		Rules:     o.check,
		TakesArgs: true,
		Assert:    o.assert(),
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
	var r report
	var all runs
	for i, result := range results {
		o.addGoals(result)
		judged, err := o.judgeIfAsked(result)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", o.paths[i], err)
		}
		r.misses = append(r.misses, judged.misses...)
		r.summaries = append(r.summaries, present(result, judged))
		all = append(all, namedRun{name: strings.TrimSuffix(filepath.ToSlash(o.paths[i]), ".json"), Result: result})
	}
	if o.asJava() {
		r.html, err = all.page().html()
	}
	return r, err
}

// judgeIfAsked leaves the exit code alone without --assert: a page about a run that missed its goal is a page made.
func (o *reportOptions) judgeIfAsked(result *perf.Result) (verdict, error) {
	if len(o.goals) == 0 {
		return verdict{}, nil
	}
	if err := result.Err(); err != nil {
		return verdict{misses: []string{"the run failed: " + err.Error()}}, nil
	}
	if isShardOfParts(result) {
		return verdict{}, errors.New("this is one worker's share; merge the workers' results first")
	}
	return judge(result)
}

// report has the page as its Java text.
type report struct {
	verdict
	html      string
	summaries []output.Result
}

func (r report) Java(p *output.Printer) { p.Print(r.html) }

func (r report) Table(p *output.Printer) {
	for _, summary := range r.summaries {
		summary.Table(p)
	}
}

// MarshalJSON gives the summary of the one result.
func (r report) MarshalJSON() ([]byte, error) { return []byte(output.CompactJSON(r.summaries[0])), nil }
