package perf

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/kgo-cli/kgo/cmd/internal/cli"
	"github.com/kgo-cli/kgo/cmd/internal/output"
	"github.com/kgo-cli/kgo/pkg/perf"
)

type compareOptions struct {
	paths       []string
	tolerance   percentage
	slack       time.Duration
	figureNames []string
	figures     []perf.Figure
}

func newCompare(env *cli.Env) *cobra.Command {
	o := &compareOptions{tolerance: 0.1}
	return cli.Command{
		Use:       "compare BASE NEW",
		Short:     "Exit with 3 if a saved run is worse than another",
		Example:   `  kgo perf compare main.json branch.json --tolerance 5% --slack 1ms --figure mb/s,p99.9`,
		Flags:     o.addFlags,
		Rules:     o.check,
		TakesArgs: true,
		Action:    cli.Action{ReadOnly: true, Run: o.run},
	}.Build(env)
}

func (o *compareOptions) addFlags(flags *pflag.FlagSet) {
	flags.Var(&o.tolerance, "tolerance", "by how much a figure may be worse")
	flags.DurationVar(&o.slack, "slack", 0, "`time` by which a latency may be worse in any case")
	flags.StringSliceVar(&o.figureNames, "figure", nil,
		"`names` to compare, as in --assert (default records/s, p50 and p99)")
}

func (o *compareOptions) check(rules *cli.Rules) {
	o.paths = rules.Args()
	rules.Check(len(o.paths) == 2, "give two saved results")
	for _, name := range o.figureNames {
		figure, err := perf.ParseFigure(name)
		rules.Refuse("", err)
		o.figures = append(o.figures, figure)
	}
}

func (o *compareOptions) run(context.Context) (output.Result, error) {
	results, err := readResults(o.paths)
	if err != nil {
		return nil, err
	}
	for i, result := range results {
		if err := result.Err(); err != nil {
			return nil, fmt.Errorf("%s is of a run that failed: %w", o.paths[i], err)
		}
	}
	base := results[0]
	next := results[1]
	changes, err := perf.Compare(base, next, perf.Tolerance{Share: float64(o.tolerance), Slack: o.slack}, o.figures...)
	if err != nil {
		return nil, err
	}
	return comparison{
		Span:              base.Measured().Latency.Leading(),
		DifferentSettings: output.List(base.Setup.Differences(next.Setup)),
		Figures:           output.Map(changes, comparedFrom),
		changes:           changes,
		tolerance:         o.tolerance.String(),
	}, nil
}

type comparison struct {
	Span              perf.Span        `json:"latency_span,omitempty"`
	DifferentSettings []string         `json:"different_settings"`
	Figures           []comparedFigure `json:"figures"`

	changes   []perf.Change
	tolerance string
}

type comparedFigure struct {
	Part  string  `json:"part,omitempty"`
	Name  string  `json:"name"`
	Unit  string  `json:"unit"`
	Base  float64 `json:"base"`
	New   float64 `json:"new"`
	Worse bool    `json:"beyond_tolerance"`
	Tie   bool    `json:"tie,omitempty"`
}

func comparedFrom(c perf.Change) comparedFigure {
	return comparedFigure{
		Part: c.Part, Name: c.Figure.String(), Unit: unitOf(c.Figure), Base: c.Base, New: c.New,
		Worse: c.Worse, Tie: c.Tie,
	}
}

func titleOf(c perf.Change) string {
	if c.Part == "" {
		return c.Figure.String()
	}
	return fmt.Sprintf("%v of %s", c.Figure, c.Part)
}

func unitOf(figure perf.Figure) string {
	if figure.IsLatency() {
		return "seconds"
	}
	return figure.String()
}

func (c comparison) Misses() (misses []string) {
	for _, change := range c.changes {
		if change.Worse {
			misses = append(misses, fmt.Sprintf("%v went from %s to %s (%s), beyond %s", titleOf(change),
				figureText(change.Figure, change.Base), figureText(change.Figure, change.New),
				changeText(change.Base, change.New), c.tolerance))
		}
	}
	return misses
}

func (c comparison) Java(p *output.Printer) { c.Table(p) }

func (c comparison) Table(p *output.Printer) {
	t := newTable("Figure", "Base", "New", "Change", "Verdict")
	for _, change := range c.changes {
		outcome := "ok"
		if change.Worse {
			outcome = outcomeWorse
		} else if change.Tie {
			outcome = outcomeTie
		}
		t.add(titleOf(change), figureText(change.Figure, change.Base), figureText(change.Figure, change.New),
			changeText(change.Base, change.New), outcome)
	}
	t.print(p)
	if len(c.DifferentSettings) > 0 {
		p.Println("The runs differ in: " + strings.Join(c.DifferentSettings, ", "))
	}
}
