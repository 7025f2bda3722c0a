package acls

import (
	"context"
	"slices"

	"github.com/kgo-cli/kgo/cmd/internal/cli"
	"github.com/kgo-cli/kgo/cmd/internal/output"
	"github.com/kgo-cli/kgo/pkg/admin"
)

const alreadyExists = "already exists"

type additions struct {
	ACLs []change `json:"acls"`
}

func (o *options) add(ctx context.Context, a *admin.Admin) (output.Result, error) {
	o.warnOfIgnored(o.env)
	existing, err := describe(ctx, a, o.patterns())
	if err != nil {
		return nil, err
	}
	exists := func(acl admin.ACL) bool {
		_, found := slices.BinarySearchFunc(existing, acl, admin.ACL.Compare)
		return found
	}
	var wanted []admin.ACL
	for _, target := range o.targets() {
		for _, entry := range target.entries {
			wanted = append(wanted, admin.ACL{ResourcePattern: target.pattern, ACLEntry: entry})
		}
	}
	// Those that exist are sent too, since the broker that listed them may not have heard of their removal yet.
	failed := a.CreateACLs(ctx, wanted...)

	var result additions
	var failures cli.Failures
	for _, acl := range wanted {
		status := o.env.Done("added")
		if exists(acl) {
			status = alreadyExists
		}
		result.ACLs = append(result.ACLs, changeOf(acl, failed[acl], status))
		addOnce(&failures, failed[acl])
	}
	return result, failures.Err()
}

// addOnce leaves out a failure that only repeats the last, as a denial does for every ACL.
func addOnce(failures *cli.Failures, err error) {
	if count := len(*failures); count == 0 || output.ErrorText((*failures)[count-1]) != output.ErrorText(err) {
		failures.Add(err)
	}
}

func (r additions) Java(p *output.Printer) {
	var added []admin.ACL
	show := func() {
		for _, group := range byPattern(added) {
			p.Printf("Adding ACLs for resource `%s`: \n %s\n", javaPattern(group.pattern), javaEntries(group.entries))
		}
		added = nil
	}
	for i, c := range r.ACLs {
		if i > 0 && c.acl.ResourcePattern != r.ACLs[i-1].acl.ResourcePattern {
			show()
		}
		if c.Status.Status == alreadyExists {
			p.Printf("Acl (pattern=%s, entry=%s) already exists.\n",
				javaPattern(c.acl.ResourcePattern), javaEntry(c.acl.ACLEntry))
		} else {
			added = append(added, c.acl)
		}
	}
	show()
}

func (r additions) Table(p *output.Printer) { p.Table(changeTable(r.ACLs)) }
