package perf

import (
	"context"
	"fmt"
	"time"

	"github.com/kgo-cli/kgo/cmd/internal/cli"
	"github.com/kgo-cli/kgo/cmd/internal/output"
	"github.com/kgo-cli/kgo/pkg/perf"
)

// loading is the action of a command that sends records. Its run asks [session.approve] before it does.
func (s *session) loading(run func(context.Context) (output.Result, error)) cli.Action {
	return cli.Action{Destructive: true, DryRun: cli.Validate, Load: s.files.check, Run: run}
}

// approve returns neither a result nor an error if the loads may be sent. The result is that of a dry run.
func (s *session) approve(ctx context.Context, loads ...plannedLoad) (output.Result, error) {
	if s.env.DryRun {
		return plan{Version: documentVersion, Loads: loads}, nil
	}
	return nil, s.cluster.Confirm(ctx, "put the load of a benchmark on it", output.Map(loads, plannedLoad.String)...)
}

// plan is what a command would send.
type plan struct {
	Version int           `json:"version"`
	Loads   []plannedLoad `json:"would_send"`
}

type plannedLoad struct {
	// Target is a topic's name, or says which topics would be made.
	Target string `json:"target"`
	// Rate is 0 without a limit, and one of Records and Seconds is.
	Rate    float64 `json:"records_per_second"`
	Records int64   `json:"records"`
	Seconds float64 `json:"seconds"`
}

func planOf(w perf.Workload) plannedLoad {
	return plannedLoad{
		Target: w.Topic, Rate: w.Rate, Records: w.Records, Seconds: w.WarmupTime.Seconds() + w.Duration.Seconds(),
	}
}

func (l plannedLoad) String() string { return l.Target + ": " + l.amount() + ", " + l.rate() }

func (l plannedLoad) amount() string {
	if l.Records > 0 {
		return fmt.Sprint(l.Records, " records")
	}
	return cli.Millis(int64(min(l.Seconds*1000, 1e15))).Round(time.Millisecond).String()
}

func (l plannedLoad) rate() string {
	if l.Rate == 0 {
		return "as fast as possible"
	}
	return fmt.Sprintf("%.10g records a second", l.Rate)
}

func (plan plan) Java(p *output.Printer) { plan.Table(p) }

func (plan plan) Table(p *output.Printer) {
	t := newTable("Would load", "For", "Rate")
	for _, l := range plan.Loads {
		t.add(l.Target, l.amount(), l.rate())
	}
	t.print(p)
}
