package perf

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/kgo-cli/kgo/cmd/internal/cli"
	"github.com/kgo-cli/kgo/pkg/perf"
)

// percentage is a share that is typed such as 5%.
type percentage float64

func (p *percentage) Set(text string) error {
	number, marked := strings.CutSuffix(strings.TrimSpace(text), "%")
	percent, err := strconv.ParseFloat(number, 64)
	if *p = percentage(percent / 100); err != nil || !marked || !(percent >= 0 && percent <= 1e6) {
		return errors.New("must be such as 5%")
	}
	return nil
}

func (p *percentage) String() string { return fmt.Sprintf("%.6g%%", 100*float64(*p)) }
func (*percentage) Type() string     { return "percent" }

type compareOptions struct {
	session
	tolerance percentage
	slack     time.Duration
	figures   []string
}

type comparisonDocument struct {
	Span              perf.Span        `json:"latency_span,omitempty"`
	DifferentSettings []string         `json:"different_settings"`
	Figures           []comparedFigure `json:"figures"`
}

type comparedFigure struct {
	Name  string  `json:"name"`
	Unit  string  `json:"unit"`
	Base  float64 `json:"base"`
	New   float64 `json:"new"`
	Worse bool    `json:"beyond_tolerance"`
}

func newCompare(env *cli.Env) *cobra.Command {
	o := &compareOptions{session: session{env: env}, tolerance: 0.1}
	command := &cobra.Command{
		Use:     "compare BASE NEW",
		Short:   "Exit with 3 if a saved run is worse than another",
		Example: `  kgo perf compare main.json branch.json --tolerance 5% --slack 1ms --figure mb/s,p99.9`,
	}
	command.Flags().Var(&o.tolerance, "tolerance", "by how much a figure may be worse")
	command.Flags().DurationVar(&o.slack, "slack", 0, "`time` by which a latency may be worse in any case")
	command.Flags().StringSliceVar(&o.figures, "figure", nil, "`names` to compare, as in --assert (default records/s, p50 and p99)")
	return o.bind(command, func(rules *cli.Rules, args []string) { rules.Check(len(args) == 2, "give two saved results") }, o.run)
}

func checkComparable(results []*perf.Result, paths []string) error {
	base, next := results[0], results[1]
	for i, result := range results {
		if a := result.Total.Accounts; a.Acknowledged < a.Planned {
			return fmt.Errorf("%s is of a run that failed: only %d of its %d records got through", paths[i], a.Acknowledged, a.Planned)
		}
	}
	if a, b := base.Measured().Latency.Leading(), next.Measured().Latency.Leading(); a != b {
		return fmt.Errorf("the runs do not time the same thing: one has %s, and the other %s", cmp.Or(a, "no latency"), cmp.Or(b, "none"))
	}
	return nil
}

func (o *compareOptions) run(_ context.Context, paths []string) error {
	results, err := readResults(paths)
	if err != nil {
		return err
	}
	if err := checkComparable(results, paths); err != nil {
		return err
	}
	document := comparisonDocument{Span: results[0].Measured().Latency.Leading(), DifferentSettings: cli.List(results[0].Setup.Differences(results[1].Setup))}
	if len(o.figures) == 0 {
		if o.figures = []string{"records/s"}; document.Span != "" {
			o.figures = append(o.figures, "p50", "p99")
		}
	}

	var rows [][]string
	var misses []string
	for _, name := range o.figures {
		f, err := parseFigure(name)
		if err != nil {
			return err
		}
		c, err := o.compare(f, results[0], results[1])
		if err != nil {
			return err
		}
		change, verdict := fmt.Sprintf("%+.1f%%", 100*(c.New-c.Base)/max(c.Base, 1e-9)), "ok"
		if c.Worse {
			verdict, misses = "worse", append(misses, fmt.Sprintf("%s went from %s to %s (%s), beyond %v", f.name, f.text(c.Base), f.text(c.New), change, &o.tolerance))
		}
		document.Figures, rows = append(document.Figures, c), append(rows, []string{f.name, f.text(c.Base), f.text(c.New), change, verdict})
	}
	if o.output == cli.JSON {
		cli.PrintJSON(o.env, document)
	} else if o.env.PrintTable([]string{"Figure", "Base", "New", "Change", "Verdict"}, rows); len(document.DifferentSettings) > 0 {
		o.env.Println("The runs differ in: " + strings.Join(document.DifferentSettings, ", "))
	}
	return o.env.Missed(misses)
}

func (o *compareOptions) compare(f figure, base, next *perf.Result) (comparedFigure, error) {
	was, wasErr := f.of(base)
	is, isErr := f.of(next)
	if f.rate != nil {
		return comparedFigure{f.name, f.name, was, is, is < was*float64(1-o.tolerance)}, nil
	}
	return comparedFigure{f.name, "seconds", was, is, is > max(was*float64(1+o.tolerance), was+o.slack.Seconds())}, cmp.Or(wasErr, isErr)
}
