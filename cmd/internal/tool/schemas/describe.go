package schemas

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/kgo-cli/kgo/cmd/internal/output"
	"github.com/kgo-cli/kgo/internal/schema/codec"
	"github.com/kgo-cli/kgo/internal/schema/registry"
)

func (o *options) list(ctx context.Context) (output.Result, error) {
	subjects, err := o.client.Subjects(ctx)
	if err != nil {
		return nil, err
	}
	return listing{Subjects: output.List(subjects)}, nil
}

type listing struct {
	Subjects []string `json:"subjects"`
}

func (l listing) Java(p *output.Printer) {
	for _, subject := range l.Subjects {
		p.Println(output.Harmless(subject))
	}
}

func (l listing) Table(p *output.Printer) {
	table := output.NewTable("Subject")
	for _, subject := range l.Subjects {
		table.Add(subject)
	}
	p.Table(table)
}

func (o *options) describe(ctx context.Context) (output.Result, error) {
	var stored registry.Stored
	var err error
	if o.subject == "" {
		stored, err = o.client.ByID(ctx, o.id)
	} else {
		stored, err = o.client.Version(ctx, o.subject, cmp.Or(o.version, registry.Latest))
	}
	if err != nil {
		return nil, err
	}
	d := description{
		Subject: o.subject, Version: stored.Version, ID: stored.ID, Format: stored.Format,
		References: output.List(stored.References), Schema: stored.Text, schemaOnly: o.schemaOnly,
	}
	if o.subject == "" || o.schemaOnly {
		return d, nil
	}
	d.Versions, err = o.client.Versions(ctx, o.subject, false)
	if err == nil {
		d.Compatibility, err = o.client.Level(ctx, o.subject)
	}
	return d, err
}

// description has nothing of a subject if the schema was asked for by its id.
type description struct {
	Subject       string            `json:"subject,omitempty"`
	Version       int               `json:"version,omitempty"`
	Versions      []int             `json:"versions,omitempty"`
	Compatibility string            `json:"compatibility,omitempty"`
	ID            int               `json:"id"`
	Format        codec.Format      `json:"format"`
	References    []codec.Reference `json:"references"`
	Schema        string            `json:"schema"`

	schemaOnly bool
}

func (d description) facts() (names, values []string) {
	names = []string{"Id", "Format"}
	values = []string{output.Number(d.ID), string(d.Format)}
	if d.Subject != "" {
		names = append([]string{"Subject", "Version"}, append(names, "Compatibility", "Versions")...)
		values = append([]string{d.Subject, output.Number(d.Version)},
			append(values, cmp.Or(d.Compatibility, output.Missing), joinNumbers(d.Versions))...)
	}
	return names, values
}

func joinNumbers(numbers []int) string {
	return strings.Join(output.Map(numbers, output.Number[int]), ",")
}

func (d description) Java(p *output.Printer) {
	if !d.schemaOnly {
		names, values := d.facts()
		for i := range names {
			names[i] += ": " + output.Harmless(values[i])
		}
		p.Println(strings.Join(names, "\t"))
		d.printReferences(p)
	}
	p.Println(strings.TrimRight(d.Schema, "\r\n"))
}

func (d description) Table(p *output.Printer) {
	names, values := d.facts()
	table := output.NewTable(names...)
	table.Add(values...)
	p.Table(table)
	d.printReferences(p)
	for line := range strings.Lines(d.indented()) {
		p.Println(output.Harmless(strings.ReplaceAll(strings.TrimRight(line, "\r\n"), "\t", "  ")))
	}
}

// indented spreads out JSON, which registries keep on one line.
func (d description) indented() string {
	var text bytes.Buffer
	if json.Indent(&text, []byte(d.Schema), "", "  ") != nil {
		return d.Schema
	}
	return text.String()
}

func (d description) printReferences(p *output.Printer) {
	for _, r := range d.References {
		p.Println(output.Harmless(fmt.Sprintf("Reference: %s=%s:%d", r.Name, r.Subject, r.Version)))
	}
}
