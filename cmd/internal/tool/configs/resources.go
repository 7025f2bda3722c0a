package configs

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/kgo-cli/kgo/cmd/internal/cli"
	"github.com/kgo-cli/kgo/cmd/internal/output"
	"github.com/kgo-cli/kgo/internal/suggest"
	"github.com/kgo-cli/kgo/internal/units"
	"github.com/kgo-cli/kgo/pkg/admin"
)

func (o *options) describeResources(ctx context.Context, a *admin.Admin) (output.Result, error) {
	names, err := o.resourceNames(ctx, a)
	if err != nil {
		return nil, err
	}
	result := resources{Entities: []resourceEntry{}, kind: o.kind(), all: o.all}
	wanted := output.Map(names, func(name string) admin.Resource {
		return admin.Resource{Type: o.kind().resource, Name: name}
	})
	var failures cli.Failures
	for _, found := range a.DescribeConfigs(ctx, wanted...) {
		configs := slices.DeleteFunc(found.Configs, func(c admin.Config) bool { return !o.all && !found.Owns(c) })
		result.Entities = append(result.Entities, resourceEntry{
			Type: o.kind().plural, Name: found.Name, Configs: output.Map(configs, configFrom),
			Error: output.ErrorText(found.Err),
		})
		failures.Add(found.Err)
	}
	return result, failures.Err()
}

// resourceNames is empty for one that does not exist, which like Java is an answer unless --all is given.
func (o *options) resourceNames(ctx context.Context, a *admin.Admin) ([]string, error) {
	k := o.kind()
	if len(o.names) > 0 && (o.names[0] == "" || o.all && k.resource != admin.BrokerResource) {
		return o.names, nil
	}
	names, err := a.ListResources(ctx, k.resource)
	switch {
	case err != nil:
		return nil, err
	case len(o.names) == 0 && k.hasDefault:
		return append(names, ""), nil
	case len(o.names) == 0 && len(names) > 0:
		return names, nil
	case len(o.names) == 0:
		return nil, o.checkVisible(ctx, a)
	case slices.Contains(names, o.names[0]):
		return o.names, nil
	case o.all:
		return nil, fmt.Errorf("broker %s is not among the live ones, which are %s", o.names[0], strings.Join(names, ","))
	}
	if err := o.checkVisible(ctx, a); err != nil {
		return nil, err
	}
	o.env.Say(fmt.Sprintf("The %s '%s' doesn't exist and doesn't have dynamic config.", k.singular(), o.names[0]))
	if closest := suggest.Closest(o.names[0], names); closest != "" && !o.env.AsJavaTool {
		o.env.Notice("Did you mean " + output.Harmless(closest) + "?")
	}
	return nil, nil
}

// checkVisible tells what is missing from a list from what ACLs hide.
func (o *options) checkVisible(ctx context.Context, a *admin.Admin) error {
	switch o.kind().resource {
	case admin.TopicResource:
		return a.CheckTopicsVisible(ctx, o.names...)
	case admin.GroupResource:
		return a.CheckGroupsVisible(ctx)
	default:
		return nil
	}
}

type resources struct {
	Entities []resourceEntry `json:"entities"`

	kind kind
	all  bool
}

type resourceEntry struct {
	Type    string        `json:"type"`
	Name    string        `json:"name"`
	Configs []configEntry `json:"configs"`
	Error   string        `json:"error,omitempty"`
}

type configEntry struct {
	Name      string  `json:"name"`
	Value     *string `json:"value"`
	Source    string  `json:"source"`
	Sensitive bool    `json:"sensitive"`

	synonyms []configEntry
}

func configFrom(c admin.Config) configEntry {
	entry := configEntry{Name: c.Name, Source: c.Source, Sensitive: c.Sensitive}
	entry.synonyms = output.Map(c.Synonyms, configFrom)
	if !c.Null {
		entry.Value = &c.Value
	}
	return entry
}

func (c configEntry) text() string {
	if c.Value == nil {
		return "null"
	}
	return *c.Value
}

func (r resources) Java(p *output.Printer) {
	for _, entity := range r.Entities {
		switch {
		case entity.Error != "":
			continue
		case entity.Name == "":
			p.Printf("Default configs for %s in the cluster are:\n", r.kind.plural)
		case r.all:
			p.Printf("All configs for %s %s are:\n", r.kind.singular(), entity.Name)
		default:
			p.Printf("Dynamic configs for %s %s are:\n", r.kind.singular(), entity.Name)
		}
		for _, c := range entity.Configs {
			synonyms := output.Map(c.synonyms, func(s configEntry) string { return s.Source + ":" + s.Name + "=" + s.text() })
			p.Printf("  %s=%s sensitive=%t synonyms={%s}\n", c.Name, c.text(), c.Sensitive, strings.Join(synonyms, ", "))
		}
	}
}

func (r resources) Table(p *output.Printer) {
	table := output.NewTable("Entity", "Setting", "Value", "Source")
	for _, entity := range r.Entities {
		for _, c := range entity.Configs {
			table.Add(cmp.Or(entity.Name, "(default)"), c.Name, units.Explain(c.Name, c.text()), c.Source)
		}
	}
	p.Table(table)
}
