package perf

import (
	"context"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/kgo-cli/kgo/cmd/internal/cli"
)

const maxReportedRuns = 8

func newReport(env *cli.Env) *cobra.Command {
	s := &session{env: env}
	command := &cobra.Command{
		Use:   "report FILE...",
		Short: "Print saved results as one HTML page that works offline",
		Long:  "Print up to 8 saved results as one HTML page that works offline. With --output table or json, print their summaries instead.",
		Example: `  kgo perf report before.json after.json > report.html
  kgo perf report run.json --output table --histogram-log run.hlog`,
	}
	s.addHistogramFlag(command.Flags())
	return s.bind(command, func(rules *cli.Rules, args []string) {
		rules.Check(len(args) > 0 && len(args) <= maxReportedRuns, "give 1 to 8 saved results")
		rules.Check(len(args) == 1 || s.histogramLog == "" && s.output != cli.JSON, "--histogram-log and --output json take one result")
		if !rules.Has("output") {
			s.output = cli.Java // The page is what is asked for, whatever KGO_OUTPUT prefers.
		}
	}, func(_ context.Context, paths []string) error {
		results, err := readResults(paths)
		if err != nil {
			return err
		}
		var p page
		for i, result := range results {
			if p = append(p, namedRun{strings.TrimSuffix(filepath.ToSlash(paths[i]), ".json"), result}); s.output != cli.Java {
				s.printSummary(result, nil)
			}
		}
		if s.output == cli.Java {
			env.Print(p.html())
		}
		return s.store(results[0])
	})
}
