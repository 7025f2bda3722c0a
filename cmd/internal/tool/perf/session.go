package perf

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/kgo-cli/kgo/cmd/internal/cli"
	"github.com/kgo-cli/kgo/internal/request/grace"
	"github.com/kgo-cli/kgo/internal/sandbox"
	"github.com/kgo-cli/kgo/pkg/perf"
)

// session is what every command that ends in a result does with it.
type session struct {
	env     *cli.Env
	cluster cli.Cluster
	output  cli.Format

	saveTo, histogramLog string
	resultsTopic, runID  string
	assertTexts          []string
	goals                []goal
}

func (s *session) addResultFlags(flags *pflag.FlagSet) {
	flags.StringArrayVar(&s.assertTexts, "assert", nil, "exit with 3 unless this `goal` is met, such as 'p99<20ms' or 'mb/s>100'; may be repeated")
	flags.StringVar(&s.saveTo, "save", "", "write the whole result to this `file`, for report, compare and merge")
}

func (s *session) addHistogramFlag(flags *pflag.FlagSet) {
	flags.StringVar(&s.histogramLog, "histogram-log", "", "write the intervals to this `file` in HdrHistogram's log format")
}

// bind gives command a PreRunE that only checks the flags, so that kubernetes can check a workload without running it.
func (s *session) bind(command *cobra.Command, check func(*cli.Rules, []string), run func(context.Context, []string) error) *cobra.Command {
	s.output.AddFlag(command.Flags())
	command.PreRunE = func(command *cobra.Command, args []string) (err error) {
		rules := cli.NewRules(command.Flags())
		check(rules, args)
		s.goals, err = parseGoals(s.assertTexts)
		return errors.Join(rules.Err(), err, s.output.Resolve(s.env))
	}
	command.RunE = func(command *cobra.Command, args []string) error {
		for _, path := range []string{s.saveTo, s.histogramLog} { // before a long run, and not after it
			if _, err := os.Stat(filepath.Dir(path)); err != nil {
				return err
			}
		}
		return run(command.Context(), args)
	}
	return command
}

func (s *session) progress() func(float64, perf.Throughput) {
	if !s.env.ShowProgress {
		return nil
	}
	return func(share float64, soFar perf.Throughput) {
		s.env.Progress(share, fmt.Sprintf("%d records, %.0f a second, %.1f MiB/s", soFar.Records, soFar.RecordsPerSecond(), soFar.MiBPerSecond()))
	}
}

// conclude stores a result that has been printed, even that of a run that failed, and judges it.
func (s *session) conclude(ctx context.Context, result *perf.Result, runErr error) error {
	noteSandbox(s.env, result)
	ctx, stop := grace.Extend(ctx)
	defer stop()
	runErr = errors.Join(runErr, s.store(result), s.publish(ctx, result))
	misses, err := missed(s.goals, result)
	if d := result.Delivery; d != nil && !d.OK() {
		misses = append(misses, fmt.Sprintf("%d records were lost, %d duplicated, %d out of order and %d unexpected", d.Lost, d.Duplicated, d.OutOfOrder, d.Unexpected))
	}
	return cmp.Or(runErr, err, s.env.Missed(misses))
}

func (s *session) store(result *perf.Result) (err error) {
	if s.saveTo != "" {
		err = os.WriteFile(s.saveTo, []byte(cli.CompactJSON(result)+"\n"), 0o666)
	}
	if s.histogramLog == "" {
		return err
	}
	file, createErr := os.Create(s.histogramLog)
	if createErr != nil {
		return errors.Join(err, createErr)
	}
	return errors.Join(err, result.WriteHistogramLog(file), file.Close())
}

func readResult(path string) (*perf.Result, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	result, err := perf.ReadResult(file)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return result, nil
}

func readResults(paths []string) (results []*perf.Result, err error) {
	for _, path := range paths {
		result, readErr := readResult(path)
		results, err = append(results, result), errors.Join(err, readErr)
	}
	return results, err
}

func onSandbox(result *perf.Result) bool { return result.Setup.ClusterID == sandbox.ClusterID }

const sandboxNote = "These figures are the sandbox's, and say nothing of Kafka."

func noteSandbox(env *cli.Env, result *perf.Result) {
	if onSandbox(result) {
		env.Notice(sandboxNote)
	}
}
