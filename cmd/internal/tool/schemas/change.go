package schemas

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/kgo-cli/kgo/cmd/internal/output"
	"github.com/kgo-cli/kgo/internal/schema/registry"
)

func (o *options) delete(ctx context.Context) (output.Result, error) {
	versions, err := o.client.Versions(ctx, o.subject, o.permanent)
	if err != nil {
		return nil, err
	}
	if o.version == registry.Latest { // Both steps of a permanent deletion must mean the same one.
		latest, err := o.client.Version(ctx, o.subject, registry.Latest)
		if err != nil {
			return nil, err
		}
		o.version = latest.Version
	}
	if o.version != 0 {
		if !slices.Contains(versions, o.version) {
			return nil, fmt.Errorf("subject %q has no version %d, only %s", o.subject, o.version, joinNumbers(versions))
		}
		versions = []int{o.version}
	}

	d := deletion{Subject: o.subject, Versions: versions, Permanent: o.permanent, Status: o.env.Done("deleted")}
	if err := o.registry.Confirm(ctx, "delete "+d.String()); err != nil {
		return nil, err
	}
	if o.env.DryRun {
		return d, nil
	}
	if err := o.client.Delete(ctx, o.subject, o.version, o.permanent); err != nil {
		return nil, err
	}
	return d, nil
}

type deletion struct {
	Subject   string `json:"subject"`
	Versions  []int  `json:"versions"`
	Permanent bool   `json:"permanent"`
	Status    string `json:"status"`
}

func (d deletion) String() string {
	text := fmt.Sprintf("version%s %s of %s", output.Plural(len(d.Versions)), joinNumbers(d.Versions), d.Subject)
	if d.Permanent {
		text += " for good"
	}
	return text
}

func (d deletion) Java(p *output.Printer) { p.Printf("Deleted %v.\n", d) }

func (d deletion) Table(p *output.Printer) {
	table := output.NewTable("Subject", "Versions", "Permanent", "Status")
	table.Add(d.Subject, joinNumbers(d.Versions), fmt.Sprint(d.Permanent), d.Status)
	p.Table(table)
}

func (o *options) compatibility(ctx context.Context) (output.Result, error) {
	if o.level == "" || o.env.DryRun {
		current, err := o.client.Level(ctx, o.subject)
		if err != nil {
			return nil, err
		}
		if o.level == "" {
			return setting{Subject: o.subject, Level: current}, nil
		}
	} else if err := o.setLevel(ctx); err != nil {
		return nil, err
	}
	return setting{Subject: o.subject, Level: o.level, Status: o.env.Done("set")}, nil
}

func (o *options) setLevel(ctx context.Context) error {
	if err := o.registry.CheckWritable(); err != nil {
		return err
	}
	return o.client.SetLevel(ctx, o.subject, o.level)
}

// setting has no subject for the registry's default, and no status if it is only shown.
type setting struct {
	Subject string `json:"subject,omitempty"`
	Level   string `json:"compatibility"`
	Status  string `json:"status,omitempty"`
}

func (s setting) owner() string { return cmp.Or(s.Subject, "the registry") }

func (s setting) Java(p *output.Printer) {
	if s.Status == "" {
		p.Println(s.Level)
	} else {
		p.Printf("Set the compatibility of %s to %s.\n", s.owner(), s.Level)
	}
}

func (s setting) Table(p *output.Printer) {
	p.Table(output.Tabulate([]setting{s},
		output.Fitted("Subject", 0, setting.owner),
		output.Fitted("Compatibility", 0, func(s setting) string { return s.Level }),
		output.Fitted("Status", 0, func(s setting) string { return s.Status }).If(s.Status != "")))
}
