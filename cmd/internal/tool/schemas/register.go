package schemas

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/kgo-cli/kgo/cmd/internal/output"
	"github.com/kgo-cli/kgo/internal/schema/codec"
	"github.com/kgo-cli/kgo/internal/schema/registry"
)

// readFile returns a schema that is known to parse, since not all registries check that.
func (o *options) readFile(ctx context.Context) (*codec.Source, error) {
	for i, reference := range o.references {
		stored, err := o.client.Version(ctx, reference.Subject, reference.Version)
		if err != nil {
			return nil, fmt.Errorf("--reference %s: %w", reference.Name, err)
		}
		o.references[i].Version = stored.Version
		o.references[i].Source = stored.Source
	}
	source, err := codec.ReadFile(o.file, o.format, o.references)
	if err != nil {
		return nil, err
	}
	if _, err := source.Compile(); err != nil {
		return nil, fmt.Errorf("%s, read as %s: %w", o.file, source.Format, err)
	}
	return source, nil
}

func (o *options) register(ctx context.Context) (output.Result, error) {
	source, err := o.readFile(ctx)
	if err != nil {
		return nil, err
	}
	stored, err := o.client.Lookup(ctx, o.subject, source)
	status := "unchanged"
	if errors.Is(err, registry.ErrNotFound) {
		status = o.env.Done("registered")
		stored, err = o.add(ctx, source)
	}
	if err != nil {
		return nil, err
	}
	return registration{Subject: o.subject, Version: stored.Version, ID: stored.ID, Status: status}, nil
}

func (o *options) add(ctx context.Context, source *codec.Source) (none registry.Stored, err error) {
	if o.env.DryRun {
		verdict, err := o.client.Check(ctx, o.subject, 0, source)
		if err == nil && !verdict.Compatible {
			err = errors.New(conflict(o.subject, verdict.Reasons))
		}
		return none, err
	}
	if err := o.registry.CheckWritable(); err != nil {
		return none, err
	}
	return o.client.Register(ctx, o.subject, source)
}

// registration has no version or id after a dry run.
type registration struct {
	Subject string `json:"subject"`
	Version int    `json:"version,omitempty"`
	ID      int    `json:"id,omitempty"`
	Status  string `json:"status"`
}

func (r registration) Java(p *output.Printer) {
	verb := "Registered"
	if r.Status == "unchanged" {
		verb = "Already registered"
	}
	p.Printf("%s as version %d of %s, with id %d.\n", verb, r.Version, r.Subject, r.ID)
}

func (r registration) Table(p *output.Printer) {
	table := output.NewTable("Subject", "Version", "Id", "Status")
	if r.Version == 0 {
		table.Add(r.Subject, output.Missing, output.Missing, r.Status)
	} else {
		table.Add(r.Subject, output.Number(r.Version), output.Number(r.ID), r.Status)
	}
	p.Table(table)
}

func (o *options) checkFile(ctx context.Context) (output.Result, error) {
	source, err := o.readFile(ctx)
	if err != nil {
		return nil, err
	}
	v, err := o.client.Check(ctx, o.subject, o.version, source)
	if err != nil {
		return nil, err
	}
	return verdict{Subject: o.subject, Compatible: v.Compatible, First: v.First, Reasons: output.List(v.Reasons)}, nil
}

type verdict struct {
	Subject    string   `json:"subject"`
	Compatible bool     `json:"compatible"`
	First      bool     `json:"first_version"`
	Reasons    []string `json:"reasons"`
}

func (v verdict) Java(p *output.Printer) {
	switch {
	case v.First:
		p.Printf("%s has no versions yet, so it would take any schema.\n", v.Subject)
	case v.Compatible:
		p.Printf("The schema is compatible with %s.\n", v.Subject)
	}
}

func (v verdict) Table(p *output.Printer) { v.Java(p) }

// Misses implements cli.Checked.
func (v verdict) Misses() []string {
	if v.Compatible {
		return nil
	}
	return []string{conflict(v.Subject, v.Reasons)}
}

func conflict(subject string, reasons []string) string {
	text := "the schema is not compatible with " + subject
	if len(reasons) > 0 {
		text += ": " + output.Harmless(strings.Join(reasons, "; "))
	}
	return text
}
