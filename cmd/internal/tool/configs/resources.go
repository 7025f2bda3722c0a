package configs

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/kgo-cli/kgo/cmd/internal/cli"
	"github.com/kgo-cli/kgo/pkg/admin"
)

type resourcesDocument struct {
	Entities []resourceEntry `json:"entities"`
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
}

func (o *options) describeResources(ctx context.Context, k kind) (failure error) {
	names, err := o.resourceNames(ctx, k)
	if err != nil {
		return err
	}
	var resources []admin.Resource
	for _, name := range names {
		resources = append(resources, admin.Resource{Type: k.resource, Name: name})
	}
	document := resourcesDocument{[]resourceEntry{}}
	var rows [][]string
	for _, found := range o.Admin.DescribeConfigs(ctx, resources...) {
		found.Configs = slices.DeleteFunc(found.Configs, func(c admin.Config) bool { return !o.all && !found.Owns(c) })
		entry := resourceEntry{k.plural, found.Name, []configEntry{}, cli.ErrorText(found.Err)}
		for _, c := range found.Configs {
			config := configEntry{c.Name, &c.Value, c.Source, c.Sensitive}
			if c.Null {
				config.Value = nil
			}
			entry.Configs, rows = append(entry.Configs, config), append(rows, []string{cmp.Or(found.Name, "(default)"), c.Name, valueOf(c), c.Source})
		}
		if document.Entities = append(document.Entities, entry); found.Err != nil {
			o.LogError(found.Err)
			failure = cli.Failed
		} else if o.Output == cli.Java {
			o.printAsJava(k, found)
		}
	}
	switch o.Output {
	case cli.JSON:
		cli.PrintJSON(o.Env, document)
	case cli.Table:
		o.PrintTable([]string{"Entity", "Setting", "Value", "Source"}, rows)
	}
	return failure
}

// resourceNames is empty for one that does not exist, which like Java is an answer unless --all is given.
func (o *options) resourceNames(ctx context.Context, k kind) ([]string, error) {
	if len(o.names) > 0 && (o.names[0] == "" || o.all && k.resource != admin.BrokerResource) {
		return o.names, nil
	}
	names, err := o.Admin.ListResources(ctx, k.resource)
	switch {
	case err != nil:
		return nil, err
	case len(o.names) == 0 && k.hasDefault:
		return append(names, ""), nil
	case len(o.names) == 0:
		return names, nil
	case slices.Contains(names, o.names[0]):
		return o.names, nil
	case o.all:
		return nil, fmt.Errorf("broker %s is not among the live ones, which are %s", o.names[0], strings.Join(names, ","))
	default:
		o.Say(fmt.Sprintf("The %s '%s' doesn't exist and doesn't have dynamic config.", k.singular(), o.names[0]))
		return nil, nil
	}
}

func valueOf(c admin.Config) string {
	if c.Null {
		return "null"
	}
	return c.Value
}

func (o *options) printAsJava(k kind, found admin.ResourceConfigs) {
	switch {
	case found.Name == "":
		o.Println(fmt.Sprintf("Default configs for %s in the cluster are:", k.plural))
	case o.all:
		o.Println(fmt.Sprintf("All configs for %s %s are:", k.singular(), found.Name))
	default:
		o.Println(fmt.Sprintf("Dynamic configs for %s %s are:", k.singular(), found.Name))
	}
	for _, c := range found.Configs {
		var synonyms []string
		for _, s := range c.Synonyms {
			synonyms = append(synonyms, s.Source+":"+s.Name+"="+valueOf(s))
		}
		o.Println(fmt.Sprintf("  %s=%s sensitive=%t synonyms={%s}", c.Name, valueOf(c), c.Sensitive, strings.Join(synonyms, ", ")))
	}
}
