package acls

import (
	"context"
	"slices"

	"github.com/kgo-cli/kgo/cmd/internal/output"
	"github.com/kgo-cli/kgo/pkg/admin"
)

type listing struct {
	ACLs []rule `json:"acls"`

	acls       []admin.ACL
	principals []string
}

func (o *options) list(ctx context.Context, a *admin.Admin) (output.Result, error) {
	o.warnOfIgnored(o.env)
	patterns := o.patterns()
	if len(patterns) == 0 {
		patterns = []admin.ResourcePattern{{}}
	}
	acls, err := describe(ctx, a, patterns)
	if err != nil {
		return nil, err
	}
	if len(o.principals) > 0 {
		acls = slices.DeleteFunc(acls, func(acl admin.ACL) bool { return !slices.Contains(o.principals, acl.Principal) })
	}
	principals := slices.Compact(slices.Sorted(slices.Values(o.principals)))
	return listing{ACLs: output.Map(acls, ruleOf), acls: acls, principals: principals}, nil
}

// describe returns the ACLs of the patterns, sorted and each once.
func describe(ctx context.Context, a *admin.Admin, patterns []admin.ResourcePattern) (acls []admin.ACL, err error) {
	for _, pattern := range patterns {
		found, err := a.DescribeACLs(ctx, admin.ACLFilter{ResourcePattern: pattern})
		if err != nil {
			return nil, err
		}
		acls = append(acls, found...)
	}
	slices.SortFunc(acls, admin.ACL.Compare)
	return slices.Compact(acls), nil
}

func (l listing) Java(p *output.Printer) {
	show := func(acls []admin.ACL) {
		for _, group := range byPattern(acls) {
			p.Printf("Current ACLs for resource `%s`:\n%s\n", javaPattern(group.pattern), javaEntries(group.entries))
		}
	}
	if len(l.principals) == 0 {
		show(l.acls)
	}
	for _, principal := range l.principals {
		p.Printf("ACLs for principal `%s`\n", principal)
		show(slices.DeleteFunc(slices.Clone(l.acls), func(acl admin.ACL) bool { return acl.Principal != principal }))
	}
}

func (l listing) Table(p *output.Printer) {
	if len(l.acls) == 0 {
		p.Println("No ACLs match.")
		return
	}
	table := output.NewTable(titles()...)
	for _, acl := range l.acls {
		table.Add(cells(acl)...)
	}
	p.Table(table)
}
