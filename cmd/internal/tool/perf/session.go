package perf

import (
	"context"
	"fmt"
	"slices"

	"github.com/spf13/pflag"

	"github.com/kgo-cli/kgo/cmd/internal/cli"
	"github.com/kgo-cli/kgo/cmd/internal/connect"
	"github.com/kgo-cli/kgo/cmd/internal/output"
	"github.com/kgo-cli/kgo/internal/request/grace"
	"github.com/kgo-cli/kgo/pkg/perf"
)

// session is what every command that ends in a result does with it: judge it, save it and publish it.
type session struct {
	env     *cli.Env
	cluster *connect.Cluster
	files   resultFiles
	goals   []goal
	// payloads has those that were read, by their source, since the loads of a command may share one.
	payloads map[string]perf.Payload

	resultsTopic, runID string
}

func newSession(env *cli.Env) session {
	return session{env: env, cluster: &connect.Cluster{Env: env}, payloads: map[string]perf.Payload{}}
}

func (s *session) assert() *cli.Assert {
	return &cli.Assert{
		Help: "exit with 3 unless this `goal` is met, such as 'p99<20ms' or 'mb/s>100'",
		Parse: func(texts []string) (err error) {
			s.goals, err = parseGoals(texts)
			return err
		},
	}
}

func (s *session) addPublishFlags(flags *pflag.FlagSet) {
	flags.StringVar(&s.resultsTopic, "results-topic", "", "`name` of the topic that carries the workers' results")
	flags.StringVar(&s.runID, "run", "", "`id` of the run in that topic")
}

func checkPublishing(rules *cli.Rules) {
	rules.Needs("results-topic", "run")
	rules.Needs("run", "results-topic")
}

func (s *session) results(ctx context.Context) (perf.ResultsTopic, error) {
	config, err := s.cluster.Config(ctx)
	return perf.ResultsTopic{Client: config, Topic: s.resultsTopic, Run: s.runID}, err
}

func (s *session) publish(ctx context.Context, result *perf.Result) error {
	if s.resultsTopic == "" {
		return nil
	}
	ctx, stop := grace.Extend(ctx)
	defer stop()
	topic, err := s.results(ctx)
	if err != nil {
		return err
	}
	return topic.Publish(ctx, result)
}

func (s *session) asJava() bool { return s.env.Format == output.FormatJava }

func (s *session) progress() func(float64, perf.Throughput) {
	if !s.env.ShowProgress {
		return nil
	}
	return func(share float64, soFar perf.Throughput) {
		s.env.Progress(share, fmt.Sprintf("%d records, %.0f a second, %.1f MiB/s",
			soFar.Records, soFar.RecordsPerSecond(), soFar.MiBPerSecond()))
	}
}

// conclude stores and judges a result, even that of a run that failed. It returns runErr with its own errors.
func (s *session) conclude(ctx context.Context, result *perf.Result, runErr error) (verdict, error) {
	s.env.EndProgress()
	if onSandbox(result) {
		s.env.Notice(sandboxNote)
	}
	s.addGoals(result)
	failures := cli.Failures{runErr}
	failures.Add(s.files.write(result))
	failures.Add(s.publish(ctx, result))
	judged, err := judge(result)
	failures.Add(err)
	return judged, failures.Err()
}

// addGoals keeps the command's goals with the result, whose report opens with them.
func (s *session) addGoals(result *perf.Result) {
	for _, g := range s.goals {
		if !slices.Contains(result.Goals, g.String()) {
			result.Goals = append(result.Goals, g.String())
		}
	}
}

// present returns the summary that suits a result's kind.
func present(result *perf.Result, judged verdict) output.Result {
	switch result.Setup.Kind {
	case perf.KindSweep:
		return summarizeSweep(result, judged)
	case perf.KindMix:
		return summarizeMix(result, judged)
	default:
		s := summarize(result)
		s.verdict = judged
		return s
	}
}
