package contexts

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/spf13/cobra"

	"github.com/kgo-cli/kgo/cmd/internal/cli"
	"github.com/kgo-cli/kgo/cmd/internal/connect"
	"github.com/kgo-cli/kgo/cmd/internal/contextfile"
	"github.com/kgo-cli/kgo/cmd/internal/output"
	"github.com/kgo-cli/kgo/pkg/client"
)

// summary is a context without its properties.
type summary struct {
	Name      string `json:"name"`
	Current   bool   `json:"current"`
	Address   string `json:"address"`
	Protect   string `json:"protect"`
	ClusterID string `json:"cluster_id,omitempty"`
	File      string `json:"file"`
}

func (o *options) summarize(c contextfile.Context, current string) summary {
	return summary{
		Name: c.Name, Current: c.Name == current, Address: contextfile.AddressIn(c.WithoutSecrets()),
		Protect: c.Protect.String(), ClusterID: c.ClusterID, File: o.store().Path(c.Name),
	}
}

// chosen is the context that --context would stand in for. It is empty if there is none.
func (o *options) chosen() (string, error) {
	if name := o.env.Getenv(connect.ContextVariable); name != "" {
		return name, nil
	}
	return o.store().Current()
}

func newList(env *cli.Env) *cobra.Command {
	o := &options{env: env}
	return cli.Command{
		Use:             "list",
		Short:           "List the contexts, and mark the current one",
		Example:         `  kgo context list`,
		Action:          cli.Action{ReadOnly: true, Run: o.list},
		FailureDocument: true,
	}.Build(env)
}

type listing struct {
	Contexts []listed `json:"contexts"`
}

type listed struct {
	summary
	Error string `json:"error,omitempty"`
}

func (o *options) list(context.Context) (output.Result, error) {
	entries, err := o.store().List()
	if err != nil {
		return nil, err
	}
	var failures cli.Failures
	current, err := o.chosen()
	failures.Add(err)
	result := listing{Contexts: []listed{}}
	for _, entry := range entries {
		row := listed{summary: o.summarize(entry.Context, current), Error: output.ErrorText(entry.Err)}
		if entry.Err != nil {
			row.Protect = "unknown"
		}
		result.Contexts = append(result.Contexts, row)
		failures.Add(entry.Err)
	}
	if variable := o.overridingVariable(); current != "" && variable != "" && variable != connect.ContextVariable {
		o.env.LogWarning(variable + " is set, and the current context is not used while it is")
	}
	return result, failures.Err()
}

// Java is the table, since no Java tool has contexts.
func (l listing) Java(p *output.Printer) { l.Table(p) }

func (l listing) Table(p *output.Printer) {
	if len(l.Contexts) == 0 {
		p.Notice("There are no contexts. See 'kgo context add --help'.")
		return
	}
	table := output.NewTable("Current", "Name", "Address", "Protect", "Cluster id")
	for _, c := range l.Contexts {
		mark := ""
		if c.Current {
			mark = "*"
		}
		table.Add(mark, c.Name, cmp.Or(c.Address, output.Missing), c.Protect, cmp.Or(c.ClusterID, output.Missing))
	}
	p.Table(table)
}

func newShow(env *cli.Env) *cobra.Command {
	o := &options{env: env}
	return o.build(cli.Command{
		Use:   "show [NAME]",
		Short: "Print a context, or the current one, without its secrets",
		Example: `  kgo context show
  kgo context show prod --output json`,
		Rules: func(rules *cli.Rules) {
			if len(rules.Args()) > 0 {
				o.takeName(rules)
			}
		},
		Action: cli.Action{ReadOnly: true, Run: o.show},
	})
}

type shown struct {
	summary
	Properties client.Properties `json:"properties"`
}

func (o *options) show(context.Context) (output.Result, error) {
	current, err := o.chosen()
	if o.name == "" && err != nil {
		return nil, err
	}
	if o.name == "" && current == "" {
		return nil, errors.New("no context is current; give a name, or see 'kgo context use'")
	}
	c, err := o.store().Load(cmp.Or(o.name, current))
	if err != nil {
		return nil, err
	}
	return shown{summary: o.summarize(c, current), Properties: c.WithoutSecrets()}, nil
}

func (s shown) Java(p *output.Printer) {
	for _, fact := range s.facts() {
		p.Printf("%-11s %s\n", fact[0]+":", output.Harmless(fact[1]))
	}
	p.Println("")
	for _, key := range slices.Sorted(maps.Keys(s.Properties)) {
		p.Println(output.Harmless(key + "=" + s.Properties[key]))
	}
}

func (s shown) Table(p *output.Printer) {
	table := output.NewTable("Key", "Value")
	for _, fact := range s.facts() {
		table.Add(fact[0], fact[1])
	}
	for _, key := range slices.Sorted(maps.Keys(s.Properties)) {
		table.Add(key, s.Properties[key])
	}
	p.Table(table)
}

func (s shown) facts() [][2]string {
	name := s.Name
	if s.Current {
		name += " (current)"
	}
	return [][2]string{
		{"Context", name}, {"File", s.File}, {"Protect", s.Protect}, {"Cluster id", cmp.Or(s.ClusterID, output.Missing)},
	}
}
