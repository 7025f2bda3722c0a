// Package listgroups is kgo list-groups, which stands in for kafka-groups.
package listgroups

import (
	"cmp"
	"context"
	"slices"
	"unicode/utf8"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/kgo-cli/kgo/cmd/internal/anygroup"
	"github.com/kgo-cli/kgo/cmd/internal/cli"
	"github.com/kgo-cli/kgo/cmd/internal/connect"
	"github.com/kgo-cli/kgo/cmd/internal/output"
	"github.com/kgo-cli/kgo/pkg/admin"
)

type options struct {
	anygroup.Tool

	typeName string
	// These are nil where any will do.
	types     []admin.GroupType
	protocols []string
}

// New returns the command.
func New(env *cli.Env) *cobra.Command {
	o := &options{Tool: anygroup.Tool{Env: env, Cluster: &connect.Cluster{Env: env}}}
	return cli.Command{
		Use:   "list-groups",
		Short: "List the groups of every type and protocol (kafka-groups)",
		Example: `  kgo list-groups --output table
  kgo list-groups --protocol connect`,
		Flags:           o.addFlags,
		Rules:           o.check,
		Cluster:         o.Cluster,
		Action:          cli.Action{ReadOnly: true, Admin: o.list},
		JavaError:       func(err error) string { return "Error while executing groups command : " + err.Error() },
		FailureDocument: true,
	}.Build(env)
}

func (o *options) addFlags(flags *pflag.FlagSet) {
	flags.Bool("list", false, "list the groups, which is all that the command does")
	flags.StringVar(&o.typeName, "group-type", "", "keep only this `type`: classic, consumer, share or streams")
	flags.String("protocol", "", "keep only the groups whose members speak this `protocol`, such as connect")
	flags.Bool("consumer", false, "keep only consumer groups, whether classic or not")
	flags.Bool("share", false, "keep only share groups")
	flags.Bool("streams", false, "keep only streams groups")
}

func (o *options) check(rules *cli.Rules) {
	for _, filter := range []string{"group-type", "protocol"} {
		rules.AtMostOne(filter, "consumer", "share", "streams")
	}
	if rules.Has("protocol") {
		o.protocols = []string{rules.Value("protocol")}
	}
	switch {
	case rules.Has("consumer"):
		o.protocols = []string{"consumer", ""} // A group that only commits offsets has none.
	case rules.Has("share"):
		o.types = []admin.GroupType{admin.ShareGroup}
	case rules.Has("streams"):
		o.types = []admin.GroupType{admin.StreamsGroup}
	case rules.Has("group-type"):
		var err error
		o.types, err = cli.Choices("group-type", o.typeName,
			admin.ClassicGroup, admin.ConsumerGroup, admin.ShareGroup, admin.StreamsGroup)
		rules.Refuse("", err)
		rules.Check(o.types != nil, "--group-type needs a type")
	}
}

func (o *options) list(ctx context.Context, a *admin.Admin) (output.Result, error) {
	groups, err := a.ListAllGroups(ctx)
	if len(groups) == 0 && err != nil {
		return nil, err
	}
	if len(groups) == 0 {
		o.WarnIfHidden(ctx, a)
	}
	result := listing{Groups: []group{}}
	for _, g := range groups {
		// Brokers that tell no type have only classic groups.
		hasType := o.types == nil || slices.Contains(o.types, cmp.Or(g.Type, admin.ClassicGroup))
		if hasType && (o.protocols == nil || slices.Contains(o.protocols, g.Protocol)) {
			result.Groups = append(result.Groups, group{ID: g.ID, Type: g.Type, Protocol: g.Protocol, State: g.State})
		}
	}
	return result, err
}

type listing struct {
	Groups []group `json:"groups"`
}

type group struct {
	ID       string           `json:"id"`
	Type     admin.GroupType  `json:"type,omitempty"`
	Protocol string           `json:"protocol"`
	State    admin.GroupState `json:"state,omitempty"`
}

// Java makes all columns equally wide, and ends each row but the header with a space.
func (l listing) Java(p *output.Printer) {
	width := 20
	for _, g := range l.Groups {
		width = max(width, utf8.RuneCountInString(g.ID), utf8.RuneCountInString(g.Protocol))
	}
	const row = "%-[1]*[2]s %-[1]*[3]s %-[1]*[4]s"
	p.Printf(row+"\n", width, "GROUP", "TYPE", "PROTOCOL")
	for _, g := range l.Groups {
		p.Printf(row+" \n", width, g.ID, g.Type, g.Protocol)
	}
}

func (l listing) Table(p *output.Printer) {
	table := output.NewTable("Group", "Type", "Protocol", "State")
	for _, g := range l.Groups {
		table.Add(g.ID, string(g.Type), g.Protocol, string(g.State))
	}
	p.Table(table)
}
