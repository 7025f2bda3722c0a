package clientmetrics

import (
	"context"
	"errors"
	"strings"

	"github.com/kgo-cli/kgo/cmd/internal/cli"
	"github.com/kgo-cli/kgo/cmd/internal/output"
	"github.com/kgo-cli/kgo/pkg/admin"
)

func list(ctx context.Context, a *admin.Admin) (output.Result, error) {
	names, err := a.ListResources(ctx, admin.ClientMetricsResource)
	if err != nil {
		return nil, err
	}
	return listing{Names: output.List(names)}, nil
}

type listing struct {
	Names []string `json:"names"`
}

func (l listing) Java(p *output.Printer) { p.Println(strings.Join(l.Names, "\n")) }

func (l listing) Table(p *output.Printer) {
	p.Table(output.Tabulate(l.Names, output.Fitted("Name", 0, func(name string) string { return name })))
}

func (o *options) describe(ctx context.Context, a *admin.Admin) (output.Result, error) {
	found, err := readSettings(ctx, a, o.name)
	if err != nil {
		return nil, err
	}
	result := description{Subscriptions: []subscription{}}
	var failures cli.Failures
	for _, s := range found {
		switch {
		case errors.Is(s.Err, errNoSubscription):
			result.missing = s.Name
			failures.Add(cli.Shown(s.Err))
		case s.Err != nil:
			failures.Add(s.Err)
		default:
			result.Subscriptions = append(result.Subscriptions, subscriptionFrom(s))
		}
	}
	return result, failures.Err()
}

type description struct {
	Subscriptions []subscription `json:"subscriptions"`

	missing string
}

func (d description) Java(p *output.Printer) {
	if d.missing != "" {
		p.Printf("The client metric resource %s doesn't exist and doesn't have dynamic config.\n", d.missing)
	}
	for _, s := range d.Subscriptions {
		p.Printf("Client metrics configs for %s are:\n  interval.ms=%d\n  match=%s\n  metrics=%s\n",
			s.Name, s.IntervalMillis, strings.Join(s.Match, ","), strings.Join(s.Metrics, ","))
	}
}

func (d description) Table(p *output.Printer) {
	table := output.NewTable("Name", "Metrics", "Interval", "Match")
	for _, s := range d.Subscriptions {
		table.Add(s.Name, strings.Join(s.Metrics, ", "), cli.Millis(s.IntervalMillis).String(), strings.Join(s.Match, ", "))
	}
	p.Table(table)
}
